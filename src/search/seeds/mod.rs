//! First nets, from linear algebra.

mod additive;
pub mod dictionaries;
pub mod linked;
mod mixtures;
pub mod power_law;
mod products;
mod roots;
