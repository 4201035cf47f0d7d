//! Finds a quote that was never closed, which the `csv` crate lets swallow the rows after it.

use itertools::Itertools;

use super::cell::{Cell, DecimalMark};
use super::dialect::line_ends;

/// The lines from the start of `record` to such a quote. `record` is the text from which `cells` were read.
pub fn unclosed(record: &str, cells: &csv::StringRecord, separator: u8) -> Option<usize> {
    let separator = char::from(separator);
    let mut rest = record;
    loop {
        let lines_before = || line_ends(&record[..record.len() - rest.len()]);
        let mut after = rest;
        if let Some(quoted) = rest.strip_prefix('"') {
            let Some(length) = closing_quote(quoted) else { return Some(lines_before()) };
            after = &quoted[length + 1..];
            // A quote in mid-cell on a later line is another stray one, and no closing one.
            let ends_cell =
                after.split([separator, '\t', '\r', '\n']).next().is_some_and(|tail| tail.trim().is_empty());
            if quoted[..length].contains(['\r', '\n']) && (!ends_cell || are_rows(record, cells, separator)) {
                return Some(lines_before());
            }
        }
        rest = after.split_once(separator)?.1;
    }
}

/// The place of the first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    loop {
        let at = quotes.next()?;
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return Some(at);
        }
    }
}

/// Whether several lines of a record are rows by themselves, as between two ditto marks.
fn are_rows(record: &str, cells: &csv::StringRecord, separator: char) -> bool {
    let is_number = |cell: &str| {
        [DecimalMark::Point, DecimalMark::Comma].iter().any(|mark| matches!(mark.read(cell), Cell::Number(_)))
    };
    let numeric = cells.iter().positions(is_number).collect_vec();
    let is_row = |line: &&str| numeric.iter().all(|&column| line.split(separator).nth(column).is_some_and(is_number));
    !numeric.is_empty() && record.split(['\r', '\n']).filter(is_row).count() > 1
}
