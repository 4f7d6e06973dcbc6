//! The table of small logarithms that all searches share, and that grows as they need it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::traits::Identity;

use crate::group::Point;

const FIRST_SIZE: usize = 1 << 14;
/// With eight bytes for each step, this takes 32 MiB.
const LAST_SIZE: usize = 1 << 22;
const GROWTH: usize = 4;
/// A cell has one more than its logarithm in these bits, and part of the fingerprint in the rest.
const VALUE_MASK: u32 = 2 * LAST_SIZE as u32 - 1;
/// So many points share one field inversion.
pub(crate) const BATCH: usize = 256;

static SHARED: LazyLock<RwLock<Arc<BabySteps>>> =
    LazyLock::new(|| RwLock::new(BabySteps::new(FIRST_SIZE).into()));

/// The logarithms below `size`, in a hash table with linear probing that is half full.
pub(crate) struct BabySteps {
    pub size: usize,
    /// The point whose logarithm is `size`.
    pub stride: Point,
    cells: Vec<u32>,
    giant_steps: AtomicUsize,
}

impl BabySteps {
    pub fn shared() -> Arc<Self> {
        SHARED
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    fn new(size: usize) -> Self {
        let mut cells = vec![0; 2 * size];
        let mut next = Point::identity();
        for first in (0..size).step_by(BATCH) {
            let points = walk(&mut next, &RISTRETTO_BASEPOINT_POINT, BATCH);
            for (value, fingerprint) in (first as u32..).zip(fingerprints(&points)) {
                let free = probes(fingerprint, cells.len()).find(|&cell| cells[cell] == 0);
                cells[free.expect("half of the cells are free")] = tag(fingerprint) | (value + 1);
            }
        }
        Self {
            size,
            stride: next,
            cells,
            giant_steps: AtomicUsize::new(0),
        }
    }

    /// Pairs of a point's position and what may be its logarithm. No true pair is missing.
    pub fn candidates(&self, points: &[Point]) -> impl Iterator<Item = (usize, u32)> {
        fingerprints(points)
            .enumerate()
            .flat_map(move |(position, fingerprint)| {
                probes(fingerprint, self.cells.len())
                    .map(|cell| self.cells[cell])
                    .take_while(|&cell| cell != 0)
                    .filter(move |cell| cell & !VALUE_MASK == tag(fingerprint))
                    .map(move |cell| (position, (cell & VALUE_MASK) - 1))
            })
    }

    /// Counts the steps of long searches, and grows the table once they have cost as much as it.
    pub fn charge(&self, steps: usize) {
        static GROWING: Mutex<()> = Mutex::new(());
        if self.size < LAST_SIZE && self.giant_steps.fetch_add(steps, Relaxed) >= self.size {
            // Short searches go on with the old table meanwhile.
            let _alone = GROWING.lock().unwrap_or_else(PoisonError::into_inner);
            if Self::shared().size == self.size {
                let grown = Self::new(self.size * GROWTH).into();
                *SHARED.write().unwrap_or_else(PoisonError::into_inner) = grown;
            }
        }
    }
}

/// `count` points that are `step` apart, from `next`, which moves on past them.
pub(crate) fn walk(next: &mut Point, step: &Point, count: usize) -> Vec<Point> {
    (0..count)
        .map(|_| std::mem::replace(next, *next + step))
        .collect()
}

/// Bytes of each point's double, since only doubles can be encoded in a batch.
fn fingerprints(points: &[Point]) -> impl Iterator<Item = u64> + use<> {
    let doubles = Point::double_and_compress_batch(points).into_iter();
    doubles.map(|double| u64::from_le_bytes(double.as_bytes().as_chunks().0[1]))
}

fn tag(fingerprint: u64) -> u32 {
    (fingerprint >> 32) as u32 & !VALUE_MASK
}

fn probes(fingerprint: u64, cells: usize) -> impl Iterator<Item = usize> {
    (0..cells).map(move |probe| (fingerprint as usize).wrapping_add(probe) & (cells - 1))
}
