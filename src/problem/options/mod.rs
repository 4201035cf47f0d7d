//! The options of a fit, defined once for Rust, the command line and Python.

mod layered;

use std::fmt::Debug;
use std::ops::RangeBounds;

use serde::{Deserialize, Serialize};

pub use layered::{Activation, LayeredOptions, Penalty};

use super::Allowed;
use crate::runtime::Error;

pub const MOST_DIGITS: usize = 12;

/// How to fit. The defaults suit any table.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The longest that the fit may take. It ends sooner if it is exact or has stopped improving.
    #[arg(long, value_name = "S", default_value_t = Self::default().seconds, allow_negative_numbers = true)]
    pub seconds: f64,

    /// Search this many times as long after the last improvement [default: 1 for up to 30 seconds, 4 for 60, and
    /// 16 for 120 or more].
    #[arg(long, value_name = "TIMES", allow_negative_numbers = true)]
    pub patience: Option<f64>,

    /// The seed of every random choice.
    #[arg(long, value_name = "N", default_value_t = Self::default().seed)]
    pub seed: u64,

    /// Threads to use; 0 is one for each core.
    #[arg(long, value_name = "N", default_value_t = Self::default().threads)]
    pub threads: usize,

    /// Where the networks train.
    #[arg(long, value_enum, default_value_t = Self::default().device, ignore_case = true)]
    pub device: DeviceChoice,

    /// The kind of network.
    #[arg(long, value_enum, default_value_t = Self::default().method, ignore_case = true)]
    pub method: Method,

    /// The most significant digits of a constant, up to 12. With 0, each becomes the nearest power of ten.
    #[arg(long, value_name = "N", default_value_t = Self::default().max_digits)]
    pub max_digits: usize,

    /// An equation to start the search from. May be repeated.
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = KNOWLEDGE)]
    pub guess: Vec<String>,

    /// Fit this equation, or the law of this name. Names that are not columns are constants, and `?` or `?(x, y)` is a part to search for.
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = KNOWLEDGE)]
    pub form: Option<String>,

    /// Where a constant of the form starts. May be repeated.
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', help_heading = KNOWLEDGE)]
    pub start: Vec<String>,

    /// A file of your own named laws, to compete beside the built-in ones; or `none`, for no named laws at all.
    #[arg(long, value_name = "none|FILE", help_heading = KNOWLEDGE)]
    pub catalogue: Option<String>,

    /// The only functions that the equation may use, parted by commas: any of sqrt, pow, exp, log, sin, cos, tan,
    /// sinh, cosh, tanh, asin, acos, atan, abs and sign, or none.
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = KNOWLEDGE)]
    pub functions: Option<Vec<String>>,

    /// The most operators, constants and variables in the equation.
    #[arg(long, value_name = "N", help_heading = KNOWLEDGE)]
    pub max_size: Option<usize>,

    /// The unit of a column or of the target, such as `v=m/s`. Columns without one are pure numbers.
    #[arg(long, value_name = "COL=UNIT", help_heading = KNOWLEDGE)]
    pub unit: Vec<String>,

    /// For [`Method::Layered`].
    #[command(flatten, next_help_heading = "Layered method")]
    #[serde(flatten)]
    pub layered: LayeredOptions,
}

const KNOWLEDGE: &str = "What you know";

/// The kind of network that looks for the equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Thousands of small networks that grow and are pruned.
    Sparse,
    /// One dense network that a penalty makes sparse.
    Layered,
}

/// Where the networks train.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceChoice {
    /// The CPU, joined by a GPU if there is one and the search lasts.
    Auto,
    /// The CPU.
    Cpu,
    /// The first CUDA device, beside the CPU.
    Cuda,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seconds: 30.0,
            patience: None,
            seed: 0,
            threads: 0,
            device: DeviceChoice::Auto,
            method: Method::Sparse,
            max_digits: MOST_DIGITS,
            guess: Vec::new(),
            form: None,
            start: Vec::new(),
            catalogue: None,
            functions: None,
            max_size: None,
            unit: Vec::new(),
            layered: LayeredOptions::default(),
        }
    }
}

impl Options {
    pub(crate) fn allowed(&self) -> Result<Allowed, Error> {
        Allowed::new(self.functions.as_deref(), self.max_size)
    }

    /// Whoever allows more time than usual wants a harder search.
    pub(crate) fn patience(&self) -> f64 {
        self.patience.unwrap_or((self.seconds / Self::default().seconds).clamp(1.0, 4.0).powi(2))
    }

    /// Refuses values that are out of range or contradict each other. Every fit does this first.
    pub fn check(&self) -> Result<(), Error> {
        let layered = &self.layered;
        within("seconds", self.seconds, f64::MIN_POSITIVE..=1e9, "above 0 and at most 1e9")?;
        within("patience", self.patience(), f64::MIN_POSITIVE..=1e9, "above 0 and at most 1e9")?;
        within("threads", self.threads, ..=1024, "at most 1024")?;
        within("max-digits", self.max_digits, ..=MOST_DIGITS, "from 0 to 12")?;
        within("max-size", self.max_size.unwrap_or(1), 1.., "at least 1")?;
        within("the number of guesses", self.guess.len(), ..=1000, "at most 1000")?;
        within("layers", layered.layers, 1..=6, "from 1 to 6")?;
        within("the number of activations", layered.activations.len(), 1..=5, "from 1 to 5")?;
        within("starts", layered.starts, 1.., "at least 1")?;
        within("window", layered.window, 1..=10_000, "from 1 to 10000")?;
        within("decay", layered.decay, f64::MIN_POSITIVE..1.0, "between 0 and 1")?;
        within("min-loss", layered.min_loss, f64::MIN_POSITIVE..=1.0, "above 0 and at most 1")?;
        within("min-learning-rate", layered.min_learning_rate, 0.0..0.1, "from 0 to under 0.1")?;
        self.allowed()?;
        let conflict = match (self.form.is_some(), self.method) {
            (false, _) if !self.start.is_empty() => "start is for the constants of a form; give form too",
            (true, _) if !self.guess.is_empty() => "a form is fitted as it is; leave out guess and resume, or the form",
            (true, Method::Layered) => "the layered method takes no form",
            (_, Method::Layered) if !self.guess.is_empty() => "the layered method takes no guess and cannot resume",
            (_, Method::Sparse) if *layered != LayeredOptions::default() => {
                "an option of the layered method is set; set method to layered too"
            }
            _ => return Ok(()),
        };
        Err(Error::Conflict(conflict))
    }
}

fn within<T: PartialOrd + Debug>(
    option: &'static str,
    value: T,
    range: impl RangeBounds<T>,
    wanted: &'static str,
) -> Result<(), Error> {
    if range.contains(&value) { Ok(()) } else { Err(Error::BadOption { option, value: format!("{value:?}"), wanted }) }
}
