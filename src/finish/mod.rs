//! Turns what a search found into finished equations, and chooses one by description length.

mod front;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use crate::algebra::{Interval, to_digits_everywhere};
use crate::allowed::Allowed;
use crate::expr::{Expr, Number, Syntax};
use crate::form::Solution;
use crate::model::{Columns, Constant, Equation, Input, Model, Quality};
use crate::monitor::Deadline;
use crate::noise::{Misfit, Scale};
use crate::options::MOST_DIGITS;
use crate::precision::Precision;
use crate::prudence::{Prudence, description_length, lawlessness, price_of_clutter};
use crate::rounding::{Evidence, Fitted, Template, tidy_up};
use crate::stats::{median, sum_of_squares, to_digits};
use crate::task::Outcome;
use crate::units::Units;
use crate::{Dataset, Error, Options, Stop};

/// Rows that settle the constants of an exact law, and of an equation that is only for comparison.
const FEW_ROWS: usize = 256;
/// Equations of the search's front that are finished beside its finalists.
const FRONT: usize = 14;
const FRONT_UNDER_A_LAW: usize = 6;
/// A form is fitted on all the rows until a step could gain fewer nats than this.
const FORM_NEGLIGIBLE: f64 = 1e-16;
const FORM_STEPS: usize = 30;

/// A table, and what the search made of its rows.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    /// With the user's weights, which scores use.
    pub table: &'a Dataset,
    /// With those that constants are fitted under, if they are others.
    pub weighed: Option<&'a Dataset>,
    pub held_out: &'a [usize],
    pub seen: &'a [usize],
}

impl<'a> Split<'a> {
    fn fitted(self) -> &'a Dataset {
        self.weighed.unwrap_or(self.table)
    }
}

pub struct Finisher<'a> {
    split: Split<'a>,
    options: &'a Options,
    allowed: &'a Allowed,
    units: Option<&'a Units>,
    /// The rows held out from the search and then those that it saw, in random order.
    sample: Dataset,
    held_out: Option<Dataset>,
    ranges: Vec<Interval>,
    scale: Scale,
    least_variance: f64,
    precision: Precision,
    columns: Arc<Columns>,
    deadline: Deadline<'a>,
}

/// A finished equation, judged on the sample.
struct Candidate {
    expr: Expr,
    /// Before its decimals were shortened, which can make two exponents look like one.
    unrounded: Expr,
    constants: Vec<Constant>,
    residuals: Vec<f64>,
    misfit: Misfit,
    /// The description length of the equation and the sample, in nats.
    length: f64,
}

impl<'a> Finisher<'a> {
    pub fn new(
        split: Split<'a>,
        options: &'a Options,
        allowed: &'a Allowed,
        units: Option<&'a Units>,
        scale: Scale,
        deadline: Deadline<'a>,
    ) -> Self {
        let (Split { table, held_out, seen, .. }, data) = (split, split.fitted());
        let sample = data.select(&[held_out, seen].concat());
        let ranges = data.columns().par_iter().map(|column| Interval::around(column)).collect::<Vec<_>>();
        let input =
            |((name, &Interval { low, high }), time): ((&String, _), _)| Input { name: name.clone(), low, high, time };
        let inputs = data.names().iter().zip(&ranges).zip(data.time_axes().to_vec()).map(input).collect();
        Self {
            split,
            options,
            allowed,
            units,
            held_out: (!held_out.is_empty()).then(|| table.select(held_out)),
            least_variance: scale.arithmetic_variance(&sample),
            columns: Arc::new(Columns { target: data.target_name().to_owned(), inputs }),
            precision: Precision::new(&sample),
            sample,
            ranges,
            scale,
            deadline,
        }
    }

    /// The first finalist and a constant are finished whatever the time; the others if it allows.
    pub fn model(&self, outcome: &Outcome) -> Result<Model, Error> {
        let mut ranked = self.ranked(self.finished(outcome), outcome.finalists.first());
        // Whoever asks for a network as it was trained wants that, however long it is.
        ranked.sort_by_key(|candidate| outcome.is_final && candidate.expr.size() == 1);
        let is_allowed = |Candidate { expr, length, .. }: &Candidate| {
            expr.size() <= self.allowed.max_size
                && self.allowed.permits(expr)
                && (length.is_finite() || expr.size() == 1)
        };
        let refine = |best: &Candidate| if outcome.is_final { None } else { self.on_all_rows(best) };
        self.assemble(ranked.into_iter().filter(is_allowed).collect(), outcome.stop, refine).ok_or(Error::Overflow)
    }

    /// A constant, the finalists, and some of the front, in that order.
    fn finished(&self, outcome: &Outcome) -> Vec<Candidate> {
        let (is_exact, is_bounded) = (outcome.stop == Stop::Exact, self.options.max_size.is_some());
        let finalists = &outcome.finalists[..outcome.finalists.len().min(if is_exact { 1 } else { usize::MAX })];
        let is_of_interest = |expr: &&Expr| {
            !finalists.contains(expr) && expr.size() > 1 && !(is_exact && expr.size() > finalists[0].size())
        };
        let others = outcome.front.iter().filter(is_of_interest).collect_vec();
        let most = match (is_bounded, is_exact) {
            (true, _) => usize::MAX, // any of them may be the best that is left
            (_, true) => FRONT_UNDER_A_LAW,
            _ => FRONT,
        };
        let count = most.min(others.len());
        let others = (0..count).map(|k| others[others.len() - 1 - k * others.len() / count]);

        let misfit = |best| Misfit::of(&self.scale.residuals_of(best, &self.sample), 0, self.least_variance);
        let (outliers, variance) =
            finalists.first().map(misfit).map(|best| (best.outliers, best.variance)).unwrap_or_default();
        let inliers = self.sample.without(&outliers);
        let few = inliers.select(&(inliers.rows().saturating_sub(FEW_ROWS)..inliers.rows()).collect_vec());
        let unseen = self.held_out.as_ref().map(|held_out| self.sample.head(held_out.rows()).without(&outliers));
        let lawlessness = lawlessness(self.unexplained(variance));
        let evidence = |data| Evidence { unseen: unseen.as_ref(), lawlessness, ..self.evidence(data) };
        let close = evidence(if is_exact { &few } else { &inliers });
        let rough = if is_bounded { close } else { evidence(&few) };

        let constant = Expr::from(median(inliers.target().iter().copied()) + f64::MIN_POSITIVE);
        let jobs = [&constant].into_iter().chain(finalists).map(|expr| (expr, close));
        let finish = |(index, (expr, evidence))| match index {
            1.. if outcome.is_final => Some((index, self.judged(Expr::clone(expr), Vec::new()))),
            2.. if self.deadline.is_overdue() => None,
            _ => Some((index, self.shortened(&tidy_up(expr, &self.ranges, evidence), evidence))),
        };
        // The bridge starts the jobs in their order, so a deadline drops the least likely.
        let finished: Vec<_> =
            jobs.chain(others.map(|expr| (expr, rough))).enumerate().par_bridge().filter_map(finish).collect();
        finished.into_iter().sorted_by_key(|&(index, _)| index).map(|(_, candidate)| candidate).collect()
    }

    /// Likeliest first, with the prices that depend on how close the best come.
    fn ranked(&self, mut candidates: Vec<Candidate>, favourite: Option<&Expr>) -> Vec<Candidate> {
        let (prudence, rows) = (Prudence::new(&self.sample), self.sample.rows());
        let least = candidates.iter().map(|candidate| candidate.misfit.variance).fold(f64::INFINITY, f64::min);
        let floor = favourite.map_or(0.0, |favourite| self.precision.floor(favourite, self.scale));
        let (unexplained, exact_variance) = (self.unexplained(least), self.precision.exact_variance(self.scale));
        for Candidate { expr, length, misfit, .. } in &mut candidates {
            *length += misfit.unearned_nats(rows, floor, exact_variance)
                + prudence.price(expr, rows, unexplained)
                + prudence.price_of_arcs(expr)
                + price_of_clutter(expr.size() as f64, rows, unexplained);
        }
        candidates.sort_by(|a, b| a.length.total_cmp(&b.length));
        candidates
    }

    /// The share of the target's variance that residuals of this variance are.
    fn unexplained(&self, variance: f64) -> f64 {
        variance * self.sample.rows() as f64 / self.scale.spread(&self.sample)
    }

    /// The user's form keeps its shape and, unless the search added constants, all its digits. Every row counts.
    pub fn model_of_form(&self, Solution { template, names, stop, .. }: Solution) -> Result<Model, Error> {
        let fit_on = |data| self.evidence(data).fit_template(template.clone(), FORM_STEPS, FORM_NEGLIGIBLE);
        let on_table = self.has_time_for_table().then(|| fit_on(self.split.fitted()));
        let fitted = on_table.filter(|fitted| fitted.loss.is_finite()).unwrap_or_else(|| fit_on(&self.sample));
        let Template { values, .. } = &fitted.template;
        let values = match values.len() > names.len() {
            true => self.evidence(self.split.fitted()).shorten(&fitted, self.options.max_digits),
            false => values.iter().map(|&value| to_digits(value, self.options.max_digits)).collect(),
        };
        let mut candidate = self.candidate(&fitted, &values);
        let unused = (1..).map(|number| format!("c{number}")).filter(|name| !names.contains(name));
        candidate
            .constants
            .iter_mut()
            .zip(names.iter().cloned().chain(unused))
            .for_each(|(constant, name)| constant.name = name);
        // Constants that are multiplied together show the noise of arithmetic in their last digits.
        candidate.expr = to_digits_everywhere(&candidate.expr, MOST_DIGITS);
        candidate.misfit.outliers.clear();
        candidate.misfit.variance = sum_of_squares(&candidate.residuals) / self.sample.rows() as f64;
        let is_exact = self.quality(&candidate) == Quality::Exact;
        self.assemble(vec![candidate], if is_exact { Stop::Exact } else { stop }, |_| None).ok_or(Error::UndefinedForm)
    }

    /// With its constants rounded, and numbered in the order in which they are printed.
    fn shortened(&self, fitted: &Fitted, evidence: Evidence) -> Candidate {
        let values = evidence.shorten(fitted, self.options.max_digits);
        let mut candidate = self.candidate(fitted, &values);
        let text = candidate.expr.print(Syntax::Sympy, &vec![String::new(); self.ranges.len()]);
        let place = |index: usize| text.find(&Number::decimal(values.get(index)?.abs()).to_string());
        let ordered =
            candidate.constants.drain(..).enumerate().sorted_by_key(|&(index, _)| place(index).unwrap_or(usize::MAX));
        candidate.constants = ordered
            .zip(1..)
            .map(|((_, constant), number)| Constant { name: format!("c{number}"), ..constant })
            .collect();
        candidate
    }

    /// The equation with these rounded `values` for its constants, which are still to be named.
    fn candidate(&self, fitted: &Fitted, values: &[f64]) -> Candidate {
        let mut template = Template { values: values.to_vec(), ..fitted.template.clone() };
        let units = self.units.map(|units| units.assign(&mut template)).unwrap_or_default();
        let constant = |index: usize| Constant {
            name: String::new(),
            value: *fitted.template.values.get(index).unwrap_or(&template.values[index]),
            standard_error: if index < values.len() { fitted.error_if_determined(index) } else { Some(0.0) },
            unit: units.get(index).and_then(|unit| Some(unit.as_ref()?.to_string())),
        };
        let constants = (0..template.values.len()).map(constant).collect();
        Candidate { unrounded: fitted.expr(), ..self.judged(template.with_values(&template.values), constants) }
    }

    fn judged(&self, expr: Expr, constants: Vec<Constant>) -> Candidate {
        let residuals = self.scale.residuals_of(&expr, &self.sample);
        let misfit = Misfit::of(&residuals, constants.len(), self.least_variance);
        let length = misfit.nats + description_length(&expr);
        Candidate { length, unrounded: expr.clone(), expr, constants, residuals, misfit }
    }

    /// Fits the constants once more where the sample is not the whole table, and counts the outliers.
    fn on_all_rows(&self, best: &Candidate) -> Option<(Equation, usize)> {
        if self.sample.rows() == self.split.fitted().rows() || !self.has_time_for_table() {
            return None;
        }
        let misfit = Misfit::of(&self.scale.residuals_of(&best.expr, self.split.fitted()), 0, self.least_variance);
        let inliers = (!misfit.outliers.is_empty()).then(|| self.split.fitted().without(&misfit.outliers));
        let evidence = self.evidence(inliers.as_ref().unwrap_or(self.split.fitted()));
        let equation = if best.constants.is_empty() || misfit.variance <= self.least_variance {
            self.equation(best)
        } else {
            let fitted = Some(evidence.fit(&best.unrounded)).filter(|fitted| fitted.loss.is_finite())?;
            self.equation(&self.shortened(&fitted, evidence))
        };
        Some((equation?, misfit.outliers.len()))
    }

    /// Past the deadline, only the scores that a model must have may read more rows than the sample's.
    fn has_time_for_table(&self) -> bool {
        self.sample.rows() == self.split.table.rows() || !self.deadline.is_overdue()
    }

    fn evidence<'b>(&'b self, data: &'b Dataset) -> Evidence<'b> {
        let Self { scale, least_variance, allowed, deadline, .. } = *self;
        Evidence { data, unseen: None, scale, least_variance, lawlessness: 0.0, allowed, deadline }
    }
}
