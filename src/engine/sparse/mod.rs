//! The sparse network: layers of multiply, add and activate that hold only the connections in use.
//!
//! A [`Net`](crate::net::Net) is a small tree on the host. Many are laid out side by side as one ragged batch.

mod activate;
mod batch;
mod dictionary;
mod pursuit;
mod rows;
mod target;
#[cfg(test)]
mod tests;
mod wiring;

pub use batch::{Trained, batch_bytes, predict, products, train};
pub use dictionary::{Attachment, Dictionary, Site};
pub use pursuit::{Pursuit, Regression};
pub use rows::Rows;
