//! Gets a table's text out of an `.xlsx` workbook.

use std::io::Cursor;

use calamine::{Data, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;

use super::cell::{Cell, DecimalMark};
use super::limits;
use super::time::Stamp;
use crate::runtime::Error;

/// The text of a cell whose formula no spreadsheet has calculated.
pub const UNSAVED_FORMULA: &str = "#UNSAVED_FORMULA";
/// A column of times in which none is this many days after the workbook's epoch holds no dates.
const MOST_DAYS_OF_CLOCKS: f64 = 60.0;
const MILLISECONDS_PER_DAY: i64 = 86_400_000;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// The first visible sheet that has numbers, with one line for each of its rows, and the decimal mark of that text.
pub fn as_text(bytes: Vec<u8>, decimal: Option<DecimalMark>) -> Result<(String, DecimalMark), Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let is_visible =
        |sheet: &&calamine::Sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet;
    // A cover sheet may well have a date, so dates count only if no sheet has numbers.
    let (mut with_times, mut has_unsaved) = (None, false);
    for name in workbook.sheets_metadata().iter().filter(is_visible).map(|sheet| sheet.name.clone()).collect_vec() {
        let mut sheet = Sheet::read(&mut workbook, &name)?;
        sheet.spread(&workbook.merge_cells_by_sheet_name(&name)?)?;
        let decimal = decimal.unwrap_or_else(|| sheet.decimal_mark());
        if sheet.cells().any(|cell| is_number(cell, decimal)) {
            return sheet.as_text(decimal);
        }
        has_unsaved |= sheet.cells().any(|cell| *cell == UNSAVED_FORMULA);
        if with_times.is_none() && sheet.cells().any(is_time) {
            with_times = Some(sheet);
        }
    }
    with_times
        .ok_or(if has_unsaved { Error::UnsavedSheet } else { Error::NoRows })?
        .as_text(decimal.unwrap_or(DecimalMark::Point))
}

fn is_number(cell: &Data, decimal: DecimalMark) -> bool {
    match cell {
        Data::String(text) => matches!(decimal.read(text), Cell::Number(_)),
        _ => matches!(cell, Data::Int(_) | Data::Float(_) | Data::Bool(_)),
    }
}

fn is_time(cell: &Data) -> bool {
    match cell {
        Data::String(text) => Stamp::read(text).is_some(),
        _ => matches!(cell, Data::DateTime(_) | Data::DateTimeIso(_)),
    }
}

#[derive(Default)]
struct Sheet {
    /// Each ends with its last cell that is not empty.
    rows: Vec<Vec<Data>>,
    width: usize,
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self, Error> {
        let (mut sheet, mut reader) = (Self::default(), workbook.worksheet_cells_reader(name)?);
        let (mut formulas, mut bytes) = (Vec::new(), 0);
        while let Some(cell) = reader.next_cell_with_formula_metadata()? {
            let (row, column) = (cell.pos.0 as usize, cell.pos.1 as usize);
            let value = match Data::from(cell.value) {
                Data::Empty if cell.formula.is_some() => Data::String(UNSAVED_FORMULA.to_owned()),
                Data::Empty => continue,
                value => value,
            };
            bytes += length(&value);
            Error::limit("bytes", bytes, limits::BYTES as usize)?;
            formulas.extend(cell.formula.map(|_| (row, column)));
            sheet.set(row, column, value)?;
        }
        // Some programs that write workbooks save zero as the value of every formula.
        if formulas.len() > 1 && formulas.iter().all(|&(row, column)| sheet.rows[row][column] == 0.0) {
            formulas
                .iter()
                .for_each(|&(row, column)| sheet.rows[row][column] = Data::String(UNSAVED_FORMULA.to_owned()));
        }
        Ok(sheet)
    }

    fn set(&mut self, row: usize, column: usize, value: Data) -> Result<(), Error> {
        self.width = self.width.max(column + 1);
        let height = self.rows.len().max(row + 1);
        Error::limit("cells in a sheet", self.width.saturating_mul(height), limits::WORKBOOK_CELLS)?;
        self.rows.resize_with(height, Vec::new);
        let cells = &mut self.rows[row];
        cells.resize(cells.len().max(column + 1), Data::Empty);
        cells[column] = value;
        Ok(())
    }

    fn cells(&self) -> impl Iterator<Item = &Data> {
        self.rows.iter().flatten()
    }

    /// Gives a merged cell's value to all its rows. Only a number among the data goes to all its columns too,
    /// since a title or a heading must not fill a row.
    fn spread(&mut self, merged: &[Dimensions]) -> Result<(), Error> {
        let is_figure = |cell: &&Data| is_number(cell, DecimalMark::Point) || is_time(cell);
        let anchors =
            merged.iter().filter(|range| range.start.1 < range.end.1).map(|range| range.start).sorted().collect_vec();
        let has_own_figure = |(row, cells): (usize, &Vec<Data>)| {
            let is_own = |column: usize| anchors.binary_search(&(row as u32, column as u32)).is_err();
            cells.iter().enumerate().any(|(column, cell)| is_figure(&cell) && is_own(column))
        };
        let is_data = self.rows.iter().enumerate().map(has_own_figure).collect_vec();
        let is_filled = self.rows.iter().map(|cells| !cells.is_empty()).collect_vec();
        let (mut cells, mut bytes) = (0, 0);
        for range in merged {
            let [top, left, bottom, right] =
                [range.start.0, range.start.1, range.end.0, range.end.1].map(|at| at as usize);
            let Some(value) = self.rows.get(top).and_then(|cells| cells.get(left)).cloned() else { continue };
            let right = if is_data[top] && is_figure(&&value) { right.min(self.width - 1) } else { left };
            for (row, column) in (top..=bottom.min(self.rows.len() - 1)).cartesian_product(left..=right) {
                (cells, bytes) = (cells + 1, bytes + length(&value));
                Error::limit("merged cells in a sheet", cells, limits::WORKBOOK_CELLS)?;
                Error::limit("bytes", bytes, limits::BYTES as usize)?;
                // A row that is merged with the one above in all its cells is only a taller row.
                if is_filled[row] {
                    self.set(row, column, value.clone())?;
                }
            }
        }
        Ok(())
    }

    /// The mark under which more of the numbers that are stored as text can be read.
    fn decimal_mark(&self) -> DecimalMark {
        let count = |mark| self.cells().filter(|cell| is_number(cell, mark)).count();
        if count(DecimalMark::Comma) > count(DecimalMark::Point) { DecimalMark::Comma } else { DecimalMark::Point }
    }

    fn as_text(&self, decimal: DecimalMark) -> Result<(String, DecimalMark), Error> {
        let mut has_dates = vec![false; self.width];
        for (column, cell) in self.rows.iter().flat_map(|cells| cells.iter().enumerate()) {
            has_dates[column] |= matches!(cell, Data::DateTime(time) if time.as_f64() >= MOST_DAYS_OF_CLOCKS);
        }
        let written = |(cell, &has_dates): (&Data, &bool)| match cell {
            Data::DateTime(time) => time_as_text(time, has_dates),
            Data::Float(number) if decimal == DecimalMark::Comma => number.to_string().replace('.', ","),
            Data::Empty | Data::Int(_) | Data::Float(_) | Data::Bool(_) => cell.to_string(),
            _ => format!("\"{}\"", cell.to_string().replace(['\t', '\r', '\n'], " ").replace('"', "\"\"")),
        };
        let text = self.rows.iter().map(|cells| cells.iter().zip(&has_dates).map(written).join("\t")).join("\n");
        Error::limit("bytes", text.len(), limits::BYTES as usize).map(|()| (text, decimal))
    }
}

fn length(cell: &Data) -> usize {
    if let Data::String(text) = cell { text.len() } else { 0 }
}

/// As a table of text would spell it, to the millisecond that a spreadsheet keeps.
fn time_as_text(time: &ExcelDateTime, is_date: bool) -> String {
    let clock = |total: i64| {
        let text =
            format!("{:02}:{:02}:{:02}.{:03}", total / 3_600_000, total / 60_000 % 60, total / 1000 % 60, total % 1000);
        text.trim_end_matches(".000").to_owned()
    };
    let total = (time.as_f64() * MILLISECONDS_PER_DAY as f64).round() as i64;
    let (days, rest) = (total.div_euclid(MILLISECONDS_PER_DAY), total.rem_euclid(MILLISECONDS_PER_DAY));
    if time.is_duration() || total < 0 {
        return format!("{days} days {}", clock(rest));
    } else if !is_date {
        return clock(total);
    }
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let of_day = ((i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second)) * 1000 + i64::from(millisecond);
    let date = format!("{year:04}-{month:02}-{day:02}");
    if of_day == 0 { date } else { format!("{date} {}", clock(of_day)) }
}
