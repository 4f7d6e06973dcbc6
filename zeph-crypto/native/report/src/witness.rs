//! The secret values of a statement's variables.

use zeph_core::{Error, require};
use zeroize::Zeroizing;

use crate::group::{Scalar, signed};
use crate::statement::{Constraint, Statement, Variable};

pub(crate) struct Witness {
    pub variables: Zeroizing<Vec<Scalar>>,
    /// The low bytes of each value that has a range.
    pub limbs: Zeroizing<Vec<u8>>,
    pub satisfies: bool,
}

impl Witness {
    /// Derives everything from the slots' values, in constant time.
    pub fn new(statement: &Statement, values: &[i64]) -> Result<Self, Error> {
        require(
            values.len() == statement.slots.len(),
            "a report needs one value for each slot",
        )?;
        let mut variables = Zeroizing::new(vec![Scalar::ZERO; statement.variables.len()]);
        for (&slot, &value) in statement.slots.iter().zip(values) {
            variables[slot] = signed(value);
        }
        for (index, variable) in statement.variables.iter().enumerate() {
            if let Variable::Product(x, y) = variable {
                variables[index] = x.at(&variables, &Scalar::ONE) * y.at(&variables, &Scalar::ONE);
            }
        }
        Ok(Self::of_variables(statement, variables))
    }

    pub fn of_variables(statement: &Statement, variables: Zeroizing<Vec<Scalar>>) -> Self {
        let mut limbs = Zeroizing::new(Vec::with_capacity(statement.limbs));
        let mut excess = 0;
        let any_bit = |bytes: &[u8]| bytes.iter().fold(0, |bits, byte| bits | byte);
        for constraint in &statement.constraints {
            match constraint {
                Constraint::Product(x, y, z) => {
                    let [x, y, z] = [x, y, z].map(|part| part.at(&variables, &Scalar::ONE));
                    excess |= any_bit((x * y - z).as_bytes());
                }
                Constraint::Range(x, bytes) => {
                    let value = x.at(&variables, &Scalar::ONE);
                    let (low, high) = value.as_bytes().split_at(*bytes);
                    limbs.extend(low);
                    excess |= any_bit(high);
                }
            }
        }
        Self {
            variables,
            limbs,
            satisfies: excess == 0,
        }
    }
}
