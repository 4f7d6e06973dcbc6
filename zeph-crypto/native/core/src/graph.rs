//! Secret Erdős–Rényi graphs, an epoch at a time.
//!
//! One AES call gives each pair 128 bits for an epoch, which are cut into segments of `bits` bits.
//! A segment serves `2^bits` rounds, and its value is the one in which the pair has an edge. Only
//! the segment in use is sorted into neighbour lists, which keeps the memory at 20 bytes a peer.

use zeroize::Zeroizing;

use crate::Block;
use crate::kernel::Kernel;

pub const MAX_BITS: u32 = 16;
const CACHED_EPOCHS: usize = 3;
const CACHED_SEGMENTS: usize = 2;

#[derive(Default)]
pub struct Graphs {
    epochs: Vec<((u32, u64), Epoch)>,
}

struct Epoch {
    draws: Zeroizing<Box<[Block]>>,
    segments: Vec<(u32, Segment)>,
}

struct Segment {
    /// Where each round's neighbours start in `peers`, and then the end.
    starts: Zeroizing<Box<[u32]>>,
    peers: Zeroizing<Box<[u32]>>,
}

impl Graphs {
    /// The positions in `keys` that have an edge in a round, ascending. `bits` is 1 to 16.
    pub fn neighbours(
        &mut self,
        kernel: &dyn Kernel,
        keys: &[Block],
        bits: u32,
        round: u64,
    ) -> &[u32] {
        let rounds_per_epoch = u64::from((u128::BITS / bits) << bits);
        let number = round / rounds_per_epoch;
        let graph = (round % rounds_per_epoch) as u32;
        let Epoch { draws, segments } =
            recent(&mut self.epochs, CACHED_EPOCHS, (bits, number), || {
                Epoch::draw(kernel, keys, bits, number)
            });
        let index = graph >> bits;
        let segment = recent(segments, CACHED_SEGMENTS, index, || {
            Segment::sort(draws, bits, index)
        });
        let slot = graph as usize & ((1 << bits) - 1);
        &segment.peers[segment.starts[slot] as usize..segment.starts[slot + 1] as usize]
    }
}

impl Epoch {
    fn draw(kernel: &dyn Kernel, keys: &[Block], bits: u32, number: u64) -> Self {
        let mut input = [0; 16];
        input[..8].copy_from_slice(b"zeph/v1g");
        // An epoch has at least 256 rounds, so the top byte of its number is free.
        input[8..].copy_from_slice(&(u64::from(bits) << 56 | number).to_be_bytes());
        let mut draws = Zeroizing::new(Box::from(keys));
        kernel.derive(&mut draws, &[input]);
        Self {
            draws,
            segments: Vec::new(),
        }
    }
}

impl Segment {
    /// A counting sort of the peers by their value in this segment.
    fn sort(draws: &[Block], bits: u32, index: u32) -> Self {
        let slots = 1 << bits;
        let slot = |draw| (u128::from_le_bytes(draw) >> (index * bits)) as usize & (slots - 1);
        let mut starts = vec![0; slots + 1];
        for &draw in draws {
            starts[slot(draw)] += 1;
        }
        for i in 1..=slots {
            starts[i] += starts[i - 1];
        }
        let mut peers = vec![0; draws.len()];
        for (peer, &draw) in draws.iter().enumerate().rev() {
            let start = &mut starts[slot(draw)];
            *start -= 1;
            peers[*start as usize] = peer as u32;
        }
        Self {
            starts: Zeroizing::new(starts.into()),
            peers: Zeroizing::new(peers.into()),
        }
    }
}

/// Looks in a tiny cache whose most recently used entry comes first.
fn recent<K: PartialEq, V>(
    cache: &mut Vec<(K, V)>,
    capacity: usize,
    key: K,
    build: impl FnOnce() -> V,
) -> &mut V {
    match cache.iter().position(|(cached, _)| *cached == key) {
        Some(position) => cache[..=position].rotate_right(1),
        None => {
            cache.truncate(capacity - 1);
            cache.insert(0, (key, build()));
        }
    }
    &mut cache[0].1
}
