//! The noise model: on which scale errors are even, which rows are gross outliers, and so how many
//! nats it takes to write down the target, given a prediction.

use itertools::Itertools;
use rayon::prelude::*;

use crate::data::Dataset;
use crate::expr::Expr;
use crate::numeric::stats::{mean, quantile, range, typical_size};

/// The relative error that a long chain of `f64` operations leaves.
const ARITHMETIC_ERROR: f64 = 1e-13;
/// A target far from zero is a constant, which costs only its last bits, plus a variation with this relative error.
const LAST_BITS: f64 = 2.0 * f64::EPSILON;
const ERROR_OF_VARIATION: f64 = 1e-11;
/// Nats for calling a row an outlier, which then has to lie some eight deviations out.
const OUTLIER_PRICE: f64 = 30.0;
/// The least outlier is this many times the largest other residual. A poor fit has no such gap.
const OUTLIER_GAP: f64 = 3.0;
/// At most one row in this many is an outlier.
const ROWS_PER_OUTLIER: usize = 10;
/// Nats by which a relative scale must beat the absolute one, which is what R² rewards.
const RELATIVE_PRICE: f64 = 3.0;

/// Further nats a row for a knee far under the typical value. It magnifies the rows where terms
/// cancel, and there a look-alike can beat the law.
const LOW_KNEE_PRICE: f64 = 0.5;

/// Where more than this share is left unexplained, a relative scale predicts the median and falls
/// short of the large values. It is then taken only for a target that spans this factor.
const POOR_SHARE: f64 = 0.1;
const VAST_RANGE: f64 = 1e4;

/// An equation that leaves less than this share of what rounding would shows that the inputs only look rounded.
const UNROUNDED_SHARE: f64 = 0.1;

/// More rows than a search sees. Only whole tables are worth sharing out among threads.
const PARALLEL_ROWS: usize = 20_000;

/// The scale on which residuals are taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// `y / unit`
    Absolute { unit: f64 },
    /// `asinh(y / knee)`: errors are relative above the knee and absolute below it.
    Relative { knee: f64 },
}

impl Scale {
    pub fn apply(self, y: f64) -> f64 {
        match self {
            Self::Absolute { unit } => y / unit,
            Self::Relative { knee } => (y / knee).asinh(),
        }
    }

    pub fn slope(self, y: f64) -> f64 {
        match self {
            Self::Absolute { unit } => unit.recip(),
            Self::Relative { knee } => y.hypot(knee).recip(),
        }
    }

    /// The same scale for a target that is `factor` times as large.
    pub fn times(self, factor: f64) -> Self {
        match self {
            Self::Absolute { unit } => Self::Absolute { unit: unit * factor },
            Self::Relative { knee } => Self::Relative { knee: knee * factor },
        }
    }

    pub fn residuals(self, data: &Dataset, predicted: &[f64]) -> Vec<f64> {
        let residual = |(row, (&y, &f))| data.root_weight(row) * (self.apply(y) - self.apply(f));
        if data.rows() < PARALLEL_ROWS {
            return data.target().iter().zip(predicted).enumerate().map(residual).collect();
        }
        data.target().par_iter().zip(predicted).enumerate().map(residual).collect()
    }

    pub fn residuals_of(self, expr: &Expr, data: &Dataset) -> Vec<f64> {
        self.residuals(data, &expr.evaluate(data.columns(), data.rows()))
    }

    /// The sum of squared residuals of the best constant, or one if that is zero.
    pub fn spread(self, data: &Dataset) -> f64 {
        let rows = data.target().iter().enumerate().map(|(row, &y)| (data.root_weight(row).powi(2), self.apply(y)));
        let rows = rows.collect_vec();
        let centre = mean(rows.iter().map(|(weight, y)| weight * y)) / mean(rows.iter().map(|&(weight, _)| weight));
        let spread: f64 = rows.iter().map(|(weight, y)| weight * (y - centre).powi(2)).sum();
        if spread > 0.0 { spread } else { 1.0 }
    }

    /// The variance of residuals that floating-point arithmetic alone leaves.
    pub fn arithmetic_variance(self, data: &Dataset) -> f64 {
        let (Self::Absolute { unit: least } | Self::Relative { knee: least }) = self;
        let (low, high) = range(data.target());
        let error = |size: f64| match LAST_BITS * size {
            last_bits if high - low > last_bits => {
                (ARITHMETIC_ERROR * size).min(last_bits + ERROR_OF_VARIATION * (high - low))
            }
            _ => ARITHMETIC_ERROR * size,
        };
        self.variance_of(data, |y| error(y.abs().max(least)))
    }

    /// The variance of residuals when the target is off by `error` of its value.
    pub fn variance_of(self, data: &Dataset, error: impl Fn(f64) -> f64) -> f64 {
        mean(
            data.target()
                .iter()
                .enumerate()
                .map(|(row, &y)| (data.root_weight(row) * self.slope(y) * error(y)).powi(2)),
        )
    }

    /// The scale under which the residuals of `predicted` are likeliest.
    pub fn likeliest(data: &Dataset, predicted: &[f64]) -> Self {
        let typical = typical_size(data.target());
        let size = |share| quantile(data.target().iter().map(|y| y.abs()).filter(|size| size.is_normal()), share);
        let knees = [size(0.02) / 4.0, size(0.2), typical / 4.0, typical, typical * 4.0, typical * 16.0];
        let price =
            |knee: f64| RELATIVE_PRICE + if knee < typical / 4.0 { LOW_KNEE_PRICE * data.rows() as f64 } else { 0.0 };
        let relative =
            knees.into_iter().filter(|knee| knee.is_normal()).map(|knee| (Self::Relative { knee }, price(knee)));
        let nats = |(scale, price): (Self, f64)| {
            let misfit = Misfit::of(&scale.residuals(data, predicted), 0, scale.arithmetic_variance(data));
            let stretch: f64 = data.target().iter().map(|&y| scale.slope(y).ln()).sum();
            let is_poor = misfit.variance * data.rows() as f64 > POOR_SHARE * scale.spread(data);
            let is_ruled_out =
                is_poor && matches!(scale, Self::Relative { .. }) && size(0.95) < VAST_RANGE * size(0.05);
            (scale, if is_ruled_out { f64::INFINITY } else { misfit.nats - stretch + price })
        };
        let choices = [(Self::Absolute { unit: typical }, 0.0)].into_iter().chain(relative).map(nats);
        choices.min_by(|a, b| a.1.total_cmp(&b.1)).expect("the absolute scale is always a choice").0
    }
}

/// What a prediction leaves unexplained.
#[derive(Clone, Debug)]
pub struct Misfit {
    /// The length of the residuals and the fitted numbers, up to a constant that depends on the scale.
    pub nats: f64,
    /// Of the rows that are not outliers.
    pub variance: f64,
    /// In ascending order.
    pub outliers: Vec<usize>,
}

impl Misfit {
    /// A strong search fits anything on a small table. So each of the `numbers` that were fitted
    /// uses up a row, and is written down to the precision that the rows support.
    pub fn nats(rows: usize, numbers: usize, variance: f64) -> f64 {
        rows.saturating_sub(numbers).max(1) as f64 / 2.0 * variance.ln() + numbers as f64 / 2.0 * (rows as f64).ln()
    }

    /// The nats that seem to be gained on this many rows by fitting errors of rounding, whose variance is `floor`.
    pub fn unearned_nats(&self, rows: usize, floor: f64, exact_variance: f64) -> f64 {
        if self.variance <= exact_variance.max(UNROUNDED_SHARE * floor) {
            0.0
        } else {
            rows as f64 / 2.0 * (floor / self.variance).max(1.0).ln()
        }
    }

    /// With as many outliers as make the description shortest.
    pub fn of(residuals: &[f64], numbers: usize, least_variance: f64) -> Self {
        let rows = residuals.len();
        let has_rows_to_spare = numbers <= 1 || numbers + 2 <= rows;
        if !has_rows_to_spare || !residuals.iter().all(|residual| (residual * residual).is_finite()) {
            return Self { nats: f64::INFINITY, variance: f64::INFINITY, outliers: Vec::new() };
        }
        let most = rows.saturating_sub(numbers) / ROWS_PER_OUTLIER;
        let mut order = (0..rows).collect_vec();
        let by_size = |&a: &usize, &b: &usize| residuals[b].abs().total_cmp(&residuals[a].abs());
        order.select_nth_unstable_by(most, by_size);
        order[..most].sort_unstable_by(by_size);

        let square = |&row: &usize| residuals[row].powi(2);
        let outlier_price = |row: &usize| square(row).max(least_variance).ln() / 2.0 + OUTLIER_PRICE;
        let mut squares: f64 = order[most..].iter().map(square).sum();
        let mut prices: f64 = order[..most].iter().map(outlier_price).sum();
        let mut best = (f64::INFINITY, 0.0, 0);
        for count in (0..=most).rev() {
            let variance = (squares / rows.saturating_sub(count + numbers).max(1) as f64).max(least_variance);
            let nats = Self::nats(rows - count, numbers, variance) + prices;
            let stands_apart = count == 0 || square(&order[count - 1]) > OUTLIER_GAP.powi(2) * square(&order[count]);
            if stands_apart && nats <= best.0 {
                best = (nats, variance, count);
            }
            if let Some(row) = count.checked_sub(1).map(|last| &order[last]) {
                (squares, prices) = (squares + square(row), prices - outlier_price(row));
            }
        }
        let (nats, variance, count) = best;
        Self { nats, variance, outliers: order[..count].iter().copied().sorted().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wiggle(row: usize) -> f64 {
        (row as f64 * 12.9898).sin()
    }

    fn scale_for(noisy: impl Fn(f64, f64) -> f64) -> Scale {
        let law = (0..400).map(|row| (f64::from(row) / 40.0).exp()).collect_vec();
        let observed = law.iter().enumerate().map(|(row, &y)| noisy(y, wiggle(row))).collect();
        Scale::likeliest(&Dataset::new([("x", law.clone())], ("y", observed)).unwrap(), &law)
    }

    #[test]
    fn tells_added_noise_from_multiplied_noise() {
        assert!(matches!(scale_for(|y, error| y + error), Scale::Absolute { .. }));
        assert!(matches!(scale_for(|y, error| y * (1.0 + 0.01 * error)), Scale::Relative { knee } if knee < 50.0));
    }

    #[test]
    fn finds_gross_outliers_and_no_others() {
        let mut residuals = (0..100).map(wiggle).collect_vec();
        assert!(Misfit::of(&residuals, 2, 0.0).outliers.is_empty());
        (residuals[7], residuals[60]) = (50.0, -900.0);
        assert_eq!(Misfit::of(&residuals, 2, 0.0).outliers, [7, 60]);
    }

    #[test]
    fn a_curve_through_every_point_explains_nothing() {
        assert_eq!(Misfit::of(&[0.0; 5], 4, 1e-26).nats, f64::INFINITY);
    }
}
