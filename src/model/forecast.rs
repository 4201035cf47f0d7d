//! What the listed equations together expect on some rows, each counted by its probability.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::{Equation, Model, Spread};
use crate::expr::{Expr, Tape};
use crate::objective::Scale;
use crate::runtime::Error;

/// An equation that is less likely moves no interval.
const LEAST_PROBABILITY: f64 = 1e-3;
/// Halvings of the gap between the members' own bounds.
const BISECTIONS: usize = 24;

/// The equations that count, ready to be evaluated.
pub(super) struct Ensemble<'a> {
    pub scale: Scale,
    pub members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    equation: &'a Equation,
    /// Over the columns and then the constants.
    tape: Option<Tape>,
    values: Vec<f64>,
    /// A row for each constant.
    covariance_root: DMatrix<f64>,
    pub probability: f64,
    pub noise_variance: f64,
    spare_rows: usize,
}

/// What one equation expects, on the scale of the noise.
pub(super) struct Forecast {
    pub centres: Vec<f64>,
    /// For each row, its row of a square root of the centres' covariance.
    pub root: DMatrix<f64>,
}

/// Normal distributions, each with its weight, its centre and its width.
pub(super) struct Mixture(Vec<[f64; 3]>);

impl Model {
    pub(super) fn ensemble(&self) -> Result<Ensemble<'_>, Error> {
        let counts = |equation: &&Equation| equation.probability() >= Some(LEAST_PROBABILITY);
        let members = self.front.iter().filter(counts).filter_map(Member::new).collect_vec();
        match self.run.noise {
            Some(noise) if !members.is_empty() => Ok(Ensemble { scale: noise.into(), members }),
            Some(_) => Err(Error::Conflict("the fit had no rows to spare, so nothing measures its errors; add rows")),
            None => Err(Error::Conflict("the model is from before intervals; fit it again, with --resume")),
        }
    }

    /// The inputs that intervals need: those of the chosen equation and of the likely others.
    pub fn uses(&self) -> Vec<usize> {
        if self.has_groups() {
            return self.of_group(0).uses().into_iter().chain([self.columns.inputs.len() - 1]).collect();
        }
        let members = self.ensemble().map_or(Vec::new(), |ensemble| ensemble.members);
        members
            .iter()
            .map(|member| member.equation)
            .chain([self.equation()])
            .flat_map(Equation::uses)
            .sorted()
            .dedup()
            .collect()
    }
}

impl<'a> Member<'a> {
    fn new(equation: &'a Equation) -> Option<Self> {
        let Spread { covariance_root: rows, noise_variance, spare_rows } = equation.scores.spread.as_ref()?;
        let (constants, columns, width) =
            (equation.constants().len(), equation.columns.inputs.len(), rows.first().map_or(0, Vec::len));
        (rows.len() == constants && rows.iter().all(|row| row.len() == width) && *spare_rows > 0).then_some(())?;
        let reordered = |index: usize| Expr::variable(index.checked_sub(constants).unwrap_or(columns + index));
        Some(Self {
            equation,
            tape: equation.named.as_ref().map(|named| Tape::of(&named.substitute(reordered))),
            values: equation.constants().iter().map(|constant| constant.value).collect(),
            covariance_root: DMatrix::from_fn(constants, width, |row, column| rows[row][column]),
            probability: equation.probability()?,
            noise_variance: *noise_variance,
            spare_rows: *spare_rows,
        })
    }

    pub fn forecast(&self, scale: Scale, columns: &[Vec<f64>], rows: usize) -> Forecast {
        let predicted = self.equation.values(columns, rows);
        let slopes = self.tape.as_ref().map_or(Vec::new(), |tape| tape.differentiate(columns, &self.values, 0..rows).1);
        // A root of zero has a value but no slope.
        let slope = |row: usize, constant: usize| {
            Some(slopes.get(constant)?[row] * scale.slope(predicted[row])).filter(|slope| slope.is_finite())
        };
        let jacobian = DMatrix::from_fn(rows, self.values.len(), |row, constant| slope(row, constant).unwrap_or(0.0));
        Forecast {
            centres: predicted.into_iter().map(|y| scale.apply(y)).collect(),
            root: jacobian * &self.covariance_root,
        }
    }

    /// The times as wide as a normal distribution must be to have Student's bounds at this `level`.
    fn widening(&self, level: f64) -> f64 {
        let student = StudentsT::new(0.0, 1.0, self.spare_rows.min(10_000) as f64).expect("there is a spare row");
        student.inverse_cdf(0.5 + level / 2.0) / Normal::standard().inverse_cdf(0.5 + level / 2.0)
    }
}

impl<'a> Ensemble<'a> {
    pub fn likeliest(&self) -> &'a Equation {
        self.members.iter().max_by(|a, b| a.probability.total_cmp(&b.probability)).expect("it has members").equation
    }

    /// For each row the distributions of the curve and of a new measurement, for intervals of this `level`.
    pub fn mixtures(&self, columns: &[Vec<f64>], rows: usize, level: f64) -> Vec<[Mixture; 2]> {
        let forecast = |member: &Member| (member.forecast(self.scale, columns, rows), member.widening(level));
        let forecasts = self.members.iter().map(forecast).collect_vec();
        let mixture = |row: usize, is_new: bool| {
            let part = |(member, (forecast, widening)): (&Member, &(Forecast, f64))| {
                let variance = forecast.root.row(row).norm_squared() + f64::from(is_new) * member.noise_variance;
                [member.probability, forecast.centres[row], widening * variance.sqrt()]
            };
            // An equation that has no value on a row is not the law there.
            Mixture(
                izip!(&self.members, &forecasts)
                    .map(part)
                    .filter(|part| part.iter().all(|own| own.is_finite()))
                    .collect(),
            )
        };
        (0..rows).map(|row| [mixture(row, false), mixture(row, true)]).collect()
    }
}

impl Mixture {
    pub fn chance_below(&self, value: f64) -> f64 {
        let below = |&[weight, centre, width]: &[f64; 3]| match (value - centre) / width {
            deviations if deviations.is_nan() => weight / 2.0,
            deviations => weight * Normal::standard().cdf(deviations),
        };
        self.0.iter().map(below).sum::<f64>() / self.0.iter().map(|[weight, ..]| weight).sum::<f64>()
    }

    /// The value under which this `share` lies. NaN if no equation has a value.
    pub fn quantile(&self, share: f64) -> f64 {
        let deviations = Normal::standard().inverse_cdf(share);
        let own = self.0.iter().map(|[_, centre, width]| centre + deviations * width);
        let Some((mut low, mut high)) = own.minmax().into_option() else { return f64::NAN };
        for _ in 0..BISECTIONS * usize::from(low < high) {
            let middle = low.midpoint(high);
            *(if self.chance_below(middle) < share { &mut low } else { &mut high }) = middle;
        }
        low.midpoint(high)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::expr::samples::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_quantile_has_its_share_below_it(
            parts in prop::collection::vec([0.01..1.0, -5.0..5.0, 0.1..3.0], 1..6),
            share in 0.01..0.99,
        ) {
            let mixture = Mixture(parts);
            prop_assert!((mixture.chance_below(mixture.quantile(share)) - share).abs() < 1e-5);
        }
    }
}
