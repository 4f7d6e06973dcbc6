//! Primitives that come whole from libraries.

use aes_gcm::{AeadInOut, Aes128Gcm, KeyInit};
use x25519_dalek::{PublicKey, StaticSecret};
use zeroize::Zeroizing;

use crate::{Block, Error, Nonce};

/// X25519 with each peer. A key of low order gives zeros, which the caller must refuse.
pub fn agree(private_key: &[u8; 32], peers: &[[u8; 32]]) -> Zeroizing<Vec<[u8; 32]>> {
    let secret = StaticSecret::from(*private_key);
    let shared = |peer: &[u8; 32]| secret.diffie_hellman(&PublicKey::from(*peer)).to_bytes();
    Zeroizing::new(peers.iter().map(shared).collect())
}

/// The AES-128-GCM tag of an empty plaintext, with `data` as associated data.
pub fn gmac(key: &Block, nonce: &Nonce, data: &[u8]) -> Result<Block, Error> {
    Aes128Gcm::new(key.into())
        .encrypt_inout_detached(nonce.into(), data, (&mut [][..]).into())
        .map(Block::from)
        .map_err(|_| Error("the message is too long for GMAC"))
}
