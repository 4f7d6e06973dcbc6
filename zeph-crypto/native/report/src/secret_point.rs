//! Ristretto for the range prover, on which even "variable-time" products run in constant time.
//!
//! The library's prover passes the bits of its values to variable-time multiplication. It is
//! generic over the group, so this type closes that leak and leaves its proofs as they are.

use std::borrow::Borrow;
use std::ops::{Add, AddAssign, Mul};

use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::traits::{
    Identity, MultiscalarMul, VartimeMultiscalarMul, VartimePrecomputedMultiscalarMul,
};
use subtle::{Choice, ConstantTimeEq};
use tari_bulletproofs_plus::protocols::curve_point_protocol::CurvePointProtocol;
use tari_bulletproofs_plus::traits::{
    Compressable, Decompressable, FixedBytesRepr, FromUniformBytes, Precomputable,
};

use crate::group::{Point, Scalar};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SecretPoint(Point);

#[derive(Clone, Copy)]
pub(crate) struct Compressed(CompressedRistretto);

pub(crate) struct Bases(Vec<SecretPoint>);

impl MultiscalarMul for SecretPoint {
    type Point = Self;

    fn multiscalar_mul<I, J>(scalars: I, points: J) -> Self
    where
        I: IntoIterator<Item: Borrow<Scalar>>,
        J: IntoIterator<Item: Borrow<Self>>,
    {
        // The callee needs iterators that know their lengths.
        let scalars: Vec<_> = scalars.into_iter().collect();
        let points: Vec<_> = points.into_iter().map(|point| point.borrow().0).collect();
        Self(Point::multiscalar_mul(scalars, points))
    }
}

impl VartimeMultiscalarMul for SecretPoint {
    type Point = Self;

    fn optional_multiscalar_mul<I, J>(scalars: I, points: J) -> Option<Self>
    where
        I: IntoIterator<Item: Borrow<Scalar>>,
        J: IntoIterator<Item = Option<Self>>,
    {
        let points: Option<Vec<_>> = points.into_iter().collect();
        Some(Self::multiscalar_mul(scalars, points?))
    }
}

impl VartimePrecomputedMultiscalarMul for Bases {
    type Point = SecretPoint;

    fn new<I: IntoIterator<Item: Borrow<SecretPoint>>>(points: I) -> Self {
        Self(points.into_iter().map(|point| *point.borrow()).collect())
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn optional_mixed_multiscalar_mul<I, J, K>(
        &self,
        own: I,
        scalars: J,
        points: K,
    ) -> Option<SecretPoint>
    where
        I: IntoIterator<Item: Borrow<Scalar>>,
        J: IntoIterator<Item: Borrow<Scalar>>,
        K: IntoIterator<Item = Option<SecretPoint>>,
    {
        let others = SecretPoint::optional_multiscalar_mul(scalars, points)?;
        Some(SecretPoint::multiscalar_mul(own, &self.0) + others)
    }
}

impl CurvePointProtocol for SecretPoint {}

impl Precomputable for SecretPoint {
    type Precomputation = Bases;
}

impl From<Point> for SecretPoint {
    fn from(point: Point) -> Self {
        Self(point)
    }
}

impl Identity for SecretPoint {
    fn identity() -> Self {
        Self(Point::identity())
    }
}

impl FromUniformBytes for SecretPoint {
    fn from_uniform_bytes(bytes: &[u8; 64]) -> Self {
        Self(Point::from_uniform_bytes(bytes))
    }
}

impl Add for SecretPoint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Add for &SecretPoint {
    type Output = SecretPoint;

    fn add(self, other: Self) -> SecretPoint {
        *self + *other
    }
}

impl AddAssign for SecretPoint {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Mul<Scalar> for &SecretPoint {
    type Output = SecretPoint;

    fn mul(self, scalar: Scalar) -> SecretPoint {
        SecretPoint(self.0 * scalar)
    }
}

impl Compressable for SecretPoint {
    type Compressed = Compressed;

    fn compress(&self) -> Compressed {
        Compressed(self.0.compress())
    }
}

impl Decompressable for Compressed {
    type Decompressed = SecretPoint;

    fn decompress(&self) -> Option<SecretPoint> {
        self.0.decompress().map(SecretPoint)
    }
}

impl FixedBytesRepr for Compressed {
    fn as_fixed_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    fn from_fixed_bytes(bytes: [u8; 32]) -> Self {
        Self(CompressedRistretto(bytes))
    }
}

impl Identity for Compressed {
    fn identity() -> Self {
        Self(CompressedRistretto::identity())
    }
}

impl ConstantTimeEq for Compressed {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}
