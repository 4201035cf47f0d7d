//! The sparse network: layers of multiply, add and activate that hold only the connections in use.
//!
//! A [`Net`] is a small tree on the host. Many are laid out side by side as one ragged batch.

mod activate;
mod batch;
mod dictionary;
mod extract;
mod layout;
mod net;
mod pursuit;
mod rows;
mod target;
#[cfg(test)]
mod tests;
mod tidy;

pub use batch::{Trained, batch_bytes, predict, products, train};
pub use dictionary::{Attachment, Dictionary, Site};
pub use net::{Activation, Block, Exponent, Factor, Net, Power, Term};
pub use pursuit::{Pursuit, Regression};
pub use rows::Rows;
