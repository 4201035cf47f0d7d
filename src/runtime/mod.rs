//! What every stage of a fit runs on: errors, deadlines, random streams, and parallel work in a fixed order.

mod chance;
mod error;
mod in_order;
mod monitor;

pub use chance::{Chance, EVEN, OFTEN, SELDOM, SOMETIMES};
pub use error::Error;
pub use in_order::{Needless, until_success};
pub use monitor::{Deadline, Monitor, Stop};
