//! The options of a fit, defined once for Rust, the command line and Python.

use serde::{Deserialize, Serialize};

use crate::Error;

/// More threads than any one machine has.
const MOST_THREADS: usize = 1024;
/// Some thirty years, which the clock can still add up.
const MOST_SECONDS: f64 = 1e9;
const MOST_DIGITS: usize = 12;

/// How to fit. The defaults suit any table.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The longest that the fit may take. It ends sooner if it is exact or has stopped improving.
    #[arg(long, value_name = "S", default_value_t = Options::default().seconds, allow_negative_numbers = true)]
    pub seconds: f64,

    /// The seed of every random choice.
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    pub seed: u64,

    /// Threads to use; 0 is one for each core.
    #[arg(long, value_name = "N", default_value_t = Options::default().threads)]
    pub threads: usize,

    /// The most significant digits of a constant, from 0 (a power of ten) to 12.
    #[arg(long, value_name = "N", default_value_t = Options::default().max_digits)]
    pub max_digits: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { seconds: 30.0, seed: 0, threads: 0, max_digits: MOST_DIGITS }
    }
}

impl Options {
    /// Refuses values that are out of range. Every fit does this first.
    pub fn check(&self) -> Result<(), Error> {
        require("seconds", self.seconds, self.seconds > 0.0 && self.seconds <= MOST_SECONDS, "above 0 and at most 1e9")?;
        require("threads", self.threads, self.threads <= MOST_THREADS, "at most 1024")?;
        require("max-digits", self.max_digits, self.max_digits <= MOST_DIGITS, "from 0 to 12")
    }
}

fn require(option: &'static str, value: impl ToString, holds: bool, wanted: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadOption { option, value: value.to_string(), wanted }) }
}
