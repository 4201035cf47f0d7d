//! Works out what parts the cells of a text, and which decimal mark it uses.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::cell::{Cell, DecimalMark};
use super::time::Stamp;
use super::{limits, quotes};
use crate::runtime::Error;

/// The rows from which a table's shape is judged.
pub const HEAD_ROWS: usize = 200;
/// A space stands for any run of spaces and tabs. Of separators that do equally well, the first wins.
const SEPARATORS: [u8; 5] = *b"\t;,| ";

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    pub decimal: DecimalMark,
}

/// The cells of a row that is not blank.
pub struct Record<'a> {
    pub line: usize,
    pub cells: &'a csv::StringRecord,
}

impl Dialect {
    pub fn of(text: &str, decimal: Option<DecimalMark>) -> Result<Self, Error> {
        let dialects = SEPARATORS.into_iter().rev().map(|separator| Self { separator, decimal: DecimalMark::Point });
        // A broken quote is an error only under the separator that wins, so it must not take that one out of the race.
        let head = &text[..text.floor_char_boundary(2 * limits::LINE_BYTES)];
        let plausibility = |dialect: Self| match dialect.plausibility(head) {
            Err(error @ Error::UnclosedQuote { .. }) => {
                let unquoted = dialect.plausibility(&head.replace('"', ""))?;
                if unquoted.0 || dialect.separator == b' ' { Ok(unquoted) } else { Err(error) }
            }
            judged => judged,
        };
        let (judged, failures): (Vec<_>, Vec<Error>) =
            dialects.map(|dialect| Ok((plausibility(dialect)?, dialect))).partition_result();
        let best = match (judged.into_iter().max_by_key(|&(plausibility, _)| plausibility), failures.into_iter().last())
        {
            (Some(((true, ..), best)), _) | (Some((_, best)), None) => best,
            (_, failure) => return Err(failure.unwrap_or(Error::NotATable)),
        };
        let best =
            if best.separator == b' ' && is_column_of_dates(text) { Self { separator: b'\t', ..best } } else { best };
        let decimal = decimal.map_or_else(|| best.decimal_mark(text), Ok)?;
        Ok(Self { decimal, ..best })
    }

    /// Whether the usual row has several cells and a number, whether some row of names is as wide,
    /// and the percentage of cells that are not text.
    fn plausibility(self, text: &str) -> Result<(bool, bool, usize), Error> {
        let rows = self.head(text)?.into_iter().map(|(_, cells)| cells).collect_vec();
        let is_text = |cell: &&String| {
            [DecimalMark::Point, DecimalMark::Comma].iter().all(|mark| mark.read(cell) == Cell::Text)
                && (self.separator == b' ' || Stamp::read(cell).is_none())
        };
        let (names, body): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| row.iter().all(|cell| cell.is_empty() || is_text(&cell)));
        let counts = body.iter().map(|row| row.len()).counts();
        let width = counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| width);
        let cells = body.iter().filter(|row| row.len() == width).flat_map(|row| row.iter());
        let share = 100 * cells.filter(|cell| !is_text(cell)).count() / (width * rows.len()).max(1);
        Ok((width > 1 && share > 0, names.iter().any(|row| row.len() == width), share))
    }

    /// The mark under which the first cell that tells them apart is a number.
    fn decimal_mark(self, text: &str) -> Result<DecimalMark, Error> {
        let may_have_commas = text.contains(if self.separator == b',' { '"' } else { ',' });
        if !may_have_commas && self.separator != b';' {
            return Ok(DecimalMark::Point);
        }
        let (mut votes, mut doubtful) = ([0, 0], None);
        let mut rows = 0;
        self.for_each_record(text, |Record { line, cells }| {
            for cell in cells.iter().filter(|cell| cell.contains(['.', ','])) {
                match (DecimalMark::Point.read(cell), DecimalMark::Comma.read(cell)) {
                    (Cell::Number(_), Cell::Text) => votes[0] += 1,
                    (Cell::Text, Cell::Number(_)) => votes[1] += 1,
                    (Cell::Number(_), Cell::Number(_)) => {
                        _ = doubtful.get_or_insert_with(|| (line, cell.trim().to_owned()))
                    }
                    _ => {}
                }
            }
            rows += 1;
            Ok(if rows >= HEAD_ROWS && votes != [0, 0] { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        match doubtful.filter(|_| votes == [0, 0]) {
            // Semicolons are what spreadsheets write where the comma is the decimal mark.
            Some((_, cell)) if cell.contains(',') && self.separator == b';' => Ok(DecimalMark::Comma),
            Some((line, text)) if text.contains(',') || self.separator == b';' => {
                Err(Error::AmbiguousNumber { line, text })
            }
            _ => Ok(if votes[1] > votes[0] { DecimalMark::Comma } else { DecimalMark::Point }),
        }
    }

    /// The first rows, each with its line and its trimmed cells.
    pub fn head(self, text: &str) -> Result<Vec<(usize, Vec<String>)>, Error> {
        let mut rows = Vec::new();
        self.for_each_record(text, |Record { line, cells }| {
            rows.push((line, cells.iter().map(|cell| self.unquoted(cell).to_owned()).collect()));
            Ok(if rows.len() == HEAD_ROWS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(rows)
    }

    /// The `csv` crate leaves the quotes around a cell that follows padding.
    fn unquoted(self, cell: &str) -> &str {
        let is_padded = self.separator == b' ' || cell.starts_with(char::is_whitespace);
        let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inner.filter(|_| is_padded).unwrap_or(cell.trim())
    }

    pub fn for_each_record(
        self,
        text: &str,
        mut visit: impl FnMut(Record) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut cells = csv::StringRecord::new();
        let (mut line, mut counted) = (1, 0);
        while reader.read_record(&mut cells)? {
            // The reader's own count knows no lone CR, and places a record at the blank lines before it.
            let start = cells.position().map_or(counted, |position| position.byte() as usize);
            let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
            line += line_ends(&text[counted..start]);
            counted = start;
            let end = reader.position().byte() as usize;
            if (end == text.len() || cells.as_slice().bytes().any(|byte| matches!(byte, b'\r' | b'\n')))
                && let Some(lines) = quotes::unclosed(&text[start..end.max(start)], &cells, self.separator)
            {
                return Err(Error::UnclosedQuote { line: line + lines });
            }
            if self.separator == b' ' {
                cells = cells.iter().flat_map(|cell| cell.split('\t')).filter(|cell| !cell.is_empty()).collect();
            }
            Error::limit("columns", cells.len(), limits::COLUMNS)?;
            if cells.as_slice().len() > limits::CELL_BYTES && cells.iter().any(|cell| cell.len() > limits::CELL_BYTES) {
                return Err(Error::LongCell { line, limit: limits::CELL_BYTES });
            }
            if !cells.as_slice().trim().is_empty() && visit(Record { line, cells: &cells })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// Whether the lines are whole dates, such as `9 Mar 2024`, whose spaces part no columns.
fn is_column_of_dates(text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.trim().is_empty()).take(HEAD_ROWS).collect_vec();
    2 * lines.iter().filter(|line| Stamp::read(line).is_some()).count() >= lines.len()
}

pub fn line_ends(text: &str) -> usize {
    let count = |end: u8| text.bytes().filter(|&byte| byte == end).count();
    match count(b'\n') {
        0 => count(b'\r'),
        feeds => feeds,
    }
}
