//! The columns that a fit does not use, which its residuals may still follow.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::column::Column;
use super::time::DateOrder;

/// These bound the memory that such columns take, and the time to copy them with every choice of rows.
const MOST_COLUMNS: usize = 16;
const MOST_CELLS: usize = 8_000_000;
const MOST_LABELS: usize = 1_000;

/// A column that is neither an input, nor the target, nor its weight.
#[derive(Clone, Debug)]
pub(crate) struct LeftOut {
    pub name: String,
    pub is_text: bool,
    /// NaN where the cell is missing. Labels are numbered from zero as they first occur.
    pub values: Vec<f64>,
}

/// Those of the `columns` that can tell rows apart, on the rows that are kept.
pub(super) fn gather(columns: Vec<Column>, is_kept: &[bool], order: Option<DateOrder>) -> Vec<LeftOut> {
    let most = (MOST_CELLS / is_kept.len().max(1)).clamp(1, MOST_COLUMNS);
    // Labels come first, since no option can bring them into the fit.
    let columns = columns.into_iter().sorted_by_key(|column| !column.is_text() || column.holds_times());
    columns.filter_map(|column| LeftOut::of(column, is_kept, order)).take(most).collect()
}

impl LeftOut {
    fn of(column: Column, is_kept: &[bool], order: Option<DateOrder>) -> Option<Self> {
        let is_text = column.is_text() && !column.holds_times();
        let mut values = if is_text {
            label_numbers(&column)?
        } else if column.holds_times() {
            column.times().and_then(|times| times.on(&times.axis(order)?, order)).ok()?
        } else {
            column.values
        };
        let mut keeps = is_kept.iter();
        values.retain(|_| keeps.next() == Some(&true));
        let present = || values.iter().filter(|value| !value.is_nan());
        let is_useless = present().all_equal() || (is_text && present().map(|label| label.to_bits()).all_unique());
        (!is_useless).then_some(Self { name: column.name, is_text, values })
    }
}

/// `None` if there are too many labels. A number among them is a label too.
fn label_numbers(column: &Column) -> Option<Vec<f64>> {
    let mut hashes = column.labels.iter().peekable();
    let mut numbers = FxHashMap::default();
    let number = |(row, value): (usize, &f64)| {
        let key = match hashes.next_if(|(place, _)| *place as usize == row) {
            Some(&(_, hash)) => (true, u64::from(hash)),
            None if value.is_nan() => return Some(f64::NAN),
            None => (false, value.to_bits()),
        };
        let next = numbers.len();
        Some(*numbers.entry(key).or_insert(next)).filter(|&number| number < MOST_LABELS).map(|number| number as f64)
    };
    column.values.iter().enumerate().map(number).collect()
}
