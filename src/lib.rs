//! Give it a table, and it finds the equation behind it.
//!
//! ```
//! use gradlaw::{Dataset, Options};
//!
//! let mass = vec![1.0, 2.5, 4.0, 1.5, 3.0, 5.5, 2.0, 6.0];
//! let speed = vec![3.0, 1.0, 2.0, 6.5, 4.0, 1.5, 5.0, 2.5];
//! let energy = mass.iter().zip(&speed).map(|(m, v)| 0.5 * m * v * v).collect();
//! let data = Dataset::new([("m", mass), ("v", speed)], ("energy", energy))?;
//!
//! let model = gradlaw::fit(&data, &Options::default())?;
//! assert_eq!(model.equation().to_string(), "m*v**2/2");
//! assert_eq!(model.equation().predict(&[[2.0], [3.0]])?, [9.0]);
//! # Ok::<(), gradlaw::Error>(())
//! ```
//!
//! [`Table`] reads a file into a [`Dataset`]. [`fit`] takes that and [`Options`], and gives a
//! [`Model`]: a front of [`Equation`]s with one chosen, which predicts, exports and saves.

#![warn(missing_docs)]

mod algebra;
mod allowed;
mod chance;
#[doc(hidden)]
pub mod cli;
mod data;
mod error;
mod expr;
mod finish;
mod fit;
mod form;
mod in_order;
mod layered;
mod model;
mod monitor;
mod network;
mod noise;
mod options;
mod precision;
mod prudence;
#[cfg(feature = "python")]
mod python;
mod quadratic;
mod residuals;
mod rounding;
mod search;
mod span;
mod stats;
mod task;
mod units;
mod verdict;
mod whole_numbers;
#[doc(hidden)]
pub mod workloads;

pub use algebra::{simplify_naively, simplify_text as simplify};
pub use data::{Dataset, DateOrder, DecimalMark, Encoding, Reading, Selection, Table, TimeAxis, TimeUnit};
pub use error::Error;
pub use expr::ParseError;
pub use fit::{fit, fit_monitored, merge};
pub use model::{Constant, Coverage, Equation, Input, Language, Model, Run};
pub use monitor::{Monitor, Stop};
pub use options::{Activation, DeviceChoice, LayeredOptions, Method, Options, Penalty};
pub use verdict::{Flaw, Quality};
