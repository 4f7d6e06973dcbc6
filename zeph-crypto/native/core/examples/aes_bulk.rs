//! Prints the nanoseconds per block that the `aes` crate takes in bulk, one sample a line.
//! `zeph-benchmarks/run micro` holds the masks against it.

use std::hint::black_box;
use std::time::Instant;

use aes::cipher::{BlockCipherEncrypt, KeyInit};

/// A multiple of every batch size of the crate, which still fits in the first-level cache.
const BLOCKS: u32 = 960;
/// About a millisecond, so that some samples pass without a switch to another program.
const CALLS: u32 = 1_000;
const SAMPLES: u32 = 500;

fn main() {
    let cipher = aes::Aes128Enc::new(&[7; 16].into());
    let mut blocks = vec![aes::Block::default(); BLOCKS as usize];
    for _ in 0..SAMPLES {
        let start = Instant::now();
        (0..CALLS).for_each(|_| cipher.encrypt_blocks(black_box(&mut blocks)));
        let nanos = start.elapsed().as_secs_f64() * 1e9;
        println!("{}", nanos / f64::from(CALLS * BLOCKS));
    }
}
