//! Chooses the AES implementation at run time.

use std::sync::LazyLock;

use aes::Aes128Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use zeph_simd::{Block, Nonce};
pub use zeph_simd::{Effect, Kernel};

/// Every kernel that runs here, fastest first.
pub fn all() -> Vec<&'static dyn Kernel> {
    let mut kernels = zeph_simd::available();
    kernels.push(&Portable);
    kernels
}

/// The fastest kernel that passes a self-test, as no build machine has every processor's features.
pub fn fastest() -> &'static dyn Kernel {
    static FASTEST: LazyLock<&'static dyn Kernel> = LazyLock::new(|| {
        let expected = sample(&Portable);
        let mut kernels = zeph_simd::available().into_iter();
        let sound = kernels.find(|&kernel| sample(kernel) == expected);
        sound.unwrap_or(&Portable)
    });
    *FASTEST
}

/// Words that depend on every lane, batch size and effect of a kernel.
fn sample(kernel: &dyn Kernel) -> Vec<i64> {
    let mut keys: Vec<Block> = (0..19).map(u128::to_be_bytes).collect();
    kernel.derive(&mut keys, &[[1; 16], [2; 16]]);
    kernel.derive(&mut keys[..2], &[[6; 16]]);
    let mut values = vec![0; 19 * 29];
    kernel.keystreams(&keys, &[3; 12], Effect::Fill(&[29; 19]), &mut values);
    kernel.keystreams(&keys[..1], &[7; 12], Effect::Fill(&[3]), &mut values[..3]);
    kernel.keystreams(&keys, &[4; 12], Effect::Add, &mut values);
    kernel.keystreams(&keys, &[5; 12], Effect::Subtract, &mut values[..111]);
    values
}

/// The `aes` crate, which uses ARM's instructions if it finds them and else runs in constant time.
pub struct Portable;

impl Kernel for Portable {
    fn name(&self) -> &'static str {
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("aes") {
            return "ARM AES";
        }
        "software AES"
    }

    fn derive(&self, keys: &mut [Block], blocks: &[Block]) {
        for key in keys {
            let cipher = Aes128Enc::new((&*key).into());
            *key = [0; 16];
            for block in blocks {
                *key = (u128::from_ne_bytes(*key) ^ u128::from_ne_bytes(*block)).to_ne_bytes();
                cipher.encrypt_block(key.into());
            }
        }
    }

    fn keystreams(&self, keys: &[Block], nonce: &Nonce, effect: Effect, values: &mut [i64]) {
        let mut filled = 0;
        for (i, key) in keys.iter().enumerate() {
            match effect {
                Effect::Add => combine(key, nonce, values, i64::wrapping_add),
                Effect::Subtract => combine(key, nonce, values, i64::wrapping_sub),
                Effect::Fill(widths) => {
                    let column = &mut values[filled..][..widths[i]];
                    combine(key, nonce, column, |_, word| word);
                    filled += widths[i];
                }
            }
        }
    }
}

fn combine(key: &Block, nonce: &Nonce, values: &mut [i64], with: impl Fn(i64, i64) -> i64) {
    const BATCH: usize = 32;
    let cipher = Aes128Enc::new(key.into());
    let mut buffer = [aes::Block::default(); BATCH];
    let mut counter = 0u32;
    for values in values.chunks_mut(2 * BATCH) {
        let blocks = &mut buffer[..values.len().div_ceil(2)];
        for block in blocks.iter_mut() {
            block[..12].copy_from_slice(nonce);
            block[12..].copy_from_slice(&counter.to_be_bytes());
            counter += 1;
        }
        cipher.encrypt_blocks(blocks);
        let (words, _) = aes::Block::slice_as_flattened(blocks).as_chunks();
        for (value, word) in values.iter_mut().zip(words) {
            *value = with(*value, i64::from_le_bytes(*word));
        }
    }
}
