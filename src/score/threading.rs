//! Tells a wave from one that merely threads a few repeated values, such as the labels of subjects.
//!
//! A sine can be bent through any dozen numbers, and every repeat of them would count as new evidence for it.

use std::f64::consts::PI;

use itertools::{Itertools, izip};

use super::description_length;
use crate::data::{Dataset, Levels};
use crate::expr::{Expr, Template};
use crate::numeric::stats::{mean, median, range, sum_of_squares};
use crate::objective::Objective;

const ROWS: usize = 1000;

pub struct Threading {
    rows: Dataset,
    /// For each column, its values, if most are repeats.
    levels: Vec<Option<Levels>>,
}

impl Threading {
    pub fn new(data: &Dataset) -> Self {
        let rows = data.head(ROWS);
        let levels =
            rows.columns().iter().map(|column| Levels::at_most(rows.rows() / 2, &[column], rows.rows())).collect();
        Self { rows, levels }
    }

    pub fn is_in(&self, expr: &Expr) -> bool {
        expr.waves()
            .any(|(wave, _, angle)| angle.variables().into_iter().any(|column| self.threads(expr, wave, angle, column)))
    }

    /// Whether the wave, or all that the equation makes of `column`, fails to pay for its description when each of
    /// the column's values counts once.
    fn threads(&self, expr: &Expr, wave: &Expr, angle: &Expr, column: usize) -> bool {
        let (data, columns) = (&self.rows, self.rows.columns());
        let Some(levels) = &self.levels[column] else { return false };
        let residuals_of = |expr: &Expr| Objective::even(data).residuals_of(expr);
        let nudged = residuals_of(&expr.replace(wave, &(wave.clone() + 1e-6)));
        let effect = izip!(residuals_of(expr), nudged).map(|(before, after)| after - before).collect_vec();
        let between_and_within = |expr: &Expr| {
            let residuals = residuals_of(expr);
            let between = levels.squares_between(&residuals, &effect);
            (between, sum_of_squares(&residuals) - between)
        };
        let (between, within) = between_and_within(expr);

        let without_wave = expr.replace(wave, &mean(wave.evaluate(columns, data.rows())).into());
        let without_column = expr.replace(&Expr::variable(column), &median(columns[column].iter().copied()).into());
        let constants = |expr: &Expr| Template::open(expr, columns.len()).values.len();
        let used_up = 1 + constants(expr).saturating_sub(constants(&without_column)).max(constants(angle));
        let spare = levels.count().saturating_sub(used_up) as f64;
        // A wave in another column too can also explain how the rows of one value differ.
        let repeats = if angle.variables().len() > 1 { levels.repeats() as f64 } else { 0.0 };
        // Each half turn across the values is another frequency that might have fitted them.
        let (low, high) = range(&angle.evaluate(columns, data.rows()));
        let frequencies = ((high - low) / PI).ln_1p();
        let fails_beside = |simpler: &Expr| {
            let (its_between, its_within) = between_and_within(simpler);
            let nats = |rows: f64, ratio: f64| if rows > 0.0 { rows / 2.0 * ratio.abs().ln() } else { 0.0 };
            let gain = nats(spare, its_between / between) + nats(repeats, its_within / within);
            gain - frequencies < description_length(expr) - description_length(simpler)
        };
        fails_beside(&without_wave) || fails_beside(&without_column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;
    use crate::objective::replicated_table as table;

    #[test]
    fn a_wave_over_few_values_must_explain_nearly_all_their_differences() {
        let law = "2*x + sin(0.9*x + 0.4)";
        let threads = |shared| Threading::new(&table(law, shared)).is_in(&read(law));
        assert_eq!([0.05, 1.0].map(threads), [false, true]);
    }
}
