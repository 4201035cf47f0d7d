//! The search for a sparse net: waves of expeditions, each wave reviewed by a judge.
//!
//! An expedition depends only on the seed, its number and the waves before its own. So the result
//! is the same at any thread count, unless the clock ends the search.

mod atoms;
mod expedition;
mod focus;
mod growth;
mod judge;
mod moves;
mod palette;
mod periodogram;
mod pool;
mod power_law;
mod products;
mod prune;
mod sample;
mod seeds;
mod teacher;
mod trainer;
pub mod workloads;

use std::ops::Range;

use itertools::Itertools;

use expedition::{Expedition, Findings, Plan};
use focus::Focus;
use judge::{Contender, Judge};
use palette::Palette;
use pool::MAX_COST;
use sample::Sample;
use seeds::Recipe;

use crate::allowed::Allowed;
use crate::chance::Chance;
use crate::data::Dataset;
use crate::in_order::until_success;
use crate::monitor::{Deadline, Stop};
use crate::network::Device;
use crate::network::sparse::Net;
use crate::noise::Scale;
use crate::residuals::{self, Residuals};
use crate::task::{Outcome, Task};

/// Each further layer costs every batch that has it the same overhead.
const MAX_DEPTH: usize = 4;
/// A net may cost this much more than the largest allowed size, since weights of one go unwritten.
const SIZE_SLACK: f64 = 2.0;
/// The caps on a parent's cost that expeditions take in turn, as multiples of the usual cost of a law.
const CAPS: [f64; 5] = [1.5, 2.2, 1.0, 1.5, 3.0];

/// An exact net within this multiple of the usual cost is taken to be the law.
const SHORT: f64 = 1.3;

/// What stays the same throughout a search.
#[derive(Clone, Copy)]
struct Setting<'a> {
    sample: &'a Sample,
    allowed: &'a Allowed,
    max_depth: usize,
    device: Device,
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
        let is_small = !net.terms.is_empty() && net.depth() <= self.max_depth && net.cost() < MAX_COST.min(allowed.max_size as f64 + SIZE_SLACK);
        (is_finite && is_small && (allowed.is_everything() || allowed.permits(&sample.extract(&net)))).then_some(net)
    }
}

pub fn search(task: &Task) -> Outcome {
    let sample = Sample::new(task.data.clone());
    let guesses = task.guesses.iter().filter_map(|guess| sample.net_of(guess)).collect_vec();
    let max_depth = guesses.iter().map(Net::depth).fold(MAX_DEPTH, usize::max);
    let setting = Setting { sample: &sample, allowed: task.allowed, max_depth, device: task.device, deadline: task.deadline };
    let judge = Judge::new(Setting { deadline: task.last_deadline, ..setting });
    let mut search = Search { setting, seed: task.options.seed, guesses, judge, goal_cost: MAX_COST, work: 0, work_at_last_gain: 0 };
    let stop = search.run();
    let Judge { finalists, front, scale, .. } = search.judge;
    let extract = |contenders: Vec<Contender>| contenders.iter().map(|contender| sample.extract(&contender.net)).collect_vec();
    // A guess that no net can express still competes.
    let unused = task.guesses.iter().filter(|guess| sample.net_of(guess).and_then(|net| setting.admissible(net)).is_none());
    let (finalists, front) = (extract(finalists).into_iter().chain(unused.cloned()).collect_vec(), extract(front));
    Outcome { finalists, front, scale: scale.times(sample.target_unit), stop, is_final: false }
}

/// Few laws in this many columns cost more.
fn usual_cost(columns: usize) -> f64 {
    7.0 + 3.0 * columns as f64
}

struct Search<'a> {
    setting: Setting<'a>,
    seed: u64,
    guesses: Vec<Net>,
    judge: Judge<'a>,
    /// Once a long exact net is known, only a cheaper one is of interest.
    goal_cost: f64,
    work: usize,
    work_at_last_gain: usize,
}

impl Search<'_> {
    fn run(&mut self) -> Stop {
        if self.setting.sample.informative.is_empty() {
            return Stop::Stalled;
        }
        self.judge.review(self.guesses.clone());
        if self.judge.is_exact() {
            return Stop::Exact;
        }
        let mut first = 0;
        for wave in 0.. {
            // The first expedition only sows. Later waves widen, so that many cores have work.
            let count = [1, 2, 2, 2, 4, 4, 4, 8, 8].get(wave).copied().unwrap_or(16);
            let findings = self.wave(first..first + count);
            first += count;
            self.work += findings.iter().map(|found| found.work).sum::<usize>();
            // A net that is exact on few rows, but not on all, must not end every later expedition.
            let false_alarms = findings.iter().filter_map(|found| found.solved_at);
            self.goal_cost = false_alarms.map(|cost| cost - 0.25).fold(self.goal_cost, f64::min);
            let before = self.judge.best().length;
            self.judge.review(findings.into_iter().flat_map(|found| found.nets).collect());
            if self.judge.best().length < before - 3.0 {
                self.work_at_last_gain = self.work;
            }
            let best = self.setting.sample.extract(&self.judge.best().net);
            self.setting.deadline.monitor.show(crate::algebra::preview(&best, self.setting.sample.data.names()));
            if !self.judge.is_exact() && self.setting.deadline.reached().is_none() {
                let chance = Chance::new(self.seed, u64::MAX - wave as u64);
                self.judge.recalibrate(&mut Palette::new(self.setting.sample, self.focus().columns(true, &mut chance.clone()), chance));
            }
            if let Some(stop) = self.verdict() {
                return stop;
            }
        }
        unreachable!("the waves never run out")
    }

    fn verdict(&mut self) -> Option<Stop> {
        let best = &self.judge.best().net;
        if self.judge.is_exact() {
            // A long exact net may be a series for a short one: look for that before stopping.
            let excess = best.cost() / usual_cost(best.columns().len());
            let has_looked = (self.work - self.work_at_last_gain) as f64 > 2e6 * excess.powi(3);
            if excess < SHORT || has_looked || self.setting.deadline.reached().is_some() {
                return Some(Stop::Exact);
            }
            self.goal_cost = self.goal_cost.min(0.8 * best.cost());
        }
        let excess = best.cost() / usual_cost(best.columns().len());
        let rows = self.setting.sample.data.rows() as f64;
        let patience = if self.judge.is_at_noise_floor { (16e6 * excess * excess).clamp(2e6, 60e6) } else { 200e6 } * (rows / 50.0).min(1.0);
        let is_stalled = (self.work - self.work_at_last_gain) as f64 > patience;
        self.setting.deadline.reached().or(is_stalled.then_some(Stop::Stalled))
    }

    fn focus(&self) -> Focus {
        let (best, data) = (self.judge.plain_net(), self.setting.sample.data.head(residuals::ROWS));
        let residuals = self.judge.scale.residuals(&data, &self.judge.predictions(best, &data));
        Focus::new(self.setting.sample, &best.columns(), &Residuals::new(&data, &residuals))
    }

    /// Runs expeditions in order, side by side. Those after the first that finds the law are dropped.
    fn wave(&self, numbers: Range<usize>) -> Vec<Findings> {
        let Self { setting, judge, .. } = self;
        let (focus, known, outliers) = (self.focus(), judge.known(), &judge.best().misfit.outliers);
        let inliers = (!outliers.is_empty()).then(|| setting.sample.data.without(outliers));
        let run = |number: usize, is_needless: &dyn Fn() -> bool| {
            if number > 0 && setting.deadline.reached().is_some() {
                return Findings::default();
            }
            let mut chance = Chance::new(self.seed, 1 + number as u64);
            let is_narrow = number > 2 && chance.happens(0.6);
            let palette = Palette::new(setting.sample, focus.columns(is_narrow, &mut chance), chance);
            let data = inliers.as_ref().filter(|_| number % 2 == 1).unwrap_or(&setting.sample.data);
            Expedition::new(*setting, self.plan(number, data, &known, palette.columns.len()), palette).run(is_needless)
        };
        until_success(numbers, run, |findings| findings.solved_at.is_some())
    }

    fn plan<'a>(&'a self, number: usize, data: &'a Dataset, known: &'a [Net], columns: usize) -> Plan<'a> {
        let judge = &self.judge;
        let (is_first, is_noisy) = (number == 0, judge.is_at_noise_floor || judge.teacher.is_some());
        let scale = if number % 4 == 2 && !judge.is_at_noise_floor { Scale::Relative { knee: 1.0 } } else { judge.scale };
        let plan = Plan {
            data,
            scale,
            is_noisy,
            rows: if is_noisy { 200 } else { 64 },
            recipes: if is_first { &Recipe::PLAIN } else { &[Recipe::Random, Recipe::Learned, Recipe::Random] },
            rounds: if is_first { 2 } else { (9 + number).min(30) },
            cap: (CAPS[number % CAPS.len()] * usual_cost(columns)).min(48.0).min(self.goal_cost),
            exact_variance: self.setting.sample.exact_variance(scale),
            goal_cost: self.goal_cost.min(SHORT * usual_cost(columns)),
            inherited: if number % 2 == 1 || is_first { [&self.guesses, known].concat() } else { Vec::new() },
            known,
        };
        // At the noise floor, what is left to find is a shorter net.
        let cap = if judge.is_at_noise_floor { plan.cap.min(judge.best().net.cost() + 6.0) } else { plan.cap };
        // What looks like noise may be a fast wave, so some expeditions still see the data itself.
        match judge.teacher.as_ref().filter(|_| number % 7 != 4) {
            Some(teacher) => Plan {
                data: &teacher.data,
                scale: judge.scale,
                rows: 64,
                recipes: if number % 8 == 3 { &Recipe::PLAIN } else { plan.recipes },
                exact_variance: teacher.uncertainty(),
                goal_cost: 0.0,
                cap,
                ..plan
            },
            None => Plan { cap, ..plan },
        }
    }
}
