//! A sensor's Pedersen commitment to one attribute's readings in one batch.

use group::Curve;
use zeroize::Zeroizing;

use crate::curve::{BLINDING_BASE, Point, Scalar, bases};
use crate::encoding::Element;

/// Uniform bytes, which are reduced to a scalar.
pub type Blinding = [u8; 64];

/// In constant time. A missing reading is 0.
pub fn commit(readings: &[i64], blinding: &Blinding) -> [u8; 48] {
    const HALF: u64 = 1 << 63;
    let mut sum = *BLINDING_BASE * *reduce(blinding);
    for (&reading, base) in readings.iter().zip(bases(readings.len()).iter()) {
        // No branch on the sign.
        sum += base * (Scalar::from(reading.cast_unsigned() ^ HALF) - Scalar::from(HALF));
    }
    sum.to_affine().to_compressed()
}

/// Whether it is canonical, on the curve and in the subgroup.
pub fn is_valid(commitment: &[u8]) -> bool {
    Point::decode(commitment).is_some()
}

pub(crate) fn reduce(blinding: &Blinding) -> Zeroizing<Scalar> {
    Zeroizing::new(Scalar::from_be_bytes_mod_order(blinding))
}
