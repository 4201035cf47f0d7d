//! One column of a table as it was read.

use itertools::Itertools;

use super::cell::Cell;
use crate::Error;

#[derive(Debug, Default)]
pub struct Column {
    pub name: String,
    pub is_named: bool,
    /// NaN where the cell is missing or is text.
    pub values: Vec<f64>,
    pub numbers: usize,
    pub texts: usize,
    /// The line and content of the first text cell.
    pub first_text: Option<(usize, String)>,
}

impl Column {
    #[inline]
    pub fn push(&mut self, cell: Cell, line: usize, text: &str) {
        self.values.push(if let Cell::Number(value) = cell { value } else { f64::NAN });
        self.numbers += usize::from(matches!(cell, Cell::Number(_)));
        if cell == Cell::Text {
            self.texts += 1;
            self.first_text.get_or_insert_with(|| (line, text.trim().to_owned()));
        }
    }

    /// Adds the cells that follow this column's.
    pub fn append(&mut self, later: &Self) {
        self.values.extend_from_slice(&later.values);
        self.numbers += later.numbers;
        self.texts += later.texts;
        self.first_text = self.first_text.take().or_else(|| later.first_text.clone());
    }

    pub fn is_text(&self) -> bool {
        self.texts > self.numbers
    }

    pub fn is_blank(&self) -> bool {
        !self.is_named && self.numbers + self.texts == 0
    }

    pub fn reason_to_leave_out(&self, index: usize, target: &Self) -> Option<&'static str> {
        let counts_rows = || self.values.iter().tuple_windows().all(|(a, b)| a.fract() == 0.0 && a < b);
        match self.numbers {
            _ if self.is_text() => Some("holds text"),
            0 => Some("is empty"),
            numbers if 2 * numbers < target.numbers => Some("is mostly empty; --columns can name it"),
            _ => (index == 0 && !self.is_named && counts_rows()).then_some("has no name and numbers the rows"),
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        match self.first_text.clone() {
            Some((_, text)) if self.is_text() => Err(Error::TextColumn { column: self.name.clone(), text }),
            Some((row, text)) => Err(Error::BadCell { column: self.name.clone(), row, text }),
            None => Ok(()),
        }
    }
}
