//! One path in a key tree of any height, as the subtrees of a grant are.

use crate::error::require;
use crate::kernel::Kernel;
use crate::tree::CHILDREN;
use crate::{Block, Error};

/// Derives the keys below `path[height]` on the way to a leaf, whose own key is `path[0]`.
pub fn fill_path(
    kernel: &dyn Kernel,
    path: &mut [Block],
    height: usize,
    leaf: u64,
) -> Result<(), Error> {
    require(
        height < path.len() && height <= u64::BITS as usize,
        "the path has no such height",
    )?;
    for below in (0..height).rev() {
        path[below] = path[below + 1];
        let child = CHILDREN[(leaf >> below) as usize & 1];
        kernel.derive(&mut path[below..=below], &[child]);
    }
    Ok(())
}
