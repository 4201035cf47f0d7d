//! The search for a sparse net: waves of restarts, each wave reviewed by a judge.
//!
//! A restart depends only on the seed, its number and the waves before its own. So the result
//! is the same at any thread count, unless the clock ends the search or a GPU joins it.

mod far_columns;
mod focus;
mod plan;
mod pool;
mod rank;
mod restart;
mod sample;
#[cfg(test)]
mod samples;
mod seeds;
mod stopping;
mod task;
mod trainer;
mod tuning;
mod vary;
mod vocabulary;
mod wide;
pub mod workloads;

use std::ops::Range;
use std::time::Instant;

use itertools::Itertools;

pub use far_columns::start_of;
use focus::Focus;
use plan::{Briefing, SCOUTS};
use rank::{Judge, Ranked};
use restart::{Findings, Restart};
use sample::Sample;
use stopping::Patience;
pub use task::{Outcome, Task};
use tuning::pool::MAX_COST;
use vocabulary::Vocabulary;

use crate::algebra::preview;
use crate::engine::Hardware;
use crate::net::Net;
use crate::objective::residuals::{self, Residuals};
use crate::problem::Allowed;
use crate::runtime::{Chance, Deadline, Needless, OFTEN, Stop, until_success};
use crate::score::{Risks, lawlessness};
use crate::search::seeds::additive_seeds;
use crate::search::tuning::search::*;
use crate::search::tuning::wide::FEEDERS;

/// The restarts in each wave; the last number repeats. Waves widen, so that many cores have work.
const WAVES: [usize; 9] = [SCOUTS.len(), 2, 2, 4, 4, 4, 8, 8, 16];

/// What stays the same throughout a search.
#[derive(Clone, Copy)]
struct Setting<'a> {
    sample: &'a Sample,
    allowed: &'a Allowed,
    max_depth: usize,
    hardware: &'a Hardware,
    deadline: Deadline<'a>,
}

impl Setting<'_> {
    /// The net in tidy form, if it may be trained.
    fn admissible(&self, mut net: Net) -> Option<Net> {
        let Self { sample, allowed, .. } = self;
        if allowed.exponent_step > 0.0 {
            net.fix_exponents(allowed.exponent_step);
        }
        let net = net.tidy(&sample.is_signed);
        let is_finite = net.all_terms().iter().all(|term| term.weight.is_finite());
        let is_small = !net.terms.is_empty()
            && net.depth() <= self.max_depth
            && net.cost() < MAX_COST.min(allowed.max_size as f64 + SIZE_SLACK);
        (is_finite && is_small && (allowed.is_everything() || allowed.permits(&sample.extract(&net)))).then_some(net)
    }
}

pub fn search(task: &Task) -> Outcome {
    let Some((data, meanings)) = far_columns::with_starts(&task.data) else { return search_weighed(task) };
    let mut outcome = search_weighed(&Task { data, guesses: task.guesses.clone(), ..*task });
    for expr in outcome.finalists.iter_mut().chain(&mut outcome.front) {
        *expr = expr.substitute(|index| meanings[index].clone());
    }
    outcome
}

/// Where the only noise is the rounding of the inputs, it is far larger on some rows than on others, and a
/// look-alike that fits those rows beats the law. So the search then starts again, with the rows weighed.
fn search_weighed(task: &Task) -> Outcome {
    let (first, is_rounding) = search_once(task);
    if !is_rounding {
        return first;
    }
    let data = first.weigh(&task.data, &task.data).unwrap_or_else(|| task.data.clone());
    let guesses = [task.guesses.clone(), first.finalists, first.front].concat();
    search_once(&Task { data, guesses, may_weigh: false, ..*task }).0
}

/// Also returns whether it ended early because the rows should be weighed.
fn search_once(task: &Task) -> (Outcome, bool) {
    let sample = Sample::new(task.data.clone());
    let guesses = task.guesses.iter().filter_map(|guess| sample.net_of(guess)).collect_vec();
    let max_depth = guesses.iter().map(Net::depth).fold(MAX_DEPTH, usize::max);
    let setting =
        Setting { sample: &sample, allowed: task.allowed, max_depth, hardware: task.hardware, deadline: task.deadline };
    let risks = Risks::new(&task.data);
    let judge = Judge::new(Setting { deadline: task.last_deadline, ..setting }, &risks);
    let patience = Patience::new(task.options.patience());
    let mut search = Search { setting, seed: task.options.seed, guesses, judge, patience };
    let stop = search.run(task.may_weigh);
    let Judge { finalists, front, scale, .. } = search.judge;
    let extract = |entrants: Vec<Ranked>| entrants.iter().map(|entrant| sample.extract(&entrant.net)).collect_vec();
    // A guess that no net can express still competes.
    let unused =
        task.guesses.iter().filter(|guess| sample.net_of(guess).and_then(|net| setting.admissible(net)).is_none());
    let (finalists, front) = (extract(finalists).into_iter().chain(unused.cloned()).collect_vec(), extract(front));
    let scale = scale.times(sample.target_size);
    (Outcome { finalists, front, scale, stop: stop.unwrap_or(Stop::Stalled), is_final: false }, stop.is_none())
}

struct Search<'a> {
    setting: Setting<'a>,
    seed: u64,
    guesses: Vec<Net>,
    judge: Judge<'a>,
    patience: Patience,
}

impl Search<'_> {
    /// `None` if the rows should be weighed first.
    fn run(&mut self, may_weigh: bool) -> Option<Stop> {
        let (Setting { sample, deadline, hardware, .. }, start) = (self.setting, Instant::now());
        self.judge.review(self.guesses.clone());
        if self.judge.is_exact() {
            return Some(Stop::Exact);
        }
        if sample.informative.is_empty() {
            return Some(Stop::Stalled);
        }
        let (mut wave, mut numbers) = (0, 0..0);
        loop {
            if start.elapsed() > GPU_DELAY && deadline.time_left() > GPU_TIME_LEFT && sample.data.rows() >= GPU_ROWS {
                let rows = sample.data.head(GPU_ROWS);
                hardware.offer_gpu(move |device| wide::pays(device, &rows));
            }
            numbers = numbers.end..numbers.end + WAVES[wave.min(WAVES.len() - 1)];
            let (findings, before) = (self.wave(numbers.clone()), self.judge.best().length());
            let work = findings.iter().take(numbers.len()).map(|found| found.work).sum();
            findings.iter().filter_map(|found| found.solved_at).for_each(|cost| self.patience.raise_goal(cost));
            self.judge.review(findings.into_iter().flat_map(|found| found.nets).collect());
            self.patience.record(work, before - self.judge.best().length());
            deadline.monitor.show(preview(&sample.extract(&self.judge.best().net), sample.data.names()));

            if !self.judge.is_exact() && deadline.reached().is_none() {
                let mut chance = Chance::new(self.seed, u64::MAX - wave as u64);
                let mut vocabulary = Vocabulary::new(sample, self.focus().columns(true, &mut chance), chance);
                self.judge.recalibrate(&mut vocabulary);
                if lawlessness(self.judge.unexplained) > 0.0 {
                    self.judge.review(additive_seeds(
                        &mut vocabulary,
                        &self.judge.best().net,
                        &sample.data,
                        self.judge.scale,
                    ));
                }
            }
            if let Some(stop) = deadline.reached() {
                return Some(if self.judge.is_exact() { Stop::Exact } else { stop });
            }
            if may_weigh && self.judge.is_within_rounding() {
                return None;
            }
            if let Some(stop) = self.patience.verdict(&self.judge) {
                return Some(stop);
            }
            wave += 1;
        }
    }

    fn focus(&self) -> Focus {
        let (net, data) = (self.judge.plain_net(), self.setting.sample.data.head(residuals::ROWS));
        let residuals = self.judge.scale.on(&data).residuals(&self.judge.predictions(net, &data));
        Focus::new(self.setting.sample, &net.columns(), &Residuals::new(&data, &residuals))
    }

    /// Runs restarts side by side. Those after the first that finds the law are dropped.
    fn wave(&self, numbers: Range<usize>) -> Vec<Findings> {
        let Self { setting, judge, .. } = self;
        let (focus, outliers) = (self.focus(), &judge.best().misfit.outliers);
        let briefing = Briefing {
            judge,
            known: [self.guesses.clone(), judge.known()].concat(),
            inliers: (!outliers.is_empty()).then(|| setting.sample.data.without(outliers)),
            goal_cost: self.patience.goal_cost,
        };
        // With a GPU, results do not repeat anyway. So spare threads run the same plans with other chances.
        let has_gpu = numbers.start > 0 && setting.hardware.accelerator().is_some();
        let count = numbers.len().max(if has_gpu { rayon::current_num_threads() } else { 0 });
        let run = |index: usize, is_needless: Needless| {
            let (number, copy) = (numbers.start + index % numbers.len(), index / numbers.len());
            if setting.deadline.reached().is_some() {
                return Findings::default();
            }
            let mut chance = Chance::new(self.seed, 1 + number as u64 + ((copy as u64) << 32));
            let is_narrow = number >= WAVES[0] + WAVES[1] && chance.happens(OFTEN);
            let vocabulary = Vocabulary::new(setting.sample, focus.columns(is_narrow, &mut chance), chance);
            let feeds = has_gpu && rayon::current_thread_index() < Some(FEEDERS);
            let accelerator = setting.hardware.accelerator().filter(|_| feeds);
            Restart::new(*setting, briefing.plan(number, vocabulary.columns.len()), vocabulary, accelerator)
                .run(is_needless)
        };
        until_success(0..count, run, |findings| findings.solved_at.is_some())
    }
}
