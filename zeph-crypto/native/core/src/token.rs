//! Tokens from a few keys that the caller keeps, for hosts with too many streams for `Pads`.

use zeroize::Zeroizing;

use crate::error::require;
use crate::kernel::{Effect, Kernel};
use crate::tree::{CHILDREN, DEPTH};
use crate::{Block, Error, PadId};

/// The roots of some columns' key trees, and one inner node of each.
pub struct InnerNodes<'a> {
    pub kernel: &'static dyn Kernel,
    pub roots: &'a [Block],
    pub nodes: &'a mut [Block],
    pub height: usize,
    /// Any leaf below the nodes, or one outside the tree if they are not derived yet.
    pub leaf: u64,
}

impl InnerNodes<'_> {
    /// Adds `K(open) - K(close)` to the values, and leaves the nodes above the closing leaf.
    pub fn add_token(
        &mut self,
        widths: &[usize],
        open: PadId,
        close: PadId,
        values: &mut [i64],
    ) -> Result<(), Error> {
        let columns = widths.len();
        require(
            self.roots.len() == columns && self.nodes.len() == columns,
            "each column needs one root and one node",
        )?;
        let width = widths.iter().fold(0, |sum, &w| w.saturating_add(sum));
        require(values.len() == width, "the values do not match the columns")?;
        require(
            (open.leaf | close.leaf) >> DEPTH == 0 && self.height <= DEPTH,
            "the tick or height is outside the key tree",
        )?;

        let mut keys = Zeroizing::new(vec![[0; 16]; 2 * columns].into_boxed_slice());
        let (opening, closing) = keys.split_at_mut(columns);
        let parting = (u64::BITS - (open.leaf ^ close.leaf).leading_zeros()) as usize;
        let fork = parting.min(self.height);
        self.move_above(open.leaf);
        opening.copy_from_slice(self.nodes);
        descend(self.kernel, opening, self.height, fork, open.leaf);
        self.move_above(close.leaf);
        closing.copy_from_slice(if parting > fork { self.nodes } else { opening });

        let mut pad = Zeroizing::new(vec![0; width].into_boxed_slice());
        self.fill(opening, fork, open, widths, &mut pad);
        let pairs = values.iter_mut().zip(pad.iter());
        pairs.for_each(|(value, word)| *value = value.wrapping_add(*word));
        self.fill(closing, fork, close, widths, &mut pad);
        let pairs = values.iter_mut().zip(pad.iter());
        pairs.for_each(|(value, word)| *value = value.wrapping_sub(*word));
        Ok(())
    }

    fn move_above(&mut self, leaf: u64) {
        if (self.leaf ^ leaf) >> self.height != 0 {
            self.nodes.copy_from_slice(self.roots);
            descend(self.kernel, self.nodes, DEPTH, self.height, leaf);
        }
        self.leaf = leaf;
    }

    /// Writes a pad, from the keys that stand at a height above its leaf.
    fn fill(
        &self,
        keys: &mut [Block],
        height: usize,
        id: PadId,
        widths: &[usize],
        pad: &mut [i64],
    ) {
        descend(self.kernel, keys, height, 0, id.leaf);
        self.kernel.derive(keys, &[id.purpose.block()]);
        self.kernel
            .keystreams(keys, &id.nonce, Effect::Fill(widths), pad);
    }
}

fn descend(kernel: &dyn Kernel, keys: &mut [Block], from: usize, to: usize, leaf: u64) {
    for height in (to..from).rev() {
        kernel.derive(keys, &[CHILDREN[(leaf >> height) as usize & 1]]);
    }
}
