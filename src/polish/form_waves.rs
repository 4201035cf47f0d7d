//! Gives the waves of the user's own form their plainest constants. Its shape stays, so only they can move.

use std::f64::consts::PI;

use itertools::{Itertools, izip};
use ordered_float::OrderedFloat;

use super::angle::Angle;
use super::fitter::{Fitted, Fitter, MOST_STEPS};
use super::waves::ALIAS_LOSS;
use crate::expr::{Expr, Role, Template};
use crate::objective::Scale;

/// Steps that bring the constants of an angle to new values. A period may have to grow a thousandfold.
const STEPS: usize = 100;
/// The squared radians within which an angle has its new values.
const ARRIVED: f64 = 1e-6;

impl Fitter<'_> {
    /// Slowest, with a positive frequency, a small phase and, where that can be had, a positive amplitude. A wave is
    /// left alone if one of its constants `is_given`.
    pub fn plain_waves_of_form(&self, mut fitted: Fitted, is_given: impl Fn(usize) -> bool, negligible: f64) -> Fitted {
        let form = fitted.template.expr.clone();
        for argument in form.waves().map(|(.., argument)| argument).unique().take_while(|_| !self.deadline.is_overdue())
        {
            let inner = Template { expr: argument.clone(), ..fitted.template.clone() };
            let own = inner.constants_in_use();
            if own.is_empty() || own.iter().any(|&index| is_given(index)) {
                continue;
            }
            let negatives = |trial: &Fitted| {
                trial
                    .template
                    .values
                    .iter()
                    .positions(|&value| value < 0.0)
                    .filter(|index| !own.contains(index))
                    .count()
            };
            let best_at = |angle: Angle| {
                let forward = angle.reversed().unwrap_or(angle);
                let steered = [0.0, PI].into_iter().filter_map(|shift| self.steered(&inner, &forward.shifted(shift)));
                let trials = steered.filter_map(|steered| self.refit_around(&form, steered, negligible));
                trials.filter(|trial| fitted.nats(trial.loss - fitted.loss) < ALIAS_LOSS).min_by_key(negatives)
            };
            let angle = Angle::of(&inner.at_values());
            fitted = angle.aliases(self.objective.data).into_iter().chain([angle]).find_map(best_at).unwrap_or(fitted);
        }
        fitted
    }

    /// `inner` with the constants that make it the `wanted` angle. If it has no phase of its own, it may be off by
    /// one, which the factors of a sine and a cosine can then take up.
    fn steered(&self, inner: &Template, wanted: &Angle) -> Option<Template> {
        let data = self.objective.data.clone().with_target(self.values_of(&wanted.expr()));
        let steering = Fitter::of(Scale::Absolute { unit: 1.0 }.on(&data), self.allowed, self.deadline);
        let mut with_phase = inner.clone();
        with_phase.expr = inner.expr.clone() + Expr::variable(inner.columns + inner.values.len());
        with_phase.values.push(0.0);
        with_phase.roles.push(Role::Addend);
        // A period cannot pass through infinity, so each constant also starts from its other sign.
        let flips = [None].into_iter().chain(inner.constants_in_use().into_iter().map(Some)).collect_vec();
        let arrival = |(start, flipped): (&Template, &Option<usize>)| {
            let mut start = start.clone();
            flipped.inspect(|&index| start.values[index] *= -1.0);
            Some(steering.fit_template(start, STEPS, 0.0)).filter(|steered| steered.loss < ARRIVED)
        };
        let steered = [inner, &with_phase].into_iter().cartesian_product(&flips).find_map(arrival)?;
        Some(Template { values: steered.template.values[..inner.values.len()].to_vec(), ..inner.clone() })
    }

    /// Fits the other constants of `form`, and then all. `None` if that leads the angle somewhere else.
    fn refit_around(&self, form: &Expr, angle: Template, negligible: f64) -> Option<Fitted> {
        let whole = Template { expr: form.clone(), ..angle.clone() };
        let held = angle
            .constants_in_use()
            .into_iter()
            .fold(whole.clone(), |held, index| held.pinned(index, &angle.values[index].into()));
        let trial =
            self.fit_template(Template { values: self.refit(held).template.values, ..whole }, MOST_STEPS, negligible);
        let [before, after] = [&angle, &trial.template].map(|own| self.values_of(&angle.with_values(&own.values)));
        let drift = izip!(before, after).map(|(before, after)| OrderedFloat((before - after).abs())).max()?;
        (drift.0 < PI / 2.0).then_some(trial)
    }

    fn values_of(&self, expr: &Expr) -> Vec<f64> {
        expr.evaluate(self.objective.data.columns(), self.objective.data.rows())
    }
}
