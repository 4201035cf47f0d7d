//! Children of a net: grown where the gradient points, changed where it cannot see, or pruned.

pub mod growth;
pub mod moves;
pub mod periodogram;
pub mod prune;
