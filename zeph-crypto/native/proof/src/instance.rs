//! What prover and verifier both know about one period.

use zeph_language::{Period, Shape};

#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// Whatever else the proof is to be bound to.
    pub context: Vec<u8>,
    pub period: Period,
    /// For each input, one for each of the period's batches.
    pub commitments: Vec<Vec<Vec<u8>>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub outputs: Vec<i64>,
    pub bytes: Vec<u8>,
}

impl Instance {
    /// Whether there is one item for each input and batch.
    pub(crate) fn is_covered_by<T>(&self, shape: &Shape, items: &[Vec<T>]) -> bool {
        let batches = self.period.ticks() / shape.batch_ticks;
        items.len() == shape.inputs.len() && items.iter().all(|input| input.len() == batches)
    }
}
