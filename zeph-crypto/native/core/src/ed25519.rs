//! Ed25519 (RFC 8032) from `ed25519-dalek`.

use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};

/// A private or a public key.
pub type Key = [u8; 32];

pub fn public_key(private_key: &Key) -> Key {
    SigningKey::from_bytes(private_key)
        .verifying_key()
        .to_bytes()
}

/// The public key is derived again, since signing under a wrong one would reveal the private key.
pub fn sign(private_key: &Key, message: &[u8]) -> [u8; 64] {
    SigningKey::from_bytes(private_key).sign(message).to_bytes()
}

/// Whether the equation holds without the cofactor, with canonical encodings and a key that is not
/// of small order. Zeph's rule has the cofactor, so it accepts all of these and a few more.
pub fn verify_cofactorless(public_key: &Key, message: &[u8], signature: &[u8; 64]) -> bool {
    is_below_modulus(public_key)
        && VerifyingKey::from_bytes(public_key).is_ok_and(|key| {
            !key.is_weak()
                && key
                    .verify(message, &Signature::from_bytes(signature))
                    .is_ok()
        })
}

/// Whether a point's y is below 2^255 - 19. Dalek would reduce a larger one.
fn is_below_modulus(point: &Key) -> bool {
    let [lowest, middle @ .., highest] = point;
    *lowest < 0xed || middle != &[0xff; 30] || highest & 0x7f != 0x7f
}

#[cfg(test)]
mod tests {
    use super::is_below_modulus;

    #[test]
    fn the_modulus_is_the_first_y_that_is_refused() {
        for highest in [0x7f, 0xff] {
            let mut point = [0xff; 32];
            point[31] = highest;
            for lowest in 0..=0xff {
                point[0] = lowest;
                assert_eq!(is_below_modulus(&point), lowest < 0xed);
            }
        }
    }
}
