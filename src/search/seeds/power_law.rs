//! The best single product of powers, and the columns that enter the target as nothing but a power.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use crate::data::Dataset;
use crate::net::{Exponent, Power, Term};
use crate::numeric::stats::{median, standard_deviation};
use crate::search::sample::Sample;
use crate::search::tuning::power_law::*;

pub struct PowerLaw {
    /// With trained exponents.
    pub product: Term,
    /// The powers that seem to factor out of the whole law, with fixed exponents.
    pub pure: Term,
}

impl PowerLaw {
    /// Regresses log|y| on the logarithms of the columns, and again with their products added.
    pub fn of(data: &Dataset, columns: &[usize], sample: &Sample) -> Option<Self> {
        let is_usable = |&row: &usize| data.target()[row] != 0.0;
        let data = data.select(&(0..data.rows()).filter(is_usable).collect_vec());
        let logarithms =
            |values: &[f64]| DVector::from_iterator(values.len(), values.iter().map(|x| x.abs().ln().max(-40.0)));
        let goal = DVector::from_iterator(data.rows(), data.target().iter().map(|y| y.abs().ln()));
        let logs = columns.iter().map(|&column| logarithms(&data.columns()[column])).collect_vec();
        let mut design = [vec![DVector::repeat(data.rows(), 1.0)], logs.clone()].concat();
        let straight = robust_fit(&design, &goal)?;
        let pairs = (0..logs.len()).flat_map(|i| (0..=i).map(move |j| (i, j))).collect_vec();
        design.extend(pairs.iter().map(|&(i, j)| logs[i].component_mul(&logs[j])));
        let curved = robust_fit(&design, &goal)?;

        // How much a column's exponent varies over the table.
        let spreads = logs.iter().map(|log| standard_deviation(log.as_slice())).collect_vec();
        let mut bends = vec![0.0f64; logs.len()];
        for (&(i, j), coefficient) in pairs.iter().zip(curved.iter().skip(1 + logs.len())) {
            bends[i] = bends[i].max(coefficient.abs() * spreads[j]);
            bends[j] = bends[j].max(coefficient.abs() * spreads[i]);
        }
        let tolerance = bends.iter().fold(0.02, |tolerance: f64, bend| tolerance.max(0.2 * bend));

        let (mut product, mut pure) = (Term::constant(straight[0].exp()), Term::constant(1.0));
        for (k, &column) in columns.iter().enumerate() {
            let is_odd = |exponent: f64| sample.is_signed[column] && Exponent::fixed(exponent.round()).is_odd();
            let exponent = straight[1 + k];
            product.powers.push(Power { column, exponent: Exponent::trained(exponent), is_odd: is_odd(exponent) });
            let half = (2.0 * curved[1 + k]).round() / 2.0;
            if bends[k] < tolerance && (curved[1 + k] - half).abs() < 0.1 {
                pure.powers.push(Power::new(column, Exponent::fixed(half)));
            }
        }
        let sign_at = |row: usize| {
            let odd = product.powers.iter().filter(|power| power.is_odd);
            odd.map(|power| data.columns()[power.column][row].signum()).product::<f64>() * data.target()[row].signum()
        };
        let sign = median((0..data.rows()).map(sign_at));
        Some(Self { product: product * sign, pure })
    }

    /// Those of `columns` that enter the target as more than a pure power.
    pub fn bending(&self, columns: &[usize]) -> Vec<usize> {
        columns.iter().copied().filter(|&column| !self.pure.uses(column)).collect()
    }

    /// The columns that it was fitted on.
    pub fn columns(&self) -> Vec<usize> {
        self.product.powers.iter().map(|power| power.column).collect()
    }
}

fn robust_fit(design: &[DVector<f64>], goal: &DVector<f64>) -> Option<DVector<f64>> {
    let design = DMatrix::from_columns(design);
    let mut weighted = design.transpose();
    let mut coefficients = None;
    for _ in 0..REWEIGHTINGS {
        let ridge = DMatrix::identity(design.ncols(), design.ncols()) * 1e-9;
        let solution = (&weighted * &design + ridge).cholesky()?.solve(&(&weighted * goal));
        let errors = (goal - &design * &solution).abs();
        let typical = 2.0 * median(errors.iter().copied()) + 1e-9;
        for (row, error) in errors.iter().enumerate() {
            weighted.set_column(row, &(design.row(row).transpose() / (1.0 + (error / typical).powi(2))));
        }
        coefficients = Some(solution);
    }
    coefficients
}
