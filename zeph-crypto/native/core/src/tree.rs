//! GGM key trees over tick numbers.

use zeroize::Zeroizing;

use crate::error::require;
use crate::kernel::Kernel;
use crate::{Block, Error};

pub(crate) const DEPTH: usize = 48;
/// Only the lowest levels of a path are kept. The rest change once in 4,096 ticks.
const CACHED_LEVELS: usize = 12;
pub(crate) const CHILDREN: [Block; 2] = [label("zeph/v1/left"), label("zeph/v1/right")];

const fn label(text: &str) -> Block {
    let mut block = [0; 16];
    block
        .split_at_mut(text.len())
        .0
        .copy_from_slice(text.as_bytes());
    block
}

/// What a key derived from a leaf is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Close,
    Inner,
}

impl Purpose {
    pub(crate) fn block(self) -> Block {
        match self {
            Self::Open => const { label("zeph/v1/open") },
            Self::Close => const { label("zeph/v1/close") },
            Self::Inner => const { label("zeph/v1/inner") },
        }
    }
}

/// The trees of a stream's columns. They walk in step, so that their keys expand side by side.
pub struct KeyTrees {
    kernel: &'static dyn Kernel,
    roots: Zeroizing<Box<[Block]>>,
    /// One row of keys for each height from 0 to `CACHED_LEVELS`, on the way to `leaf`.
    path: Zeroizing<Box<[Block]>>,
    keys: Zeroizing<Box<[Block]>>,
    leaf: u64,
}

impl KeyTrees {
    pub fn new(kernel: &'static dyn Kernel, roots: &[Block]) -> Self {
        let rows = |count| Zeroizing::new(vec![[0; 16]; count * roots.len()].into());
        Self {
            kernel,
            roots: Zeroizing::new(roots.into()),
            path: rows(CACHED_LEVELS + 1),
            keys: rows(1),
            leaf: u64::MAX,
        }
    }

    /// Each column's key for a leaf.
    pub fn keys(&mut self, leaf: u64, purpose: Purpose) -> Result<&[Block], Error> {
        require(leaf >> DEPTH == 0, "the tick is outside the key tree")?;
        self.walk_to(leaf);
        self.keys.copy_from_slice(&self.path[..self.roots.len()]);
        self.kernel.derive(&mut self.keys, &[purpose.block()]);
        Ok(&self.keys)
    }

    fn walk_to(&mut self, leaf: u64) {
        let columns = self.roots.len();
        let child = |height: usize| [CHILDREN[(leaf >> height) as usize & 1]];
        let stale = (u64::BITS - (self.leaf ^ leaf).leading_zeros()) as usize;
        if stale > CACHED_LEVELS {
            let top = &mut self.path[CACHED_LEVELS * columns..];
            top.copy_from_slice(&self.roots);
            for height in (CACHED_LEVELS..DEPTH).rev() {
                self.kernel.derive(top, &child(height));
            }
        }
        for height in (0..stale.min(CACHED_LEVELS)).rev() {
            let (row, above) = self.path[height * columns..].split_at_mut(columns);
            row.copy_from_slice(&above[..columns]);
            self.kernel.derive(row, &child(height));
        }
        self.leaf = leaf;
    }
}
