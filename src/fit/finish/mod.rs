//! Turns what a search found into finished equations, and chooses one by description length.

mod candidate;
mod front;
mod laws;
mod odds;
mod ridge;
mod verdicts;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use candidate::Candidate;
pub use candidate::names_after;
pub use front::{LEAST_PROBABILITY, score};
pub use laws::Known;
pub use verdicts::RIVAL_ODDS;

use crate::algebra::{Interval, to_digits_everywhere};
use crate::catalogue::Catalogue;
use crate::data::{Dataset, Levels};
use crate::expr::{Expr, Template};
use crate::methods::form::Solution;
use crate::model::{Columns, Model};
use crate::numeric::stats::{median, sum_of_squares, to_digits};
use crate::objective::{Misfit, Objective, Precision, Replicates, Scale};
use crate::polish::{Fitter, Rounded, tidy_up};
use crate::problem::units::Units;
use crate::problem::{Allowed, MOST_DIGITS, Options};
use crate::runtime::{Deadline, Error, Stop};
use crate::score::{Risks, Score, Scorer, Stage, description_length, lawlessness};
use crate::search::Outcome;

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
    catalogue: &'a Catalogue,
    units: Option<&'a Units>,
    /// The rows held out from the search and then those that it saw, in random order.
    sample: Dataset,
    distinct_inputs: usize,
    replicates: Option<Replicates>,
    held_out: Option<Dataset>,
    ranges: Vec<Interval>,
    scale: Scale,
    /// [`Objective::stretch`] of the whole table.
    stretch: f64,
    least_variance: f64,
    precision: Precision,
    columns: Arc<Columns>,
    deadline: Deadline<'a>,
}

impl<'a> Finisher<'a> {
    pub fn new(
        split: Split<'a>,
        options: &'a Options,
        allowed: &'a Allowed,
        catalogue: &'a Catalogue,
        units: Option<&'a Units>,
        scale: Scale,
        deadline: Deadline<'a>,
    ) -> Self {
        let (Split { table, held_out, seen, .. }, data) = (split, split.fitted());
        let sample = data.select(&[held_out, seen].concat());
        let columns = Arc::new(Columns::of(data));
        let ranges = columns.inputs.iter().map(|input| Interval::around(&[input.low, input.high])).collect();
        Self {
            split,
            options,
            allowed,
            catalogue,
            units,
            held_out: (!held_out.is_empty()).then(|| table.select(held_out)),
            stretch: scale.on(data).stretch(),
            least_variance: scale.on(&sample).arithmetic_variance(),
            columns,
            precision: Precision::new(&sample),
            distinct_inputs: Levels::of(sample.columns(), sample.rows()).count(),
            replicates: Replicates::of(scale.on(&sample)),
            sample,
            ranges,
            scale,
            deadline,
        }
    }

    /// The first finalist and a constant are finished whatever the time; the others if it allows.
    pub fn model(&self, outcome: &Outcome) -> Result<Model, Error> {
        let (candidates, rows) = (self.finished(outcome), self.sample.rows());
        let least = candidates.iter().map(|candidate| candidate.misfit.variance).fold(f64::INFINITY, f64::min);
        let scorer = Scorer {
            risks: &Risks::new(&self.sample),
            unexplained: self.objective().share_of(least),
            floor: outcome.finalists.first().map_or(0.0, |favourite| self.precision.floor(favourite, self.scale)),
            exact_variance: self.precision.exact_variance(self.scale),
        };
        let scored = |mut candidates: Vec<Candidate>| {
            candidates.retain_mut(|Candidate { expr, misfit, score, .. }| {
                *score = Score { prior: score.prior, ..scorer.score(expr, Stage::Finished, misfit, rows) };
                expr.size() <= self.allowed.max_size
                    && self.allowed.permits(expr)
                    && (score.total().is_finite() || expr.size() == 1)
            });
            candidates
        };
        let mut candidates = scored(candidates);
        let best =
            candidates.iter().min_by(|a, b| a.score.total().total_cmp(&b.score.total())).ok_or(Error::Overflow)?;
        let matches = self.matches(best, scorer.risks);
        // Only a law with fewer constants can improve on an exact equation.
        let most = if self.is_exact(best) { best.unrounded.values.len() } else { usize::MAX };
        let contenders = matches.iter().filter(|own| own.template.values.len() < most).collect_vec();
        if !contenders.is_empty() {
            let inliers = self.sample.without(&best.misfit.outliers);
            candidates.extend(scored(self.finished_laws(&contenders, self.fitter(&inliers))));
        }
        candidates.extend((lawlessness(scorer.unexplained) > 0.0 && !outcome.is_final).then(|| self.ridge()).flatten());
        let mut candidates = self.weighed(candidates);
        let risk = |expr: &Expr| scorer.risks_of(expr, Stage::Finished, rows).total();
        // Whoever asks for a network as it was trained wants that, however long it is.
        candidates.sort_by_key(|candidate| outcome.is_final && candidate.expr.size() == 1);
        let refine =
            |best: &Candidate| if outcome.is_final || best.is_final { None } else { self.refined(best, &risk) };
        self.assemble(candidates, outcome.stop, &matches, refine).ok_or(Error::Overflow)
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

        let misfit = |best| Misfit::of(&self.objective().residuals_of(best), 0, self.least_variance);
        let (outliers, variance) =
            finalists.first().map(misfit).map(|best| (best.outliers, best.variance)).unwrap_or_default();
        let inliers = self.sample.without(&outliers);
        let few = inliers.select(&(inliers.rows().saturating_sub(FEW_ROWS)..inliers.rows()).collect_vec());
        let unseen = self.held_out.as_ref().map(|held_out| self.sample.head(held_out.rows()).without(&outliers));
        let lawlessness = lawlessness(self.objective().share_of(variance));
        let fitter = |data| Fitter { unseen: unseen.as_ref(), lawlessness, ..self.fitter(data) };
        let close = fitter(if is_exact { &few } else { &inliers });
        let rough = if is_bounded { close } else { fitter(&few) };

        let constant = Expr::from(median(inliers.target().iter().copied()) + f64::MIN_POSITIVE);
        let jobs = [&constant].into_iter().chain(finalists).map(|expr| (expr, close));
        let finish = |(index, (expr, fitter))| match index {
            1.. if outcome.is_final => Some((index, self.as_it_is(expr))),
            2.. if self.deadline.is_overdue() => None,
            _ => Some((index, self.polished(expr, fitter, is_exact))),
        };
        // The bridge starts the jobs in their order, so a deadline drops the least likely.
        let finished: Vec<_> =
            jobs.chain(others.map(|expr| (expr, rough))).enumerate().par_bridge().filter_map(finish).collect();
        finished.into_iter().sorted_by_key(|&(index, _)| index).map(|(_, candidate)| candidate).collect()
    }

    /// Beside an exact law, the errors of the others are of no interest.
    fn polished(&self, expr: &Expr, fitter: Fitter, is_beside_law: bool) -> Candidate {
        let tidy = tidy_up(expr, &self.ranges, fitter);
        let recentred = fitter.with_origins(&tidy);
        let fitted = recentred.as_ref().unwrap_or(&tidy);
        let loosened = if is_beside_law { None } else { fitter.loosen(fitted) };
        let mut candidate = self.shortened(fitted, loosened, fitter);
        // An origin is only a way of writing, and costs nothing.
        candidate.score.prior -= description_length(&fitted.expr()) - description_length(&tidy.expr());
        candidate
    }

    fn objective(&self) -> Objective<'_> {
        self.scale.on(&self.sample)
    }

    /// The user's form keeps its shape and, unless the search added constants, all its digits. Every row counts.
    pub fn model_of_form(&self, Solution { template, names, law, stop, .. }: Solution) -> Result<Model, Error> {
        let fit_on = |data| self.fitter(data).fit_template(template.clone(), FORM_STEPS, FORM_NEGLIGIBLE);
        let on_table = self.has_time_for_table().then(|| fit_on(self.split.fitted()));
        let fitted = on_table.filter(|fitted| fitted.loss.is_finite()).unwrap_or_else(|| fit_on(&self.sample));
        let Template { values, .. } = &fitted.template;
        let rounded = match values.len() > names.len() {
            true => self.fitter(self.split.fitted()).shorten(&fitted, self.max_digits()),
            false => Rounded {
                written: values.iter().map(|&value| to_digits(value, self.max_digits())).collect(),
                listed: values.clone(),
            },
        };
        let mut candidate = self.candidate(&fitted, None, &rounded, &(0..values.len()).collect_vec(), &names);
        // Constants that are multiplied together show the noise of arithmetic in their last digits.
        candidate.expr = to_digits_everywhere(&candidate.expr, self.max_digits().max(MOST_DIGITS));
        candidate.known = law.map(|law| Known::of(&[law], &self.sample));
        candidate.misfit.outliers.clear();
        candidate.misfit.variance =
            sum_of_squares(&candidate.residuals) / self.sample.rows().saturating_sub(values.len()).max(1) as f64;
        let stop = if self.is_exact(&candidate) { Stop::Exact } else { stop };
        self.assemble(vec![candidate], stop, &[], |_| None).ok_or(Error::UndefinedForm)
    }

    /// The chosen equation, fitted on all the rows and with only the exact numbers that they allow, and the count of
    /// its outliers.
    fn refined(&self, best: &Candidate, risk: &impl Fn(&Expr) -> f64) -> Option<(Candidate, usize)> {
        let is_whole = self.sample.rows() == self.split.fitted().rows();
        let all = if is_whole { &self.sample } else { self.has_time_for_table().then(|| self.split.fitted())? };
        let misfit = match is_whole {
            true => best.misfit.clone(),
            false => Misfit::of(&self.scale.on(all).residuals_of(&best.expr), 0, self.least_variance),
        };
        let inliers = (!misfit.outliers.is_empty()).then(|| all.without(&misfit.outliers));
        let mut fitter = self.fitter(inliers.as_ref().unwrap_or(all));
        // More rows only repeat an error that they share.
        let repeated = all.rows() as f64 / self.sample.rows() as f64;
        fitter.least_variance += best.misfit.shared_variance.unwrap_or(0.0) * repeated;
        let refined = if misfit.variance <= self.least_variance || (is_whole && self.is_exact(best)) {
            best.clone()
        } else if best.expr.variables().is_empty() {
            self.mean(fitter.objective.data)
        } else {
            let fitted = Some(fitter.refit(best.unrounded.clone())).filter(|fitted| fitted.loss.is_finite())?;
            if let Some(known) = best.known.clone() {
                self.of_law(&fitted, known, fitter)
            } else {
                let (fitted, loosened) = fitter.settle(fitted, risk);
                self.shortened(&fitted, loosened, fitter)
            }
        };
        Some((refined.in_place_of(best), misfit.outliers.len()))
    }

    /// Past the deadline, only the scores that a model must have may read more rows than the sample's.
    fn has_time_for_table(&self) -> bool {
        self.sample.rows() == self.split.table.rows() || !self.deadline.is_overdue()
    }

    fn fitter<'b>(&'b self, data: &'b Dataset) -> Fitter<'b> {
        let Self { scale, least_variance, allowed, deadline, .. } = *self;
        Fitter { objective: scale.on(data), unseen: None, least_variance, lawlessness: 0.0, allowed, deadline }
    }
}
