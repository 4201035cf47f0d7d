//! How much of an equation's fit rests on a few rows.

use itertools::Itertools;
use nalgebra::DVector;

use crate::data::Dataset;
use crate::expr::{Expr, Tape};
use crate::noise::Scale;
use crate::rounding::Template;

/// A constant's derivative with less than this share of its length left repeats the others'.
const LEAST_NEW: f64 = 1e-7;
/// Bounds what a row that decides a constant all alone can cost.
const MOST_LEVERAGE: f64 = 0.999;

/// The nats that are lost when each row is predicted without itself, beyond those that would be lost
/// if all rows had the same say. The residuals without a row are Allen's PRESS (1974).
pub fn fragility(expr: &Expr, data: &Dataset) -> f64 {
    let (rows, template) = (data.rows(), Template::open(expr, data.columns().len()));
    let (predicted, derivatives) = Tape::of(&template.expr).differentiate(data.columns(), &template.values, 0..rows);
    let mut basis: Vec<DVector<f64>> = Vec::new();
    for derivative in derivatives {
        let weighted =
            |row: usize, _| if derivative[row].is_finite() { derivative[row] * data.trust_in(row) } else { 0.0 };
        let direction = DVector::from_fn(rows, weighted).normalize();
        let new = basis.iter().fold(direction, |left, known| &left - known * known.dot(&left));
        basis.extend((new.norm() > LEAST_NEW).then(|| new.normalize()));
    }
    let leverages = (0..rows).map(|row| basis.iter().map(|known| known[row].powi(2)).sum::<f64>()).collect_vec();
    let residuals = Scale::Absolute { unit: 1.0 }.residuals(data, &predicted);
    let press = |leverage: &dyn Fn(usize) -> f64| -> f64 {
        (0..rows).map(|row| (residuals[row] / (1.0 - leverage(row).min(MOST_LEVERAGE))).powi(2)).sum()
    };
    (rows as f64 / 2.0 * (press(&|row| leverages[row]) / press(&|_| basis.len() as f64 / rows as f64)).ln()).max(0.0)
}
