//! Statistics and linear algebra on the host.

mod quadratic;
mod span;
pub mod stats;

pub use quadratic::Quadratic;
pub use span::Span;
