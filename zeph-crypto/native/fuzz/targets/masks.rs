//! The masks of those present cancel, even if each controller runs another kernel.

#![no_main]

use libfuzzer_sys::{arbitrary, fuzz_target};
use zeph_core::{Block, Masks, Round, kernel};

#[derive(arbitrary::Arbitrary, Debug)]
struct Input {
    controllers: u8,
    width: u8,
    /// A round's number, its window, its graph's bits and who is present.
    rounds: [(u64, i64, u8, [i64; 2]); 3],
    set_hash: [u8; 32],
    secret: u128,
}

fuzz_target!(|input: Input| {
    let count = usize::from(input.controllers % 80);
    let pair_key = |a: usize, b: usize| -> Block {
        (input.secret ^ (a.min(b) << 8 | a.max(b)) as u128).to_le_bytes()
    };
    let kernels = kernel::all();
    let mut controllers: Vec<_> = (0..count)
        .map(|own| {
            let keys: Vec<_> = (0..count).map(|peer| pair_key(own, peer)).collect();
            Masks::new(kernels[own % kernels.len()], &keys, own).unwrap()
        })
        .collect();
    for (number, window_start, bits, present) in input.rounds {
        let round = Round {
            number,
            window_start,
            bits: u32::from(bits % 18),
            set_hash: &input.set_hash,
            present: &present,
        };
        let mut total = vec![0; usize::from(input.width)];
        for (own, masks) in controllers.iter_mut().enumerate() {
            if present[own / 64] >> (own % 64) & 1 == 1 {
                assert_eq!(masks.add(&round, &mut total).is_ok(), round.bits <= 16);
            }
        }
        assert!(total.iter().all(|&word| word == 0));
    }
});
