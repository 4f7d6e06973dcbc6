//! What a report proves about its values.

use std::collections::HashSet;

use tari_bulletproofs_plus::Transcript;
use zeph_core::{Error, require};

use crate::group::{Point, Scalar, mask_base, powers, signed};

const MAX_SLOTS: usize = 1024;
pub(crate) const MAX_VARIABLES: usize = 4096;
const MAX_LIMBS: usize = 4096;

/// A sum of multiples of variables, which are named by their positions, and a constant.
#[derive(Clone, Debug)]
pub struct Linear {
    pub terms: Vec<(usize, i64)>,
    pub constant: i64,
}

impl Linear {
    pub fn variable(index: usize) -> Self {
        Self {
            terms: vec![(index, 1)],
            constant: 0,
        }
    }

    /// The value, with the constant multiplied by `unit`.
    pub(crate) fn at(&self, variables: &[Scalar], unit: &Scalar) -> Scalar {
        let times = |value: &Scalar, factor| match factor {
            0 => Scalar::ZERO,
            1 => *value,
            _ => value * signed(factor),
        };
        let terms = self.terms.iter();
        terms.fold(times(unit, self.constant), |sum, &(index, factor)| {
            sum + times(&variables[index], factor)
        })
    }

    /// Checks that only the first `known` variables occur, and writes this into the transcript.
    fn bind(&self, known: usize, transcript: &mut Transcript) -> Result<(), Error> {
        let mut bytes = self.constant.to_be_bytes().to_vec();
        for &(index, factor) in &self.terms {
            require(index < known, "a statement uses an unknown variable")?;
            bytes.extend((index as u32).to_be_bytes());
            bytes.extend(factor.to_be_bytes());
        }
        transcript.append_message(b"linear", &bytes);
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub enum Variable {
    /// An encrypted value, with its label.
    Slot(Vec<u8>),
    /// The hidden product of two sums of earlier variables.
    Product(Linear, Linear),
}

#[derive(Clone, Debug)]
pub enum Constraint {
    /// The first times the second is the third.
    Product(Linear, Linear, Linear),
    /// The value is an unsigned number of so many bytes, its limbs.
    Range(Linear, usize),
}

pub struct Statement {
    pub(crate) variables: Vec<Variable>,
    /// Includes one for each hidden product.
    pub(crate) constraints: Vec<Constraint>,
    /// The variables that are slots, by position.
    pub(crate) slots: Vec<usize>,
    pub(crate) limbs: usize,
    /// Has taken in all of the above.
    pub(crate) transcript: Transcript,
}

impl Statement {
    pub fn new(variables: Vec<Variable>, mut constraints: Vec<Constraint>) -> Result<Self, Error> {
        let mut transcript = Transcript::new(b"zeph/v1/report");
        let (mut slots, mut labels) = (Vec::new(), HashSet::new());
        for (index, variable) in variables.iter().enumerate() {
            match variable {
                Variable::Slot(label) => {
                    // Two slots under one mask would reveal their difference.
                    require(labels.insert(label), "two slots have one label")?;
                    transcript.append_message(b"slot", label);
                    slots.push(index);
                }
                Variable::Product(x, y) => {
                    transcript.append_message(b"hidden", &[]);
                    x.bind(index, &mut transcript)?;
                    y.bind(index, &mut transcript)?;
                    let itself = Linear::variable(index);
                    constraints.push(Constraint::Product(x.clone(), y.clone(), itself));
                }
            }
        }
        let mut limbs = 0;
        for constraint in &constraints {
            match constraint {
                Constraint::Product(x, y, z) => {
                    transcript.append_message(b"product", &[]);
                    for part in [x, y, z] {
                        part.bind(variables.len(), &mut transcript)?;
                    }
                }
                Constraint::Range(x, bytes) => {
                    require((1..=8).contains(bytes), "a range has 1 to 8 bytes")?;
                    transcript.append_message(b"range", &[*bytes as u8]);
                    x.bind(variables.len(), &mut transcript)?;
                    limbs += bytes;
                }
            }
        }
        require(
            slots.len() <= MAX_SLOTS && variables.len() <= MAX_VARIABLES && limbs <= MAX_LIMBS,
            "the statement is too large",
        )?;
        Ok(Self {
            variables,
            constraints,
            slots,
            limbs,
            transcript,
        })
    }

    /// Each slot's mask base in a round.
    pub(crate) fn mask_bases(&self, round: &[u8]) -> Vec<Point> {
        let bases = self.variables.iter().filter_map(|variable| match variable {
            Variable::Slot(label) => Some(mask_base(round, label)),
            Variable::Product(..) => None,
        });
        bases.collect()
    }

    /// The slots among `variables`, folded by the powers of `fold`.
    pub(crate) fn fold_slots(&self, variables: &[Scalar], fold: Scalar) -> Scalar {
        let terms = self.slots.iter().zip(powers(fold));
        terms.map(|(&slot, power)| variables[slot] * power).sum()
    }

    /// Each limb's factor in the sum of all constraints, folded by the powers of `fold`.
    pub(crate) fn limb_factors(&self, fold: Scalar) -> Vec<Scalar> {
        let mut factors = Vec::with_capacity(self.limbs);
        if self.limbs > 0 {
            for (constraint, power) in self.constraints.iter().zip(powers(fold)) {
                if let Constraint::Range(_, bytes) = constraint {
                    factors
                        .extend((0..*bytes).map(|limb| power * Scalar::from(1u64 << (8 * limb))));
                }
            }
        }
        factors
    }
}
