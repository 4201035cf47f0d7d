//! Gives the search a second view of a column that lies very far from zero, such as a timestamp.
//!
//! Nets scale their columns but do not centre them, so `exp(-t/900)` would overflow on every row.

use super::tuning::far_columns::*;
use crate::data::Dataset;
use crate::expr::{Expr, Number};
use crate::numeric::stats::{range, roundest};

/// The data with further columns that count from their own start, and what each of its columns is in the table's.
/// `None` if no column is that far.
pub fn with_starts(data: &Dataset) -> Option<(Dataset, Vec<Expr>)> {
    let starts: Vec<_> =
        data.columns().iter().enumerate().filter_map(|(index, column)| Some((index, start_of(column)?))).collect();
    let mut wider = (!starts.is_empty()).then(|| data.clone())?;
    let mut meanings: Vec<_> = (0..data.columns().len()).map(Expr::variable).collect();
    for (index, start) in starts {
        let values = data.columns()[index].iter().map(|value| value - start.value()).collect();
        wider = wider.with_column(format!("{} - {start}", data.names()[index]), values);
        meanings.push(Expr::variable(index) + -start);
    }
    Some((wider, meanings))
}

/// A round number at the low end of a column, if that is very far from zero.
pub fn start_of(column: &[f64]) -> Option<Number> {
    let (low, high) = range(column);
    (low < high && low.abs() > VERY_FAR * (high - low)).then_some(())?;
    Number::spelled(roundest(low, low - SLACK * (high - low)..=low)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_very_far_column_gets_a_start() {
        let starts = [[1_700_000_021.0, 1_700_003_590.0], [1950.0, 2020.0], [7.0, 7.0]].map(|ends| start_of(&ends));
        assert_eq!(starts, [Some(Number::integer(1_700_000_000)), None, None]);
    }
}
