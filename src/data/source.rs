//! Gets a table's text out of a file, a stream or a workbook.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use encoding_rs::UTF_8;
use itertools::Itertools;

use super::cell::{Cell, DecimalMark};
use super::dialect::{Dialect, line_ends};
use super::limits;
use crate::Error;

/// The bytes that are looked at before the rest is read.
const HEAD: usize = 2 * limits::LINE_BYTES + 2;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// A table's text, and its dialect if that is known already.
pub fn read(
    reader: impl Read,
    expected_length: usize,
    decimal: Option<DecimalMark>,
) -> Result<(String, Option<Dialect>), Error> {
    let mut reader = reader.take(limits::BYTES + 1);
    let mut bytes = Vec::new();
    reader.by_ref().take(HEAD as u64).read_to_end(&mut bytes).map_err(Error::Stream)?;
    let is_workbook = bytes.starts_with(ZIP_SIGNATURE);
    if !is_workbook {
        check_head(&UTF_8.decode(&bytes).0)?;
    }
    bytes.reserve_exact((expected_length + 1).saturating_sub(bytes.len()));
    reader.read_to_end(&mut bytes).map_err(Error::Stream)?;
    Error::limit("bytes", bytes.len(), limits::BYTES as usize)?;
    if is_workbook {
        let dialect = Dialect { decimal: decimal.unwrap_or(DecimalMark::Point), ..Dialect::WORKBOOK };
        return Ok((sheet_as_text(bytes, dialect.decimal)?, Some(dialect)));
    }
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Error::NotUtf8 { line: 1 + text.split('\u{fffd}').next().map_or(0, line_ends) });
    }
    let text = match text {
        // Copying a large table would take as long as parsing it.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).expect("it has just been decoded"),
        text => text.into_owned(),
    };
    Ok((text, None))
}

fn check_head(head: &str) -> Result<(), Error> {
    if head.contains('\0') {
        return Err(Error::NotATable);
    }
    Error::limit("bytes in a line", head.split(['\n', '\r']).map(str::len).max().unwrap_or(0), limits::LINE_BYTES)
}

/// The first visible sheet that has numbers, with one line for each of its rows.
fn sheet_as_text(bytes: Vec<u8>, decimal: DecimalMark) -> Result<String, Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let is_visible =
        |sheet: &&calamine::Sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet;
    for name in workbook.sheets_metadata().iter().filter(is_visible).map(|sheet| sheet.name.clone()).collect_vec() {
        let mut cells = workbook.worksheet_cells_reader(&name)?;
        let (mut text, mut at, mut width, mut has_numbers) = (String::new(), (0, 0), 1, false);
        while let Some(cell) = cells.next_cell()? {
            let (value, (row, column)) = (Data::from(cell.get_value().clone()), cell.get_position());
            let written = match value {
                Data::Empty => continue,
                Data::DateTime(date) => format!("date {}", date.as_f64()),
                Data::Float(number) if decimal == DecimalMark::Comma => number.to_string().replace('.', ","),
                _ => value.to_string().replace(['\t', '\r', '\n'], " "),
            };
            has_numbers |= matches!(decimal.read(&written), Cell::Number(_));
            width = width.max(column as usize + 1);
            Error::limit("cells in a sheet", width.saturating_mul(row as usize + 1), limits::WORKBOOK_CELLS)?;
            Error::limit("bytes", text.len(), limits::BYTES as usize)?;
            let (down, right) = if row > at.0 { (row - at.0, column) } else { (0, column.saturating_sub(at.1)) };
            text.extend(std::iter::repeat_n('\n', down as usize).chain(std::iter::repeat_n('\t', right as usize)));
            text += &format!("\"{}\"", written.replace('"', "\"\""));
            at = (row, column);
        }
        if has_numbers {
            return Ok(text);
        }
    }
    Err(Error::NoRows)
}
