//! Primitives that come whole from libraries, and the choice between those at run time.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;

use crate::{Block, Nonce};

/// An X25519 key or shared secret.
pub type Point = [u8; 32];

pub trait Library: Sync {
    fn name(&self) -> &'static str;

    fn x25519_public_key(&self, private_key: &Point) -> Point;

    /// A peer's key of low order gives zeros, which the caller must refuse.
    fn x25519(&self, private_key: &Point, peer: &Point) -> Point;

    /// The AES-128-GCM tag of an empty plaintext, with `data` as associated data.
    fn gmac(&self, key: &Block, nonce: &Nonce, data: &[u8]) -> Block;
}

/// Every library that runs here, fastest first.
pub fn all() -> Vec<&'static dyn Library> {
    #[cfg(target_arch = "x86_64")]
    if let Some(faster) = x86::available() {
        return vec![faster, &portable::RustCrypto];
    }
    vec![&portable::RustCrypto]
}

pub fn fastest() -> &'static dyn Library {
    static FASTEST: LazyLock<&'static dyn Library> = LazyLock::new(|| all()[0]);
    *FASTEST
}
