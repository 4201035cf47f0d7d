//! Reads a long table on all cores, if it is plain: no quotes, and every row whole.
//!
//! The `csv` crate reads every other table. It scans each cell before the number in it is parsed, and here
//! the parser finds the cell's end itself: on one Zen 5 core, a million rows take 48 ms and not 119.

use rayon::prelude::*;

use super::cell::{Cell, DecimalMark};
use super::column::Column;
use super::dialect::{Dialect, line_ends};
use super::limits;

/// Bytes that one thread reads at a time.
const PIECE: usize = 1 << 20;

/// Fills `columns` from `first_line` on. `false`, with nothing filled, if the text is not plain.
pub fn fill(columns: &mut [Column], text: &str, first_line: usize, dialect: Dialect) -> bool {
    let start: usize = text.split_inclusive('\n').take(first_line - 1).map(str::len).sum();
    if start == text.len() || text[..start].replace("\r\n", "").contains('\r') {
        return false;
    }
    let (mut pieces, mut rest) = (Vec::new(), &text[start..]);
    while !rest.is_empty() {
        let least = rest.floor_char_boundary(PIECE);
        let (piece, later) = rest.split_at(rest[least..].find('\n').map_or(rest.len(), |end| least + end + 1));
        pieces.push((text.len() - rest.len(), piece));
        rest = later;
    }
    // A cell takes at least a byte, so only a huge text needs its cells counted first.
    if text.len() > limits::CELLS && line_ends(text).saturating_mul(columns.len()) > limits::CELLS {
        return false;
    }
    let labels: Vec<_> = text[..start].split([char::from(dialect.separator), '"', '\n']).map(str::trim).collect();
    let read = |&(offset, piece): &(usize, &str)| read_piece(piece, offset, columns.len(), dialect, &labels);
    let Some(parts): Option<Vec<_>> = pieces.par_iter().map(read).collect() else { return false };
    columns.par_iter_mut().enumerate().for_each(|(index, column)| {
        column.values.reserve_exact(parts.iter().map(|part| part[index].values.len()).sum());
        parts.iter().for_each(|part| column.append(&part[index]));
        let firsts = column.first_text.iter_mut().chain(&mut column.first_label);
        firsts.for_each(|(place, _)| *place = 1 + line_ends(&text[..*place]));
    });
    true
}

/// A text cell's place is its offset in the whole text, not yet its line. One of the `labels` above the
/// data may be part of a repeated header, which is left to the general reader.
fn read_piece(
    piece: &str,
    offset: usize,
    width: usize,
    Dialect { separator, decimal }: Dialect,
    labels: &[&str],
) -> Option<Vec<Column>> {
    let rows = piece.len() / piece.find('\n').map_or(piece.len(), |end| end.max(2 * width));
    let mut columns: Vec<_> =
        (0..width).map(|_| Column { values: Vec::with_capacity(rows + rows / 8), ..Column::default() }).collect();
    let (bytes, mut at) = (piece.as_bytes(), 0);
    let ends_cell = |byte: &u8| *byte == separator || matches!(byte, b'\r' | b'\n' | b'"');
    while at < bytes.len() {
        if let Some(blank) = line_end(&bytes[at..]) {
            at += blank;
            continue;
        }
        let mut has_number = false;
        for (index, column) in columns.iter_mut().enumerate() {
            let (cell, length) = match fast_float2::parse_partial::<f64, _>(&bytes[at..]) {
                Ok((value, length))
                    if decimal == DecimalMark::Point
                        && value.is_finite()
                        && bytes.get(at + length).is_none_or(ends_cell) =>
                {
                    (Cell::Number(value), length)
                }
                _ if separator == b' ' => return None,
                _ => {
                    let length = bytes[at..].iter().position(ends_cell).unwrap_or(bytes.len() - at);
                    let text = &piece[at..at + length];
                    match decimal.read(text) {
                        Cell::Text if labels.contains(&text.trim()) => return None,
                        cell => (cell, length),
                    }
                }
            };
            has_number |= matches!(cell, Cell::Number(_));
            column.push(cell, offset + at, piece.get(at..at + length).filter(|_| length <= limits::CELL_BYTES)?);
            at += length;
            at += if index + 1 < width {
                (bytes.get(at) == Some(&separator)).then_some(1)
            } else {
                line_end(&bytes[at..])
            }?;
        }
        // Such a row is blank, or a note.
        has_number.then_some(())?;
    }
    Some(columns)
}

/// The length of the line end that `bytes` opens with; the end of the text is one too.
fn line_end(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [] => Some(0),
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}
