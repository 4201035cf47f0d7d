//! How many nats it takes to write down the target, given a prediction, and which rows are gross outliers.

use super::Replicates;
use crate::data::Dataset;
use crate::numeric::stats::range;
use itertools::Itertools;

/// Nats for calling a row an outlier, which then has to lie some eight deviations out.
const OUTLIER_PRICE: f64 = 30.0;
/// The least outlier is this many times the largest other residual. A poor fit has no such gap.
const OUTLIER_GAP: f64 = 3.0;
/// The chance under which outliers that are neighbours are not taken for accidents.
const TOGETHER: f64 = 0.06;
/// At most one row in this many is an outlier.
const ROWS_PER_OUTLIER: usize = 10;
/// An equation that leaves less than this share of what rounding would shows that the inputs only look rounded.
const UNROUNDED_SHARE: f64 = 0.1;

/// What a prediction leaves unexplained.
#[derive(Clone, Debug)]
pub struct Misfit {
    /// The length of the residuals and the fitted numbers, up to a constant that depends on the scale.
    pub nats: f64,
    /// Of the rows that are not outliers.
    pub variance: f64,
    /// In ascending order.
    pub outliers: Vec<usize>,
    /// Where replicates share an error: the variance that then bounds how well the fitted numbers are known.
    pub shared_variance: Option<f64>,
}

impl Misfit {
    pub const HOPELESS: Self =
        Self { nats: f64::INFINITY, variance: f64::INFINITY, outliers: Vec::new(), shared_variance: None };

    /// Of residuals that are known only by their variance.
    pub fn of_variance(rows: usize, numbers: usize, variance: f64) -> Self {
        Self { nats: Self::nats(rows, numbers, variance), variance, ..Self::HOPELESS }
    }

    /// [`Self::of`], with an error that `replicates` share if that is likelier. Outliers would pass for their scatter.
    pub fn among(replicates: Option<&Replicates>, residuals: &[f64], numbers: usize, least_variance: f64) -> Self {
        let misfit = Self::of(residuals, numbers, least_variance);
        match replicates.filter(|_| misfit.outliers.is_empty()).and_then(|own| own.shared_error(residuals, numbers)) {
            Some((gain, variance)) => Self { nats: misfit.nats - gain, shared_variance: Some(variance), ..misfit },
            None => misfit,
        }
    }

    /// Whether the outliers among the rows of `data` are no accidents: they lie side by side along some column, as a peak
    /// or a knee does, or the other rows do not vary at all.
    pub fn has_signal_for_outliers(&self, data: &Dataset) -> bool {
        let (outliers, rows) =
            (&self.outliers[..self.outliers.partition_point(|&row| row < data.rows())], data.rows() as f64);
        let chance_along = |column: &Vec<f64>| {
            let (low, high) = range(&outliers.iter().map(|&row| column[row]).collect_vec());
            let between = column.iter().filter(|value| (low..=high).contains(value)).count() as f64;
            // That the others fall so near the first.
            (1..outliers.len()).map(|other| (between - other as f64) / (rows - other as f64)).product::<f64>()
                * outliers.len() as f64
        };
        let lie_together =
            || data.columns().iter().any(|column| chance_along(column) * (data.columns().len() as f64) < TOGETHER);
        !outliers.is_empty() && (lie_together() || data.without(outliers).target().iter().all_equal())
    }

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
            return Self::HOPELESS;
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
        Self { nats, variance, outliers: order[..count].iter().copied().sorted().collect(), shared_variance: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_gross_outliers_and_no_others() {
        let mut residuals = (0..100).map(|row| (f64::from(row) * 12.9898).sin()).collect_vec();
        assert!(Misfit::of(&residuals, 2, 0.0).outliers.is_empty());
        (residuals[7], residuals[60]) = (50.0, -900.0);
        assert_eq!(Misfit::of(&residuals, 2, 0.0).outliers, [7, 60]);
    }

    #[test]
    fn a_curve_through_every_point_explains_nothing() {
        assert_eq!(Misfit::of(&[0.0; 5], 4, 1e-26).nats, f64::INFINITY);
    }
}
