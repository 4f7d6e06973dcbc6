//! For x86-64 from about 2014 on, where Graviola's X25519 takes half of dalek's time.

use graviola::aead::AesGcm;
use graviola::key_agreement::x25519::{PublicKey, StaticPrivateKey};

use super::{Library, Point};
use crate::{Block, Nonce};

struct Graviola;

/// Graviola panics on a processor that lacks any of these features.
pub fn available() -> Option<&'static dyn Library> {
    let supported = is_x86_feature_detected!("aes")
        && is_x86_feature_detected!("pclmulqdq")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("adx")
        && is_x86_feature_detected!("avx")
        && is_x86_feature_detected!("avx2");
    supported.then_some(&Graviola)
}

impl Library for Graviola {
    fn name(&self) -> &'static str {
        "Graviola"
    }

    fn x25519_public_key(&self, private_key: &Point) -> Point {
        StaticPrivateKey::from_array(private_key)
            .public_key()
            .as_bytes()
    }

    fn x25519(&self, private_key: &Point, peer: &Point) -> Point {
        // Its one error is a secret of zeros.
        StaticPrivateKey::from_array(private_key)
            .diffie_hellman(&PublicKey::from_array(peer))
            .map_or([0; 32], |secret| secret.as_bytes())
    }

    fn gmac(&self, key: &Block, nonce: &Nonce, data: &[u8]) -> Block {
        let mut tag = [0; 16];
        AesGcm::new(key).encrypt(nonce, data, &mut [], &mut tag);
        tag
    }
}
