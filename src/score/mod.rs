//! The one rule by which equations are ranked.

mod fragility;
pub mod numbers;
mod prior;
mod risk;
mod threading;

pub use prior::{description_length, price_of_clutter, price_of_functions};
pub use risk::{OVERFITTED, Risks, lawlessness};
