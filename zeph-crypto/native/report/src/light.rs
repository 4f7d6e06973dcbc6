//! The light server, which derives every device's share of a key from one secret.

use aes::Aes128Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use zeroize::Zeroizing;

use crate::device::DeviceKey;
use crate::group::{Point, Scalar, hash, row_base, signed, sum_scalars};

pub type Id = [u8; 16];

/// So many ids and their blocks stay in the first-level cache.
pub(crate) const BATCH: usize = 256;

/// The ciphers that give a share's low 128 and high 124 bits.
pub struct LightKeys([Aes128Enc; 2]);

impl LightKeys {
    pub fn new(secret: &[u8; 32]) -> Self {
        let keys = hash("zeph/v1/report-light-keys", &[secret]);
        let (keys, _) = keys.as_chunks::<16>();
        Self([0, 1].map(|half| Aes128Enc::new((&keys[half]).into())))
    }

    /// The heavy server's share of a device's key.
    pub fn offset(&self, id: &Id, key: &DeviceKey) -> Scalar {
        *key.0 - *self.sum(&[*id])
    }

    /// The sum of the light server's shares.
    pub fn sum(&self, ids: &[Id]) -> Zeroizing<Scalar> {
        let mut sum = ShareSum::new(self);
        sum.add(ids);
        sum.reduce()
    }

    /// The same, with a public weight for each group of ids.
    pub fn weighted_sum(&self, groups: &[(u32, &[Id])]) -> Zeroizing<Scalar> {
        sum_scalars(groups.iter().map(|&(weight, ids)| (weight, *self.sum(ids)))).into()
    }
}

/// Adds shares as integers, so that a million of them need one reduction.
pub(crate) struct ShareSum<'a> {
    keys: &'a LightKeys,
    /// The sum of each 64-bit word of the shares, from the lowest.
    words: Zeroizing<[[u128; 2]; 2]>,
    blocks: Zeroizing<[Id; BATCH]>,
}

impl<'a> ShareSum<'a> {
    pub fn new(keys: &'a LightKeys) -> Self {
        Self {
            keys,
            words: Zeroizing::default(),
            blocks: Zeroizing::new([[0; 16]; BATCH]),
        }
    }

    pub fn add(&mut self, ids: &[Id]) {
        for ids in ids.chunks(BATCH) {
            let blocks = &mut self.blocks[..ids.len()];
            for (half, mask) in [u64::MAX, u64::MAX >> 4].into_iter().enumerate() {
                let input = aes::Block::cast_slice_from_core(ids);
                let output = aes::Block::cast_slice_from_core_mut(blocks);
                self.keys.0[half]
                    .encrypt_blocks_b2b(input, output)
                    .expect("the lengths are equal");
                let [mut low, mut high] = self.words[half];
                for block in blocks.iter() {
                    let block = u128::from_le_bytes(*block);
                    low += u128::from(block as u64);
                    high += u128::from((block >> 64) as u64 & mask);
                }
                self.words[half] = [low, high];
            }
        }
    }

    pub fn reduce(&self) -> Zeroizing<Scalar> {
        let radix = Scalar::from(1u128 << 64);
        let words = self.words.as_flattened().iter().rev();
        words
            .fold(Scalar::ZERO, |sum, &word| sum * radix + Scalar::from(word))
            .into()
    }
}

/// The light server's part of a row's mask, which leaves `noise` in the opened total.
pub fn answer(shares: &Scalar, round: &[u8], labels: &[Vec<u8>], noise: i64) -> Point {
    shares * row_base(round, labels) - Point::mul_base(&signed(noise))
}
