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

// Each module imports only from those above it, which a test checks.
mod numeric;

mod expr;

mod runtime;

mod data;

mod problem;

mod catalogue;

mod objective;

mod algebra;

mod score;

mod net;

mod engine;

mod polish;

mod verdict;

mod search;

mod methods;

mod model;

mod report;

mod fit;

#[doc(hidden)]
pub mod cli;

#[cfg(feature = "python")]
mod python;

pub use algebra::{simplify_naively, simplify_text as simplify};
pub use data::{Dataset, DateOrder, DecimalMark, Encoding, Reading, Selection, Table, TimeAxis, TimeUnit};
pub use expr::ParseError;
#[doc(hidden)]
pub use fit::workloads;
pub use fit::{fit, fit_monitored, merge};
pub use model::{
    Constant, Coverage, Difference, Equation, Estimate, Input, Interval, Language, Likelihood, Model, Name, Noise,
    Question, Run,
};
pub use problem::{Activation, DeviceChoice, LayeredOptions, Method, Options, Penalty};
pub use runtime::{Error, Monitor, Stop};
pub use verdict::{Flaw, Quality};
