//! How much of an equation's fit rests on a few rows.

use crate::data::Dataset;
use crate::expr::{Expr, Template};
use crate::objective::Scale;

/// Bounds what a row that decides a constant all alone can cost.
const MOST_LEVERAGE: f64 = 0.999;

/// The nats that are lost when each row is predicted without itself, beyond those that would be lost
/// if all rows had the same say. The residuals without a row are Allen's PRESS (1974).
pub fn fragility(expr: &Expr, data: &Dataset) -> f64 {
    let (rows, (predicted, derivatives)) =
        (data.rows(), Template::open(expr, data.columns().len()).differentiate(data.columns(), data.rows()));
    let objective = Scale::Absolute { unit: 1.0 }.on(data);
    let (span, residuals) = (objective.tangents(&predicted, &derivatives), objective.residuals(&predicted));
    let press = |leverage: &dyn Fn(usize) -> f64| -> f64 {
        (0..rows).map(|row| (residuals[row] / (1.0 - leverage(row).min(MOST_LEVERAGE))).powi(2)).sum()
    };
    (rows as f64 / 2.0 * (press(&|row| span.leverage(row)) / press(&|_| span.rank() as f64 / rows as f64)).ln())
        .max(0.0)
}
