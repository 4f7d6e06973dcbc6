//! For any processor.

use aes_gcm::{AeadInOut, Aes128Gcm, KeyInit};

use super::{Library, Point};
use crate::{Block, Nonce};

pub struct RustCrypto;

impl Library for RustCrypto {
    fn name(&self) -> &'static str {
        "RustCrypto and dalek"
    }

    fn x25519_public_key(&self, private_key: &Point) -> Point {
        let secret = x25519_dalek::StaticSecret::from(*private_key);
        x25519_dalek::PublicKey::from(&secret).to_bytes()
    }

    fn x25519(&self, private_key: &Point, peer: &Point) -> Point {
        let secret = x25519_dalek::StaticSecret::from(*private_key);
        secret.diffie_hellman(&(*peer).into()).to_bytes()
    }

    fn gmac(&self, key: &Block, nonce: &Nonce, data: &[u8]) -> Block {
        Aes128Gcm::new(key.into())
            .encrypt_inout_detached(nonce.into(), data, (&mut [][..]).into())
            .expect("no message in memory passes GCM's limit")
            .into()
    }
}
