//! The language of proved functions, which `docs/functions.md` describes. The interpreter here
//! defines what a function means, and knows nothing of proofs.

#![forbid(unsafe_code)]

mod fault;
mod function;
mod grammar;
mod interpreter;
mod period;
mod scope;
pub mod syntax;
mod types;

pub use fault::{Fault, Place, Result};
pub use function::{Function, Input, Shape};
pub use period::{Parameters, Period};
pub use scope::{Scope, Value};
