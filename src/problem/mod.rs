//! What the user asks for: the options, what an equation may contain, and the columns' physical units.

mod allowed;
mod options;
pub mod units;

pub use allowed::Allowed;
pub use options::{Activation, DeviceChoice, LayeredOptions, MOST_DIGITS, Method, Options, Penalty};
