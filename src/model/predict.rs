//! Predicts for a table whose columns are matched by name.

use std::borrow::Cow;
use std::io::Write;

use itertools::Itertools;

use super::{Estimate, Input, Interval, Model};
use crate::data::{Cell, Dataset, DecimalMark, Table, TimeAxis, truth};
use crate::runtime::Error;

/// The rows of a table whose predictions deserve doubt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Rows with an input outside the range that was fitted.
    pub outside: usize,
    /// Rows with a missing input, or with a label that was not fitted.
    pub incomplete: usize,
    /// Those of them whose label is missing or was not fitted.
    pub without_group: usize,
    /// Complete rows on which the equation has no finite value.
    pub undefined: usize,
    /// Rows of a table that leaves day and month open, whose dates were read in the order of the fitted table.
    pub in_fitted_date_order: usize,
    /// Rows whose target the curve takes in several places.
    pub ambiguous: usize,
    /// Complete rows whose target it takes nowhere within half a range of the fitted rows.
    pub unreached: usize,
}

/// What is asked of a model for each row of a table, beside or in place of its prediction.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct Question {
    /// Add intervals of this level, such as 0.95: one for the curve, and one for a new measurement.
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    pub interval: Option<f64>,

    /// Read this input back from the table's measured target, with its interval.
    #[arg(long, value_name = "COL")]
    pub solve_for: Option<String>,
}

const USUAL_LEVEL: f64 = 0.95;

/// Columns to add to a table, with their names.
type Answers = Vec<(String, Vec<f64>)>;

impl Model {
    /// `data` with its dates and times counted from this model's origins and in its units, as its equations need.
    pub fn align(&self, mut data: Dataset) -> Result<Dataset, Error> {
        for input in self.inputs() {
            if let (Some(axis), Some(index)) = (&input.time, data.names().iter().position(|name| *name == input.name)) {
                data.move_to_axis(index, axis)?;
            }
        }
        Ok(data)
    }

    /// The chosen equation's value for each row, NaN where an input that it uses is missing.
    pub fn predict(&self, table: &Table) -> Result<(Vec<f64>, Coverage), Error> {
        let uses = self.equation().uses();
        let columns = self.columns_of(table, &uses)?;
        let predictions = self.equation().values(&columns, table.rows());
        let coverage = self.coverage(table, &columns, &uses, &predictions);
        Ok((predictions, coverage))
    }

    /// One for each input, and empty unless it is `needed`.
    fn columns_of<'a>(&self, table: &'a Table, needed: &[usize]) -> Result<Vec<Cow<'a, [f64]>>, Error> {
        let column = |(index, input @ Input { name, time, .. }): (usize, &Input)| match time {
            _ if !needed.contains(&index) => Ok(Cow::default()),
            _ if input.labels.is_some() => {
                Ok(input.numbers_of(table.labels(name)?.into_iter().map(Option::unwrap_or_default)).into())
            }
            Some(axis) => Ok(table.times_on(name, axis)?.into()),
            None => Ok(Cow::Borrowed(table.numbers(name)?)),
        };
        self.inputs().iter().enumerate().map(column).collect()
    }

    fn coverage_of_groups(&self, columns: &[Cow<[f64]>]) -> Coverage {
        let numbers = self.columns.groups().into_iter().flat_map(|(index, _)| columns[index].iter());
        Coverage { without_group: numbers.filter(|number| number.is_nan()).count(), ..Coverage::default() }
    }

    fn coverage(&self, table: &Table, columns: &[Cow<[f64]>], uses: &[usize], predictions: &[f64]) -> Coverage {
        let (inputs, mut coverage) = (self.inputs(), self.coverage_of_groups(columns));
        let needs_fitted_order = |input: &Input| {
            let open = input.time.as_ref().and_then(TimeAxis::without_date_order);
            open.is_some_and(|axis| table.times_on(&input.name, &axis).is_err())
        };
        if uses.iter().any(|&index| needs_fitted_order(&inputs[index])) {
            coverage.in_fitted_date_order = table.rows();
        }
        for (row, prediction) in predictions.iter().enumerate() {
            let is_incomplete = uses.iter().any(|&index| columns[index][row].is_nan());
            let is_outside =
                |&index: &usize| columns[index][row] < inputs[index].low || columns[index][row] > inputs[index].high;
            coverage.outside += usize::from(uses.iter().any(is_outside));
            coverage.incomplete += usize::from(is_incomplete);
            coverage.undefined += usize::from(!is_incomplete && !prediction.is_finite());
        }
        coverage
    }

    fn with_intervals(&self, table: &Table, level: f64) -> Result<(Answers, Coverage), Error> {
        let (predictions, coverage) = self.predict(table)?;
        // A constant reads no column, and still has a value for each row.
        let mut columns = self.columns_of(table, &self.uses())?;
        columns
            .iter_mut()
            .take(1)
            .filter(|first| first.is_empty())
            .for_each(|first| *first = vec![0.0; table.rows()].into());
        let intervals = self.intervals(&columns, level)?;
        let column = |name: &str, end: fn(&Interval) -> f64| (name.to_owned(), intervals.iter().map(end).collect());
        let answers = vec![
            (format!("predicted_{}", self.target()), predictions),
            column("curve_low", |own| own.curve.0),
            column("curve_high", |own| own.curve.1),
            column("new_low", |own| own.new.0),
            column("new_high", |own| own.new.1),
        ];
        Ok((answers, coverage))
    }

    fn estimates(&self, table: &Table, input: &str, level: f64) -> Result<(Answers, Coverage), Error> {
        let (unknown, measured) = (self.input_to_solve_for(input)?, table.numbers(self.target())?);
        let (Input { name, low, high, .. }, known) =
            (&self.inputs()[unknown], self.uses().into_iter().filter(|&own| own != unknown));
        let known = known.collect_vec();
        let columns = self.columns_of(table, &known)?;
        let estimates = self.solve_for(input, &columns, measured, level)?;
        let mut coverage = self.coverage_of_groups(&columns);
        for (row, estimate) in estimates.iter().enumerate() {
            let is_incomplete = measured[row].is_nan() || known.iter().any(|&index| columns[index][row].is_nan());
            let is_outside =
                |&index: &usize| !(self.inputs()[index].low..=self.inputs()[index].high).contains(&columns[index][row]);
            coverage.outside += usize::from(
                estimate.value.is_finite()
                    && (!(low..=high).contains(&&estimate.value) || known.iter().any(is_outside)),
            );
            coverage.incomplete += usize::from(is_incomplete);
            coverage.ambiguous += usize::from(estimate.is_ambiguous);
            coverage.unreached += usize::from(estimate.value.is_nan() && !is_incomplete && !estimate.is_ambiguous);
        }
        let column = |name: String, part: fn(&Estimate) -> f64| (name, estimates.iter().map(part).collect());
        let answers = vec![
            column(format!("estimated_{name}"), |own| own.value),
            column(format!("{name}_low"), |own| own.bounds.0),
            column(format!("{name}_high"), |own| own.bounds.1),
        ];
        Ok((answers, coverage))
    }

    /// Writes the table as plain CSV with the predictions as its last column, empty where there is none.
    pub fn write_predictions(&self, table: &Table, output: impl Write) -> Result<Coverage, Error> {
        self.write_answers(table, &Question::default(), output)
    }

    /// Writes the table as plain CSV with the answers as its last columns, empty where there is no finite one.
    pub fn write_answers(&self, table: &Table, question: &Question, output: impl Write) -> Result<Coverage, Error> {
        let (answers, coverage) = match question {
            Question { solve_for: Some(input), interval } => {
                self.estimates(table, input, interval.unwrap_or(USUAL_LEVEL))?
            }
            Question { interval: Some(level), .. } => self.with_intervals(table, *level)?,
            _ => self
                .predict(table)
                .map(|(own, coverage)| (vec![(format!("predicted_{}", self.target()), own)], coverage))?,
        };
        let (mut names, mark) = (table.names(), table.decimal_mark());
        let width = names.len();
        for mut name in answers.iter().map(|(name, _)| name.clone()) {
            while names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(output);
        let mut restore = table.restorer(None);
        writer.write_record(names.iter().map(|name| restore(as_text(name))))?;
        let (mut answers, mut digits) =
            (answers.into_iter().map(|(_, own)| own.into_iter()).collect_vec(), ryu::Buffer::new());
        table.for_each_row(|record| {
            let mut restore = table.restorer(Some(record.line));
            for (column, cell) in record.cells.iter().pad_using(width, |_| "").take(width).enumerate() {
                writer.write_field(restore(if table.holds_text(column) {
                    as_text(cell)
                } else {
                    plain(cell, mark)
                }))?;
            }
            for answer in answers.iter_mut().map(|column| column.next().filter(|answer| answer.is_finite())) {
                writer.write_field(answer.map_or("", |answer| digits.format_finite(answer)))?;
            }
            Ok(writer.write_record(None::<&[u8]>)?)
        })?;
        writer.flush().map_err(Error::Stream)?;
        Ok(coverage)
    }
}

/// A cell of a column of numbers, as any program reads it: a number with a decimal point, or text.
fn plain(cell: &str, mark: DecimalMark) -> Cow<'_, str> {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    if digits.bytes().all(|byte| byte.is_ascii_digit() || (byte == b'.' && mark == DecimalMark::Point)) {
        return cell.into();
    }
    match mark.read(cell) {
        Cell::Number(value) if truth(cell.trim()).is_none() => {
            ryu::Buffer::new().format_finite(value).to_owned().into()
        }
        _ => as_text(cell),
    }
}

/// A spreadsheet would run text that opens like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text.into() }
}
