//! How closely any equation can match a table, given the digits to which the table was written.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::{Misfit, Scale};
use crate::data::Dataset;
use crate::expr::{Expr, Number};
use crate::numeric::stats::{mean, median, typical_size};

const ROWS: usize = 512;
/// Values that show how a column was written.
const WITNESSES: usize = 200;
/// A target of few digits, such as a count, may well be exact. So rounding that leaves more than
/// this share of the variance is noise, and matching it proves nothing.
const COARSEST_SHARE: f64 = 1e-8;
/// Inputs written with fifteen digits, and cancellation, add to the error of arithmetic.
const ARITHMETIC_SLACK: f64 = 100.0;
/// Inputs with digits in this range were rounded; those with fewer were probably set.
const ROUNDED_DIGITS: std::ops::Range<f64> = 4.0..14.0;
/// A target with fewer is a count or a grade, whose last digit says nothing about its noise.
const ROUNDED_TARGET: std::ops::Range<f64> = 3.0..15.0;
/// On a grid, at least this share of the gaps between values are equal.
const GRID_SHARE: f64 = 0.8;
/// The factor by which luck can lift the variance of rounding over its expectation.
const LUCK: f64 = 2.5;
/// No row counts as more precise than this share of the typical row, since the equation may be a look-alike.
const FINEST_SHARE: f64 = 0.3;

pub struct Precision {
    /// The first rows, as they were written.
    rows: Dataset,
    target: Rounding,
    /// `None` for a column that was not rounded like the target.
    inputs: Vec<Option<Rounding>>,
}

impl Precision {
    pub fn new(data: &Dataset) -> Self {
        let rows = data.head(ROWS);
        let target = Rounding::of(rows.target());
        let like_target = |column: &Vec<f64>| {
            let is_like = |own: &Rounding| ROUNDED_DIGITS.contains(&own.digits) && own.digits + 1.0 >= target.digits;
            (ROUNDED_TARGET.contains(&target.digits) && !looks_set(column))
                .then(|| Rounding::of(column))
                .filter(is_like)
        };
        Self { inputs: rows.columns().iter().map(like_target).collect(), rows, target }
    }

    /// Under this variance of its residuals, any equation is exact to the digits of the table.
    pub fn exact_variance(&self, scale: Scale) -> f64 {
        let of_target = 2.0 * scale.on(&self.rows).variance_of(|y| self.target.error(y));
        self.of_arithmetic(scale) + self.if_fine(of_target, scale)
    }

    /// Under this, a search need look no further. Whole numbers may be counts, which their law matches with no
    /// rounding at all.
    pub fn goal_variance(&self, expr: Option<&Expr>, scale: Scale) -> f64 {
        match expr {
            _ if self.rows.is_whole() => self.of_arithmetic(scale),
            Some(expr) => self.exact_variance_of(expr, scale),
            None => self.exact_variance(scale),
        }
    }

    fn of_arithmetic(&self, scale: Scale) -> f64 {
        self.at_most_fine(ARITHMETIC_SLACK * scale.on(&self.rows).arithmetic_variance(), scale)
    }

    /// `variance`, or less if that would be a noticeable part of a target that varies.
    pub fn at_most_fine(&self, variance: f64, scale: Scale) -> f64 {
        let own = scale.on(&self.rows).spread() / self.rows.rows() as f64;
        let varies = scale.on(&self.rows).variation().is_some();
        if varies { variance.min(COARSEST_SHARE * own) } else { variance }
    }

    /// The same for one equation, which passes the rounding of its inputs on.
    pub fn exact_variance_of(&self, expr: &Expr, scale: Scale) -> f64 {
        self.exact_variance(scale).max(self.if_fine(self.floor(expr, scale), scale))
    }

    /// The variance that rounded inputs and target would leave if `expr` were the law; zero if it uses no rounded input.
    pub fn floor(&self, expr: &Expr, scale: Scale) -> f64 {
        self.floor_on(&self.rows, expr, scale)
    }

    /// Whether `expr` leaves no more than that. A few rows can decide this, so they are tried weighed too.
    pub fn explains(&self, expr: &Expr, scale: Scale) -> bool {
        let is_within = |rows: &Dataset| {
            Misfit::of(&scale.on(rows).residuals_of(expr), 0, 0.0).variance < self.floor_on(rows, expr, scale)
        };
        self.has_rounded_inputs(expr) && (is_within(&self.rows) || is_within(&self.weigh(&self.rows, expr, scale)))
    }

    fn has_rounded_inputs(&self, expr: &Expr) -> bool {
        expr.variables().into_iter().any(|column| self.inputs[column].is_some())
    }

    fn floor_on(&self, rows: &Dataset, expr: &Expr, scale: Scale) -> f64 {
        if !self.has_rounded_inputs(expr) {
            return 0.0;
        }
        let errors = self.errors(expr, rows, scale).into_iter().enumerate();
        LUCK * mean(errors.map(|(row, error)| (rows.root_weight(row) * error).powi(2)))
    }

    /// `data` weighed by its rounding, if that explains what `best` leaves. A look-alike hides from the
    /// rounding, so the first of the `simpler` equations that is as close gives the weights.
    pub fn weigh_if_explained(&self, data: &Dataset, best: &Expr, simpler: &[Expr], scale: Scale) -> Option<Dataset> {
        let is_explained = |expr: &&Expr| self.explains(expr, scale);
        is_explained(&best).then(|| self.weigh(data, simpler.iter().find(is_explained).unwrap_or(best), scale))
    }

    /// The data with less weight on the rows where `expr` magnifies the rounding of its inputs.
    fn weigh(&self, data: &Dataset, expr: &Expr, scale: Scale) -> Dataset {
        let typical = typical_size(&self.errors(expr, &self.rows, scale));
        let errors = self.errors(expr, data, scale).into_iter();
        data.clone().reweighed(errors.map(|error| typical / error.hypot(FINEST_SHARE * typical)))
    }

    /// The standard deviation on `scale` that rounding would give each row's residual if `expr` were the law.
    fn errors(&self, expr: &Expr, data: &Dataset, scale: Scale) -> Vec<f64> {
        let values = expr.evaluate(data.columns(), data.rows());
        let mut errors = self.target.errors(data.target());
        for (column, rounding) in expr.variables().into_iter().filter_map(|j| Some((j, self.inputs[j]?))) {
            let nudged = izip!(&data.columns()[column], rounding.errors(&data.columns()[column]))
                .map(|(x, error)| x + error)
                .collect_vec();
            let mut columns = data.columns().iter().collect_vec();
            columns[column] = &nudged;
            for (error, before, after) in izip!(&mut errors, &values, expr.evaluate(&columns, data.rows())) {
                *error = error.hypot(if (after - before).is_finite() { after - before } else { 0.0 });
            }
        }
        errors.into_iter().zip(data.target()).map(|(error, &y)| error * scale.slope(y)).collect()
    }

    fn if_fine(&self, variance: f64, scale: Scale) -> f64 {
        if variance * (self.rows.rows() as f64) < COARSEST_SHARE * scale.on(&self.rows).spread() {
            variance
        } else {
            0.0
        }
    }
}

/// Whether the values are whole numbers or lie on a grid, as years and the settings of a dial do.
fn looks_set(values: &[f64]) -> bool {
    let distinct = values.iter().copied().sorted_by(f64::total_cmp).dedup();
    let gaps = distinct.tuple_windows().map(|(a, b)| b - a).collect_vec();
    let usual = median(gaps.iter().copied());
    let regular = gaps.iter().filter(|&gap| (gap - usual).abs() < 1e-6 * usual).count();
    values.iter().all(|value| value.fract() == 0.0) || regular as f64 >= GRID_SHARE * gaps.len() as f64
}

/// A column is written to some significant digits, or to some decimal place.
#[derive(Clone, Copy)]
struct Rounding {
    digits: f64,
    last_place: f64,
}

impl Rounding {
    fn of(values: &[f64]) -> Self {
        let written = values.iter().filter(|value| value.is_normal()).take(WITNESSES);
        written.fold(Self { digits: 0.0, last_place: 308.0 }, |so_far, &value| {
            let digits = Number::decimal(value).digits() as f64;
            Self { digits: so_far.digits.max(digits), last_place: so_far.last_place.min(place(value, digits)) }
        })
    }

    fn errors(self, values: &[f64]) -> Vec<f64> {
        values.par_iter().with_min_len(ROWS).map(|&value| self.error(value)).collect()
    }

    /// The standard deviation of a value's rounding error.
    fn error(self, value: f64) -> f64 {
        10f64.powf(self.last_place.max(place(value, self.digits))) / 12f64.sqrt()
    }
}

/// The power of ten of a value's last digit, if it has that many.
fn place(value: f64, digits: f64) -> f64 {
    value.abs().log10().floor() + 1.0 - digits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;

    #[test]
    fn a_row_whose_inputs_lose_more_to_rounding_gets_less_weight() {
        let x = vec![1.234, 2.845, 3.456, 4.967, 567.8];
        let data = Dataset::new([("x", x)], ("target", vec![1.001; 5])).unwrap();
        let weighed = Precision::new(&data).weigh(&data, &read("x"), Scale::Absolute { unit: 1.0 });
        let root_weights = weighed.root_weights().unwrap();
        assert_eq!(root_weights[0], root_weights[3]);
        assert!((60.0..75.0).contains(&(root_weights[0] / root_weights[4])), "{root_weights:?}");
    }
}
