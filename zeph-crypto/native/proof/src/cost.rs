//! Predicts what a proof costs from its sizes. `examples/fit.rs` fits the coefficients. They are
//! constants, so that every machine chooses the same back ends.

use crate::curve::{Point, Scalar, TwistPoint};
use crate::encoding::Element;

pub const FEATURES: usize = 11;
pub const FIRST_GROTH_FEATURE: usize = 6;

/// Processor milliseconds for each of [`Sizes::features`]: to prove, to verify alone, to verify in
/// a batch of 64, and to set up.
#[rustfmt::skip]
const COEFFICIENTS: [[f64; FEATURES]; 4] = [
    [6.41e-2, 5.88e-5, 4.73e-1, 1.81e-2, 3.20e-1, 1.40e-1, 1.29e1, 5.07e-1, 3.09e-4, 0.0, 5.01e-1],
    [5.86e-2, 0.0, 2.85e-1, 7.53e-5, 7.75e-2, 1.32e-1, 2.05e0, 0.0, 0.0, 7.66e-3, 2.08e-1],
    [5.55e-2, 7.20e-7, 2.04e-1, 2.36e-4, 6.03e-2, 2.54e-3, 5.82e-1, 0.0, 1.91e-5, 8.94e-5, 8.30e-3],
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 5.67e-1, 4.92e-1, 0.0, 0.0],
];

/// A millisecond of the server, which verifies for all owners, against one of a controller.
const SERVER_WEIGHT: f64 = 4.0;
/// Bytes that count as one millisecond, as on an uplink of 40 Mbit/s.
const BYTES_PER_MILLISECOND: f64 = 5000.0;
const PROOFS_PER_SETUP: f64 = 1000.0;

/// Times are processor milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub prove: f64,
    pub verify: f64,
    pub batched_verify: f64,
    pub setup: f64,
    pub proof_bytes: usize,
}

impl Costs {
    /// What the choice of back ends minimises.
    pub fn weighted(&self) -> f64 {
        self.prove
            + SERVER_WEIGHT * self.batched_verify
            + self.proof_bytes as f64 / BYTES_PER_MILLISECOND
            + self.setup / PROOFS_PER_SETUP
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    pub(crate) sensor_commitments: usize,
    /// Of the graph, which both sides evaluate.
    pub(crate) operations: usize,
    /// Values that both back ends use.
    pub(crate) crossing: usize,
    pub(crate) sigma: Option<SigmaSizes>,
    pub(crate) groth: Option<GrothSizes>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SigmaSizes {
    pub variables: usize,
    /// All that it opens.
    pub commitments: usize,
    /// Those that it sends itself.
    pub own_commitments: usize,
    /// The most variables in one commitment.
    pub bases: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GrothSizes {
    /// With the one that Groth16 adds for each input.
    pub constraints: usize,
    pub public_inputs: usize,
    pub commitments: usize,
}

impl Sizes {
    pub fn features(&self) -> [f64; FEATURES] {
        let mut features = [0.0; FEATURES];
        features[..2].copy_from_slice(&[self.sensor_commitments as f64, self.operations as f64]);
        if let Some(sizes) = self.sigma {
            features[2..FIRST_GROTH_FEATURE].copy_from_slice(&[
                1.0,
                sizes.variables as f64,
                sizes.commitments as f64,
                per_log(sizes.bases),
            ]);
        }
        if let Some(sizes) = self.groth {
            features[FIRST_GROTH_FEATURE..].copy_from_slice(&[
                1.0,
                per_log(sizes.constraints.next_power_of_two()),
                sizes.constraints as f64,
                sizes.public_inputs as f64,
                sizes.commitments as f64,
            ]);
        }
        features
    }

    pub fn proof_bytes(&self) -> usize {
        let sigma = self.sigma.map_or(0, |sizes| {
            (sizes.own_commitments + sizes.commitments + 2) * Point::LENGTH
                + (sizes.variables + sizes.commitments + 1) * Scalar::LENGTH
        });
        let groth = self
            .groth
            .map_or(0, |_| 4 * Point::LENGTH + TwistPoint::LENGTH);
        self.crossing.min(1) * Point::LENGTH + groth + sigma
    }

    pub fn costs(&self) -> Costs {
        let features = self.features();
        let [prove, verify, batched_verify, setup] = COEFFICIENTS.map(|row| {
            row.iter()
                .zip(features)
                .map(|(coefficient, size)| coefficient * size)
                .sum()
        });
        Costs {
            prove,
            verify,
            batched_verify,
            setup,
            proof_bytes: self.proof_bytes(),
        }
    }
}

/// n / log2 n, as a sum of n multiples grows. In integers, since `f64::log2` differs between systems.
fn per_log(n: usize) -> f64 {
    4.0 * n as f64 / f64::from((n as u128 + 2).pow(4).ilog2())
}
