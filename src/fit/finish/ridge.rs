//! The rival of every short formula on a small table without a law: all the columns, each adding a little.

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};

use super::{Candidate, Finisher, names_after};
use crate::algebra::to_digits_everywhere;
use crate::expr::Expr;
use crate::model::Constant;
use crate::objective::{Misfit, Scale};
use crate::score::Score;

/// With fewer columns the search tries every sum of them, and with more rows it can tell which ones matter.
const COLUMNS: std::ops::RangeInclusive<usize> = 3..=40;
const MOST_ROWS: usize = 200;
/// The penalties that are tried, as powers of two.
const PENALTIES: std::ops::RangeInclusive<i32> = -2..=6;
/// The odds of 20 to 1 against it, where a table has no law.
const PRIOR: f64 = 3.0;
const DIGITS: usize = 4;

impl Finisher<'_> {
    /// Ridge regression, with the evidence of a model whose standardised coefficients are drawn from one Gaussian.
    /// Their errors are those of that model.
    pub(super) fn ridge(&self) -> Option<Candidate> {
        let (data, rows) = (&self.sample, self.sample.rows());
        let columns =
            (0..data.columns().len()).filter(|&index| !data.columns()[index].iter().all_equal()).collect_vec();
        let Scale::Absolute { unit } = self.scale else { return None };
        (COLUMNS.contains(&columns.len()) && rows <= MOST_ROWS).then_some(())?;
        let roots = DVector::from_fn(rows, |row, _| data.root_weight(row));
        let centred = |values: &[f64]| {
            let weighted = DVector::from_column_slice(values).component_mul(&roots);
            let centre = weighted.dot(&roots) / roots.norm_squared();
            (centre, weighted - centre * &roots)
        };
        let (centres, deviations): (Vec<_>, Vec<_>) =
            columns.iter().map(|&index| centred(&data.columns()[index])).unzip();
        let widths = deviations.iter().map(|own| own.norm() / (rows as f64).sqrt()).collect_vec();
        let standard = DMatrix::from_fn(rows, columns.len(), |row, column| deviations[column][row] / widths[column]);
        let (mean, target) = centred(data.target());
        let (target, products) = (target / unit, standard.tr_mul(&standard));
        let fit = |power: i32| {
            let (penalty, slopes) = (2f64.powi(power), standard.tr_mul(&target));
            let factor = (&products / penalty + DMatrix::identity(columns.len(), columns.len())).cholesky()?;
            let weights = factor.solve(&slopes) / penalty;
            let variance = (target.norm_squared() - slopes.dot(&weights)) / (rows - 1) as f64;
            Some((
                Misfit::nats(rows, 1, variance) + factor.ln_determinant() / 2.0,
                variance,
                weights,
                factor.inverse() / penalty,
            ))
        };
        let fits = PENALTIES.filter_map(fit).filter(|(nats, ..)| nats.is_finite()).collect_vec();
        let (least, variance, weights, covariance) = fits.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let nats = least - (fits.iter().map(|(nats, ..)| (least - nats).exp()).sum::<f64>() / fits.len() as f64).ln();

        let slope = |(weight, width): (&f64, &f64)| to_digits_everywhere(&(weight * unit / width).into(), DIGITS);
        let slopes = izip!(weights, &widths).map(slope).collect_vec();
        let intercept = mean
            - izip!(&slopes, &centres)
                .filter_map(|(slope, centre)| Some(slope.as_number()?.value() * centre))
                .sum::<f64>();
        let digits = DIGITS + (intercept.abs() / (unit * variance.sqrt())).log10().max(0.0) as usize;
        let terms = izip!(&slopes, &columns).map(|(slope, &index)| slope.clone() * Expr::variable(index));
        let expr = terms.sum::<Expr>() + to_digits_everywhere(&intercept.into(), digits);
        (expr.size() <= self.allowed.max_size && self.options.max_digits >= DIGITS).then_some(())?;

        // A row for each slope and one for the intercept, whose own error is in a last column.
        let (count, noise) = (columns.len(), unit * variance.sqrt());
        let mut root = (covariance.clone().cholesky()?.unpack() * noise).resize(count + 1, count + 1, 0.0);
        for (index, (width, centre)) in izip!(&widths, &centres).enumerate() {
            root.row_mut(index).unscale_mut(*width);
            root.set_row(count, &(root.row(count) - root.row(index) * *centre));
        }
        root[(count, count)] = noise / roots.norm();
        let values = slopes.iter().map(|slope| slope.constant_value().unwrap_or(0.0)).chain([intercept]);
        let constant =
            |(name, value, error)| Constant { name, value, standard_error: Some(error), unit: None, exact: None };
        let terms =
            columns.iter().enumerate().map(|(own, index)| Expr::variable(own) * Expr::variable(count + 1 + index));
        Some(Candidate {
            named: Some(terms.sum::<Expr>() + Expr::variable(count)),
            constants: izip!(names_after(&[], data), values, root.row_iter().map(|row| row.norm()))
                .map(constant)
                .collect(),
            covariance_root: Some(root.row_iter().map(|row| row.iter().copied().collect()).collect()),
            misfit: Misfit { nats, variance: *variance, ..Misfit::HOPELESS },
            score: Score::plain(nats, PRIOR),
            ..self.as_it_is(&expr)
        })
    }
}
