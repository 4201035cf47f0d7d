//! Everything that runs on libtorch tensors. No `tch` type leaves this module.
//!
//! Shapes are written `[nets, numbers, rows]`; every tensor of values holds `f64`.

mod device;
mod formula;
pub mod layered;
mod levenberg;
pub mod sparse;
mod target;

pub use device::{Device, thread_pool};
pub use formula::{refit, refit_many};
