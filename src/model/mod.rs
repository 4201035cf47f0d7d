//! What a fit returns: a front of equations, one of them chosen.

mod equation;
mod export;
mod json;
mod predict;

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub(crate) use equation::Scores;
pub use equation::{Constant, Equation};
pub use export::Language;
pub(crate) use json::write_atomically;
pub use predict::Coverage;

use crate::data::TimeAxis;
use crate::problem::Options;
use crate::runtime::{Error, Stop};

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
    /// What its numbers stand for, if the column holds dates or times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<TimeAxis>,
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

impl Model {
    /// The chosen equation: after a fit, the one that describes the data most briefly.
    pub fn equation(&self) -> &Equation {
        &self.front[self.chosen]
    }

    /// Equations of rising size and falling error, and the chosen one's rivals, smallest first.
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
        let front =
            self.front.iter().map(|equation| Equation { columns: columns.clone(), ..equation.clone() }).collect();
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
    fn names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }
}
