//! The kernels, for any vector width. All are inlined into a function that has the features of `V`,
//! which is their only safety condition. They use no closures, as those would lack the features.

#![allow(unsafe_op_in_unsafe_fn)]

use crate::lanes::Lanes;
use crate::{Block, Effect, Nonce};

/// Vectors of keys that expand together, which hides the latency of each step.
const GROUP: usize = 4;
const MAX_BLOCKS: usize = 4;
pub const ROUND_CONSTANTS: [u8; 10] = [1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36];
const ROTATED_LAST_WORD: Block = [
    13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15, 12,
];
const SWAPPED_LAST_WORD: Block = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 15, 14, 13, 12];
/// Each lane's index, as its last 32-bit word.
const LANE_NUMBERS: [i64; 2 * MAX_BLOCKS] = [0, 0, 0, 1 << 32, 0, 2 << 32, 0, 3 << 32];

/// The round keys of a group, by round and then by key.
#[repr(align(64))]
struct Schedules<V: Lanes>([[V; GROUP]; 11]);

impl<V: Lanes> Schedules<V> {
    #[inline(always)]
    unsafe fn new() -> Self {
        Self([[V::splat(&[0; 16]); GROUP]; 11])
    }

    /// Lanes beyond `keys` expand whatever they held before, and nobody reads them.
    #[inline(always)]
    unsafe fn expand(&mut self, keys: &[Block]) {
        V::blocks_mut(&mut self.0[0])[..keys.len()].copy_from_slice(keys);
        let mut group = self.0[0];
        for (round, constant) in ROUND_CONSTANTS.into_iter().enumerate() {
            for key in &mut group {
                *key = next_round_key(*key, constant);
            }
            self.0[round + 1] = group;
        }
    }
}

#[inline(always)]
pub unsafe fn next_round_key<V: Lanes>(key: V, constant: u8) -> V {
    let constant = 0x1_0000_0001_0000_0001_0000_0001 * u128::from(constant);
    // With four equal columns ShiftRows does nothing, which leaves SubWord.
    let word = key
        .shuffle(V::splat(&ROTATED_LAST_WORD))
        .last_round(V::splat(&constant.to_le_bytes()));
    let pairs = key.xor(key.shift_bytes::<4>());
    pairs.xor(pairs.shift_bytes::<8>()).xor(word)
}

impl<V: Lanes> Drop for Schedules<V> {
    #[inline(always)]
    fn drop(&mut self) {
        // Far faster than a volatile write for each byte.
        V::blocks_mut(self.0.as_flattened_mut()).fill([0; 16]);
        zeroize::optimization_barrier(&self.0);
    }
}

#[inline(always)]
pub unsafe fn derive<V: Lanes>(keys: &mut [Block], blocks: &[Block]) {
    let mut schedules = Schedules::<V>::new();
    for keys in keys.chunks_mut(GROUP * V::BLOCKS) {
        schedules.expand(keys);
        let mut states = [V::splat(&[0; 16]); GROUP];
        for block in blocks {
            for (i, state) in states.iter_mut().enumerate() {
                *state = state.xor(V::splat(block)).xor(schedules.0[0][i]);
            }
            for round in 1..10 {
                for (i, state) in states.iter_mut().enumerate() {
                    *state = state.round(schedules.0[round][i]);
                }
            }
            for (i, state) in states.iter_mut().enumerate() {
                *state = state.last_round(schedules.0[10][i]);
            }
        }
        schedules.0[0] = states;
        keys.copy_from_slice(&V::blocks(&schedules.0[0])[..keys.len()]);
    }
}

const ADD: u8 = 0;
const SUBTRACT: u8 = 1;
const FILL: u8 = 2;

#[inline(always)]
pub unsafe fn keystreams<V: Lanes>(keys: &[Block], nonce: &Nonce, effect: Effect, out: &mut [i64]) {
    let mut first = [0; 16];
    first[..12].copy_from_slice(nonce);
    let first = V::splat(&first).add32(V::load(&LANE_NUMBERS));
    let mut schedules = Schedules::<V>::new();
    let mut filled = 0;
    for (group, keys) in keys.chunks(GROUP * V::BLOCKS).enumerate() {
        schedules.expand(keys);
        for key in 0..keys.len() {
            let mut stream = Keystream {
                schedules: &schedules,
                key: key % (GROUP * V::BLOCKS),
                counter: first,
            };
            match effect {
                Effect::Add => stream.apply::<ADD>(out),
                Effect::Subtract => stream.apply::<SUBTRACT>(out),
                Effect::Fill(widths) => {
                    let width = widths[group * GROUP * V::BLOCKS + key];
                    stream.apply::<FILL>(&mut out[filled..][..width]);
                    filled += width;
                }
            }
        }
    }
}

struct Keystream<'a, V: Lanes> {
    schedules: &'a Schedules<V>,
    key: usize,
    /// The next counter blocks, with the counter still little-endian.
    counter: V,
}

impl<V: Lanes> Keystream<'_, V> {
    #[inline(always)]
    unsafe fn apply<const EFFECT: u8>(&mut self, values: &mut [i64]) {
        let values = self.whole_batches::<EFFECT, 8>(values);
        let values = self.whole_batches::<EFFECT, 4>(values);
        let values = self.whole_batches::<EFFECT, 1>(values);
        if !values.is_empty() {
            let mut words = [0; 2 * MAX_BLOCKS];
            self.next::<1>()[0].store(&mut words);
            for (value, word) in values.iter_mut().zip(words) {
                *value = match EFFECT {
                    ADD => value.wrapping_add(word),
                    SUBTRACT => value.wrapping_sub(word),
                    _ => word,
                };
            }
        }
    }

    /// Works in batches of `N` vectors, and returns the words that are left over.
    #[inline(always)]
    unsafe fn whole_batches<'v, const EFFECT: u8, const N: usize>(
        &mut self,
        values: &'v mut [i64],
    ) -> &'v mut [i64] {
        let mut batches = values.chunks_exact_mut(N * V::WORDS);
        for batch in &mut batches {
            for (i, stream) in self.next::<N>().into_iter().enumerate() {
                let words = &mut batch[i * V::WORDS..];
                match EFFECT {
                    ADD => V::load(words).add64(stream).store(words),
                    SUBTRACT => V::load(words).sub64(stream).store(words),
                    _ => stream.store(words),
                }
            }
        }
        batches.into_remainder()
    }

    #[inline(always)]
    unsafe fn next<const N: usize>(&mut self) -> [V; N] {
        let step = V::splat(&((V::BLOCKS as u128) << 96).to_le_bytes());
        let mut states = [self.counter; N];
        for state in &mut states {
            let block = self.counter.shuffle(V::splat(&SWAPPED_LAST_WORD));
            *state = block.xor(self.round_key(0));
            self.counter = self.counter.add32(step);
        }
        for round in 1..10 {
            let key = self.round_key(round);
            for state in &mut states {
                *state = state.round(key);
            }
        }
        for state in &mut states {
            *state = state.last_round(self.round_key(10));
        }
        states
    }

    #[inline(always)]
    unsafe fn round_key(&self, round: usize) -> V {
        V::splat(&V::blocks(&self.schedules.0[round])[self.key])
    }
}
