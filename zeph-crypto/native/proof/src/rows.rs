//! One back end's constraints as products in the field. The Σ-proof splits a range into limbs and
//! looks them up. Groth16 has no challenge for that, so it takes bits, and tries a table's every row.

use std::collections::BTreeMap;
use std::ops::Range;

use ff::Field;
use zeph_compiler::Circuit;
use zeph_compiler::system::{Cell, Constraint, Linear, ONE, Source, System, Wire};

use crate::curve::{Scalar, scalar};
use crate::logup::Lookups;
use crate::part::{Part, Wiring};
use crate::plan::Backend;

pub(crate) const LIMB_BITS: u32 = 7;

/// The widths of a number's limbs, from the lowest.
pub(crate) fn limbs(bits: u32, width: u32) -> impl Iterator<Item = u32> {
    (0..bits)
        .step_by(width as usize)
        .map(move |start| width.min(bits - start))
}

/// Multiples of wires. Groth16's library needs each wire once, and no zero.
#[derive(Clone, Default)]
pub(crate) struct Sum(pub Vec<(Wire, Scalar)>);

impl Sum {
    pub fn wire(wire: Wire) -> Self {
        Self(vec![(wire, Scalar::ONE)])
    }

    fn of(terms: impl IntoIterator<Item = (Wire, Scalar)>) -> Self {
        let mut merged = BTreeMap::<Wire, Scalar>::new();
        for (wire, coefficient) in terms {
            *merged.entry(wire).or_default() += coefficient;
        }
        Self(
            merged
                .into_iter()
                .filter(|term| !term.1.is_zero_vartime())
                .collect(),
        )
    }

    fn plus(&self, factor: Scalar, other: &Self) -> Self {
        Self::of(
            self.0
                .iter()
                .copied()
                .chain(other.0.iter().map(|&(wire, each)| (wire, factor * each))),
        )
    }

    pub fn at(&self, values: &[Scalar]) -> Scalar {
        let mut sum = Scalar::ZERO;
        for (wire, coefficient) in &self.0 {
            sum += if *coefficient == Scalar::ONE {
                values[*wire]
            } else {
                values[*wire] * coefficient
            };
        }
        sum
    }
}

/// How the prover finds the wires that a back end adds.
enum Hint {
    /// All limbs of this width but the lowest.
    Limbs(Sum, u32, Range<Wire>),
    /// Or zero, of zero.
    Inverse(Sum, Wire),
    /// The wire that is the result of this product.
    Product(usize, Wire),
}

#[derive(Default)]
pub(crate) struct Rows {
    /// How many there are in all.
    pub wires: usize,
    /// The private wires that are not opened, scaled or a lookup's inverse.
    pub own: Vec<Wire>,
    /// The first times the second is the third.
    pub products: Vec<[Sum; 3]>,
    /// Only for the Σ-proof: a wire that is a public sum times a private one.
    pub scaled: Vec<(Wire, [Sum; 2])>,
    /// Only for the Σ-proof.
    pub lookups: Vec<Lookups>,
    hints: Vec<Hint>,
}

impl Rows {
    pub fn new(circuit: &Circuit, part: &Part, backend: Backend) -> Self {
        let (system, wiring) = (circuit.system(), Wiring::of(circuit));
        let mut placed = vec![false; wiring.end()];
        part.opened_wires().for_each(|wire| placed[wire] = true);
        let rows = Self {
            wires: wiring.end(),
            ..Self::default()
        };
        let mut builder = Builder {
            system,
            wiring,
            part,
            backend,
            placed,
            tables: BTreeMap::new(),
            rows,
        };
        for (statement, constraint) in &system.constraints {
            if part.statements >> statement & 1 == 1 {
                builder.add(constraint);
            }
        }
        if backend == Backend::Groth16 {
            // Its library cannot run a set-up without a private variable.
            builder.product(Sum::wire(ONE), Sum::wire(ONE));
        }
        builder.rows
    }

    /// Extends the values that both back ends share by this one's, except for lookups' inverses.
    pub fn solve(&self, values: &mut Vec<Scalar>) {
        values.resize(self.wires, Scalar::ZERO);
        for hint in &self.hints {
            match hint {
                Hint::Limbs(sum, width, wires) => {
                    let bytes = sum.at(values).to_bytes_le();
                    let mut rest = u128::from_le_bytes(std::array::from_fn(|i| bytes[i]));
                    for wire in wires.clone() {
                        rest >>= width;
                        values[wire] = Scalar::from(rest as u64 % (1 << width));
                    }
                }
                Hint::Inverse(sum, wire) => {
                    values[*wire] = sum.at(values).invert().unwrap_or(Scalar::ZERO)
                }
                Hint::Product(product, wire) => {
                    let [left, right, _] = &self.products[*product];
                    values[*wire] = left.at(values) * right.at(values);
                }
            }
        }
        self.lookups
            .iter()
            .for_each(|lookups| lookups.count(values));
    }

    /// Fills in the scaled wires of nonces or responses, which are linear in the others.
    pub fn scale(&self, public: &[Scalar], values: &mut [Scalar]) {
        for (wire, [factor, sum]) in &self.scaled {
            values[*wire] = factor.at(public) * sum.at(values);
        }
    }
}

struct Builder<'a> {
    system: &'a System,
    wiring: Wiring,
    part: &'a Part,
    backend: Backend,
    /// The wires that are known to be opened, scaled or own.
    placed: Vec<bool>,
    /// Each table's position among the lookups. The limbs' table is none.
    tables: BTreeMap<Option<usize>, usize>,
    rows: Rows,
}

impl Builder<'_> {
    fn add(&mut self, constraint: &Constraint) {
        match constraint {
            Constraint::Product {
                left,
                right,
                result,
            } => {
                let product = [left, right, result].map(|sum| self.sum(sum));
                self.rows.products.push(product);
            }
            Constraint::Define { left, right, wire } => {
                let factors = [left, right].map(|sum| self.sum(sum));
                if self.backend == Backend::Sigma
                    && self.system.is_public(left)
                    && !self.placed[*wire]
                {
                    self.placed[*wire] = true;
                    self.rows.scaled.push((*wire, factors));
                } else {
                    let ([left, right], result) = (factors, self.sum(&Linear::wire(*wire)));
                    self.rows.products.push([left, right, result]);
                }
            }
            Constraint::NotNegative { value, bits } => {
                let value = self.sum(value);
                self.range(value, *bits);
            }
            Constraint::IsZero { value, flag } => {
                let (value, flag) = (self.sum(value), self.sum(&Linear::wire(*flag)));
                let inverse = self.own(1).start;
                self.rows.hints.push(Hint::Inverse(value.clone(), inverse));
                self.rows.products.extend([
                    [
                        value.clone(),
                        Sum::wire(inverse),
                        Sum::wire(ONE).plus(-Scalar::ONE, &flag),
                    ],
                    [value, flag.clone(), Sum::default()],
                    [flag, Sum::wire(inverse), Sum::default()],
                ]);
            }
            Constraint::Lookup { table, cells } if self.backend == Backend::Sigma => {
                let cells = cells.iter().map(|cell| self.sum(&cell.value)).collect();
                self.look_up(Some(*table), cells);
            }
            Constraint::Lookup { table, cells } => self.match_some_row(*table, cells),
        }
    }

    fn range(&mut self, value: Sum, bits: u32) {
        let width = if self.backend == Backend::Sigma {
            LIMB_BITS
        } else {
            1
        };
        let higher = self.own(limbs(bits, width).count() - 1);
        let weights = higher
            .clone()
            .zip(1..)
            .map(|(wire, limb)| (wire, power_of_two(limb * width)));
        let lowest = value.plus(-Scalar::ONE, &Sum(weights.collect()));
        for (limb, width) in [lowest]
            .into_iter()
            .chain(higher.clone().map(Sum::wire))
            .zip(limbs(bits, width))
        {
            if width == 1 {
                self.rows.products.push([limb.clone(), limb.clone(), limb]);
            } else {
                self.look_up(None, vec![limb]);
            }
        }
        self.rows.hints.push(Hint::Limbs(value, width, higher));
    }

    fn look_up(&mut self, table: Option<usize>, cells: Vec<Sum>) {
        if !self.tables.contains_key(&table) {
            let system = self.system;
            let rows: Vec<Vec<_>> = match table {
                Some(table) => system.tables[table]
                    .iter()
                    .map(|row| row.iter().map(|cell| self.sum(cell)).collect())
                    .collect(),
                None => (0..1 << LIMB_BITS)
                    .map(|limb: u64| vec![Sum::of([(ONE, limb.into())])])
                    .collect(),
            };
            let counts = self.own(rows.len());
            self.tables.insert(table, self.rows.lookups.len());
            self.rows.lookups.push(Lookups {
                rows,
                counts,
                sought: Vec::new(),
            });
        }
        self.rows.lookups[self.tables[&table]]
            .sought
            .push((cells, self.rows.wires));
        self.rows.wires += 1;
    }

    /// Packs the cells into one number, whose differences from all packed rows multiply to zero.
    fn match_some_row(&mut self, table: usize, cells: &[Cell]) {
        for cell in cells {
            if let Some(least) = cell.least {
                let above = self.sum(&cell.value).plus(-scalar(least), &Sum::wire(ONE));
                self.range(above, cell.bits);
            }
        }
        let packed = self.pack(cells, cells.iter().map(|cell| &cell.value));
        let packed = self.product(Sum::wire(ONE), packed);
        let system = self.system;
        let rows = system.tables[table].iter();
        let mut differences: Vec<_> = rows
            .map(|row| packed.plus(-Scalar::ONE, &self.pack(cells, row.iter())))
            .collect();
        let last = differences.pop().unwrap_or_else(|| Sum::wire(ONE));
        let others = differences
            .into_iter()
            .reduce(|product, next| self.product(product, next));
        self.rows.products.push([
            others.unwrap_or_else(|| Sum::wire(ONE)),
            last,
            Sum::default(),
        ]);
    }

    fn pack<'l>(&mut self, cells: &[Cell], values: impl Iterator<Item = &'l Linear>) -> Sum {
        let (mut packed, mut shift) = (Sum::default(), 0);
        for (cell, value) in cells.iter().zip(values) {
            packed = packed.plus(power_of_two(shift), &self.sum(value));
            shift += cell.bits;
        }
        packed
    }

    fn product(&mut self, left: Sum, right: Sum) -> Sum {
        let wire = self.own(1).start;
        self.rows
            .hints
            .push(Hint::Product(self.rows.products.len(), wire));
        self.rows.products.push([left, right, Sum::wire(wire)]);
        Sum::wire(wire)
    }

    fn own(&mut self, count: usize) -> Range<Wire> {
        let wires = self.rows.wires..self.rows.wires + count;
        self.rows.own.extend(wires.clone());
        self.rows.wires = wires.end;
        wires
    }

    fn sum(&mut self, linear: &Linear) -> Sum {
        let terms = linear.terms().iter().filter_map(|&(wire, coefficient)| {
            let wire = match self.system.wires[wire] {
                // All batches have this coefficient here, so the first one's term stands for all.
                Source::Reading { input, tick, .. } if self.part.summed[input] => {
                    (tick < self.wiring.batch_ticks).then(|| self.wiring.total(input, tick))?
                }
                Source::Reading { input, tick, .. } => self.wiring.reading(input, tick),
                source => {
                    if !source.is_public() && !std::mem::replace(&mut self.placed[wire], true) {
                        self.rows.own.push(wire);
                    }
                    wire
                }
            };
            Some((wire, scalar(coefficient)))
        });
        Sum(terms.collect())
    }
}

fn power_of_two(exponent: u32) -> Scalar {
    let mut words = [0; 4];
    words[exponent as usize / 64] = 1 << (exponent % 64);
    Scalar::from_u64s_le(&words).expect("the compiler bounds a row's bits")
}
