//! The checked data set that a fit takes, and the tables that it is read from.

mod dataset;
mod labels;
mod levels;
pub(crate) mod names;
mod read;

pub use dataset::Dataset;
pub(crate) use labels::{Labels, spelling};
pub(crate) use levels::Levels;
pub(crate) use read::{Cell, LeftOut, truth};
pub use read::{DateOrder, DecimalMark, Encoding, Reading, Selection, Table, TimeAxis, TimeUnit};
