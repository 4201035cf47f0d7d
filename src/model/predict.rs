//! Predicts for a table whose columns are matched by name.

use std::borrow::Cow;
use std::io::Write;

use itertools::Itertools;

use super::{Input, Model};
use crate::data::{Cell, Dataset, DecimalMark, Table, TimeAxis, truth};
use crate::runtime::Error;

/// The rows of a table whose predictions deserve doubt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Rows with an input outside the range that was fitted.
    pub outside: usize,
    /// Rows with a missing input.
    pub incomplete: usize,
    /// Complete rows on which the equation has no finite value.
    pub undefined: usize,
    /// Rows of a table that leaves day and month open, whose dates were read in the order of the fitted table.
    pub in_fitted_date_order: usize,
}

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
        let (equation, inputs) = (self.equation(), self.inputs());
        let uses = equation.uses();
        let mut columns = vec![Cow::default(); inputs.len()];
        for &index in &uses {
            columns[index] = match &inputs[index].time {
                Some(axis) => table.times_on(&inputs[index].name, axis)?.into(),
                None => Cow::Borrowed(table.numbers(&inputs[index].name)?),
            };
        }
        let predictions = equation.values(&columns, table.rows());
        let mut coverage = Coverage::default();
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
        Ok((predictions, coverage))
    }

    /// Writes the table as plain CSV with the predictions as its last column, empty where there is none.
    pub fn write_predictions(&self, table: &Table, output: impl Write) -> Result<Coverage, Error> {
        let (predictions, coverage) = self.predict(table)?;
        let (mut names, mark) = (table.names(), table.decimal_mark());
        let width = names.len();
        let mut name = format!("predicted_{}", self.target());
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
        let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(output);
        let mut restore = table.restorer(None);
        writer.write_record(names.iter().map(|name| restore(as_text(name))))?;
        let (mut predictions, mut digits) = (predictions.into_iter(), ryu::Buffer::new());
        table.for_each_row(|record| {
            let mut restore = table.restorer(Some(record.line));
            for (column, cell) in record.cells.iter().pad_using(width, |_| "").take(width).enumerate() {
                writer.write_field(restore(if table.holds_text(column) {
                    as_text(cell)
                } else {
                    plain(cell, mark)
                }))?;
            }
            let prediction = predictions.next().filter(|prediction| prediction.is_finite());
            Ok(writer.write_record([prediction.map_or("", |prediction| digits.format_finite(prediction))])?)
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
