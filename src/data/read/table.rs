//! A table as it was read.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use itertools::Itertools;

use super::cell::{Cell, DecimalMark};
use super::column::Column;
use super::dialect::{Dialect, Record};
use super::encoding::{Encoding, STRAY, Strays};
use super::header::Header;
use super::source::Source;
use super::time::Stamp;
use super::{limits, plain, source};
use crate::data::{Dataset, DateOrder, Selection, TimeAxis, names};
use crate::runtime::Error;

/// A last row with one of these labels sums the others up, and is no observation.
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "summe"];

/// What a table's text can leave open. gradlaw asks for these only then.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Reading {
    /// The decimal mark, for a table whose numbers leave it open.
    #[arg(long, value_enum, value_name = "MARK", ignore_case = true)]
    pub decimal: Option<DecimalMark>,

    /// Whether the table has a row of names, for one whose names are numbers.
    #[arg(long, value_name = "BOOL", value_parser = clap::builder::BoolishValueParser::new())]
    pub header: Option<bool>,

    /// The order of day, month and year, for dates such as 03/09/24 that leave it open.
    #[arg(long, value_enum, value_name = "ORDER", ignore_case = true)]
    pub date_order: Option<DateOrder>,

    /// The encoding of a table that is not UTF-8, such as windows-1252 or shift_jis.
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

/// A CSV, TSV, space-separated or `.xlsx` table, with its text and missing cells.
#[derive(Debug)]
pub struct Table {
    text: String,
    strays: Strays,
    dialect: Dialect,
    /// Zero if there is no header.
    header_line: usize,
    /// The lines of the first and the last row of data.
    lines: (usize, usize),
    columns: Vec<Column>,
    date_order: Option<DateOrder>,
    notes: Vec<String>,
}

impl Table {
    /// Reads a file, and works out its separator, decimal mark and header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path.as_ref(), Reading::default())
    }

    /// [`Table::open`], with what the text leaves open given.
    pub fn open_with(path: &Path, reading: Reading) -> Result<Self, Error> {
        let unreadable = |reason| Error::Read { path: path.to_owned(), reason };
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len() as usize;
        Error::limit("bytes", length, limits::BYTES as usize)?;
        Self::read_sized(file, length, reading)
            .map_err(|error| if let Error::Stream(reason) = error { unreadable(reason) } else { error })
    }

    /// Reads a stream, as [`Table::open_with`] reads a file.
    pub fn read(reader: impl Read, reading: Reading) -> Result<Self, Error> {
        Self::read_sized(reader, 0, reading)
    }

    fn read_sized(reader: impl Read, expected_length: usize, reading: Reading) -> Result<Self, Error> {
        let Source { text, strays, dialect: known } = source::read(reader, expected_length, reading)?;
        let dialect = known.map_or_else(|| Dialect::of(&text, reading.decimal), Ok)?;
        let header = Header::find(&dialect.head(&text)?, dialect.decimal, reading.header)?;
        let column = |index: usize| match header.names.as_ref().map(|names| names[index].clone()) {
            Some(name) if !name.is_empty() => Column { name, is_named: true, ..Column::default() },
            _ => Column { name: format!("x{index}"), is_named: header.names.is_none(), ..Column::default() },
        };
        let mut table = Self {
            text,
            strays,
            header_line: header.line,
            dialect,
            lines: (header.first_line, usize::MAX),
            columns: Vec::new(),
            date_order: reading.date_order,
            notes: Vec::new(),
        };
        table.lines.1 = table.last_line_of_data();
        let mut columns = (0..header.width).map(column).collect_vec();
        let has_footer = table.lines.1 != usize::MAX;
        if has_footer || !plain::fill(&mut columns, &table.text, header.first_line, dialect) {
            table.fill(&mut columns)?;
        }
        table.columns = columns;
        if header.names.is_none() {
            table.notes.push("the table has no header, so its columns are called x0, x1 and so on".to_owned());
        }
        if !header.skipped.is_empty() {
            let names =
                if header.line > 0 { format!("the names are on line {}; ", header.line) } else { String::new() };
            table.notes.push(format!("{names}skipped {} above the data", count(header.skipped.len(), "line")));
        }
        if let Some(line) = table.strays.first_line() {
            table.notes.push(format!(
                "some bytes, first on line {line}, are not UTF-8 text; --encoding can say what they are"
            ));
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
                && self.dialect.decimal.read(&cells[0]) == Cell::Text
                && Stamp::read(&cells[0]).is_none();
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
        let is_text = |cell: &str| self.dialect.decimal.read(cell) == Cell::Text;
        self.dialect.for_each_record(&self.text, |record| {
            if record.line > self.lines.1 {
                return Ok(ControlFlow::Break(()));
            } else if record.line < self.lines.0 {
                above.extend(record.cells.iter().any(is_text).then(|| record.cells.clone()));
            } else if !above.contains(record.cells) {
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
        let column = self.column(name)?;
        column.check().map_err(|error| self.strays.explain(error))?;
        Ok(&column.values)
    }

    /// A column's cells as text; `None` where one is missing.
    pub(crate) fn labels(&self, name: &str) -> Result<Vec<Option<String>>, Error> {
        let index = names::position(&self.names(), name).map_err(|error| self.strays.explain(error))?;
        Ok(self.cells_of(&[index])?.remove(0))
    }

    fn cells_of(&self, columns: &[usize]) -> Result<Vec<Vec<Option<String>>>, Error> {
        let mut cells = vec![Vec::new(); columns.len()];
        // As labels, these are sodium and controls, and not gaps.
        let is_meant =
            |cell: &str| ["Na", "-", "–"].contains(&cell) || ["none", "nil"].contains(&&*cell.to_lowercase());
        let is_label = |cell: &&str| self.dialect.decimal.read(cell) != Cell::Missing || is_meant(cell.trim());
        if !columns.is_empty() {
            self.for_each_row(|record| {
                let label = |column: usize| record.cells.get(column).filter(is_label).map(str::to_owned);
                cells.iter_mut().zip(columns).for_each(|(own, &column)| own.push(label(column)));
                Ok(())
            })?;
        }
        Ok(cells)
    }

    fn column(&self, name: &str) -> Result<&Column, Error> {
        Ok(&self.columns[names::position(&self.names(), name).map_err(|error| self.strays.explain(error))?])
    }

    /// A function that gives each cell in turn, of the row on `line` or else of the header, with the bytes that
    /// could not be decoded back in their places.
    pub(crate) fn restorer(&self, line: Option<usize>) -> impl FnMut(Cow<'_, str>) -> Cow<'_, [u8]> {
        self.strays.restorer(line.unwrap_or(self.header_line))
    }

    /// A column's dates or times as numbers on `axis`, with NaN for missing cells.
    pub(crate) fn times_on(&self, name: &str, axis: &TimeAxis) -> Result<Vec<f64>, Error> {
        let times = |name| self.column(name)?.times().map_err(|error| self.strays.explain(error));
        let own = times(name)?;
        match axis.clock_column().filter(|_| !own.has_clocks()) {
            Some(clocks) => own.at(&times(clocks)?).on(axis, self.date_order),
            None => own.on(axis, self.date_order),
        }
    }

    pub(crate) fn holds_text(&self, column: usize) -> bool {
        self.columns[column].is_text()
    }

    /// The complete rows of the selected columns, and notes on all that was left out.
    pub fn into_dataset(self, selection: &Selection) -> Result<(Dataset, Vec<String>), Error> {
        let labelled = selection.labelled(&self.columns, self.rows()).map_err(|error| self.strays.explain(error))?;
        let cells = labelled.iter().copied().zip(self.cells_of(&labelled)?).collect();
        let Self { text, strays, header_line, columns, date_order, mut notes, .. } = self;
        drop(text);
        let data = selection.apply(columns, cells, date_order, &mut notes).map_err(|error| strays.explain(error))?;
        let clocks = data.time_axes().iter().flatten().filter_map(TimeAxis::clock_column);
        let in_use = data.names().iter().map(String::as_str).chain(clocks).chain([data.target_name()]);
        if let Some(name) = in_use.filter(|_| strays.first_line().is_some()).find(|name| name.contains(STRAY)) {
            return Err(Error::NotUtf8 { line: header_line, name: name.to_owned() });
        }
        Ok((data, notes))
    }
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
