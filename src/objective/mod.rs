//! What a fit minimises.

mod noise;
mod precision;
mod replicates;
pub mod residuals;

pub use noise::{Misfit, Scale};
pub use precision::Precision;
pub use replicates::Replicates;
#[cfg(test)]
pub use replicates::tests::table as replicated_table;
