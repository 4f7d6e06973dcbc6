//! A list of devices, with the sum of the light server's shares of their keys.

use memmap2::MmapMut;
use zeph_core::Error;
use zeroize::Zeroizing;

use crate::group::Scalar;
use crate::light::{BATCH, Id, LightKeys, ShareSum};

/// Room for a roster's ids. Fetching scattered dropouts is most of a round, and huge pages help.
pub struct Ids(MmapMut);

impl Ids {
    pub fn zeroed(count: usize) -> Result<Self, Error> {
        let memory = MmapMut::map_anon(count.saturating_mul(size_of::<Id>()));
        let memory = memory.map_err(|_| Error("a roster does not fit in memory"))?;
        // Only advice, which a kernel may refuse.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self(memory))
    }

    pub fn as_mut_slice(&mut self) -> &mut [Id] {
        self.0.as_chunks_mut().0
    }

    fn as_slice(&self) -> &[Id] {
        self.0.as_chunks().0
    }
}

pub struct Roster {
    keys: LightKeys,
    ids: Ids,
    sum: Zeroizing<Scalar>,
}

impl Roster {
    pub fn new(keys: LightKeys, ids: Ids) -> Self {
        Self {
            sum: keys.sum(ids.as_slice()),
            keys,
            ids,
        }
    }

    /// The sum of the shares, without those whose position's bit is set in `dropouts`.
    pub fn sum_without(&self, dropouts: &[i64]) -> Result<Zeroizing<Scalar>, Error> {
        let ids = self.ids.as_slice();
        let mut absent = ShareSum::new(&self.keys);
        let mut add = |batch: &[&Id]| {
            let mut copies = [Id::default(); BATCH];
            copies
                .iter_mut()
                .zip(batch)
                .for_each(|(copy, id)| *copy = **id);
            absent.add(&copies[..batch.len()]);
        };
        // Ids wait here for a batch's time, while they arrive in the cache.
        let mut waiting = Vec::with_capacity(3 * BATCH);
        for (index, &word) in dropouts.iter().enumerate() {
            let mut word = word as u64;
            while word != 0 {
                let id = ids.get(index * 64 + word.trailing_zeros() as usize);
                let id = id.ok_or(Error("a dropout is past the end of the roster"))?;
                zeph_simd::prefetch(id);
                waiting.push(id);
                word &= word - 1;
            }
            if waiting.len() >= 2 * BATCH {
                add(waiting.drain(..BATCH).as_slice());
            }
        }
        waiting.chunks(BATCH).for_each(add);
        Ok((*self.sum - *absent.reduce()).into())
    }
}
