//! The keystreams that encrypt records and make tokens.

use zeroize::Zeroizing;

use crate::error::require;
use crate::kernel::{Effect, Kernel};
use crate::{Block, Error, KeyTrees, Nonce, Purpose};

const MAX_WIDTH: usize = 1 << 24;

/// Names a keystream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PadId {
    pub leaf: u64,
    pub purpose: Purpose,
    pub nonce: Nonce,
}

/// One stream's pads. The last is kept, since the next record or window starts with it.
pub struct Pads {
    kernel: &'static dyn Kernel,
    trees: KeyTrees,
    widths: Box<[usize]>,
    pad: Zeroizing<Box<[i64]>>,
    loaded: Option<PadId>,
}

impl Pads {
    pub fn new(
        kernel: &'static dyn Kernel,
        roots: &[Block],
        widths: &[usize],
    ) -> Result<Self, Error> {
        require(roots.len() == widths.len(), "each column needs one root")?;
        let width = widths.iter().fold(0, |sum, &w| w.saturating_add(sum));
        require(width <= MAX_WIDTH, "the columns are too wide")?;
        Ok(Self {
            kernel,
            trees: KeyTrees::new(kernel, roots),
            widths: widths.into(),
            pad: Zeroizing::new(vec![0; width].into()),
            loaded: None,
        })
    }

    /// Adds `K(to) - K(from)` to the values, or subtracts it. After an error they are undefined.
    pub fn apply(
        &mut self,
        from: PadId,
        to: PadId,
        subtract: bool,
        values: &mut [i64],
    ) -> Result<(), Error> {
        require(
            values.len() == self.pad.len(),
            "the values do not match the columns",
        )?;
        self.combine(from, !subtract, values)?;
        self.combine(to, subtract, values)
    }

    fn combine(&mut self, id: PadId, subtract: bool, values: &mut [i64]) -> Result<(), Error> {
        if self.loaded != Some(id) {
            let keys = self.trees.keys(id.leaf, id.purpose)?;
            let effect = Effect::Fill(&self.widths);
            self.kernel
                .keystreams(keys, &id.nonce, effect, &mut self.pad);
            self.loaded = Some(id);
        }
        let pairs = values.iter_mut().zip(self.pad.iter());
        if subtract {
            pairs.for_each(|(value, word)| *value = value.wrapping_sub(*word));
        } else {
            pairs.for_each(|(value, word)| *value = value.wrapping_add(*word));
        }
        Ok(())
    }
}
