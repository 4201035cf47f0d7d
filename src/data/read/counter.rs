//! Recognises a column that only numbers the records.

use itertools::Itertools;

use super::column::Column;
use crate::data::names::words;

/// The last word of a name such as `#`, `Record No.` or `sample_id`.
const COUNTERS: [&str; 13] =
    ["id", "no", "nr", "nº", "index", "idx", "row", "rownames", "rowid", "record", "obs", "observation", "serial"];
/// These count records only after one of the words above or of these, since `mass number` is a quantity.
const NUMBERS: [&str; 2] = ["number", "num"];
const RECORDS: [&str; 5] = ["sample", "line", "entry", "scan", "reading"];

/// Whether it is named as a counter, and holds whole numbers that never repeat.
pub fn is_record_counter(column: &Column) -> bool {
    let (name, words) = (column.name.trim(), words(&column.name));
    let is_identifier = name.ends_with('#') || name == "№" || words.last().is_some_and(|word| word == "id");
    let names_records = |word: &str| COUNTERS.contains(&word) || RECORDS.contains(&word);
    let is_named_so = match words.iter().map(String::as_str).collect_vec()[..] {
        [word] => COUNTERS.contains(&word),
        ["unnamed", "0"] | ["s", "no" | "n"] => true,
        [first, last] => names_records(first) && (COUNTERS.contains(&last) || NUMBERS.contains(&last)),
        _ => false,
    };
    let values = || column.values.iter().copied().filter(|value| !value.is_nan());
    if !(is_identifier || is_named_so) || values().any(|value| value.fract() != 0.0) {
        return false;
    }
    let sorted = values().sorted_unstable_by(f64::total_cmp).collect_vec();
    let steps = || sorted.iter().tuple_windows().map(|(a, b)| b - a);
    // A price index or a level of NO may be whole and distinct too, but does not rise in ones.
    let rises_in_ones = || 2 * steps().filter(|&step| step == 1.0).count() >= steps().count();
    steps().all(|step| step > 0.0) && (is_identifier || rises_in_ones())
}
