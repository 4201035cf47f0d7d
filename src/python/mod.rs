//! The extension module `gradlaw._native`, under the Python package.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use numpy::ndarray::{ArrayView2, Axis};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;
use rayon::prelude::*;

use crate::data::Dataset;
use crate::problem::Options;
use crate::runtime::{Error, Monitor};

/// How often a running fit lets Python handle its signals.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(30);
/// Rows of a matrix that are turned into columns at a time, so that they stay in the cache.
const CHUNK: usize = 2048;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match &error {
            Error::Read { reason, .. } | Error::Write { reason, .. } => {
                PyOSError::new_err((reason.raw_os_error(), error.to_string()))
            }
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

/// Inputs and one target.
#[pyclass(frozen, module = "gradlaw._native")]
struct Data(Dataset);

#[pymethods]
impl Data {
    #[new]
    fn new(
        names: Vec<String>,
        x: PyReadonlyArray2<f64>,
        target: String,
        y: PyReadonlyArray1<f64>,
        weights: Option<PyReadonlyArray1<f64>>,
        labels: BTreeMap<String, Vec<String>>,
        group: Option<String>,
    ) -> PyResult<Self> {
        let columns = columns_of(&x.as_array());
        let data = Dataset::new(names.into_iter().zip(columns), (target, y.as_array().to_vec()))?;
        let data = labels.into_iter().try_fold(data, |data, (column, own)| match group.as_ref() == Some(&column) {
            true => data.with_groups(column, &own),
            false => data.with_labels(column, &own),
        })?;
        Ok(Self(if let Some(weights) = weights { data.with_weights(&weights.as_array().to_vec())? } else { data }))
    }

    /// The model, and the exception of a signal that cut the fit short.
    fn fit(&self, py: Python, options: &str) -> PyResult<(Model, Option<PyErr>)> {
        let (options, monitor) = (read_options(options)?, Monitor::default());
        let (sender, results) = channel();
        let mut signal = None;
        // The layered method's autograd refuses to run under the GIL, and only the main thread gets signals.
        let model = py.detach(|| {
            let results = results;
            std::thread::scope(|scope| {
                let (options, monitor) = (&options, &monitor);
                scope.spawn(move || drop(sender.send(crate::fit::fit_monitored(&self.0, options, monitor))));
                loop {
                    match results.recv_timeout(SIGNAL_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) => {}
                        result => return result.expect("the fit's thread has panicked"),
                    }
                    if let Err(exception) = Python::attach(|py| py.check_signals()) {
                        signal = Some(exception);
                        monitor.interrupt();
                    }
                }
            })
        })?;
        Ok((Model(model), signal))
    }

    fn merge(&self, py: Python, models: Vec<PyRef<Model>>) -> PyResult<Model> {
        let models: Vec<_> = models.iter().map(|model| model.0.clone()).collect();
        Ok(Model(py.detach(|| crate::fit::merge(&models, &self.0))?))
    }
}

type Matrix<'py> = Bound<'py, PyArray2<f64>>;

fn columns_of(x: &ArrayView2<f64>) -> Vec<Vec<f64>> {
    let mut columns: Vec<_> = (0..x.ncols()).map(|_| Vec::with_capacity(x.nrows())).collect();
    for rows in x.axis_chunks_iter(Axis(0), CHUNK) {
        columns.iter_mut().enumerate().for_each(|(index, column)| append_column(column, &rows, index));
    }
    columns
}

/// Rayon's global pool would not survive a fork.
fn on_threads<T: Send, E: Send + From<Error>>(
    threads: usize,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::from)?.install(work)
}

fn append_column(column: &mut Vec<f64>, rows: &ArrayView2<f64>, index: usize) {
    column.extend((0..rows.nrows()).map(|row| rows[(row, index)]));
}

/// A message opens with the name of the option that is wrong.
fn read_options(json: &str) -> PyResult<Options> {
    let given: serde_json::Map<_, _> = serde_json::from_str(json).expect("the estimator writes an object");
    for (name, value) in &given {
        serde_json::from_value::<Options>(serde_json::json!({ name: value }))
            .map_err(|error| PyValueError::new_err(format!("{name} is {value}: {error}")))?;
    }
    Ok(serde_json::from_value(given.into()).expect("each option has been read"))
}

#[pyclass(frozen, module = "gradlaw._native")]
struct Model(crate::model::Model);

#[pymethods]
impl Model {
    #[new]
    fn from_json(json: &str) -> PyResult<Self> {
        Ok(Self(crate::model::Model::from_json(json)?))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Ok(Self(crate::model::Model::load(path)?))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        Ok(self.0.save(path)?)
    }

    fn json(&self) -> String {
        self.0.to_json()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.json(),))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn html(&self) -> String {
        self.0.html()
    }

    fn report(&self, data: &Data) -> PyResult<String> {
        Ok(self.0.report(&data.0)?)
    }

    fn export(&self, language: &str) -> PyResult<String> {
        let unknown = |_| {
            PyValueError::new_err(format!("the language is {language:?}, but must be sympy, latex, python, rust or c"))
        };
        Ok(self.0.equation().export(language.parse().map_err(unknown)?))
    }

    fn guesses(&self, names: Vec<String>) -> PyResult<Vec<String>> {
        Ok(self.0.guesses(&names)?)
    }

    fn uses(&self) -> Vec<usize> {
        self.0.equation().uses()
    }

    fn with_size(&self, size: usize) -> PyResult<Self> {
        let mut model = self.0.clone();
        model.choose_size(size)?;
        Ok(Self(model))
    }

    fn with_row(&self, row: usize) -> PyResult<Self> {
        let mut model = self.0.clone();
        model.choose_row(row)?;
        Ok(Self(model))
    }

    /// Rows of the prediction, the curve's bounds and those of a new measurement.
    fn intervals<'py>(
        &self,
        py: Python<'py>,
        x: PyReadonlyArray2<f64>,
        level: f64,
        threads: usize,
    ) -> PyResult<Matrix<'py>> {
        let columns = columns_of(&x.as_array());
        let intervals = py.detach(|| on_threads(threads, || self.0.intervals(&columns, level)))?;
        let rows = intervals.iter().map(|own| [own.predicted, own.curve.0, own.curve.1, own.new.0, own.new.1]);
        Ok(PyArray2::from_owned_array(py, rows.collect::<Vec<_>>().into()))
    }

    /// Rows of the estimate and its bounds.
    fn solve_for<'py>(
        &self,
        py: Python<'py>,
        input: &str,
        x: PyReadonlyArray2<f64>,
        y: PyReadonlyArray1<f64>,
        level: f64,
        threads: usize,
    ) -> PyResult<Matrix<'py>> {
        let (columns, measured) = (columns_of(&x.as_array()), y.as_array().to_vec());
        let estimates = py.detach(|| on_threads(threads, || self.0.solve_for(input, &columns, &measured, level)))?;
        let rows = estimates.iter().map(|own| [own.value, own.bounds.0, own.bounds.1]);
        Ok(PyArray2::from_owned_array(py, rows.collect::<Vec<_>>().into()))
    }

    fn names(&self) -> Vec<&str> {
        self.0.inputs().iter().map(|input| input.name.as_str()).collect()
    }

    /// The name of the column that holds the groups.
    fn group(&self) -> Option<&str> {
        self.0.inputs().last().filter(|input| input.labels.is_some()).map(|input| input.name.as_str())
    }

    fn numbers_of(&self, labels: Vec<String>) -> Vec<f64> {
        self.0.inputs().last().map_or(Vec::new(), |input| input.numbers_of(labels))
    }

    fn uses_for_intervals(&self) -> Vec<usize> {
        self.0.uses()
    }

    fn with_names(&self, names: Vec<String>) -> PyResult<Self> {
        Ok(Self(self.0.with_names(&names)?))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        x: PyReadonlyArray2<f64>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (x, equation, uses) = (x.as_array(), self.0.equation(), self.0.equation().uses());
        let predict_chunk = |(index, predictions): (usize, &mut [f64])| {
            let rows = x.slice_axis(Axis(0), (index * CHUNK..index * CHUNK + predictions.len()).into());
            // An unknown label is NaN, and has no value.
            let numbers = rows.slice_axis(Axis(1), (..x.ncols() - usize::from(self.0.has_groups())).into());
            if !numbers.fold(true, |are_finite, value| are_finite & value.is_finite()) {
                return Err(PyValueError::new_err("X contains NaN or infinity"));
            }
            let mut columns = vec![Vec::new(); x.ncols()];
            uses.iter().for_each(|&column| append_column(&mut columns[column], &rows, column));
            predictions.copy_from_slice(&equation.values(&columns, rows.nrows()));
            Ok(())
        };
        if x.ncols() != self.0.inputs().len() {
            return Err(Error::WrongColumnCount { found: x.ncols(), expected: self.0.inputs().len() }.into());
        }
        let predictions = PyArray1::zeros(py, x.nrows(), false);
        let mut writable = predictions.readwrite();
        let all = writable.as_slice_mut()?;
        py.detach(|| match threads != 1 {
            true => on_threads(threads, || all.par_chunks_mut(CHUNK).enumerate().try_for_each(predict_chunk)),
            false => all.chunks_mut(CHUNK).enumerate().try_for_each(predict_chunk),
        })?;
        drop(writable);
        Ok(predictions)
    }
}

/// The column by which constants of a form differ.
#[pyfunction]
fn group_of_form(form: &str) -> PyResult<Option<String>> {
    Ok(crate::methods::form::ByGroup::read(form)?.column)
}

#[pyfunction]
fn default_options() -> String {
    serde_json::to_string(&Options::default()).expect("options are plain data")
}

/// Simplifies an expression in sympy's syntax, assuming nothing about the signs of its variables.
#[pyfunction]
fn simplify(py: Python, expression: &str) -> PyResult<String> {
    Ok(py.detach(|| crate::algebra::simplify_text(expression))?)
}

#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Data, Model, default_options, group_of_form, run_command, simplify};
}
