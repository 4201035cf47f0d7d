//! Everything that runs on libtorch tensors. No `tch` type leaves this module.
//!
//! Shapes are written `[nets, numbers, rows]`; every tensor of values holds `f64`.

mod accelerator;
mod cuda;
mod device;
mod formula;
mod groups;
mod hardware;
pub mod layered;
mod levenberg;
pub mod sparse;
mod threads;

pub use accelerator::{Accelerator, BATCHES, LEAST_BYTES};
pub use device::Device;
pub use formula::{refit, refit_each, refit_many};
pub use groups::{GroupFit, Sharing, refit_groups};
pub use hardware::{Hardware, seconds_for};
pub use threads::Workers;
