//! Runs the kernels with the shape of AVX-512 on any processor that has AES-NI.

#![allow(unsafe_op_in_unsafe_fn)]

use std::array::from_fn;

use super::*;
use crate::lanes::Lanes;

macro_rules! lane_by_lane {
    ($($method:ident),*) => {$(
        unsafe fn $method(self, other: Self) -> Self {
            from_fn(|i| self[i].$method(other[i]))
        }
    )*};
}

// SAFETY: an array of vectors is plain bytes.
unsafe impl Lanes for [__m128i; 4] {
    const BLOCKS: usize = 4;

    lane_by_lane!(xor, add32, add64, sub64, shuffle, round, last_round);

    unsafe fn splat(block: &Block) -> Self {
        [__m128i::splat(block); 4]
    }

    unsafe fn shift_bytes<const N: i32>(self) -> Self {
        self.map(|lane| lane.shift_bytes::<N>())
    }
}

kernel!(FourLanes, "four lanes", [__m128i; 4], "aes,ssse3");

#[test]
fn four_lanes_match_one() {
    if available().is_empty() {
        return;
    }
    for (count, width) in (0..36).flat_map(|count| (0..120).map(move |width| (count, width))) {
        let run = |kernel: &dyn Kernel| {
            let mut keys: Vec<Block> = (0..count as u128).map(u128::to_le_bytes).collect();
            kernel.derive(&mut keys, &[[1; 16], [2; 16], [3; 16]]);
            let mut values = vec![7; count * width + 1];
            let widths = vec![width; count];
            kernel.keystreams(&keys, &[4; 12], Effect::Fill(&widths), &mut values);
            let start = width.min(values.len());
            kernel.keystreams(&keys, &[5; 12], Effect::Add, &mut values[..start]);
            kernel.keystreams(&keys, &[6; 12], Effect::Subtract, &mut values[..start]);
            values
        };
        assert_eq!(run(&FourLanes), run(&AesNi), "{count} keys, {width} words");
    }
}
