//! What a fit minimises: the target, the weights of its rows and the scale of its noise, in one place.

mod misfit;
mod noise;
mod precision;
mod replicates;
pub mod residuals;

use std::f64::consts::TAU;

use itertools::Itertools;
use nalgebra::DVector;
use rayon::prelude::*;

pub use misfit::Misfit;
pub use noise::Scale;
pub use precision::Precision;
pub use replicates::Replicates;
#[cfg(test)]
pub use replicates::tests::table as replicated_table;

use crate::data::Dataset;
use crate::expr::Expr;
use crate::numeric::Span;
use crate::numeric::stats::{mean, range, sum_of_squares, typical_size};

/// The relative error that a long chain of `f64` operations leaves.
const ARITHMETIC_ERROR: f64 = 1e-13;
/// A target far from zero is a constant, which costs only its last bits, plus a variation with this relative error.
const LAST_BITS: f64 = 2.0 * f64::EPSILON;
const ERROR_OF_VARIATION: f64 = 1e-11;
/// More rows than a search sees. Only whole tables are worth sharing out among threads.
const PARALLEL_ROWS: usize = 20_000;

/// Some rows under a noise model. Every residual of a fit comes from here, or from its copy on a device.
#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub data: &'a Dataset,
    pub scale: Scale,
}

impl<'a> Objective<'a> {
    /// Ordinary least squares.
    pub fn even(data: &'a Dataset) -> Self {
        Scale::Absolute { unit: typical_size(data.target()) }.on(data)
    }

    /// The same noise model on other rows.
    pub fn on(self, data: &Dataset) -> Objective<'_> {
        self.scale.on(data)
    }

    /// The target on the scale of the residuals, for whoever takes many residuals of one row.
    pub fn goal(self, row: usize) -> f64 {
        self.scale.apply(self.data.target()[row])
    }

    pub fn residual(self, row: usize, goal: f64, predicted: f64) -> f64 {
        self.data.root_weight(row) * (goal - self.scale.apply(predicted))
    }

    /// How fast a row's residual falls as its prediction rises.
    pub fn slope(self, row: usize, predicted: f64) -> f64 {
        self.data.root_weight(row) * self.scale.slope(predicted)
    }

    pub fn slopes(self, predicted: &[f64]) -> Vec<f64> {
        predicted.iter().enumerate().map(|(row, &value)| self.slope(row, value)).collect()
    }

    pub fn residuals(self, predicted: &[f64]) -> Vec<f64> {
        let residual = |(row, &value)| self.residual(row, self.goal(row), value);
        if self.data.rows() < PARALLEL_ROWS {
            return predicted.iter().enumerate().map(residual).collect();
        }
        predicted.par_iter().enumerate().map(residual).collect()
    }

    pub fn residuals_of(self, expr: &Expr) -> Vec<f64> {
        self.residuals(&expr.evaluate(self.data.columns(), self.data.rows()))
    }

    pub fn loss_of(self, expr: &Expr) -> f64 {
        sum_of_squares(&self.residuals_of(expr))
    }

    /// The logarithm of the factor by which the residuals' scale stretches the target's, over all the rows.
    pub fn stretch(self) -> f64 {
        let slope = |(row, &y): (usize, &f64)| self.slope(row, y).ln();
        match (self.scale, self.data.root_weights()) {
            (Scale::Absolute { unit }, None) => -unit.ln() * self.data.rows() as f64,
            _ => self.data.target().iter().enumerate().map(slope).sum(),
        }
    }

    /// For Gaussian residuals of the likeliest variance, given the [`Self::stretch`].
    pub fn log_likelihood(self, predicted: &[f64], stretch: f64) -> f64 {
        let rows = self.data.rows() as f64;
        stretch - rows / 2.0 * ((TAU * sum_of_squares(&self.residuals(predicted)) / rows).ln() + 1.0)
    }

    /// The directions in which the residuals can move, given the `derivatives` of the prediction by its constants.
    pub fn tangents(self, predicted: &[f64], derivatives: &[DVector<f64>]) -> Span {
        let slopes = DVector::from(self.slopes(predicted));
        Span::of(derivatives.iter().map(|derivative| derivative.component_mul(&slopes)))
    }

    /// The loss of the best constant, or one if that is zero.
    pub fn spread(self) -> f64 {
        // Counting from the first row keeps the digits of a target far from zero.
        let row = |row| (self.data.root_weight(row).powi(2), self.goal(row) - self.goal(0));
        let rows = (0..self.data.rows()).map(row).collect_vec();
        let centre = mean(rows.iter().map(|(weight, y)| weight * y)) / mean(rows.iter().map(|&(weight, _)| weight));
        let spread: f64 = rows.iter().map(|(weight, y)| weight * (y - centre).powi(2)).sum();
        if spread > 0.0 { spread } else { 1.0 }
    }

    /// The share of the target's variance that residuals of this variance are.
    pub fn share_of(self, variance: f64) -> f64 {
        variance * self.data.rows() as f64 / self.spread()
    }

    /// The width of the target's range, unless only its last bits vary.
    pub fn variation(self) -> Option<f64> {
        let (low, high) = range(self.data.target());
        (high - low > LAST_BITS * high.abs()).then_some(high - low)
    }

    /// The variance of residuals that floating-point arithmetic alone leaves.
    pub fn arithmetic_variance(self) -> f64 {
        let (Scale::Absolute { unit: least } | Scale::Relative { knee: least }) = self.scale;
        let variation = self.variation();
        let error = |size: f64| match variation {
            Some(width) => (ARITHMETIC_ERROR * size).min(LAST_BITS * size + ERROR_OF_VARIATION * width),
            None => ARITHMETIC_ERROR * size,
        };
        self.variance_of(|y| error(y.abs().max(least)))
    }

    /// The variance of residuals when the target is off by `error` of its value.
    pub fn variance_of(self, error: impl Fn(f64) -> f64) -> f64 {
        mean(self.data.target().iter().enumerate().map(|(row, &y)| (self.slope(row, y) * error(y)).powi(2)))
    }
}
