//! Searches for the parts of a form that are marked `?`.
//!
//! With all else held, each row says what a hole's value should be, and how much that matters. The
//! ordinary search fits those values; then all the constants are fitted together, and it goes round.

use itertools::Itertools;
use rayon::prelude::*;

use super::Form;
use super::starts::best_constants;
use crate::algebra::Interval;
use crate::data::Dataset;
use crate::expr::{Expr, Template};
use crate::numeric::stats::{standard_deviation, typical_size};
use crate::objective::{Misfit, Objective, Scale};
use crate::polish::{Fitted, Fitter, tidy_up};
use crate::problem::Options;
use crate::runtime::{Deadline, Stop};
use crate::score::{Score, description_length};
use crate::search::{Task, search};

/// Searches in a row that may bring nothing better, for each hole.
const PATIENCE: usize = 2;
/// The share of the time that is left which one search may take.
const SHARE: f64 = 0.4;
const NEWTON_STEPS: usize = 20;
const REFIT_ROWS: usize = 2000;
/// The columns in which one first part bends, and all together: the work of a step grows with their square.
const BENT_COLUMNS: usize = 12;
const ALL_BENT_COLUMNS: usize = 100;

/// The form's constants and the parts in its holes.
#[derive(Clone)]
struct Filling {
    values: Vec<f64>,
    parts: Vec<Expr>,
    length: f64,
    is_exact: bool,
}

pub fn fill(form: &Form, task: &Task, scale: Scale) -> (Template, Stop) {
    let rows = task.data.head(REFIT_ROWS);
    let fitter = Fitter::of(scale.on(&rows), task.allowed, task.last_deadline);
    let bent = BENT_COLUMNS.min(ALL_BENT_COLUMNS / form.holes.len());
    let lines = form.holes.iter().map(|columns| parabola(&columns[..bent.min(columns.len())], &rows)).collect_vec();
    let first = form.template(&vec![1.0; form.names.len()], &lines);
    let starts = form.starts.iter().copied().pad_using(first.values.len(), |_| None).collect_vec();
    let first = best_constants(first, &starts, &task.side_task(rows.clone(), 0.1), scale);
    let mut best = Filling::new(form, &lines, &fitter.fit_template(first, 0, 0.0), fitter);

    // With nothing else to fit, the values that a hole should have are final.
    let share = if form.names.is_empty() && form.holes.len() == 1 { 1.0 } else { SHARE };
    let mut idle = 0;
    for (round, (hole, columns)) in (0..).zip(form.holes.iter().enumerate().cycle()) {
        if best.is_exact || idle == PATIENCE * form.holes.len() || task.deadline.reached().is_some() {
            break;
        }
        let Some(wanted) = best.wanted_values(form, hole, &task.data, task.deadline) else { break };
        let options = Options { seed: task.options.seed.wrapping_add(round), ..task.options.clone() };
        let outcome = search(&Task { options: &options, ..task.side_task(wanted, share) });
        let try_part = |(rank, part): (usize, &Expr)| {
            if rank > 0 && fitter.deadline.is_overdue() {
                return None;
            }
            let mut trial = best.clone();
            trial.parts[hole] = part.substitute(|index| Expr::variable(columns[index]));
            Some(trial.refitted(form, fitter))
        };
        let trials: Vec<_> =
            outcome.finalists.par_iter().chain(&outcome.front).enumerate().filter_map(try_part).collect();
        let closest = trials.into_iter().sorted_by(|a, b| a.length.total_cmp(&b.length)).take(3);
        let tidied = closest
            .map(|trial| trial.pruned(form, hole, fitter).tidied(form, hole, fitter))
            .min_by(|a, b| a.length.total_cmp(&b.length));
        let better = tidied.filter(|trial| trial.length < best.length - 1.0);
        idle = if better.is_some() { 0 } else { idle + 1 };
        best = better.unwrap_or(best);
    }
    let stop = if best.is_exact { Stop::Exact } else { task.deadline.reached().unwrap_or(Stop::Stalled) };
    (form.template(&best.values, &best.parts), stop)
}

/// A first part that can bend a little in each column.
fn parabola(columns: &[usize], data: &Dataset) -> Expr {
    let terms = columns.iter().cartesian_product([1, 2]).map(|(&column, power)| {
        Expr::variable(column).pow(power) * (0.01 * typical_size(&data.columns()[column]).powi(-power as i32))
    });
    terms.sum::<Expr>() + 0.5
}

impl Filling {
    /// From a fit of the form with `parts` in its holes.
    fn new(form: &Form, parts: &[Expr], fitted: &Fitted, fitter: Fitter) -> Self {
        let (values, mut rest) = fitted.template.values.split_at(form.names.len());
        let refitted = |part: &Expr| {
            let template = Template::open(part, form.columns);
            template.with_values(rest.split_off(..template.values.len()).expect("each decimal was opened"))
        };
        let parts = parts.iter().map(refitted).collect_vec();
        let (rows, numbers) = (fitter.objective.data.rows(), fitted.template.values.len());
        let nats = Misfit::nats(
            rows,
            numbers,
            (fitted.loss / rows.saturating_sub(numbers).max(1) as f64).max(fitter.least_variance),
        );
        let is_permitted = numbers < rows
            && parts.iter().all(|part| fitter.allowed.permits(part))
            && fitted.expr().size() <= fitter.allowed.max_size;
        let length = if is_permitted {
            Score::plain(nats, parts.iter().map(description_length).sum()).total()
        } else {
            f64::INFINITY
        };
        Self { values: values.to_vec(), parts, length, is_exact: is_permitted && fitter.is_exact(fitted) }
    }

    fn refitted(&self, form: &Form, fitter: Fitter) -> Self {
        Self::new(form, &self.parts, &fitter.fit_template(form.template(&self.values, &self.parts), 40, 1e-3), fitter)
    }

    /// Drops the terms of one part that only made up for constants which were not yet right.
    fn pruned(self, form: &Form, hole: usize, fitter: Fitter) -> Self {
        let template = Template::open(&self.parts[hole], form.columns);
        let without = |dropped: usize| {
            let mut trial = self.clone();
            trial.parts[hole] = template.close(|k| if k == dropped { 0.into() } else { template.values[k].into() });
            trial.refitted(form, fitter)
        };
        let trials = (0..template.values.len()).take_while(|_| fitter.deadline.reached().is_none()).map(without);
        match trials.min_by(|a, b| a.length.total_cmp(&b.length)) {
            Some(shorter) if shorter.length < self.length => shorter.pruned(form, hole, fitter),
            _ => self,
        }
    }

    /// Simplifies one part and rounds its constants, against the values that its hole should have.
    fn tidied(mut self, form: &Form, hole: usize, fitter: Fitter) -> Self {
        if fitter.deadline.is_overdue() {
            return self;
        }
        if let Some(wanted) = self.wanted_values(form, hole, fitter.objective.data, fitter.deadline) {
            let columns = &form.holes[hole];
            let own = self.parts[hole]
                .substitute(|index| Expr::variable(columns.iter().position(|&column| column == index).unwrap_or(0)));
            let ranges = wanted.columns().iter().map(|column| Interval::around(column)).collect_vec();
            let scale = Objective::even(&wanted).scale;
            let mut own_fitter = Fitter::of(scale.on(&wanted), fitter.allowed, fitter.deadline);
            // Solving for a hole's values loses a few digits.
            own_fitter.least_variance *= 1e4;
            self.parts[hole] =
                tidy_up(&own, &ranges, own_fitter).expr().substitute(|index| Expr::variable(columns[index]));
        }
        self.refitted(form, fitter)
    }

    /// The hole's columns, with the value that would make each row exact as the target, weighted by
    /// how much that value matters. Found by Newton's method from the present part.
    fn wanted_values(&self, form: &Form, hole: usize, data: &Dataset, deadline: Deadline) -> Option<Dataset> {
        // The hole becomes one more column.
        let outer = form.expr.substitute(|index| match index.checked_sub(form.columns) {
            None => Expr::variable(index),
            Some(k) if k < self.values.len() => self.values[k].into(),
            Some(k) if k == self.values.len() + hole => Expr::variable(form.columns),
            Some(k) => self.parts[k - self.values.len()].clone(),
        });
        let at = |values: &[f64]| {
            outer.evaluate(&data.columns().iter().map(Vec::as_slice).chain([values]).collect_vec(), data.rows())
        };
        let mut values = self.parts[hole].evaluate(data.columns(), data.rows());
        let (mut predicted, mut slopes, mut reach) = (at(&values), Vec::new(), vec![1.0; data.rows()]);
        for _ in 0..NEWTON_STEPS {
            if deadline.is_overdue() {
                return None;
            }
            let nudge = 1e-6 * typical_size(&values);
            slopes = at(&values.iter().map(|value| value + nudge).collect_vec())
                .iter()
                .zip(&predicted)
                .map(|(b, a)| (b - a) / nudge)
                .collect();
            let trial = (0..data.rows())
                .map(|row| values[row] + reach[row] * (data.target()[row] - predicted[row]) / slopes[row])
                .collect_vec();
            for (row, new) in at(&trial).into_iter().enumerate() {
                if (new - data.target()[row]).abs() <= (predicted[row] - data.target()[row]).abs()
                    && trial[row].is_finite()
                {
                    (values[row], predicted[row], reach[row]) = (trial[row], new, 1.0);
                } else {
                    reach[row] /= 4.0;
                }
            }
        }
        let tolerance = 1e-6 * standard_deviation(data.target()) + 1e-12 * typical_size(data.target());
        let is_solved =
            |&row: &usize| (predicted[row] - data.target()[row]).abs() <= tolerance && slopes[row].is_normal();
        let solved = (0..data.rows()).filter(is_solved).collect_vec();
        let pick = |all: &[f64]| solved.iter().map(|&row| all[row]).collect_vec();
        let inputs = form.holes[hole].iter().map(|&column| (&data.names()[column], pick(&data.columns()[column])));
        let sigma = solved.iter().map(|&row| (data.root_weight(row) * slopes[row]).abs().recip()).collect_vec();
        Dataset::new(inputs, ("?", pick(&values))).and_then(|wanted| wanted.with_sigma(&sigma)).ok()
    }
}
