//! The group: its generators, hashes, encodings and sums.

use std::sync::{LazyLock, OnceLock};

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoBasepointTable};
pub use curve25519_dalek::{RistrettoPoint as Point, Scalar};
use sha2::{Digest, Sha512};
use zeroize::Zeroizing;

use crate::statement::MAX_VARIABLES;

/// A point or a scalar, as it travels.
pub type Encoded = [u8; 32];

/// The base of key commitments.
pub(crate) static KEY_BASE: LazyLock<Point> =
    LazyLock::new(|| hash_to_point("zeph/v1/report-key-base", &[]));

/// The base that blinds Pedersen commitments.
pub(crate) static BLINDING_BASE: LazyLock<Point> =
    LazyLock::new(|| hash_to_point("zeph/v1/report-blinding-base", &[]));

/// The base of one variable in the commitment to all.
pub(crate) fn variable_base(index: usize) -> &'static Point {
    static BASES: [OnceLock<Box<Point>>; MAX_VARIABLES] = [const { OnceLock::new() }; _];
    let number = (index as u32).to_be_bytes();
    BASES[index].get_or_init(|| hash_to_point("zeph/v1/report-variable-base", &[&number]).into())
}

/// The point that a key multiplies to mask a slot.
pub fn mask_base(round: &[u8], label: &[u8]) -> Point {
    hash_to_point("zeph/v1/report-mask-base", &[round, label])
}

/// The same for the sum of several slots.
pub(crate) fn row_base(round: &[u8], labels: &[Vec<u8>]) -> Point {
    labels.iter().map(|label| mask_base(round, label)).sum()
}

/// A Pedersen commitment, in constant time.
pub(crate) fn commit(value: &Scalar, blinding: &Scalar) -> Point {
    static TABLE: LazyLock<RistrettoBasepointTable> =
        LazyLock::new(|| RistrettoBasepointTable::create(&BLINDING_BASE));
    Point::mul_base(value) + blinding * &*TABLE
}

/// SHA-512 of the label and the parts, each behind its length.
pub(crate) fn hash(label: &str, parts: &[&[u8]]) -> Zeroizing<[u8; 64]> {
    let mut digest = Sha512::new();
    for part in [label.as_bytes()].iter().chain(parts) {
        digest.update((part.len() as u32).to_be_bytes());
        digest.update(part);
    }
    Zeroizing::new(digest.finalize().into())
}

fn hash_to_point(label: &str, parts: &[&[u8]]) -> Point {
    Point::from_uniform_bytes(&hash(label, parts))
}

/// Takes a number into the field, with no branch on its sign.
pub fn signed(number: i64) -> Scalar {
    const HALF: u64 = 1 << 63;
    Scalar::from(number as u64 ^ HALF) - Scalar::from(HALF)
}

/// Decodes a point's one canonical encoding.
pub fn point(bytes: &[u8]) -> Option<Point> {
    CompressedRistretto::from_slice(bytes).ok()?.decompress()
}

/// Decodes a scalar's one canonical encoding.
pub fn scalar(bytes: &[u8]) -> Option<Scalar> {
    Scalar::from_canonical_bytes(bytes.try_into().ok()?).into()
}

pub fn encode(point: &Point) -> Encoded {
    point.compress().to_bytes()
}

/// Adds ciphertexts, each times its public weight.
pub fn sum_points(terms: impl IntoIterator<Item = (u32, Point)>) -> Point {
    let weigh = |(weight, point): (u32, Point)| match weight {
        1 => point,
        _ => point * Scalar::from(weight),
    };
    terms.into_iter().map(weigh).sum()
}

/// Adds offsets, each times its public weight.
pub fn sum_scalars(terms: impl IntoIterator<Item = (u32, Scalar)>) -> Scalar {
    let weigh = |(weight, scalar): (u32, Scalar)| scalar * Scalar::from(weight);
    terms.into_iter().map(weigh).sum()
}

/// `base`, its square, its cube and so on.
pub(crate) fn powers(base: Scalar) -> impl Iterator<Item = Scalar> {
    std::iter::successors(Some(base), move |power| Some(power * base))
}
