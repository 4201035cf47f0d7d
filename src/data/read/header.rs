//! Finds the names and the first row of data, among titles, comments and a row of units.

use itertools::Itertools;

use super::cell::{Cell, DecimalMark, truth};
use super::time::Stamp;
use super::workbook::UNSAVED_FORMULA;
use crate::runtime::Error;

pub struct Header {
    /// Empty where a column has none; `None` if the table has no header.
    pub names: Option<Vec<String>>,
    pub line: usize,
    pub width: usize,
    /// The line on which the data begins.
    pub first_line: usize,
    /// The lines above the data that are not the header.
    pub skipped: Vec<usize>,
}

impl Header {
    /// From a table's first rows, each with its line. `has_header` is what the user says, if anything.
    pub fn find(rows: &[(usize, Vec<String>)], decimal: DecimalMark, has_header: Option<bool>) -> Result<Self, Error> {
        let kinds = kinds_of(rows, decimal);
        let is_number = |cell: &Cell| matches!(cell, Cell::Number(_));
        let filled = |row: usize| rows[row].1.iter().filter(|cell| !cell.is_empty()).count();
        let is_comment = |row: usize| opens_comment(&rows[row].1[0]) && kinds[row][0] == Cell::Text;

        // The later half of the rows with numbers shows what data looks like.
        let with_numbers = (0..rows.len()).filter(|&row| kinds[row].iter().any(is_number)).collect_vec();
        let body = &with_numbers[with_numbers.len() / 2..];
        let width = body.iter().map(|&row| kinds[row].len()).max().ok_or(Error::NoRows)?;
        let count = |column: usize, wanted: &dyn Fn(&Cell) -> bool| {
            body.iter().filter(|&&row| kinds[row].get(column).is_some_and(wanted)).count()
        };
        let numeric = (0..width)
            .filter(|&column| count(column, &is_number) > count(column, &|cell| *cell == Cell::Text))
            .collect_vec();
        let in_numeric = |row: usize, wanted: &dyn Fn(&Cell) -> bool| {
            numeric.iter().filter(|&&column| kinds[row].get(column).is_some_and(wanted)).count()
        };
        let is_data = |&row: &usize| {
            in_numeric(row, &|cell| *cell == Cell::Text) == 0 && 2 * in_numeric(row, &is_number) > numeric.len()
        };
        let sure = (0..rows.len()).find(is_data).unwrap_or(body[0]);

        // A title fills fewer cells than the names do, or stands apart; units follow the names.
        let adjoins = |row: usize| rows[sure - 1].0 - rows[row].0 == sure - 1 - row;
        let has_numbers = |row: usize| in_numeric(row, &is_number) > 0;
        let fullness = |row: usize| filled(row).min(body.iter().map(|&row| filled(row)).max().unwrap_or(width));
        let fits = |row: usize| kinds[row].len() <= width + usize::from(is_comment(row));
        let rank = |&row: &usize| {
            (
                fullness(row),
                !has_numbers(row),
                !is_comment(row),
                fits(row),
                adjoins(row),
                is_comment(row).then_some(row),
            )
        };
        let header = (0..sure).rev().max_by_key(rank).filter(|&row| 2 * filled(row) > numeric.len());
        let header = match (has_header, header) {
            (Some(false), _) => None,
            (_, Some(row)) => Some(row),
            (Some(true), None) => Some(sure),
            (None, None) => are_numeric_names(&rows[sure..], &numeric)?.then_some(sure),
        };
        let after = header.map_or(sure, |row| row + 1);
        let first = (after..sure).find(|&row| has_numbers(row) && !is_comment(row)).unwrap_or(sure.max(after));

        let has_labels = numeric.first() != Some(&0) || Stamp::read(&rows[sure].1[0]).is_some();
        let names = header.map(|row| names_in(&rows[row].1, is_comment(row), width, has_labels));
        Ok(Self {
            width: names.as_ref().map_or(width, Vec::len),
            names,
            line: header.map_or(0, |row| rows[row].0),
            first_line: rows.get(first).ok_or(Error::NoRows)?.0,
            skipped: (0..first).filter(|&row| Some(row) != header).map(|row| rows[row].0).collect(),
        })
    }
}

/// A spreadsheet's errors, such as `#DIV/0!` and `#NAME?`, are cells of the data.
fn opens_comment(cell: &str) -> bool {
    let is_error = cell.ends_with(['!', '?']) && !cell.contains(|c: char| c.is_whitespace() || c.is_lowercase());
    cell.starts_with('#') && !is_error && cell != UNSAVED_FORMULA
}

/// What each cell is. A date or a `true` counts as a number in a column of its like, but elsewhere it may be a name.
fn kinds_of(rows: &[(usize, Vec<String>)], decimal: DecimalMark) -> Vec<Vec<Cell>> {
    let mut kinds =
        rows.iter().map(|(_, cells)| cells.iter().map(|cell| decimal.read(cell)).collect_vec()).collect_vec();
    for column in 0..kinds.iter().map(Vec::len).max().unwrap_or(0) {
        let is_time = |&row: &usize| rows[row].1.get(column).is_some_and(|cell| Stamp::read(cell).is_some());
        let is_filled = |&row: &usize| kinds[row].get(column).is_some_and(|cell| *cell != Cell::Missing);
        let later = (rows.len() / 2..rows.len()).filter(is_filled).collect_vec();
        let is_truth = |&row: &usize| rows[row].1.get(column).is_some_and(|cell| truth(cell).is_some());
        if !later.iter().any(is_truth) {
            (0..rows.len()).filter(is_truth).for_each(|row| kinds[row][column] = Cell::Text);
        }
        let is_number = |&row: &usize| matches!(kinds[row][column], Cell::Number(_));
        if later.iter().copied().filter(is_time).count() > later.iter().copied().filter(is_number).count() {
            (0..rows.len()).filter(is_time).for_each(|row| kinds[row][column] = Cell::Number(0.0));
        }
    }
    kinds
}

/// Whether the first row names the `numeric` columns by years, or by 0, 1, 2 as pandas does.
fn are_numeric_names(rows: &[(usize, Vec<String>)], numeric: &[usize]) -> Result<bool, Error> {
    const YEARS: std::ops::Range<u32> = 1800..2200;
    let whole = |(_, cells): &(usize, Vec<String>)| -> Option<Vec<u32>> {
        numeric.iter().map(|&column| cells.get(column)?.parse().ok()).collect()
    };
    let are_years = |names: &[u32]| names.iter().all(|name| YEARS.contains(name)) && names.is_sorted_by(|a, b| a < b);
    let Some(names) = whole(&rows[0]).filter(|names| names.len() > 1) else { return Ok(false) };
    let below = rows[1..].iter().filter_map(whole).collect_vec();
    match names.iter().copied().eq(0..names.len() as u32) {
        true if names.len() > 2 && below.is_empty() => Ok(true),
        true if names.len() > 2 || below.is_empty() => Err(Error::AmbiguousHeader { line: rows[0].0 }),
        _ => Ok(are_years(&names) && !below.iter().any(|row| are_years(row))),
    }
}

fn names_in(cells: &[String], is_comment: bool, width: usize, has_labels: bool) -> Vec<String> {
    let mut names = cells.to_vec();
    // NumPy writes `# x y`, whereas a column may well be called `#` or `#eggs`.
    if is_comment && names[0] == "#" && names.len() > width {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.starts_with("of ")) {
        names[0] = name.to_owned();
    }
    // R writes no name over its row labels.
    if names.len() + 1 == width && has_labels {
        names.insert(0, String::new());
    }
    names
}
