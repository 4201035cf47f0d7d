//! The layered network: dense layers of activations, one weighted sum and one weighted product.
//!
//! Many starts train as one batch. Values are `[units, starts, rows]`, and parameters `[count, starts]`.

mod extract;
mod net;
#[cfg(test)]
mod tests;
mod train;

pub use train::{Survivor, Trainer};

use crate::problem::{Activation, LayeredOptions, Penalty};
