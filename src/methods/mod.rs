//! The ways to an equation beside the plain search.

mod dimensionless;
pub mod form;
pub mod grouped;
pub mod layered;
pub mod survey;
pub mod whole_numbers;
