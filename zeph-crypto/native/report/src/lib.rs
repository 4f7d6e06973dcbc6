//! The two-server protocol's cryptography: aggregation-only encryption on Ristretto, and proofs
//! that a report is valid. `docs/cryptography.md` fixes every byte, and argues for the proof.

#![forbid(unsafe_code)]

mod baby_steps;
#[cfg(test)]
mod cheaters;
mod device;
pub mod group;
mod light;
mod logarithm;
mod prover;
mod range;
mod report;
mod roster;
mod secret_point;
mod statement;
mod verifier;
mod witness;

pub use device::DeviceKey;
pub use light::{Id, LightKeys, answer};
pub use logarithm::open;
pub use roster::{Ids, Roster};
pub use statement::{Constraint, Linear, Statement, Variable};
pub use verifier::{Submission, Verdict, verify};
