//! The kernels for x86-64. Only [`available`] hands them out, after it has asked the processor.

mod few;

use std::arch::x86_64::{__m128i, __m256i, __m512i};

use crate::{Block, Effect, Kernel, Nonce, kernels};

pub fn available() -> Vec<&'static dyn Kernel> {
    let aes_ni = is_x86_feature_detected!("aes") && is_x86_feature_detected!("ssse3");
    let vaes = aes_ni && is_x86_feature_detected!("vaes") && is_x86_feature_detected!("avx2");
    let wide = vaes && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
    let kernels: [(bool, &'static dyn Kernel); 3] =
        [(wide, &Vaes512), (vaes, &Vaes), (aes_ni, &AesNi)];
    kernels
        .into_iter()
        .filter_map(|(supported, kernel)| supported.then_some(kernel))
        .collect()
}

macro_rules! kernel {
    ($kernel:ident, $name:literal, $vector:ty, $features:literal) => {
        struct $kernel;

        impl Kernel for $kernel {
            fn name(&self) -> &'static str {
                $name
            }

            fn derive(&self, keys: &mut [Block], blocks: &[Block]) {
                #[target_feature(enable = $features)]
                fn run(keys: &mut [Block], blocks: &[Block]) {
                    // SAFETY: this function has the vector type's features.
                    unsafe { kernels::derive::<$vector>(keys, blocks) }
                }
                // SAFETY: `available` found the features before it gave out `self`.
                unsafe {
                    if !few::derive(keys, blocks) {
                        run(keys, blocks)
                    }
                }
            }

            fn keystreams(&self, keys: &[Block], nonce: &Nonce, effect: Effect, out: &mut [i64]) {
                #[target_feature(enable = $features)]
                fn run(keys: &[Block], nonce: &Nonce, effect: Effect, out: &mut [i64]) {
                    // SAFETY: this function has the vector type's features.
                    unsafe { kernels::keystreams::<$vector>(keys, nonce, effect, out) }
                }
                // SAFETY: `available` found the features before it gave out `self`.
                unsafe {
                    if !few::keystreams(keys, nonce, effect, out) {
                        run(keys, nonce, effect, out)
                    }
                }
            }
        }
    };
}

kernel!(
    Vaes512,
    "VAES-512",
    __m512i,
    "aes,ssse3,avx2,vaes,avx512f,avx512bw"
);
kernel!(Vaes, "VAES", __m256i, "aes,ssse3,avx2,vaes");
kernel!(AesNi, "AES-NI", __m128i, "aes,ssse3");

#[cfg(test)]
mod four_lanes;
