//! Give it a table, and it finds the equation behind it.

#![warn(missing_docs)]

mod algebra;
mod allowed;
mod chance;
#[doc(hidden)]
pub mod cli;
mod data;
mod error;
mod expr;
mod fit;
mod form;
mod in_order;
mod layered;
mod model;
mod monitor;
mod network;
mod noise;
mod options;
mod prudence;
#[cfg(feature = "python")]
mod python;
mod quadratic;
mod residuals;
mod search;
mod stats;
mod task;
mod units;
#[doc(hidden)]
pub mod workloads;

pub use algebra::{simplify_naively, simplify_text as simplify};
pub use data::{Dataset, DecimalMark, Selection, Table};
pub use error::Error;
pub use expr::ParseError;
pub use fit::{fit, fit_monitored, merge};
pub use model::{Constant, Coverage, Equation, Input, Language, Model, Quality, Run};
pub use monitor::{Monitor, Stop};
pub use network::layered::{Activation, LayeredOptions, Penalty};
pub use options::{DeviceChoice, Method, Options};
