//! Everything that can go wrong, each with its place, its value and a remedy.

use std::io;
use std::path::PathBuf;

use crate::expr::ParseError;

const ENCODING_REMEDY: &str = "give the table's encoding, such as --encoding windows-1252, or save it as UTF-8";
const FORMULA_REMEDY: &str = "open the workbook in a spreadsheet program, recalculate it and save it";

/// Why gradlaw could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // each message says what its variant means
pub enum Error {
    #[error("cannot read {}: {reason}", path.display())]
    Read { path: PathBuf, reason: io::Error },
    #[error("cannot write {}: {reason}", path.display())]
    Write { path: PathBuf, reason: io::Error },
    #[error(transparent)]
    Stream(io::Error),
    #[error(
        "this is not a table of text or an .xlsx workbook; save it as CSV or .xlsx, or give --encoding if it is UTF-16"
    )]
    NotATable,
    #[error("the name `{name}` on line {line} is not UTF-8 text; {ENCODING_REMEDY}")]
    NotUtf8 { line: usize, name: String },
    #[error("{0}. `\u{fffd}` stands for bytes that are not UTF-8 text; {ENCODING_REMEDY}")]
    Garbled(Box<Error>),
    #[error("line {line} is not {encoding} text; give the table's own encoding with --encoding")]
    WrongEncoding { line: usize, encoding: &'static str },
    #[error("a quote that opens a cell on line {line} has no closing quote; close it, or remove it")]
    UnclosedQuote { line: usize },
    #[error("column `{column}`, row {row}: the formula has no saved value; {FORMULA_REMEDY}")]
    UnsavedFormula { column: String, row: usize },
    #[error("the workbook's formulas have no saved values; {FORMULA_REMEDY}")]
    UnsavedSheet,
    #[error("line {line} could be names or data; say which with --header true or false")]
    AmbiguousHeader { line: usize },
    #[error("cannot read the workbook: {0}")]
    Workbook(#[from] calamine::XlsxError),
    #[error("there are more {what} than the limit of {limit}")]
    TooLarge { what: &'static str, limit: usize },
    #[error("a cell on line {line} is longer than the limit of {limit} bytes; is a closing quote missing?")]
    LongCell { line: usize, limit: usize },
    #[error("line {line} has {found} cells, but the table has {expected} columns; is a separator part of a cell?")]
    LongRow { line: usize, found: usize, expected: usize },
    #[error("`{text}` on line {line} could have decimals or thousands; say which with --decimal point or comma")]
    AmbiguousNumber { line: usize, text: String },
    #[error(
        "the dates in column `{column}`, such as `{text}`, do not show which number is the day and which the month; say so with --date-order dmy, mdy or ymd, or leave the column out with --ignore"
    )]
    AmbiguousDate { column: String, text: String },
    #[error(
        "the model counts `{column}` from `{origin}`, which does not show which number is the day and which the month; say so with --date-order dmy or mdy"
    )]
    AmbiguousOrigin { column: String, origin: String },
    #[error("`{text}` in column `{column}` is no date in the order that --date-order gives")]
    WrongDateOrder { column: String, text: String },
    #[error("column `{column}`, row {row}: `{text}` is not a date or a time; fix or empty the cell")]
    BadTime { column: String, row: usize, text: String },
    #[error("column `{column}` has the number {number} where a date or a time is needed; write it as one")]
    NumberAmongTimes { column: String, number: f64 },
    #[error(
        "column `{column}` has both `{first}` and `{second}`; write all its dates or times in one way, or leave it out with --ignore"
    )]
    MixedTimes { column: String, first: String, second: String },
    #[error(
        "the times in column `{0}` run on for a day or more, so they could mean the time of day or the time that has passed; add their dates, sort the rows by them, or leave them out with --ignore"
    )]
    LogWithoutDates(String),
    #[error(
        "the model takes `{column}` in {axis}, which `{text}` cannot be turned into; write it as the origin is written"
    )]
    OtherTimes { column: String, text: String, axis: String },
    #[error(
        "the model takes `{column}` in {axis}, which {own} cannot be turned into; write the times as in the fitted table, or give --date-order"
    )]
    UnrelatedTimes { column: String, own: String, axis: String },
    #[error("the table has no rows of numbers")]
    NoRows,
    #[error("no rows are complete: cells are missing in {0}; leave a column out with --ignore")]
    NoCompleteRows(String),
    #[error("no column of numbers is left beside the target")]
    NoInputs,
    #[error("column `{column}` holds text, such as `{text}`, where numbers are needed")]
    TextColumn { column: String, text: String },
    #[error("the last column is taken as the target, but `{0}` holds text or dates; name the target with --target")]
    TextTarget(String),
    #[error(
        "row {row} of the data has the weight or sigma {value}; a weight must not be negative, and a sigma must be positive"
    )]
    BadWeight { row: usize, value: f64 },
    #[error("all the weights are zero")]
    NoWeight,
    #[error("the model takes {expected} columns, but was given {found}")]
    WrongColumnCount { found: usize, expected: usize },
    #[error("no equation has size {wanted} or less; the sizes are {sizes:?}")]
    NoSuchSize { wanted: usize, sizes: Vec<usize> },
    #[error("there is no equation in row {wanted}; the rows are 1 to {rows}")]
    NoSuchRow { wanted: usize, rows: usize },
    #[error("this is not a gradlaw model, or it is damaged: {0}")]
    DamagedModel(String),
    #[error("the model has format {0}, which is newer than this gradlaw; upgrade gradlaw")]
    NewerModel(u64),
    #[error("column `{column}` has {found} values, where {expected} are needed")]
    UnevenColumn { column: String, found: usize, expected: usize },
    #[error("two columns are called `{0}`; rename one")]
    DuplicateName(String),
    #[error("there is no column `{name}`; the columns are {}", quoted(known))]
    UnknownColumn { name: String, known: Vec<String> },
    #[error("`{name}` would be a constant, but there is a column `{column}`; match its case, or rename the constant")]
    MisspeltColumn { name: String, column: String },
    #[error(
        "`{0}` would be a constant, but is a column that was left out; name it in --columns, or rename the constant"
    )]
    LeftOutColumn(String),
    #[error("column `{column}`, row {row}: `{text}` is not a finite number; fix or empty the cell")]
    BadCell { column: String, row: usize, text: String },
    #[error("{option} is {value}, but must be {wanted}")]
    BadOption { option: &'static str, value: String, wanted: &'static str },
    #[error("{0}")]
    Conflict(&'static str),
    #[error("no constants were found that give the form a value on every row; give others with --start")]
    UndefinedForm,
    #[error("the catalogue is faulty: {0}")]
    BadCatalogue(String),
    #[error("`{name}` is neither a law of the catalogue nor an equation in the columns; {}", laws_like(like))]
    UnknownLaw { name: String, like: Vec<String> },
    #[error("`{law}` takes {wanted} of the inputs, and the table has {}; choose them with --columns", quoted(columns))]
    InputsOfLaw { law: String, wanted: usize, columns: Vec<String> },
    #[error("`{law}` has no constant `{name}`; its constants are {}", quoted(known))]
    UnknownConstant { law: String, name: String, known: Vec<String> },
    #[error(
        "`{law}` does not fit: `{constant}` would have the wrong sign. To allow that, give `{form}` as the form, in your columns"
    )]
    WrongSign { law: String, constant: String, form: String },
    #[error("no constants of the usual signs give `{0}` a value on every row; write its equation as the form")]
    UnfitLaw(String),
    #[error("column `{0}` has only one label, so there are no groups to compare")]
    OneGroup(String),
    #[error("two tables are called `{0}`; rename one, since the names are the labels of the groups")]
    DuplicateLabel(String),
    #[error("`{label}` has other columns than `{first}`; tables that are groups need the same, in the same order")]
    OtherColumns { label: String, first: String },
    #[error("the form has constants that differ by `{0}`, which is not the column of the groups")]
    NotTheGroups(String),
    #[error("the numbers are too large to fit; divide the target by a power of ten")]
    Overflow,
    #[error("CUDA is not usable: {0}")]
    NoCuda(String),
    #[error(transparent)]
    Expression(#[from] ParseError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Error {
    pub(crate) fn limit(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found > limit { Err(Self::TooLarge { what, limit }) } else { Ok(()) }
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(reason) => Self::Stream(reason),
            _ => Self::NotATable,
        }
    }
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn laws_like(names: &[String]) -> String {
    if names.is_empty() {
        "`gradlaw laws` lists the laws".to_owned()
    } else {
        format!("similar names are {}", quoted(names))
    }
}
