//! Pairwise masks, which cancel in the sum over all present controllers.

use zeroize::Zeroizing;

use crate::error::require;
use crate::graph::{Graphs, MAX_BITS};
use crate::kernel::{Effect, Kernel};
use crate::{Block, Error};

const BATCH: usize = 64;

/// What all controllers must agree on for their masks to cancel.
pub struct Round<'a> {
    pub number: u64,
    pub window_start: i64,
    /// An edge has probability `2^-bits`, so 0 is the clique.
    pub bits: u32,
    pub set_hash: &'a [u8; 32],
    /// Controller i is bit `i % 64` of word `i / 64`. Missing words are zero.
    pub present: &'a [i64],
}

/// One controller's edges in one plan.
pub struct Masks {
    kernel: &'static dyn Kernel,
    pair_keys: Zeroizing<Box<[Block]>>,
    own: usize,
    graphs: Graphs,
    batch: Zeroizing<[Block; BATCH]>,
}

impl Masks {
    /// The key at position `own` masks nothing.
    pub fn new(kernel: &'static dyn Kernel, keys: &[Block], own: usize) -> Result<Self, Error> {
        require(own < keys.len(), "this controller is not in the plan")?;
        require(u32::try_from(keys.len()).is_ok(), "too many controllers")?;
        Ok(Self {
            kernel,
            pair_keys: Zeroizing::new(keys.into()),
            own,
            graphs: Graphs::default(),
            batch: Zeroizing::new([[0; 16]; BATCH]),
        })
    }

    /// Adds the masks shared with later controllers, and subtracts those with earlier ones.
    pub fn add(&mut self, round: &Round, values: &mut [i64]) -> Result<(), Error> {
        require(round.bits <= MAX_BITS, "graphs have 0 to 16 bits")?;
        let (kernel, keys, own) = (self.kernel, &self.pair_keys[..], self.own);
        let mut edges = Edges {
            kernel,
            keys,
            round,
            batch: &mut self.batch,
            values,
        };
        if round.bits == 0 {
            edges.apply(0..own, Effect::Subtract);
            edges.apply(own + 1..keys.len(), Effect::Add);
        } else {
            let neighbours = self
                .graphs
                .neighbours(kernel, keys, round.bits, round.number);
            let peers = neighbours.iter().map(|&peer| peer as usize);
            edges.apply(peers.clone().take_while(|&p| p < own), Effect::Subtract);
            edges.apply(peers.rev().take_while(|&p| p > own), Effect::Add);
        }
        Ok(())
    }
}

struct Edges<'a> {
    kernel: &'a dyn Kernel,
    keys: &'a [Block],
    round: &'a Round<'a>,
    batch: &'a mut [Block; BATCH],
    values: &'a mut [i64],
}

impl Edges<'_> {
    fn apply(&mut self, peers: impl Iterator<Item = usize>, effect: Effect) {
        let view = self.round.view();
        let mut peers = peers.filter(|&peer| self.round.has(peer));
        loop {
            let mut count = 0;
            for (slot, peer) in self.batch.iter_mut().zip(&mut peers) {
                *slot = self.keys[peer];
                count += 1;
            }
            if count == 0 {
                return;
            }
            let keys = &mut self.batch[..count];
            self.kernel.derive(keys, &view);
            self.kernel.keystreams(keys, &[0; 12], effect, self.values);
        }
    }
}

impl Round<'_> {
    fn has(&self, peer: usize) -> bool {
        let word = self.present.get(peer / 64);
        word.is_some_and(|word| word >> (peer % 64) & 1 == 1)
    }

    /// The blocks from which a pair key derives an edge key.
    fn view(&self) -> [Block; 3] {
        let mut blocks = [[0; 16]; 3];
        let bytes = blocks.as_flattened_mut();
        bytes[..8].copy_from_slice(b"zeph/v1e");
        bytes[8..16].copy_from_slice(&self.window_start.to_be_bytes());
        bytes[16..].copy_from_slice(self.set_hash);
        blocks
    }
}
