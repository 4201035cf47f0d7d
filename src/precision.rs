//! How closely any equation can match a table, given the digits to which the table was written.

use itertools::Itertools;

use crate::chance::Chance;
use crate::data::Dataset;
use crate::expr::{Expr, Number};
use crate::noise::Scale;
use crate::stats::sum_of_squares;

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
/// The factor by which luck can lift the variance of rounding over its expectation.
const LUCK: f64 = 2.5;

pub struct Precision {
    /// The first rows, as they were written.
    rows: Dataset,
    target: Rounding,
    /// The inputs, each off by its typical rounding error. `None` unless some were rounded like the target.
    nudged: Option<Vec<Vec<f64>>>,
}

impl Precision {
    pub fn new(data: &Dataset) -> Self {
        let (rows, mut chance) = (data.head(ROWS), Chance::new(0, 0));
        let target = Rounding::of(rows.target());
        let like_target = |column: &Vec<f64>| {
            let is_like = |own: &Rounding| ROUNDED_DIGITS.contains(&own.digits) && own.digits + 1.0 >= target.digits;
            (target.digits <= ROUNDED_DIGITS.end).then(|| Rounding::of(column)).filter(is_like)
        };
        let roundings = rows.columns().iter().map(like_target).collect_vec();
        let nudge = |(column, rounding): (&Vec<f64>, &Option<Rounding>)| {
            column.iter().map(|&x| x + rounding.map_or(0.0, |own| own.error(x)) * chance.pick(&[-1.0, 1.0])).collect()
        };
        let nudged =
            roundings.iter().any(Option::is_some).then(|| rows.columns().iter().zip(&roundings).map(nudge).collect());
        Self { rows, target, nudged }
    }

    /// Under this variance of its residuals, any equation is exact to the digits of the table.
    pub fn exact_variance(&self, scale: Scale) -> f64 {
        ARITHMETIC_SLACK * scale.arithmetic_variance(&self.rows) + self.if_fine(self.of_target(scale), scale)
    }

    /// The same for one equation, which passes the rounding of its inputs on.
    pub fn exact_variance_of(&self, expr: &Expr, scale: Scale) -> f64 {
        self.exact_variance(scale).max(self.if_fine(self.floor(expr, scale), scale))
    }

    /// The variance that rounded inputs and target would leave if `expr` were the law; zero if no input was rounded.
    pub fn floor(&self, expr: &Expr, scale: Scale) -> f64 {
        let Some(nudged) = &self.nudged else { return 0.0 };
        let law = self.rows.clone().with_target(expr.evaluate(self.rows.columns(), self.rows.rows()));
        let mut changes = scale.residuals(&law, &expr.evaluate(nudged, law.rows()));
        changes.retain(|change| change.is_finite());
        self.of_target(scale) + LUCK * sum_of_squares(&changes) / law.rows() as f64
    }

    /// The nats that an equation seems to gain on this many rows by fitting mere rounding errors.
    pub fn unearned_nats(&self, expr: &Expr, scale: Scale, variance: f64, rows: usize) -> f64 {
        let floor = self.floor(expr, scale);
        // Inputs that only look rounded, such as counts, allow a perfect fit.
        let is_earned = variance >= floor || variance <= ARITHMETIC_SLACK * scale.arithmetic_variance(&self.rows);
        if is_earned { 0.0 } else { rows as f64 / 2.0 * (floor / variance).ln() }
    }

    fn of_target(&self, scale: Scale) -> f64 {
        2.0 * scale.variance_of(&self.rows, |y| self.target.error(y))
    }

    fn if_fine(&self, variance: f64, scale: Scale) -> f64 {
        if variance * (self.rows.rows() as f64) < COARSEST_SHARE * scale.spread(&self.rows) { variance } else { 0.0 }
    }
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

    /// The standard deviation of a value's rounding error.
    fn error(self, value: f64) -> f64 {
        10f64.powf(self.last_place.max(place(value, self.digits))) / 12f64.sqrt()
    }
}

/// The power of ten of a value's last digit, if it has that many.
fn place(value: f64, digits: f64) -> f64 {
    value.abs().log10().floor() + 1.0 - digits
}
