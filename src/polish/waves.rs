//! Of all the ways to write a wave that fit alike, picks the slowest, with a positive frequency and a small phase.

use std::f64::consts::{FRAC_PI_2, PI};

use ordered_float::OrderedFloat;

use super::angle::{Angle, value_of};
use super::fitter::{Fitted, Fitter};
use crate::expr::Function::{Cos, Sin, Tan};
use crate::expr::{Expr, Function, Role};
use crate::score::numbers::price_of_writing;

/// A slower wave is taken unless it fits this many nats worse. On an exact grid it fits just as well.
pub const ALIAS_LOSS: f64 = 3.0;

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
