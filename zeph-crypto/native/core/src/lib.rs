//! The hot paths of Zeph's cryptography. `docs/cryptography.md` fixes every byte.

#![forbid(unsafe_code)]

pub mod ed25519;
mod error;
mod graph;
pub mod isolate;
pub mod kernel;
mod masks;
mod pads;
mod path;
pub mod primitives;
mod token;
mod tree;

pub use error::{Error, require};
pub use masks::{Masks, Round};
pub use pads::{PadId, Pads};
pub use path::fill_path;
pub use token::InnerNodes;
pub use tree::{KeyTrees, Purpose};
pub use zeph_simd::{Block, Nonce};
