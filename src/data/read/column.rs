//! One column of a table as it was read.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::cell::Cell;
use super::time::{Stamp, TimeAxis, Times};
use super::workbook::UNSAVED_FORMULA;
use crate::runtime::Error;

/// Labels such as `1:10` pass for times by chance, so a column of times has at least this many for each other cell.
const TIMES_PER_STRAY: usize = 3;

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
    /// The same for the first that is not a date or a time.
    pub first_label: Option<(usize, String)>,
    /// The text cells that are dates or times, each with its row.
    pub stamps: Vec<(u32, Stamp)>,
    /// The row and the hash of each other text cell.
    pub labels: Vec<(u32, u32)>,
    /// What the values stand for, once dates or times have been turned into them.
    pub axis: Option<TimeAxis>,
}

impl Column {
    #[inline]
    pub fn push(&mut self, cell: Cell, line: usize, text: &str) {
        self.values.push(if let Cell::Number(value) = cell { value } else { f64::NAN });
        self.numbers += usize::from(matches!(cell, Cell::Number(_)));
        if cell == Cell::Text {
            self.note_text(line, text.trim());
        }
    }

    #[inline(never)]
    fn note_text(&mut self, line: usize, text: &str) {
        let row = self.values.len() as u32 - 1;
        self.texts += 1;
        self.first_text.get_or_insert_with(|| (line, text.to_owned()));
        if let Some(stamp) = Stamp::read(text) {
            self.stamps.push((row, stamp));
        } else {
            self.labels.push((row, FxBuildHasher.hash_one(text) as u32));
            self.first_label.get_or_insert_with(|| (line, text.to_owned()));
        }
    }

    /// Adds the cells that follow this column's.
    pub fn append(&mut self, later: &Self) {
        let rows = self.values.len() as u32;
        self.stamps.extend(later.stamps.iter().map(|&(row, stamp)| (rows + row, stamp)));
        self.labels.extend(later.labels.iter().map(|&(row, hash)| (rows + row, hash)));
        self.first_label = self.first_label.take().or_else(|| later.first_label.clone());
        self.values.extend_from_slice(&later.values);
        self.numbers += later.numbers;
        self.texts += later.texts;
        self.first_text = self.first_text.take().or_else(|| later.first_text.clone());
    }

    pub fn is_text(&self) -> bool {
        self.texts > self.numbers
    }

    pub fn holds_times(&self) -> bool {
        !self.stamps.is_empty() && self.stamps.len() >= TIMES_PER_STRAY * (self.labels.len() + self.numbers)
    }

    /// Its dates or times, if it has nothing else.
    pub fn times(&self) -> Result<Times, Error> {
        self.check_formulas()?;
        let column = self.name.clone();
        match (self.first_label.clone(), self.values.iter().find(|value| !value.is_nan())) {
            (Some((row, text)), _) => Err(Error::BadTime { column, row, text }),
            (_, Some(&number)) => Err(Error::NumberAmongTimes { column, number }),
            _ => Times::new(&self.name, self.values.len(), &self.stamps),
        }
    }

    /// Replaces its dates or times by the `values` that they have on `axis`.
    pub fn set_numbers(&mut self, values: Vec<f64>, axis: Option<TimeAxis>) {
        let numbers = values.iter().filter(|value| !value.is_nan()).count();
        *self = Self { name: self.name.clone(), is_named: self.is_named, values, numbers, axis, ..Self::default() };
    }

    pub fn is_blank(&self) -> bool {
        !self.is_named && self.numbers + self.texts == 0
    }

    pub fn reason_to_leave_out(&self, index: usize, target: &Self) -> Option<&'static str> {
        let counts_rows = || self.values.iter().tuple_windows().all(|(a, b)| a.fract() == 0.0 && a < b);
        match self.numbers + self.stamps.len() {
            _ if self.check_formulas().is_err() => None,
            _ if self.is_text() && !self.holds_times() => Some("holds text"),
            0 => Some("is empty"),
            numbers if 2 * numbers < target.numbers => Some("is mostly empty; --columns can name it"),
            _ => (index == 0 && !self.is_named && counts_rows()).then_some("has no name and numbers the rows"),
        }
    }

    pub fn check_formulas(&self) -> Result<(), Error> {
        match &self.first_label {
            Some((row, text)) if text == UNSAVED_FORMULA => {
                Err(Error::UnsavedFormula { column: self.name.clone(), row: *row })
            }
            _ => Ok(()),
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        self.check_formulas()?;
        match self.first_text.clone() {
            Some((_, text)) if self.is_text() => Err(Error::TextColumn { column: self.name.clone(), text }),
            Some((row, text)) => Err(Error::BadCell { column: self.name.clone(), row, text }),
            None => Ok(()),
        }
    }
}
