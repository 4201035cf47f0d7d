//! Gets a table's text out of a file, a stream or a workbook.

use std::io::Read;

use super::dialect::Dialect;
use super::encoding::Strays;
use super::{limits, workbook};
use crate::data::Reading;
use crate::runtime::Error;

/// The bytes that are looked at before the rest is read.
const HEAD: usize = 2 * limits::LINE_BYTES + 2;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

pub struct Source {
    pub text: String,
    pub strays: Strays,
    /// That of a workbook, which needs no working out.
    pub dialect: Option<Dialect>,
}

pub fn read(reader: impl Read, expected_length: usize, reading: Reading) -> Result<Source, Error> {
    let mut reader = reader.take(limits::BYTES + 1);
    let mut bytes = Vec::new();
    reader.by_ref().take(HEAD as u64).read_to_end(&mut bytes).map_err(Error::Stream)?;
    let (is_workbook, encoding) = (bytes.starts_with(ZIP_SIGNATURE), reading.encoding.unwrap_or_default());
    if !is_workbook {
        check_head(&encoding.preview(&bytes))?;
    }
    bytes.reserve_exact((expected_length + 1).saturating_sub(bytes.len()));
    reader.read_to_end(&mut bytes).map_err(Error::Stream)?;
    Error::limit("bytes", bytes.len(), limits::BYTES as usize)?;
    if is_workbook {
        let (text, decimal) = workbook::as_text(bytes, reading.decimal)?;
        return Ok(Source { text, strays: Strays::default(), dialect: Some(Dialect { separator: b'\t', decimal }) });
    }
    let (text, strays) = encoding.decode(bytes)?;
    Ok(Source { text, strays, dialect: None })
}

fn check_head(head: &str) -> Result<(), Error> {
    if head.contains('\0') {
        return Err(Error::NotATable);
    }
    Error::limit("bytes in a line", head.split(['\n', '\r']).map(str::len).max().unwrap_or(0), limits::LINE_BYTES)
}
