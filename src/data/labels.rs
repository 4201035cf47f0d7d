//! A column that tells which subject, treatment or run each row belongs to.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Dataset;
use crate::runtime::Error;

/// A model keeps an equation for each group.
const MOST_GROUPS: usize = 5000;
/// Labels that nobody called groups may be, if there are at most so many, with so many rows each on average.
const FEW_LABELS: usize = 50;
const REPEATS: usize = 4;
/// A label of so few letters is a symbol, whose case matters: `Co` is not `CO`, and `Aa` is not `aa`.
const SYMBOL: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Labels {
    pub column: String,
    /// As they first occur.
    pub names: Arc<[String]>,
    pub of_row: Vec<u32>,
    /// Whether the user called them groups.
    pub are_groups: bool,
}

impl Labels {
    fn new(column: String, cells: &[impl AsRef<str>], are_groups: bool) -> Self {
        let (mut names, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |name: &str| {
            *numbers.entry(spelling(name)).or_insert_with(|| {
                names.push(name.trim().to_owned());
                names.len() as u32 - 1
            })
        };
        let of_row = cells.iter().map(|cell| number(cell.as_ref())).collect();
        Self { column, names: names.into(), of_row, are_groups }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            column: self.column.clone(),
            names: self.names.clone(),
            of_row: rows.iter().map(|&row| self.of_row[row]).collect(),
            ..*self
        }
    }

    /// Each label that has rows, with those rows.
    pub fn members(&self) -> Vec<(String, Vec<usize>)> {
        let mut members = vec![Vec::new(); self.names.len()];
        self.of_row.iter().enumerate().for_each(|(row, &number)| members[number as usize].push(row));
        self.names.iter().cloned().zip(members).filter(|(_, rows)| !rows.is_empty()).collect()
    }
}

/// What is the same in two ways of typing one label, such as `Treated` and `treated `, or `1` and `1.0`.
pub(crate) fn spelling(label: &str) -> String {
    let label = label.trim();
    let whole =
        label.split_once(['.', ',']).filter(|(whole, decimals)| *decimals == "0" && whole.parse::<i64>().is_ok());
    let label = whole.map_or(label, |(whole, _)| whole);
    if label.chars().filter(|letter| letter.is_alphabetic()).count() > SYMBOL {
        label.to_lowercase()
    } else {
        label.to_owned()
    }
}

impl Dataset {
    /// Gives each row's group. The fit finds one form for all of them, and which of its constants differ.
    ///
    /// Labels are one if they differ only in spaces around them or, with over three letters, in their case.
    pub fn with_groups(self, column: impl Into<String>, labels: &[impl AsRef<str>]) -> Result<Self, Error> {
        let labels = Labels::new(column.into(), labels, true);
        Error::limit("groups", labels.names.len(), MOST_GROUPS)?;
        self.with_checked(labels)
    }

    /// The same for labels that may not matter. They are used if there are a few, and the data supports it.
    pub fn with_labels(self, column: impl Into<String>, labels: &[impl AsRef<str>]) -> Result<Self, Error> {
        let labels = Labels::new(column.into(), labels, false);
        let may_be_groups = (2..=FEW_LABELS.min(self.rows() / REPEATS)).contains(&labels.names.len());
        if may_be_groups || labels.of_row.len() != self.rows() { self.with_checked(labels) } else { Ok(self) }
    }

    fn with_checked(mut self, labels: Labels) -> Result<Self, Error> {
        let (column, found) = (labels.column.clone(), labels.of_row.len());
        if found != self.rows() {
            return Err(Error::UnevenColumn { column, found, expected: self.rows() });
        } else if self.names().iter().map(String::as_str).chain([self.target_name()]).contains(&column.as_str()) {
            return Err(Error::DuplicateName(column));
        }
        self.labels.retain(|other| other.column != column && !(other.are_groups && labels.are_groups));
        self.labels.push(labels);
        Ok(self)
    }

    /// Those that the user called groups.
    pub(crate) fn groups(&self) -> Option<&Labels> {
        self.labels.iter().find(|labels| labels.are_groups)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_one_however_it_is_typed() {
        let labels = Labels::new(String::new(), &["Treated", "2", " treated ", "2.0", "Aa", "aa"], true);
        assert_eq!(
            (&labels.names[..], labels.of_row),
            (&["Treated", "2", "Aa", "aa"].map(String::from)[..], vec![0, 1, 0, 1, 2, 3])
        );
    }
}
