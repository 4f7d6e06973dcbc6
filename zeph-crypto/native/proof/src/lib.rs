//! Proves that a function of committed readings has certain outputs. Each statement goes to one
//! of two back ends: a Σ-proof, or Groth16 with a link to the commitments. "Proved functions" in
//! `docs/cryptography.md` fixes every byte. All calls run on the calling thread.

#![forbid(unsafe_code)]

pub mod commitment;
pub mod cost;
mod curve;
mod encoding;
mod groth;
mod instance;
mod keys;
mod logup;
mod part;
mod plan;
mod program;
mod prover;
mod rows;
mod sigma;
#[cfg(test)]
mod tests;
mod transcript;
mod verifier;

pub use instance::{Instance, Proof};
pub use keys::SetupKeys;
pub use plan::Backend;
pub use program::{Program, Statement};
pub use prover::Prover;
pub use verifier::Verifier;
pub use zeph_language::{Fault, Input, Parameters, Period, Place, Shape};
