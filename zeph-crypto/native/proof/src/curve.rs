//! BLS12-381: the bases of commitments, random scalars, sums of multiples, and pairings.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use blst::{MultiPoint, blst_fp12};
pub(crate) use blstrs::{
    G1Affine as Point, G1Projective as Projective, G2Affine as TwistPoint, Scalar,
};
use ff::{Field, PrimeField};
use group::{Curve, CurveAffine, Group};
use zeroize::Zeroizing;

const BASE_DOMAIN: &[u8] = b"ZEPH-V2-BASES_BLS12381G1_XMD:SHA-256_SSWU_RO_";

/// `H`, which blinds commitments.
pub(crate) static BLINDING_BASE: LazyLock<Point> = LazyLock::new(|| hash_to_point(b"H"));

/// `G_0`, `G_1` and so on: at least so many.
pub(crate) fn bases(count: usize) -> Arc<Vec<Point>> {
    static BASES: LazyLock<Mutex<Arc<Vec<Point>>>> = LazyLock::new(Mutex::default);
    let lock = || BASES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().clone();
    if known.len() >= count {
        return known;
    }
    // Hashing can take a second, for which a sensor should not wait.
    let more = (known.len()..count)
        .map(|j| hash_to_point(&[&b"G"[..], &(j as u32).to_be_bytes()].concat()));
    let all = Arc::new(known.iter().copied().chain(more).collect::<Vec<_>>());
    let mut shared = lock();
    if shared.len() < count {
        *shared = all.clone();
    }
    all
}

fn hash_to_point(message: &[u8]) -> Point {
    Projective::hash_to_curve(message, BASE_DOMAIN, &[]).to_affine()
}

/// In variable time.
pub(crate) fn scalar(number: i128) -> Scalar {
    let mut bytes = [0; 32];
    bytes[..16].copy_from_slice(&number.unsigned_abs().to_le_bytes());
    let size = Scalar::from_bytes_le(&bytes).expect("128 bits are below the group's order");
    if number < 0 { -size } else { size }
}

pub(crate) fn random_scalars(count: usize) -> Zeroizing<Vec<Scalar>> {
    random(count, 64)
}

pub(crate) fn random_scalar() -> Zeroizing<Scalar> {
    Zeroizing::new(random_scalars(1)[0])
}

/// Of 128 bits, one for each equation of a batch. Without them, two errors could cancel.
pub(crate) fn random_weights(count: usize) -> Zeroizing<Vec<Scalar>> {
    random(count, 16)
}

fn random(count: usize, length: usize) -> Zeroizing<Vec<Scalar>> {
    let mut bytes = Zeroizing::new(vec![0; count * length]);
    getrandom::fill(&mut bytes).expect("the system has no randomness");
    Zeroizing::new(
        bytes
            .chunks(length)
            .map(Scalar::from_be_bytes_mod_order)
            .collect(),
    )
}

/// A Pedersen commitment, in variable time.
pub(crate) fn commit(values: impl ExactSizeIterator<Item = Scalar>, blinding: Scalar) -> Point {
    let bases = bases(values.len());
    multiply(
        bases
            .iter()
            .copied()
            .zip(values)
            .chain([(*BLINDING_BASE, blinding)]),
    )
    .to_affine()
}

/// A sum of multiples, in variable time. Short scalars go apart, since they take fewer rounds.
pub(crate) fn multiply(terms: impl IntoIterator<Item = (Point, Scalar)>) -> Projective {
    const CLASSES: [usize; 3] = [8, 24, 32];
    let mut classes = CLASSES.map(|_| (Vec::new(), Zeroizing::new(Vec::new()), 0));
    for (point, scalar) in terms {
        let bytes = scalar.to_bytes_le();
        if let Some(top) = bytes.iter().rposition(|&byte| byte != 0)
            && !bool::from(point.is_identity())
        {
            let (points, scalars, length) =
                &mut classes[CLASSES.partition_point(|&most| most <= top)];
            points.push(*point.as_ref());
            scalars.push(bytes);
            *length = (top + 1).max(*length);
        }
    }
    let sums = classes
        .iter()
        .filter(|class| class.2 > 0)
        .map(|(points, scalars, length)| {
            let packed = Zeroizing::new(
                scalars
                    .iter()
                    .flat_map(|bytes| &bytes[..*length])
                    .copied()
                    .collect::<Vec<_>>(),
            );
            let mut sum = Projective::identity();
            *sum.as_mut() = points.mult(&packed, (8 * length).min(Scalar::NUM_BITS as usize));
            sum
        });
    sums.sum()
}

/// Adds each term to its total. There may be more terms than totals.
pub(crate) fn accumulate(totals: &mut Vec<Scalar>, terms: impl ExactSizeIterator<Item = Scalar>) {
    totals.resize(totals.len().max(terms.len()), Scalar::ZERO);
    for (total, term) in totals.iter_mut().zip(terms) {
        *total += term;
    }
}

/// Whether the product of these pairings is one.
pub(crate) fn pairings_cancel(pairs: impl IntoIterator<Item = (Point, TwistPoint)>) -> bool {
    // The library's loop does not take the identity, whose pairings are one.
    let pairs = pairs
        .into_iter()
        .filter(|(p, q)| !bool::from(p.is_identity() | q.is_identity()));
    let (left, right): (Vec<blst::blst_p1_affine>, Vec<blst::blst_p2_affine>) =
        pairs.map(|(p, q)| (*p.as_ref(), *q.as_ref())).unzip();
    left.is_empty() || blst_fp12::miller_loop_n(&right, &left).final_exp() == blst_fp12::default()
}
