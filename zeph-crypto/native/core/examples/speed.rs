//! Times the core against the `aes` crate's bulk speed: `cargo run --release --example speed`.

use std::hint::black_box;
use std::time::Instant;

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use zeph_core::{Block, Masks, PadId, Pads, Purpose, Round, kernel};

const PEERS: usize = 10_000;
const BITS: u32 = 7;
const EPOCH: u64 = 18 << BITS;
const WIDTH: usize = 683;

/// Microseconds per call, as the best of several runs of one epoch's length.
fn time(mut work: impl FnMut(u64)) -> f64 {
    let run = |run| {
        let start = Instant::now();
        (run * EPOCH..(run + 1) * EPOCH).for_each(&mut work);
        start.elapsed().as_secs_f64() * 1e6 / EPOCH as f64
    };
    (0..9).map(run).fold(f64::MAX, f64::min)
}

fn main() {
    let keys: Vec<Block> = (0..PEERS as u128).map(u128::to_le_bytes).collect();
    let cipher = aes::Aes128Enc::new(&keys[1].into());
    let mut blocks = vec![aes::Block::default(); 1024];
    let per_block = time(|_| cipher.encrypt_blocks(black_box(&mut blocks))) / 1024.0;
    let needed = (PEERS * WIDTH.div_ceil(2)) >> BITS;
    println!(
        "aes crate, {needed} blocks: {:.2} µs",
        per_block * needed as f64
    );

    for kernel in zeph_simd::available() {
        for width in [WIDTH, 3] {
            let mut masks = Masks::new(kernel, &keys, PEERS / 2).unwrap();
            let mut values = vec![0; width];
            let micros = time(|number| {
                let round = Round {
                    number,
                    window_start: number as i64,
                    bits: BITS,
                    set_hash: &[7; 32],
                    present: &[-1; PEERS.div_ceil(64)],
                };
                masks.add(&round, black_box(&mut values)).unwrap();
            });
            println!("{}, masks of {width} values: {micros:.2} µs", kernel.name());
        }
    }

    let mut widths = [38; 18];
    widths[0] = 37;
    let mut pads = Pads::new(kernel::fastest(), &keys[..18], &widths).unwrap();
    let mut values = [0; WIDTH];
    let id = |leaf| PadId {
        leaf,
        purpose: Purpose::Open,
        nonce: [1; 12],
    };
    let micros = time(|tick| {
        pads.apply(id(tick), id(tick + 1), false, black_box(&mut values))
            .unwrap()
    });
    println!("next tick, {WIDTH} values in 18 columns: {micros:.2} µs");
}
