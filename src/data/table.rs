//! A table as it was read, and the choice of its target and inputs.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use itertools::Itertools;

use super::cell::{Cell, DecimalMark};
use super::column::Column;
use super::dialect::{Dialect, Record};
use super::header::Header;
use super::{Dataset, limits, plain, source};
use crate::Error;

/// A last row with one of these labels sums the others up, and is no observation.
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "summe"];

/// Which columns of a [`Table`] a fit uses.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {
    /// The column to explain [default: the last].
    #[arg(long, value_name = "COL")]
    pub target: Option<String>,

    /// The only columns that the equation may use, parted by commas.
    #[arg(long, value_name = "COLS")]
    pub columns: Vec<String>,

    /// Columns that the equation must not use, parted by commas.
    #[arg(long, value_name = "COLS")]
    pub ignore: Vec<String>,

    /// A column with each row's weight.
    #[arg(long, value_name = "COL", conflicts_with = "sigma")]
    pub weights: Option<String>,

    /// A column with the measurement error of each row's target.
    #[arg(long, value_name = "COL")]
    pub sigma: Option<String>,
}

/// A CSV, TSV, space-separated or `.xlsx` table, with its text and missing cells.
#[derive(Debug)]
pub struct Table {
    text: String,
    dialect: Dialect,
    /// The lines of the first and the last row of data.
    lines: (usize, usize),
    columns: Vec<Column>,
    notes: Vec<String>,
}

impl Table {
    /// Reads a file, and works out its encoding, separator, decimal mark and header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path.as_ref(), None)
    }

    /// [`Table::open`], with the decimal mark given where numbers such as `1,234` leave it open.
    pub fn open_with(path: &Path, decimal: Option<DecimalMark>) -> Result<Self, Error> {
        let unreadable = |reason| Error::Read { path: path.to_owned(), reason };
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len() as usize;
        Error::limit("bytes", length, limits::BYTES as usize)?;
        Self::read_sized(file, length, decimal)
            .map_err(|error| if let Error::Stream(reason) = error { unreadable(reason) } else { error })
    }

    /// Reads a stream, as [`Table::open_with`] reads a file.
    pub fn read(reader: impl Read, decimal: Option<DecimalMark>) -> Result<Self, Error> {
        Self::read_sized(reader, 0, decimal)
    }

    fn read_sized(reader: impl Read, expected_length: usize, decimal: Option<DecimalMark>) -> Result<Self, Error> {
        let (text, known) = source::read(reader, expected_length)?;
        let dialect = known.map_or_else(|| Dialect::of(&text, decimal), Ok)?;
        let header = Header::find(&dialect.head(&text)?, dialect.decimal).ok_or(Error::NoRows)?;
        let column = |index: usize| match header.names.as_ref().map(|names| names[index].clone()) {
            Some(name) if !name.is_empty() => Column { name, is_named: true, ..Column::default() },
            _ => Column { name: format!("x{}", index + 1), is_named: header.names.is_none(), ..Column::default() },
        };
        let mut table =
            Self { text, dialect, lines: (header.first_line, usize::MAX), columns: Vec::new(), notes: Vec::new() };
        table.lines.1 = table.last_line_of_data();
        let mut columns = (0..header.width).map(column).collect_vec();
        let has_footer = table.lines.1 != usize::MAX;
        if has_footer || !plain::fill(&mut columns, &table.text, header.first_line, dialect) {
            table.fill(&mut columns)?;
        }
        table.columns = columns;
        if header.names.is_none() {
            table.notes.push("the table has no header, so its columns are called x1, x2 and so on".to_owned());
        }
        if !header.skipped.is_empty() {
            let names =
                if header.line > 0 { format!("the names are on line {}; ", header.line) } else { String::new() };
            table.notes.push(format!("{names}skipped {} above the data", count(header.skipped.len(), "line")));
        }
        Ok(table)
    }

    fn fill(&self, columns: &mut [Column]) -> Result<(), Error> {
        self.for_each_row(|Record { line, cells }| {
            if cells.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(Error::LongRow { line, found: cells.len(), expected: columns.len() });
            }
            let cells = cells.iter().chain(std::iter::repeat(""));
            columns
                .iter_mut()
                .zip(cells)
                .for_each(|(column, text)| column.push(self.dialect.decimal.read(text), line, text));
            Error::limit("cells", columns.len() * columns[0].values.len(), limits::CELLS)
        })
    }

    /// Looks for footnotes and totals under the data, and notes them.
    fn last_line_of_data(&mut self) -> usize {
        const TAIL_LINES: usize = 12;
        let is_footer = |cells: &Vec<String>| {
            let label =
                cells.iter().find(|cell| !cell.is_empty()).map(|cell| cell.trim_end_matches(':').to_lowercase());
            let is_note = cells.iter().filter(|cell| !cell.is_empty()).count() == 1
                && self.dialect.decimal.read(&cells[0]) == Cell::Text;
            is_note || cells[0].starts_with("# ") || label.is_some_and(|label| SUMMARIES.contains(&label.as_str()))
        };
        let start = self.text.trim_end().rmatch_indices(['\n', '\r']).nth(2 * TAIL_LINES).map_or(0, |(at, _)| at + 1);
        let tail = self.dialect.head(&self.text[start..]).unwrap_or_default();
        let Some((line, _)) = tail.iter().rev().take_while(|(_, cells)| is_footer(cells)).last() else {
            return usize::MAX;
        };
        let line = super::dialect::line_ends(&self.text[..start]) + line;
        self.notes.push(format!("skipped the totals or notes from line {line} on"));
        line - 1
    }

    /// Visits the rows of data. A header that is repeated further down is not one.
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(Record) -> Result<(), Error>) -> Result<(), Error> {
        let mut above: Vec<csv::StringRecord> = Vec::new();
        self.dialect.for_each_record(&self.text, |record| {
            if record.line > self.lines.1 {
                return Ok(ControlFlow::Break(()));
            } else if record.line < self.lines.0 {
                above.push(record.cells.clone());
            } else if !above.iter().any(|cells| cells.as_slice() == record.cells.as_slice()) {
                visit(record)?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// The names of the columns.
    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// What was assumed or skipped in reading.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns[0].values.len()
    }

    pub(crate) fn decimal_mark(&self) -> DecimalMark {
        self.dialect.decimal
    }

    /// A column's numbers, with NaN for missing cells.
    pub fn numbers(&self, name: &str) -> Result<&[f64], Error> {
        let column = &self.columns[self.position(name)?];
        column.check()?;
        Ok(&column.values)
    }

    /// Letter case matters only where it tells two columns apart.
    fn position(&self, name: &str) -> Result<usize, Error> {
        let named = |is_same: &dyn Fn(&str) -> bool| {
            self.columns.iter().positions(|column| is_same(&column.name)).collect_vec()
        };
        let exact = named(&|own| own == name.trim());
        match (&exact[..], &named(&|own| own.to_lowercase() == name.trim().to_lowercase())[..]) {
            ([position], _) | ([], [position]) => Ok(*position),
            ([], _) => Err(Error::UnknownColumn { name: name.to_owned(), known: self.names() }),
            _ => Err(Error::DuplicateName(name.to_owned())),
        }
    }

    /// Each item is a name, or else names parted by commas.
    fn positions(&self, lists: &[String]) -> Result<Vec<usize>, Error> {
        let of_list = |list: &String| match self.position(list) {
            Ok(position) => vec![Ok(position)],
            Err(_) => list.split(',').map(|name| self.position(name)).collect(),
        };
        lists.iter().flat_map(of_list).collect()
    }

    /// The complete rows of the selected columns, and notes on all that was left out.
    pub fn into_dataset(mut self, selection: &Selection) -> Result<(Dataset, Vec<String>), Error> {
        self.text = String::new();
        let find = |name: &Option<String>| name.as_deref().map(|name| self.position(name)).transpose();
        let (weights, sigma) = (find(&selection.weights)?, find(&selection.sigma)?);
        let (wanted, mut unwanted) = (self.positions(&selection.columns)?, self.positions(&selection.ignore)?);
        unwanted.extend(weights.into_iter().chain(sigma));
        let is_blank = |column: &Column| !column.is_named && column.numbers + column.texts == 0;
        let mut free = (0..self.columns.len())
            .filter(|index| !unwanted.contains(index) && !is_blank(&self.columns[*index]))
            .collect_vec();
        let target = find(&selection.target)?.or(free.last().copied()).ok_or(Error::NoInputs)?;
        if selection.target.is_none() && self.columns[target].is_text() {
            return Err(Error::TextTarget(self.columns[target].name.clone()));
        }
        free.retain(|&index| index != target && (wanted.is_empty() || wanted.contains(&index)));
        let mut notes = std::mem::take(&mut self.notes);
        free.retain(|&index| {
            let reason = self.columns[index].reason_to_leave_out(index).filter(|_| wanted.is_empty());
            notes
                .extend(reason.map(|reason| format!("left out column `{}`, which {reason}", self.columns[index].name)));
            reason.is_none()
        });
        if free.is_empty() {
            self.columns[target].check()?;
            return Err(Error::NoInputs);
        }

        let used = [target].into_iter().chain(weights).chain(sigma).chain(free.iter().copied()).collect_vec();
        used.iter().try_for_each(|&index| self.columns[index].check())?;
        let mut is_complete = vec![true; self.rows()];
        for column in
            used.iter().map(|&index| &self.columns[index]).filter(|column| column.numbers < column.values.len())
        {
            is_complete.iter_mut().zip(&column.values).for_each(|(is_complete, value)| *is_complete &= !value.is_nan());
        }
        let skipped = is_complete.iter().filter(|is_complete| !**is_complete).count();
        if skipped > 0 {
            let gaps =
                used.iter().map(|&index| &self.columns[index]).filter(|column| column.numbers < column.values.len());
            let gaps = gaps.map(|column| format!("`{}`", column.name)).join(", ");
            if skipped == is_complete.len() {
                return Err(Error::NoCompleteRows(gaps));
            }
            notes.push(format!("skipped {} with a missing cell in {gaps}", count(skipped, "row")));
        }
        let mut take = |index: usize| {
            let Column { name, mut values, .. } = std::mem::take(&mut self.columns[index]);
            let mut keeps = is_complete.iter();
            values.retain(|_| keeps.next() == Some(&true));
            (name, values)
        };
        let (target, weights, sigma) = (take(target), weights.map(&mut take), sigma.map(&mut take));
        let data = Dataset::new(free.into_iter().map(take), target)?;
        let data = match (weights, sigma) {
            (Some((_, weights)), _) => data.with_weights(&weights)?,
            (_, Some((_, sigma))) => data.with_sigma(&sigma)?,
            _ => data,
        };
        Ok((data, notes))
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
