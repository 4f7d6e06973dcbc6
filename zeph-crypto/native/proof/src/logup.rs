//! LogUp: all sought values are rows of a table if `Σ 1/(β - value) = Σ count/(β - row)` for a
//! random `β`. A random `α` first compresses the cells of each into one number.

use std::collections::HashMap;
use std::ops::Range;

use ff::{BatchInverter, Field};
use zeph_compiler::system::{ONE, Wire};

use crate::curve::Scalar;
use crate::rows::Sum;

/// All lookups in one table.
pub(crate) struct Lookups {
    /// Public.
    pub rows: Vec<Vec<Sum>>,
    /// For each row, how often it is sought.
    pub counts: Range<Wire>,
    /// Cells, and the wire of their inverse.
    pub sought: Vec<(Vec<Sum>, Wire)>,
}

/// `α` and `β`
#[derive(Clone, Copy)]
pub(crate) struct Challenges(pub [Scalar; 2]);

impl Challenges {
    fn distance(self, cells: &[Sum], values: &[Scalar]) -> Scalar {
        let [alpha, beta] = self.0;
        let compressed = cells
            .iter()
            .map(|cell| cell.at(values))
            .reduce(|sum, cell| sum * alpha + cell);
        beta * values[ONE] - compressed.unwrap_or_default()
    }

    fn inverses<'a>(
        self,
        rows: impl Iterator<Item = &'a Vec<Sum>>,
        values: &[Scalar],
    ) -> Vec<Scalar> {
        let mut inverses: Vec<_> = rows.map(|cells| self.distance(cells, values)).collect();
        let mut scratch = inverses.clone();
        BatchInverter::invert_with_external_scratch(&mut inverses, &mut scratch);
        inverses
    }
}

impl Lookups {
    pub fn count(&self, values: &mut [Scalar]) {
        let key = |cells: &[Sum], values: &[Scalar]| -> Vec<_> {
            cells
                .iter()
                .map(|cell| cell.at(values).to_bytes_le())
                .collect()
        };
        let rows = self.rows.iter().zip(self.counts.clone()).rev();
        let counts: HashMap<_, _> = rows
            .map(|(cells, count)| (key(cells, values), count))
            .collect();
        values[self.counts.clone()].fill(Scalar::ZERO);
        for (cells, _) in &self.sought {
            if let Some(&count) = counts.get(&key(cells, values)) {
                values[count] += Scalar::ONE;
            }
        }
    }

    pub fn inverse_wires(&self) -> impl Iterator<Item = Wire> {
        self.sought.iter().map(|sought| sought.1)
    }

    pub fn invert(&self, challenges: Challenges, values: &mut [Scalar]) {
        let inverses = challenges.inverses(self.sought.iter().map(|sought| &sought.0), values);
        for (wire, inverse) in self.inverse_wires().zip(inverses) {
            values[wire] = inverse;
        }
    }

    /// The factors and the result of each product that the argument needs.
    pub fn products(
        &self,
        challenges: Challenges,
        public: &[Scalar],
        values: &[Scalar],
    ) -> impl Iterator<Item = [Scalar; 3]> {
        let of_rows = challenges.inverses(self.rows.iter(), public);
        let expected: Scalar = of_rows
            .iter()
            .zip(&values[self.counts.clone()])
            .map(|(inverse, count)| inverse * count)
            .sum();
        let found: Scalar = self.inverse_wires().map(|wire| values[wire]).sum();
        let inverses = self.sought.iter().map(move |(cells, wire)| {
            [
                values[*wire],
                challenges.distance(cells, values),
                values[ONE],
            ]
        });
        inverses.chain([[values[ONE], found, expected]])
    }
}
