//! Finds the best constants of a form, from a far start or from none.

use std::f64::consts::TAU;

use itertools::Itertools;

use crate::catalogue::Law;
use crate::data::Dataset;
use crate::engine::refit_many;
use crate::expr::Template;
use crate::methods::survey::Survey;
use crate::numeric::stats::range;
use crate::objective::Scale;
use crate::objective::residuals::Residuals;
use crate::polish::{Fitted, Fitter};
use crate::problem::Allowed;
use crate::runtime::{Chance, OFTEN, SELDOM};
use crate::search::Task;

/// Steps for the one start that is followed to its end, and how close to the minimum that is, in nats.
pub const LONG_STEPS: usize = 600;
pub const CONVERGED: f64 = 1e-16;
/// Random starts train as one batch on a few rows, and the best few go on.
const STARTS: usize = 128;
const ROWS: usize = 256;
const SHORT_STEPS: usize = 20;
const SURVIVORS: usize = 12;
const SURVIVOR_STEPS: usize = 80;
/// Generations in a row that may bring nothing better. Measured on NIST's 27 problems, as are the others.
const PATIENCE: usize = 6;

/// Follows the user's start. If there is none, or it leads to no clean minimum, tries random ones.
pub fn best_constants(mut template: Template, starts: &[Option<f64>], task: &Task, scale: Scale) -> Template {
    let fitter = Fitter::of(scale.on(&task.data), task.allowed, task.deadline);
    let converge = |template: Template| fitter.fit_template(template, LONG_STEPS, CONVERGED);
    template.values.iter_mut().zip(starts).for_each(|(value, start)| *value = start.unwrap_or(*value));
    let mut best = converge(template.clone());
    let is_clean = |fitted: &Fitted| {
        let (expr, data) = (fitted.expr(), &task.data);
        let residuals = scale.on(data).residuals_of(&expr);
        let is_determined =
            fitted.template.values.iter().enumerate().all(|(k, value)| fitted.standard_error(k) < 3.0 * value.abs());
        fitter.is_exact(fitted)
            || (is_determined && !Residuals::new(data, &residuals).have_structure(&expr.variables()))
    };
    let is_given = starts.iter().all(Option::is_some);
    if template.values.is_empty() || (is_given && is_clean(&best)) {
        return best.template;
    }

    let (rows, mut chance) = (task.data.head(ROWS), Chance::new(task.options.seed, 1));
    let columns = template.columns_in_use();
    let (mut parents, mut idle) = (vec![template.values.clone()], 0);
    while idle < PATIENCE && task.deadline.reached().is_none() && !fitter.is_exact(&best) {
        let mut child = |_| {
            let (parent, share) = (chance.pick(&parents), chance.pick(&[0.2, 0.5, 1.0]));
            let redraw = |value: f64| match chance.happens(share) {
                true if is_given && chance.happens(OFTEN) => value * chance.magnitude(0.03, 10.0),
                true => plausible_value(&rows, &columns, &mut chance),
                false => value,
            };
            parent.into_iter().map(redraw).collect_vec()
        };
        let race =
            |starts: &[Vec<f64>], steps| refit_many(&template.expr, starts, scale.on(&rows), steps, task.deadline);
        parents = race(&(0..STARTS).map(&mut child).collect_vec(), SHORT_STEPS);
        parents = race(&parents[..SURVIVORS], SURVIVOR_STEPS);
        let challenger = converge(Template { values: parents[0].clone(), ..template.clone() });
        idle = if challenger.loss < best.loss * (1.0 - 1e-6) { 0 } else { idle + 1 };
        // Of equal fits, such as those with two terms swapped, the user means the one nearest the start.
        let distance = |fitted: &Fitted| -> f64 {
            let given = fitted.template.values.iter().zip(starts).filter_map(|(value, start)| Some(value / (*start)?));
            given.map(|ratio| if ratio > 0.0 { ratio.ln().abs() } else { 10.0 }).sum()
        };
        if idle == 0 || (challenger.loss < best.loss * (1.0 + 1e-6) && distance(&challenger) < distance(&best) - 1e-3) {
            best = challenger;
        }
        parents.extend([template.values.clone(), best.template.values.clone()]);
    }
    let polishing = Fitter { deadline: task.last_deadline, ..fitter };
    polishing.plain_waves_of_form(best, |index| starts[index].is_some(), CONVERGED).template
}

/// The same for a named law. `None` if no constants of its own signs give it a value on every row.
pub fn best_constants_of_law(law: &Law, starts: &[Option<f64>], task: &Task, scale: Scale) -> Option<Template> {
    let (objective, &Task { allowed, deadline, .. }) = (scale.on(&task.data), task);
    let survey = Survey { objective, allowed: &Allowed::default(), seed: task.options.seed, deadline };
    let found = survey.law(law, &(0..law.inputs).collect_vec())?.template;
    let mut given = found.clone();
    given.values.iter_mut().zip(starts).for_each(|(value, start)| *value = start.unwrap_or(*value));
    let fitter = Fitter::of(objective, allowed, deadline);
    let [given, found] = [given, found].map(|template| fitter.fit_template(template, LONG_STEPS, CONVERGED));
    let best = if given.loss < found.loss * (1.0 + 1e-6) { given } else { found };
    Some(fitter.plain_waves_of_form(best, |index| starts[index].is_some(), CONVERGED).template)
}

/// A constant is often a pure number, or a value, width, rate or frequency of a column or the target.
fn plausible_value(data: &Dataset, columns: &[usize], chance: &mut Chance) -> f64 {
    let column = chance.any(columns).map_or(data.target(), |&column| &data.columns()[column]);
    let (low, high) = range(column);
    let (x, y, width) = (chance.pick(column), chance.pick(data.target()), (high - low) * chance.magnitude(0.02, 2.0));
    let degree = chance.pick(&[1, 1, 2, 3]);
    let value = chance.pick(&[
        1.0,
        1.0,
        y,
        y,
        x,
        x,
        width,
        width.recip(),
        TAU / width,
        x.powi(-degree),
        y * x.powi(-degree),
        y * x,
    ]);
    let spread = chance.pick(&[1.0, 3.0, 30.0]);
    let value = value * chance.magnitude(1.0 / spread, spread) * if chance.happens(SELDOM) { -1.0 } else { 1.0 };
    if value.is_normal() { value } else { 1.0 }
}
