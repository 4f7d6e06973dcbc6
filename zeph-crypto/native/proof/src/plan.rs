//! Chooses a back end for each statement. Sizes are counted here, before any rows are built.

use std::collections::BTreeMap;

use zeph_compiler::Circuit;
use zeph_compiler::system::{Constraint, Linear, ONE, Source, System};
use zeph_language::{Fault, Result, Shape};

use crate::cost::{GrothSizes, SigmaSizes, Sizes};
use crate::rows::{LIMB_BITS, limbs};

/// A set-up of this size takes a quarter of an hour.
const MAX_GROTH_CONSTRAINTS: usize = 1 << 20;
/// With more statements than this, not every mix is tried.
const MAX_EXHAUSTIVE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Sigma,
    Groth16,
}

/// A set of statements, with a bit for each.
pub(crate) type Statements = u128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Count {
    PublicWires,
    /// A public value times a private one. The Σ-proof needs no variable for it.
    ScaledWires,
    OtherWires,
    SigmaVariables,
    SigmaInverses,
    GrothConstraints,
}

/// Which statements use what.
pub(crate) struct Usage {
    /// Those that have constraints.
    pub proved: Statements,
    pub wires: Vec<Statements>,
    pub inputs: Vec<Statements>,
    /// For each input, those that need more than the sum of its batches.
    pub apart: Vec<Statements>,
    /// Each counts once for a back end that has any of these statements.
    counts: BTreeMap<(Count, Statements), usize>,
    common: Sizes,
    batch_ticks: usize,
    batches: usize,
}

impl Usage {
    pub fn of(circuit: &Circuit) -> Self {
        let (system, shape) = (circuit.system(), circuit.function().shape());
        let mut usage = Self {
            proved: 0,
            wires: vec![0; system.wires.len()],
            inputs: vec![0; shape.inputs.len()],
            apart: vec![0; shape.inputs.len()],
            counts: BTreeMap::new(),
            common: Sizes {
                sensor_commitments: shape.inputs.len() * shape.batches,
                operations: circuit.operations(),
                ..Sizes::default()
            },
            batch_ticks: shape.batch_ticks,
            batches: shape.batches,
        };
        let (mut tables, mut limb_table) = (vec![0; system.tables.len()], 0);
        let mut scaled = vec![false; system.wires.len()];
        for (statement, constraint) in &system.constraints {
            let user = 1 << statement;
            usage.proved |= user;
            for sum in constraint.sums() {
                usage.note_sum(system, shape, &sum, user);
            }
            usage.note_expansion(system, constraint, user);
            match constraint {
                Constraint::Define { left, wire, .. } => scaled[*wire] = system.is_public(left),
                Constraint::Lookup { table, .. } => tables[*table] |= user,
                Constraint::NotNegative { bits: 2.., .. } => limb_table |= user,
                _ => {}
            }
        }
        usage.add(Count::SigmaVariables, limb_table, 1 << LIMB_BITS);
        for (rows, users) in system.tables.iter().zip(tables) {
            usage.add(Count::SigmaVariables, users, rows.len());
            rows.iter()
                .flatten()
                .for_each(|cell| usage.note_sum(system, shape, cell, users));
        }
        usage.wires[ONE] = usage.proved;
        for (wire, source) in system.wires.iter().enumerate() {
            let count = match source {
                Source::Reading { .. } => continue,
                _ if source.is_public() => Count::PublicWires,
                _ if scaled[wire] => Count::ScaledWires,
                _ => Count::OtherWires,
            };
            usage.add(count, usage.wires[wire], 1);
        }
        usage
    }

    fn note_sum(&mut self, system: &System, shape: &Shape, sum: &Linear, users: Statements) {
        let mut positions = BTreeMap::<_, Vec<i128>>::new();
        for &(wire, coefficient) in sum.terms() {
            self.wires[wire] |= users;
            if let Source::Reading { input, tick, .. } = system.wires[wire] {
                positions
                    .entry((input, tick % shape.batch_ticks))
                    .or_default()
                    .push(coefficient);
            }
        }
        for ((input, _), coefficients) in positions {
            self.inputs[input] |= users;
            if coefficients.len() < shape.batches
                || coefficients.iter().any(|&each| each != coefficients[0])
            {
                self.apart[input] |= users;
            }
        }
    }

    /// What `rows.rs` makes of a constraint.
    fn note_expansion(&mut self, system: &System, constraint: &Constraint, user: Statements) {
        let (variables, inverses, constraints) = match constraint {
            Constraint::Product { .. } | Constraint::Define { .. } => (0, 0, 1),
            Constraint::IsZero { .. } => (1, 0, 3),
            Constraint::NotNegative { bits, .. } => {
                let widths = || limbs(*bits, LIMB_BITS);
                (
                    widths().count() - 1,
                    widths().filter(|&width| width > 1).count(),
                    *bits as usize,
                )
            }
            Constraint::Lookup { table, cells } => {
                let hints = cells.iter().filter(|cell| cell.least.is_some());
                (
                    0,
                    1,
                    hints.map(|cell| cell.bits as usize).sum::<usize>()
                        + system.tables[*table].len().max(2),
                )
            }
        };
        self.add(Count::SigmaVariables, user, variables);
        self.add(Count::SigmaInverses, user, inverses);
        self.add(Count::GrothConstraints, user, constraints);
    }

    fn add(&mut self, count: Count, users: Statements, amount: usize) {
        *self.counts.entry((count, users)).or_default() += amount;
    }

    /// If these statements go to Groth16, and all others to the Σ-proof.
    pub fn sizes(&self, groth: Statements) -> Sizes {
        let (groth, sigma) = (self.proved & groth, self.proved & !groth);
        let total = |count: Count, sides: &[Statements]| -> usize {
            let entries = self.counts.range((count, 0)..=(count, Statements::MAX));
            let used = entries.filter(|((_, users), _)| sides.iter().all(|side| users & side != 0));
            used.map(|(_, amount)| amount).sum()
        };
        let crossing_others = total(Count::OtherWires, &[sigma, groth]);
        let crossing = crossing_others + total(Count::ScaledWires, &[sigma, groth]);
        let batches = |side: Statements| -> usize {
            let opened = self
                .inputs
                .iter()
                .zip(&self.apart)
                .filter(|(users, _)| *users & side != 0);
            opened
                .map(|(_, apart)| if apart & side == 0 { 1 } else { self.batches })
                .sum()
        };
        let sigma = (sigma != 0).then(|| {
            let own = total(Count::OtherWires, &[sigma]) - crossing_others
                + total(Count::SigmaVariables, &[sigma]);
            let (inverses, batches) = (total(Count::SigmaInverses, &[sigma]), batches(sigma));
            let own_commitments = own.min(1) + inverses.min(1);
            SigmaSizes {
                variables: batches * self.batch_ticks + crossing + own + inverses,
                commitments: batches + crossing.min(1) + own_commitments,
                own_commitments,
                bases: (batches.min(1) * self.batch_ticks)
                    .max(crossing)
                    .max(own)
                    .max(inverses),
            }
        });
        let groth = (groth != 0).then(|| {
            let (public_inputs, batches) = (total(Count::PublicWires, &[groth]), batches(groth));
            let inputs = public_inputs + batches * self.batch_ticks + crossing;
            GrothSizes {
                constraints: total(Count::GrothConstraints, &[groth]) + inputs + 1,
                public_inputs,
                commitments: batches + crossing.min(1),
            }
        });
        Sizes {
            crossing,
            sigma,
            groth,
            ..self.common
        }
    }

    /// The statements for Groth16: those that `forced` gives in turn, or else the cheapest choice.
    pub fn choose(&self, max_bytes: usize, forced: &[Backend]) -> Result<Statements> {
        let proved: Vec<_> = (0..Statements::BITS)
            .map(|bit| 1 << bit)
            .filter(|each| self.proved & each != 0)
            .collect();
        let those = |chosen: &dyn Fn(usize) -> bool| -> Statements {
            proved
                .iter()
                .enumerate()
                .filter(|(position, _)| chosen(*position))
                .map(|(_, each)| each)
                .sum()
        };
        let cost = |groth: Statements| {
            let sizes = self.sizes(groth);
            let fits = sizes.proof_bytes() <= max_bytes
                && sizes
                    .groth
                    .is_none_or(|sizes| sizes.constraints <= MAX_GROTH_CONSTRAINTS);
            if fits {
                sizes.costs().weighted()
            } else {
                f64::INFINITY
            }
        };
        let cheapest = |choices: Vec<Statements>| {
            let priced = choices.into_iter().map(|choice| (cost(choice), choice));
            priced
                .min_by(|x, y| x.0.total_cmp(&y.0))
                .map_or(0, |best| best.1)
        };
        let choice = if !forced.is_empty() {
            those(&|position| forced[position % forced.len()] == Backend::Groth16)
        } else if proved.len() <= MAX_EXHAUSTIVE {
            cheapest(
                (0..1usize << proved.len())
                    .map(|bits| those(&|position| bits >> position & 1 == 1))
                    .collect(),
            )
        } else {
            // The best cut of the source in two, and then the best move of each statement in turn.
            let cuts = (0..proved.len()).map(|cut| those(&|position| position < cut));
            let best = cheapest(
                cuts.flat_map(|before| [before, self.proved ^ before])
                    .collect(),
            );
            proved
                .iter()
                .fold(best, |best, each| cheapest(vec![best, best ^ each]))
        };
        Fault::unless(
            cost(choice).is_finite(),
            format_args!(
                "the function is too large to prove in {max_bytes} bytes and {MAX_GROTH_CONSTRAINTS} constraints; \
                 simplify it, or shorten its period"
            ),
        )?;
        Ok(choice)
    }
}
