//! Reads tables as people save them.

mod cell;
mod column;
mod counter;
mod dialect;
mod encoding;
mod header;
mod left_out;
mod plain;
mod quotes;
mod selection;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod timing;
mod workbook;

pub use cell::DecimalMark;
pub(crate) use cell::{Cell, truth};
pub use encoding::Encoding;
pub(crate) use left_out::LeftOut;
pub use selection::Selection;
pub use table::{Reading, Table};
pub use time::{DateOrder, TimeAxis, TimeUnit};

/// Limits on a table, all far above real use. Past one, reading stops at once.
mod limits {
    pub const BYTES: u64 = 4 << 30;
    pub const CELLS: usize = 250_000_000;
    pub const COLUMNS: usize = 10_000;
    pub const CELL_BYTES: usize = 65_536;
    pub const LINE_BYTES: usize = 1 << 20;
    /// A workbook is compressed, and is held in memory as cells before it becomes a table.
    pub const WORKBOOK_CELLS: usize = 30_000_000;
}
