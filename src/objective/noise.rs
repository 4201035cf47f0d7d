//! The noise model: on which scale the errors are even.

use super::{Misfit, Objective};
use crate::data::Dataset;
use crate::expr::{Expr, Template};
use crate::numeric::Span;
use crate::numeric::stats::{quantile, typical_size};

/// Nats by which a relative scale must beat the absolute one. They are as common, but there are six to choose among.
const RELATIVE_PRICE: f64 = 2.0;

/// Further nats a row for a knee far under the typical value, while more than noise is left. It magnifies the rows where
/// terms cancel, and there a look-alike can beat the law.
const LOW_KNEE_PRICE: f64 = 0.5;

/// Where more than this share is left unexplained, a relative scale predicts the median and falls
/// short of the large values. It is then taken only for a target that spans this factor.
const POOR_SHARE: f64 = 0.1;
const VAST_RANGE: f64 = 1e4;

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

    /// The inverse of [`Self::apply`].
    pub fn restore(self, scaled: f64) -> f64 {
        match self {
            Self::Absolute { unit } => scaled * unit,
            Self::Relative { knee } => scaled.sinh() * knee,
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

    pub fn on(self, data: &Dataset) -> Objective<'_> {
        Objective { data, scale: self }
    }

    /// The scale under which the residuals of `fitted` are likeliest, given whether what it leaves `is_noise`.
    ///
    /// Its constants were fitted under one scale, and would keep that one in place. So they may move under each.
    pub fn likeliest(data: &Dataset, fitted: &Expr, is_noise: bool) -> Self {
        let (predicted, mut derivatives) =
            Template::open(fitted, data.columns().len()).differentiate(data.columns(), data.rows());
        let (mut span, typical) = (Span::default(), typical_size(data.target()));
        derivatives.retain(|derivative| span.add(derivative.clone()).is_some());
        // Outliers under every scale would pull the constants along.
        let has_outliers = |scale: Self| !Misfit::of(&scale.on(data).residuals(&predicted), 0, 0.0).outliers.is_empty();
        let is_held = 2 * derivatives.len() > data.rows()
            || [Self::Absolute { unit: typical }, Self::Relative { knee: typical }].into_iter().all(has_outliers);
        let movable = if is_held { &[] } else { &derivatives[..] };
        let size = |share| quantile(data.target().iter().map(|y| y.abs()).filter(|size| size.is_normal()), share);
        let knees = [size(0.02) / 4.0, size(0.2), typical / 4.0, typical, typical * 4.0, typical * 16.0];
        let price = |knee: f64| {
            RELATIVE_PRICE + if knee < typical / 4.0 && !is_noise { LOW_KNEE_PRICE * data.rows() as f64 } else { 0.0 }
        };
        let relative =
            knees.into_iter().filter(|knee| knee.is_normal()).map(|knee| (Self::Relative { knee }, price(knee)));
        let nats = |(scale, price): (Self, f64)| {
            let objective = scale.on(data);
            let (residuals, least) = (objective.residuals(&predicted), objective.arithmetic_variance());
            // The restricted likelihood, which allows for the constants that move.
            let tangents = objective.tangents(&predicted, movable);
            let misfit = Misfit::of(tangents.remainder(residuals.into()).as_slice(), movable.len(), least);
            let is_poor = misfit.variance * data.rows() as f64 > POOR_SHARE * objective.spread();
            let is_ruled_out =
                is_poor && matches!(scale, Self::Relative { .. }) && size(0.95) < VAST_RANGE * size(0.05);
            (
                scale,
                if is_ruled_out {
                    f64::INFINITY
                } else {
                    misfit.nats + tangents.log_volume() - objective.stretch() + price
                },
            )
        };
        let choices = [(Self::Absolute { unit: typical }, 0.0)].into_iter().chain(relative).map(nats);
        choices.min_by(|a, b| a.1.total_cmp(&b.1)).expect("the absolute scale is always a choice").0
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn wiggle(row: usize) -> f64 {
        (row as f64 * 12.9898).sin()
    }

    fn scale_for(noisy: impl Fn(f64, f64) -> f64) -> Scale {
        let law = (0..400).map(|row| (f64::from(row) / 40.0).exp()).collect_vec();
        let observed = law.iter().enumerate().map(|(row, &y)| noisy(y, wiggle(row))).collect();
        Scale::likeliest(&Dataset::new([("x", law.clone())], ("y", observed)).unwrap(), &Expr::variable(0), false)
    }

    #[test]
    fn tells_added_noise_from_multiplied_noise() {
        assert!(matches!(scale_for(|y, error| y + error), Scale::Absolute { .. }));
        assert!(matches!(scale_for(|y, error| y * (1.0 + 0.01 * error)), Scale::Relative { knee } if knee < 50.0));
    }
}
