//! Give it a table, and it finds the equation behind it.

#![warn(missing_docs)]

mod algebra;
mod data;
mod error;
mod expr;
mod fit;
mod model;
mod monitor;
mod network;
mod noise;
mod options;
mod quadratic;
mod search;
mod stats;

pub use data::Dataset;
pub use error::Error;
pub use fit::{fit, fit_monitored};
pub use model::{Equation, Model};
pub use monitor::{Monitor, Stop};
pub use options::Options;
