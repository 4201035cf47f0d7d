//! Turns bytes into text.

use std::borrow::Cow;
use std::str::FromStr;

use super::dialect::line_ends;
use crate::runtime::Error;

/// What stands in the text for bytes that are not UTF-8.
pub const STRAY: char = char::REPLACEMENT_CHARACTER;

/// The encoding of a table's text, parsed from a name such as `windows-1252`, `latin2` or `shift_jis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self).ok_or_else(|| Error::BadOption {
            option: "the encoding",
            value: format!("`{name}`"),
            wanted: "a name that browsers know, such as windows-1252, latin1, shift_jis, gbk or utf-16le",
        })
    }
}

impl Encoding {
    pub(super) fn preview(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode(bytes).0
    }

    /// A byte-order mark overrules the encoding.
    pub(super) fn decode(self, bytes: Vec<u8>) -> Result<(String, Strays), Error> {
        let (text, used, is_malformed) = self.0.decode(&bytes);
        let text = match text {
            // Copying a large table would take as long as parsing it.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                return Ok((String::from_utf8(bytes).expect("it has just been decoded"), Strays::default()));
            }
            text => text.into_owned(),
        };
        if is_malformed && used != encoding_rs::UTF_8 {
            let line = 1 + text.split(STRAY).next().map_or(0, line_ends);
            return Err(Error::WrongEncoding { line, encoding: used.name() });
        }
        let strays = if is_malformed { Strays::of(&bytes, &text) } else { Strays::default() };
        Ok((text, strays))
    }
}

/// The line and the bytes of each [`STRAY`] in a text, so that its cells can be written again as they came.
#[derive(Debug, Default)]
pub struct Strays(Vec<(usize, Box<[u8]>)>);

impl Strays {
    fn of(bytes: &[u8], text: &str) -> Self {
        let originals = bytes.utf8_chunks().flat_map(|chunk| {
            let genuine = chunk.valid().matches(STRAY).map(str::as_bytes);
            genuine.chain(Some(chunk.invalid()).filter(|invalid| !invalid.is_empty()))
        });
        let lines = text.split(STRAY).scan(1, |line, before| {
            *line += line_ends(before);
            Some(*line)
        });
        Self(lines.zip(originals.map(Box::from)).collect())
    }

    pub fn first_line(&self) -> Option<usize> {
        self.0.first().map(|(line, _)| *line)
    }

    /// Adds the cause to an error that quotes a [`STRAY`].
    pub fn explain(&self, error: Error) -> Error {
        if !self.0.is_empty() && error.to_string().contains(STRAY) { Error::Garbled(error.into()) } else { error }
    }

    /// A function that gives the bytes of each cell in turn, of the row that begins on `line`.
    pub fn restorer(&self, line: usize) -> impl FnMut(Cow<'_, str>) -> Cow<'_, [u8]> {
        let mut originals = self.0[self.0.partition_point(|(own, _)| *own < line)..].iter();
        move |cell| match cell {
            Cow::Borrowed(cell) if originals.len() == 0 => cell.as_bytes().into(),
            _ => {
                let mut bytes = Vec::new();
                for piece in cell.split_inclusive(STRAY) {
                    match piece.strip_suffix(STRAY).and_then(|before| Some((before, originals.next()?))) {
                        Some((before, (_, original))) => bytes.extend(before.as_bytes().iter().chain(original)),
                        None => bytes.extend(piece.as_bytes()),
                    }
                }
                bytes.into()
            }
        }
    }
}
