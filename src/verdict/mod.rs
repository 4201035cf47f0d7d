//! Says whether an equation leaves only noise, leaves more, or has too few rows to tell.

mod alternatives;
mod leftover;

use itertools::Itertools;
use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};

use leftover::Leftover;

use crate::data::{Dataset, Levels};
use crate::expr::Template;

// These were set on the forms that `benches/verdicts.py` makes from `tuning.jsonl`.

/// The chance of a false alarm that the tests share, were they independent. It falls as the rows grow, since a
/// flaw that many rows barely show is small.
const FALSE_ALARMS: f64 = 0.1;
const FEW_ROWS: f64 = 30.0;
/// The distinct inputs beyond the constants from which on the tests find nearly every plain misfit. Each of the first
/// few columns takes one more.
const ENOUGH_SPARE: usize = 11;
const FEW_COLUMNS: usize = 3;
/// Or the replicates, which measure the noise itself.
const ENOUGH_REPEATS: usize = 5;
/// The distinct inputs that a search can match by its choice of a form alone.
const USED_BY_SEARCH: usize = 2;

/// How much of the data an equation explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quality {
    /// It matches the table to the table's own precision.
    Exact,
    /// What it leaves looks like noise, on enough rows to show a misfit.
    NoiseFloor,
    /// Its residuals have structure left.
    Approximation,
    /// The rows are too few to tell.
    Undecided,
}

/// What shows that an equation is an approximation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "column")]
#[non_exhaustive]
pub enum Flaw {
    /// Rows with the same inputs agree better than it fits them.
    Replicates,
    /// Its residuals follow this column of the table, which was no input.
    LeftOut(String),
    /// They follow the input with this index.
    Input(usize),
    /// They follow several inputs together, or the predicted value.
    Pattern,
    /// The rows that it takes for outliers lie side by side, or hold all the variation.
    Outliers,
    /// Another equation fits far better than chance would let it.
    CloserEquation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub quality: Quality,
    pub flaw: Option<Flaw>,
}

impl Verdict {
    /// On an equation that is not exact. `data` is in random order, and has no outliers.
    pub fn of(fitted: &Template, is_searched: bool, data: &Dataset) -> Self {
        let data = data.head(crate::objective::residuals::ROWS);
        let levels = Levels::of(data.columns(), data.rows());
        // Replicates that never differ are copies, and measure nothing.
        if levels.repeats() > 0 && !levels.scatter(data.target()) {
            return Self::of(
                fitted,
                is_searched,
                &data.select(&levels.members().iter().map(|rows| rows[0]).collect_vec()),
            );
        }
        let Some(leftover) = Leftover::new(fitted, &data) else { return Quality::Undecided.into() };
        let chances = alternatives::chances(&leftover, &levels);
        let bar = FALSE_ALARMS * (FEW_ROWS / data.rows() as f64).min(1.0) / chances.len() as f64;
        let flaws = chances.into_iter().filter(|(chance, _)| *chance < bar);
        // A flaw that has a name is of more help.
        if let Some((_, flaw)) = flaws.min_by_key(|(chance, flaw)| (*flaw == Flaw::Pattern, OrderedFloat(*chance))) {
            return flaw.into();
        }
        let spare = levels.count().saturating_sub(leftover.span.rank());
        let is_tested = spare >= ENOUGH_SPARE + data.columns().len().min(FEW_COLUMNS)
            || (spare > usize::from(is_searched) * USED_BY_SEARCH && levels.repeats() >= ENOUGH_REPEATS);
        (if is_tested { Quality::NoiseFloor } else { Quality::Undecided }).into()
    }
}

impl From<Quality> for Verdict {
    fn from(quality: Quality) -> Self {
        Self { quality, flaw: None }
    }
}

impl From<Flaw> for Verdict {
    fn from(flaw: Flaw) -> Self {
        Self { quality: Quality::Approximation, flaw: Some(flaw) }
    }
}
