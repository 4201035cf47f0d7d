//! Tells a wave from one that merely threads a few repeated values, such as the labels of subjects.
//!
//! A sine can be bent through any dozen numbers, and every repeat of them would count as new evidence for it.

use std::f64::consts::PI;

use itertools::{Itertools, izip};

use super::description_length;
use crate::data::{Dataset, Levels};
use crate::expr::{Expr, Node, Template};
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
        let ((between, within), spread) = (between_and_within(expr), Objective::even(data).spread());

        // Each half turn across the values is another frequency that might have fitted them.
        let (low, high) = range(&angle.evaluate(columns, data.rows()));
        let frequencies = ((high - low) / PI).ln_1p();
        let constants = |expr: &Expr| Template::open(expr, columns.len()).values.len();
        let fails_beside = |(simpler, drops_others): &(Expr, bool)| {
            // Its constants were not fitted again, but it could do no worse than the mean.
            let (its_between, its_within) = between_and_within(simpler);
            let nats = |rows: usize, ratio: f64| if rows > 0 { rows as f64 / 2.0 * ratio.abs().ln() } else { 0.0 };
            let used_up = 1 + constants(expr).saturating_sub(constants(simpler)).max(constants(angle));
            // Only a part in other columns too can explain how the rows of one value differ.
            let gain = nats(levels.count().saturating_sub(used_up), its_between.min(spread) / between)
                + nats(levels.repeats() * usize::from(*drops_others), its_within.min(spread) / within);
            gain.is_nan() || gain - frequencies < description_length(expr) - description_length(simpler)
        };
        let is_mixed = angle.variables().len() > 1;
        let simpler = [
            (expr.replace(wave, &self.mean_of(wave)), is_mixed),
            (expr.replace(&Expr::variable(column), &median(columns[column].iter().copied()).into()), is_mixed),
            (self.blanked(expr, column), true),
        ];
        simpler.iter().any(fails_beside)
    }

    /// With its mean for each term or factor that uses `column`, whatever else that uses.
    fn blanked(&self, expr: &Expr, column: usize) -> Expr {
        match expr.node() {
            _ if !expr.variables().contains(&column) => expr.clone(),
            Node::Sum(_) | Node::Product(_) => expr.node().map(|operand| self.blanked(operand, column)).into(),
            _ => self.mean_of(expr),
        }
    }

    fn mean_of(&self, expr: &Expr) -> Expr {
        mean(expr.evaluate(self.rows.columns(), self.rows.rows())).into()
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
