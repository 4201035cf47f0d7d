//! Sends each row to the equation of its group.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Columns, Equation, Input, Model};
use crate::data::spelling;
use crate::runtime::Error;

/// A constant that has a value of its own in each group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// As the [groups' equations](Equation::groups) list it.
    pub name: String,
    /// The logarithm of the odds that it differs and is not shared. `None` if the rows are too few to tell, or if no
    /// shared value gives the equation a value on every row.
    pub nats: Option<f64>,
}

impl Input {
    pub(crate) fn of_labels(name: &str, labels: Vec<String>) -> Self {
        let high = labels.len() as f64 - 1.0;
        Self { name: name.to_owned(), low: 0.0, high, is_whole: true, time: None, labels: Some(labels) }
    }

    /// For a column of groups: the number that stands for each of these `labels`, or NaN for one that was not fitted.
    pub fn numbers_of(&self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<f64> {
        let (own, lower) = (|| self.labels.iter().flatten().zip(0u32..), |label: &str| spelling(label).to_lowercase());
        let exact: FxHashMap<_, _> = own().map(|(label, number)| (spelling(label), number)).collect();
        let alike = own().map(|(label, number)| (lower(label), number)).into_group_map();
        let number =
            |label: &str| exact.get(&spelling(label)).or_else(|| alike.get(&lower(label))?.iter().exactly_one().ok());
        labels.into_iter().map(|label| number(label.as_ref()).map_or(f64::NAN, |&number| number.into())).collect()
    }
}

impl Columns {
    /// The index of the input that holds the groups, and their labels.
    pub(super) fn groups(&self) -> Option<(usize, &[String])> {
        self.inputs.iter().enumerate().find_map(|(index, input)| Some((index, input.labels.as_deref()?)))
    }

    /// What `answer` gives for each group, its rows and their `columns`, in the order of the rows. A row of no known
    /// group gets `missing`.
    pub(super) fn by_group<T: Clone>(
        &self,
        columns: &[impl AsRef<[f64]>],
        missing: T,
        mut answer: impl FnMut(usize, &[usize], Vec<Vec<f64>>) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        let (index, labels) = self.groups().expect("only a model with groups asks");
        let numbers = columns[index].as_ref();
        let is_known =
            |&(number, _): &(f64, usize)| number.fract() == 0.0 && (0.0..labels.len() as f64).contains(&number);
        let members = numbers.iter().copied().zip(0..).filter(is_known).map(|(number, row)| (number as usize, row));
        let mut answers = vec![missing; numbers.len()];
        for (group, rows) in members.into_group_map() {
            let pick = |column: &[f64]| rows.iter().filter_map(|&row| column.get(row).copied()).collect();
            let own = answer(group, &rows, columns.iter().map(|column| pick(column.as_ref())).collect())?;
            rows.iter().zip(own).for_each(|(&row, own)| answers[row] = own);
        }
        Ok(answers)
    }
}

impl Equation {
    /// Each group's label and its equation in numbers, with all its constants. Empty if the table had no groups.
    pub fn groups(&self) -> impl Iterator<Item = (&str, &Equation)> {
        self.columns.groups().into_iter().flat_map(|(_, labels)| labels).map(String::as_str).zip(&self.groups)
    }

    /// The constants that differ between the groups. [`Equation::constants`] has the shared ones.
    pub fn differences(&self) -> &[Difference] {
        &self.scores.differences
    }
}

impl Model {
    pub(crate) fn has_groups(&self) -> bool {
        !self.equation().groups.is_empty()
    }

    /// The model of one group alone.
    pub(super) fn of_group(&self, group: usize) -> Self {
        let front = self.front.iter().map(|equation| equation.groups[group].clone()).collect();
        Self { front, chosen: self.chosen, columns: self.columns.clone(), run: self.run.clone() }
    }
}
