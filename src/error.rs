//! Everything that can go wrong, each with its place, its value and a remedy.

use std::io;
use std::path::PathBuf;

use crate::expr::ParseError;

/// Why gradlaw could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // each message says what its variant means
pub enum Error {
    #[error("cannot read {}: {reason}", path.display())]
    Read { path: PathBuf, reason: io::Error },
    #[error("the table has no rows of numbers")]
    NoRows,
    #[error("column `{column}` has {found} values, but the target has {expected}")]
    UnevenColumn { column: String, found: usize, expected: usize },
    #[error("two columns are called `{0}`; rename one")]
    DuplicateName(String),
    #[error("there is no column `{name}`; the columns are {}", quoted(known))]
    UnknownColumn { name: String, known: Vec<String> },
    #[error("column `{column}`, row {row}: `{text}` is not a finite number; fix or empty the cell")]
    BadCell { column: String, row: usize, text: String },
    #[error("{option} is {value}, but must be {wanted}")]
    BadOption { option: &'static str, value: String, wanted: &'static str },
    #[error(transparent)]
    Expression(#[from] ParseError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
