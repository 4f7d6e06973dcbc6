//! A device's key, and the reports that it makes.

use zeph_core::{Error, require};
use zeroize::Zeroizing;

use crate::group::{Encoded, KEY_BASE, Point, Scalar, encode, hash, signed};
use crate::prover::Prover;
use crate::report::Challenges;
use crate::statement::Statement;
use crate::witness::Witness;

pub struct DeviceKey(pub(crate) Zeroizing<Scalar>);

impl DeviceKey {
    pub fn new(secret: &[u8; 32]) -> Self {
        let wide = hash("zeph/v1/report-device-key", &[secret]);
        Self(Scalar::from_bytes_mod_order_wide(&wide).into())
    }

    pub fn commitment(&self) -> Encoded {
        encode(&(*self.0 * *KEY_BASE))
    }

    /// Encrypts the values, and proves that they satisfy the statement. Two reports with one label
    /// and round reveal the difference of their values.
    pub fn report(
        &self,
        statement: &Statement,
        round: &[u8],
        context: &[u8],
        values: &[i64],
    ) -> Result<Vec<u8>, Error> {
        let witness = Witness::new(statement, values)?;
        require(witness.satisfies, "the values break the statement")?;
        let mask_bases = &statement.mask_bases(round);
        let prover = Prover {
            statement,
            mask_bases,
            key: &self.0,
            witness: &witness,
        };
        let challenges = Challenges::new(statement, round, context, &self.commitment());
        prover.prove(challenges, &self.encrypt(mask_bases, values))
    }

    pub(crate) fn encrypt(&self, mask_bases: &[Point], values: &[i64]) -> Vec<Point> {
        let encrypt = |(base, &value)| Point::mul_base(&signed(value)) + *self.0 * base;
        mask_bases.iter().zip(values).map(encrypt).collect()
    }
}
