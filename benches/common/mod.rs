//! The inputs of the benches.

mod table;

use gradlaw::workloads::Unsimplified;
pub use table::table;

/// The best net of a one-second sparse search on each tuning law, clean and at 1% noise, as extracted.
pub fn searched_equations() -> Vec<Unsimplified> {
    include_str!("equations.txt").lines().map(|line| Unsimplified::parse(line).unwrap()).collect()
}
