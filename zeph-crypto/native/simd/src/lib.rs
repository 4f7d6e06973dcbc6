//! AES-128 under many short-lived keys, with VAES or AES-NI.
//!
//! The `aes` crate expands one key at a time and writes its keystream to memory. Here several keys
//! expand side by side, and counter, cipher and addition stay in registers. The core crate's tests
//! hold every kernel against the `aes` crate.

#[cfg(target_arch = "x86_64")]
mod kernels;
#[cfg(target_arch = "x86_64")]
mod lanes;
#[cfg(target_arch = "x86_64")]
mod x86;

/// An AES block, or an AES-128 key.
pub type Block = [u8; 16];

/// The first 12 bytes of each counter block.
pub type Nonce = [u8; 12];

/// What the keystreams of several keys do to a vector of words, mod 2^64.
#[derive(Clone, Copy)]
pub enum Effect<'a> {
    /// Each keystream is added to the whole vector.
    Add,
    /// Each keystream is subtracted from the whole vector.
    Subtract,
    /// The keystreams are written one after the other, each with its own width.
    Fill(&'a [usize]),
}

/// One implementation of the two AES operations that Zeph needs.
pub trait Kernel: Sync {
    /// The instructions in use, for people.
    fn name(&self) -> &'static str;

    /// Replaces each key with the CBC-MAC of `blocks` under it. For one block that is plain AES.
    fn derive(&self, keys: &mut [Block], blocks: &[Block]);

    /// Applies each key's AES-CTR keystream, read as little-endian words. The counter is 32 bits,
    /// big-endian, from zero.
    ///
    /// # Panics
    ///
    /// If `Fill` has fewer widths than keys, or they pass the end of `values`.
    fn keystreams(&self, keys: &[Block], nonce: &Nonce, effect: Effect, values: &mut [i64]);
}

/// The kernels that this processor can run, fastest first.
pub fn available() -> Vec<&'static dyn Kernel> {
    #[cfg(target_arch = "x86_64")]
    return x86::available();
    #[cfg(not(target_arch = "x86_64"))]
    Vec::new()
}

/// Starts to load a value into the cache, where the processor has an instruction for that.
#[inline]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes no memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
