//! Of all the ways to write a wave that fit alike, picks the slowest, with a positive frequency and a small phase.

use std::f64::consts::{FRAC_PI_2, PI};

use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::angle::{Angle, value_of};
use super::fitter::{Fitted, Fitter, MOST_STEPS};
use crate::expr::Function::{Cos, Sin, Tan};
use crate::expr::{Expr, Function, Role, Template};
use crate::objective::Scale;
use crate::score::numbers::price_of_writing;

/// A slower wave is taken unless it fits this many nats worse. On an exact grid it fits just as well.
pub const ALIAS_LOSS: f64 = 3.0;
/// Steps that bring the constants of a form's angle to a new angle. A period may have to grow a thousandfold.
const ANGLE_STEPS: usize = 100;

impl Fitter<'_> {
    /// Replaces each wave that is faster than the rows can show by its slowest alias.
    pub fn slow_waves(&self, fitted: Fitted) -> Fitted {
        let expr = fitted.expr();
        let trials = expr.waves().flat_map(|(wave, function, argument)| {
            Angle::of(argument)
                .aliases(self.objective.data)
                .into_iter()
                .map(move |alias| (wave, alias.expr().call(function)))
        });
        let mut fits =
            trials.take_while(|_| !self.deadline.is_overdue()).map(|(old, new)| self.fit(&expr.replace(old, &new)));
        let slower =
            fits.find(|trial| fitted.nats(trial.loss - fitted.loss) < ALIAS_LOSS && is_slower(trial, &fitted, self));
        slower.map_or(fitted, |slower| self.slow_waves(slower))
    }

    /// Turns each fitted phase by the quarters that make it simplest: to a short number if there is one, and else to a
    /// sine with a positive amplitude. `None` if all are so already.
    pub fn turn_phases(&self, fitted: &Fitted) -> Option<Fitted> {
        let error_of = |phase: f64| {
            let index = fitted.template.values.iter().position(|&value| value == phase)?;
            fitted.error_if_determined(index)
        };
        let turned = |expr: Expr, (wave, function, argument): (&Expr, Function, &Expr)| {
            let angle = Angle::of(argument);
            let error = error_of(value_of(&angle.phase)).unwrap_or(PI);
            let (sign, angle) =
                angle.reversed().map_or((1, angle.clone()), |back| (if function == Cos { 1 } else { -1 }, back));
            if !angle.phase.has_decimals() || function == Tan {
                let angle = if function == Tan && angle.phase.has_decimals() { within_quarter(&angle) } else { angle };
                let is_same = angle.expr() == Angle::of(argument).expr();
                return if is_same { expr } else { expr.replace(wave, &(angle.expr().call(function) * sign)) };
            }
            let as_sine = angle.shifted(if function == Cos { FRAC_PI_2 } else { 0.0 });
            let forms = [(0.0, Sin, 1), (PI, Sin, -1), (-FRAC_PI_2, Cos, 1), (FRAC_PI_2, Cos, -1)];
            let form = |(shift, function, flip): (f64, Function, i64)| {
                let angle = as_sine.shifted(shift);
                let whole = expr.replace(wave, &(angle.expr().call(function) * (sign * flip)));
                let (phase, minuses) = (value_of(&angle.phase), minuses(&whole));
                let price = OrderedFloat(price_of_writing(phase, error, Role::Addend));
                ((price, function, minuses - usize::from(phase < 0.0).min(minuses), OrderedFloat(phase.abs())), whole)
            };
            let forms = forms.into_iter().filter(|&(_, own, _)| own == function || self.allowed.has(own)).map(form);
            forms.min_by_key(|(rank, _)| *rank).expect("its own function is a choice").1
        };
        let expr = fitted.expr();
        let plain = expr.waves().fold(expr.clone(), turned);
        (plain != expr && !self.deadline.is_overdue()).then(|| self.fit(&plain))
    }

    /// The same for the user's own form, whose shape stays: only its constants move. A wave is left alone if one of its
    /// constants `is_given`.
    pub fn plain_waves_of_form(&self, mut fitted: Fitted, is_given: impl Fn(usize) -> bool, negligible: f64) -> Fitted {
        let form = fitted.template.expr.clone();
        for (_, _, argument) in form.waves().take_while(|_| !self.deadline.is_overdue()) {
            let own = argument.variables().into_iter().filter_map(|index| index.checked_sub(fitted.template.columns));
            let own = own.collect_vec();
            if own.is_empty() || own.iter().any(|&index| is_given(index)) {
                continue;
            }
            let inner = Template { expr: argument.clone(), ..fitted.template.clone() };
            let angle = Angle::of(&inner.with_values(&inner.values));
            let moved_to = |angle: Angle| {
                let wanted = self
                    .objective
                    .data
                    .clone()
                    .with_target(angle.expr().evaluate(self.objective.data.columns(), self.objective.data.rows()));
                let steering = Fitter::of(Scale::Absolute { unit: 1.0 }.on(&wanted), self.allowed, self.deadline);
                // A period cannot pass through infinity, so each constant also starts from its other sign.
                let flips = [None].into_iter().chain(own.iter().map(Some));
                let steered = flips.map(|flipped| {
                    let mut start = inner.clone();
                    flipped.inspect(|&&index| start.values[index] *= -1.0);
                    steering.fit_template(start, ANGLE_STEPS, negligible)
                });
                let steered = steered.min_by_key(|steered| OrderedFloat(steered.loss.max(1e-12)))?;
                let trial =
                    self.fit_template(Template { expr: form.clone(), ..steered.template }, MOST_STEPS, negligible);
                (steered.loss < 1e-6 && fitted.nats(trial.loss - fitted.loss) < ALIAS_LOSS).then_some(trial)
            };
            let best_of = |angle: Angle| {
                let forward = angle.reversed().unwrap_or(angle);
                let negatives = |trial: &Fitted| {
                    trial
                        .template
                        .values
                        .iter()
                        .enumerate()
                        .filter(|(index, value)| !own.contains(index) && **value < 0.0)
                        .count()
                };
                [0.0, PI].into_iter().filter_map(|shift| moved_to(forward.shifted(shift))).min_by_key(negatives)
            };
            fitted = angle.aliases(self.objective.data).into_iter().chain([angle]).find_map(best_of).unwrap_or(fitted);
        }
        fitted
    }
}

/// Whether the waves turn less often across the rows. A refit may have led back to where they were.
fn is_slower(trial: &Fitted, fitted: &Fitted, fitter: &Fitter) -> bool {
    let sweep = |fitted: &Fitted| -> f64 {
        let of_part = |(rate, part): (Expr, Expr)| {
            let (low, high) = crate::numeric::stats::range(
                &part.evaluate(fitter.objective.data.columns(), fitter.objective.data.rows()),
            );
            value_of(&rate).abs() * (high - low)
        };
        fitted.expr().waves().flat_map(|(_, _, argument)| Angle::of(argument).terms).map(of_part).sum()
    };
    sweep(trial) < sweep(fitted) - 1e-3
}

/// A tangent repeats after half a turn.
fn within_quarter(angle: &Angle) -> Angle {
    angle.shifted(-PI * (value_of(&angle.phase) / PI).round())
}

fn minuses(expr: &Expr) -> usize {
    expr.parts().filter(|part| part.as_number().is_some_and(|number| number.is_negative())).count()
}
