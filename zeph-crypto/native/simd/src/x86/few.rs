//! A few blocks, each under its own key, as a stream of one or two narrow columns has. Wide kernels
//! would expand and wipe a whole group of schedules for them.

use std::arch::x86_64::__m128i;

use crate::kernels::{ROUND_CONSTANTS, next_round_key};
use crate::lanes::Lanes;
use crate::{Block, Effect, Nonce};

const MOST_BLOCKS: usize = 4;

/// As `Kernel::derive`, or false if the work is too much.
#[target_feature(enable = "aes,ssse3")]
pub fn derive(keys: &mut [Block], blocks: &[Block]) -> bool {
    let ([block], ..=MOST_BLOCKS) = (blocks, keys.len()) else {
        return false;
    };
    for key in keys {
        *key = encrypt(key, block);
    }
    true
}

/// As `Kernel::keystreams`, or false if the work is too much.
#[target_feature(enable = "aes,ssse3")]
pub fn keystreams(keys: &[Block], nonce: &Nonce, effect: Effect, mut out: &mut [i64]) -> bool {
    let (Effect::Fill(widths), ..=MOST_BLOCKS) = (effect, out.len().div_ceil(2)) else {
        return false;
    };
    let mut block = [0; 16];
    block[..12].copy_from_slice(nonce);
    for (key, &width) in keys.iter().zip(&widths[..keys.len()]) {
        let (own, rest) = out.split_at_mut(width);
        for (counter, words) in (0u32..).zip(own.chunks_mut(2)) {
            block[12..].copy_from_slice(&counter.to_be_bytes());
            let stream = encrypt(key, &block);
            for (word, bytes) in words.iter_mut().zip(stream.as_chunks().0) {
                *word = i64::from_le_bytes(*bytes);
            }
        }
        out = rest;
    }
    true
}

/// Each round key is used as soon as it is made, and never leaves its register.
#[inline]
#[target_feature(enable = "aes,ssse3")]
fn encrypt(key: &Block, block: &Block) -> Block {
    let [constants @ .., last] = ROUND_CONSTANTS;
    // SAFETY: this function has the vector type's features.
    unsafe {
        let mut key = __m128i::splat(key);
        let mut state = __m128i::splat(block).xor(key);
        for constant in constants {
            key = next_round_key(key, constant);
            state = state.round(key);
        }
        Lanes::blocks(&[state.last_round(next_round_key(key, last))])[0]
    }
}
