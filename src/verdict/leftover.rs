//! An equation's residuals, made even in size and free of what its constants could take up.

use itertools::izip;
use nalgebra::DVector;
use statrs::function::beta::checked_beta_reg;

use crate::data::Dataset;
use crate::expr::Template;
use crate::numeric::Span;
use crate::numeric::stats::quantile;
use crate::objective::{Objective, Scale};

/// Errors may be relative above one of these quantiles of the predicted sizes.
const KNEES: [f64; 4] = [0.0, 0.15, 0.5, 0.9];
/// Residuals that shrink to less than this share are the error of arithmetic.
const LEAST_LEFT: f64 = 1e-10;

#[derive(Clone)]
pub struct Leftover<'a> {
    pub data: &'a Dataset,
    /// The columns that the equation uses.
    pub used: Vec<usize>,
    pub predicted: Vec<f64>,
    /// What each row's residual was multiplied by.
    pub weights: DVector<f64>,
    /// Of the derivatives by the constants.
    pub span: Span,
    /// At length one.
    pub residuals: DVector<f64>,
}

impl<'a> Leftover<'a> {
    /// Noise that grows with the target would pass for structure, so the rows get the weights under which the
    /// residuals are likeliest. `None` if nothing is left to test.
    pub fn new(fitted: &Template, data: &'a Dataset) -> Option<Self> {
        let (predicted, derivatives) = fitted.differentiate(data.columns(), data.rows());
        let used = fitted.columns_in_use();
        let knees = KNEES.map(|share| quantile(predicted.iter().map(|value| value.abs()), share));
        let relative = knees.into_iter().filter(|knee| knee.is_normal()).map(|knee| Scale::Relative { knee });
        let weighed = |scale: Scale| {
            let objective = scale.on(data);
            let (weights, span) =
                (DVector::from(objective.slopes(&predicted)), objective.tangents(&predicted, &derivatives));
            let errors = izip!(data.target(), &predicted, &weights).map(|(y, f, weight)| (y - f) * weight);
            let residuals = span.remainder(DVector::from_iterator(data.rows(), errors));
            // The restricted likelihood, which allows for the fitted constants.
            let spare = data.rows() - span.rank().min(data.rows());
            let nats = spare as f64 * residuals.norm().ln() + span.log_volume() - weights.map(f64::ln).sum();
            (spare > 1 && nats.is_finite()).then(|| (nats, weights, span, residuals.normalize()))
        };
        let scales = [Objective::even(data).scale].into_iter().chain(relative);
        let (_, weights, span, residuals) = scales.filter_map(weighed).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { data, used, predicted, weights, span, residuals })
    }

    /// Without their mean, for which no column is to blame.
    pub fn levelled(&self) -> Self {
        let mut span = self.span.clone();
        span.add(self.weights.clone());
        span.add(DVector::repeat(self.data.rows(), 1.0));
        let left = span.remainder(self.residuals.clone());
        Self { residuals: &left / (left.norm() + LEAST_LEFT), span, ..self.clone() }
    }

    /// The chance that `terms` further terms would explain this `share` of noise: the F test.
    pub fn chance_of(&self, share: f64, terms: usize) -> f64 {
        let left = self.data.rows() as f64 - (self.span.rank() + terms) as f64;
        checked_beta_reg(left / 2.0, terms as f64 / 2.0, (1.0 - share).clamp(0.0, 1.0)).unwrap_or(1.0)
    }
}
