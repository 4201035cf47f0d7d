//! What a fit returns: a front of equations, one of them chosen.

mod advice;
mod equation;
mod export;
mod export_groups;
mod forecast;
mod groups;
mod interval;
mod inverse;
mod json;
mod predict;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use equation::{Constant, Equation, Likelihood, Name};
pub(crate) use equation::{Scores, Spread};
pub use export::Language;
pub use groups::Difference;
pub use interval::Interval;
pub use inverse::Estimate;
pub(crate) use json::write_atomically;
pub use predict::{Coverage, Question};

use crate::data::{Dataset, TimeAxis};
use crate::numeric::stats::range;
use crate::objective::Scale;
use crate::problem::Options;
use crate::runtime::{Error, Stop};

/// The ratio from which a range counts as spanning decades.
const DECADES: f64 = 30.0;

/// The result of a fit. It displays as the command's text output.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) front: Vec<Equation>,
    pub(crate) chosen: usize,
    columns: Arc<Columns>,
    pub(crate) run: Run,
}

/// The names that all the equations of a model are written in.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Columns {
    pub target: String,
    pub inputs: Vec<Input>,
}

/// An input column, and the range in which it was fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Input {
    pub name: String,
    pub low: f64,
    pub high: f64,
    /// Whether it held only whole numbers.
    #[serde(default)]
    pub is_whole: bool,
    /// What its numbers stand for, if the column holds dates or times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<TimeAxis>,
    /// If it holds the groups: their labels, for which the numbers from zero on stand. It is then the last input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<Vec<String>>,
}

impl Input {
    /// Its value at a place that runs from zero to one over its range, by ratios if that spans decades. Past the range,
    /// it does not cross zero.
    fn at(&self, place: f64) -> f64 {
        let Self { low, high, .. } = *self;
        match low + place * (high - low) {
            _ if low > 0.0 && high > DECADES * low => low * (high / low).powf(place),
            value if (low >= 0.0 && value < 0.0) || (high <= 0.0 && value > 0.0) => 0.0,
            value => value,
        }
    }
}

/// How a model came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The complete rows of the table.
    pub rows_used: usize,
    /// Those of them that the search did not see, on which [`Equation::held_out_r2`] is taken.
    pub rows_held_out: usize,
    /// Those of them that lie so far off that they did not count towards the constants.
    pub outliers: usize,
    /// What its errors were taken to be. Models of 0.1.0 do not say.
    #[serde(flatten)]
    pub noise: Option<Noise>,
    /// Whether rows counted less towards the constants where the rounding of their inputs matters more.
    #[serde(default)]
    pub weighed_by_rounding: bool,
    /// Why the GPU was dropped, if one failed and the CPU went on.
    pub gpu_failure: Option<String>,
    /// Why the fit ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// How many nets it trained.
    pub nets: u64,
    /// Its options, the seed among them.
    pub options: Options,
}

/// How the errors of a table depend on its target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "noise", content = "noise_scale")]
#[non_exhaustive]
pub enum Noise {
    /// They do not. They are counted in this unit.
    Even(f64),
    /// They are in proportion to it above this size, and even below.
    Relative(f64),
}

impl From<Scale> for Noise {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::Absolute { unit } => Self::Even(unit),
            Scale::Relative { knee } => Self::Relative(knee),
        }
    }
}

impl From<Noise> for Scale {
    fn from(noise: Noise) -> Self {
        match noise {
            Noise::Even(unit) => Self::Absolute { unit },
            Noise::Relative(knee) => Self::Relative { knee },
        }
    }
}

impl Model {
    /// The chosen equation: after a fit, the one that describes the data most briefly.
    pub fn equation(&self) -> &Equation {
        &self.front[self.chosen]
    }

    /// Equations of rising size and falling error, the chosen one's rivals and the other likely ones, smallest first.
    pub fn front(&self) -> &[Equation] {
        &self.front
    }

    /// Chooses the closest equation of the front that has at most this size.
    pub fn choose_size(&mut self, size: usize) -> Result<(), Error> {
        let fitting = self.front.iter().enumerate().filter(|(_, equation)| equation.size() <= size);
        let closest = fitting.min_by(|(_, a), (_, b)| a.rmse().total_cmp(&b.rmse()));
        let sizes = || self.front.iter().map(Equation::size).collect();
        self.chosen = closest.ok_or_else(|| Error::NoSuchSize { wanted: size, sizes: sizes() })?.0;
        Ok(())
    }

    /// Chooses the equation in this row of the printed list, which counts from one.
    pub fn choose_row(&mut self, row: usize) -> Result<(), Error> {
        let index = row.checked_sub(1).filter(|&index| index < self.front.len());
        self.chosen = index.ok_or(Error::NoSuchRow { wanted: row, rows: self.front.len() })?;
        Ok(())
    }

    /// The name of the column that the model explains.
    pub fn target(&self) -> &str {
        &self.columns.target
    }

    /// The columns that it was fitted on, in the order that [`Equation::predict`] takes.
    pub fn inputs(&self) -> &[Input] {
        &self.columns.inputs
    }

    /// How it came about.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The front as [`Options::guess`], with which a fit on columns of these `names` goes on from here.
    pub fn guesses(&self, names: &[String]) -> Result<Vec<String>, Error> {
        if self.has_groups() {
            return self.of_group(0).guesses(names);
        }
        let mut used = self.front.iter().flat_map(Equation::uses).map(|index| &self.inputs()[index].name);
        match used.find(|name| !names.contains(name)) {
            Some(name) => Err(Error::UnknownColumn { name: name.clone(), known: names.to_vec() }),
            None => Ok(self.front.iter().map(|equation| equation.export(Language::Sympy)).collect()),
        }
    }

    /// The same model with other names for its inputs.
    pub fn with_names(&self, names: &[String]) -> Result<Self, Error> {
        if names.len() != self.inputs().len() {
            return Err(Error::WrongColumnCount { found: names.len(), expected: self.inputs().len() });
        }
        if let Some(name) = names.iter().duplicates().next() {
            return Err(Error::DuplicateName(name.clone()));
        }
        let inputs = self
            .inputs()
            .iter()
            .zip(names)
            .map(|(input, name)| Input { name: name.clone(), ..input.clone() })
            .collect();
        let columns = Arc::new(Columns { target: self.target().to_owned(), inputs });
        let front = self.front.iter().map(|equation| equation.in_columns(&columns)).collect();
        Ok(Self { front, columns, ..self.clone() })
    }

    /// `front` is smallest first.
    pub(crate) fn new(front: Vec<Equation>, chosen: usize, run: Run) -> Self {
        Self { columns: front[chosen].columns.clone(), front, chosen, run }
    }

    pub(crate) fn with_effort(self, rows_used: usize, seconds: f64, nets: u64, gpu_failure: Option<String>) -> Self {
        Self { run: Run { rows_used, seconds, nets, gpu_failure, ..self.run }, ..self }
    }
}

impl Columns {
    pub(crate) fn of(data: &Dataset) -> Self {
        let input = |((name, column), time): ((&String, &Vec<f64>), &Option<TimeAxis>)| {
            let ((low, high), is_whole) = (range(column), column.iter().all(|value| value.fract() == 0.0));
            Input { name: name.clone(), low, high, is_whole, time: time.clone(), labels: None }
        };
        let inputs = data.names().par_iter().zip(data.columns()).zip(data.time_axes()).map(input).collect();
        Self { target: data.target_name().to_owned(), inputs }
    }

    /// The length of `columns`, if there is one for each input, and those that are `needed` are equally long.
    fn rows_of(&self, columns: &[impl AsRef<[f64]>], needed: &[usize]) -> Result<usize, Error> {
        if columns.len() != self.inputs.len() {
            return Err(Error::WrongColumnCount { found: columns.len(), expected: self.inputs.len() });
        }
        let length = |index: usize| columns[index].as_ref().len();
        let rows = (0..columns.len()).map(length).max().unwrap_or(0);
        match needed.iter().find(|&&index| length(index) != rows) {
            Some(&index) => Err(Error::UnevenColumn {
                column: self.inputs[index].name.clone(),
                found: length(index),
                expected: rows,
            }),
            None => Ok(rows),
        }
    }

    fn names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }
}
