//! The search for a sparse net: waves of expeditions, each wave reviewed by a judge.
//!
//! An expedition depends only on the seed, its number and the waves before its own. So the result
//! is the same at any thread count, unless the clock ends the search.

mod atoms;
mod chance;
mod expedition;
mod focus;
mod growth;
mod judge;
mod moves;
mod palette;
mod pool;
mod power_law;
mod prune;
mod sample;
mod seeds;
mod trainer;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use rayon::prelude::*;

pub use chance::Chance;
use expedition::{Expedition, Findings, Plan};
use focus::Focus;
use judge::Judge;
use palette::Palette;
use pool::MAX_COST;
use sample::Sample;
use seeds::Recipe;

use crate::data::Dataset;
use crate::expr::Expr;
use crate::monitor::{Deadline, Stop};
use crate::network::Device;
use crate::network::sparse::Net;
use crate::noise::Scale;
use crate::residuals::Residuals;

const MAX_DEPTH: usize = 5;
/// The caps on a parent's cost that expeditions take in turn.
const CAPS: [f64; 4] = [24.0, 36.0, 18.0, 48.0];

/// What a search hands on, in the table's own units.
pub struct Outcome {
    /// The likeliest equations, best first; never empty.
    pub finalists: Vec<Expr>,
    /// Size against error, smallest first.
    pub front: Vec<Expr>,
    pub scale: Scale,
    pub stop: Stop,
}

/// What stays the same throughout a search.
#[derive(Clone, Copy)]
struct Setting<'a> {
    sample: &'a Sample,
    device: Device,
    deadline: Deadline<'a>,
}

impl Setting<'_> {
    /// The net in tidy form, if it may be trained.
    fn admissible(&self, net: Net) -> Option<Net> {
        let net = net.tidy(&self.sample.is_signed);
        let is_finite = net.all_terms().iter().all(|term| term.weight.is_finite());
        (is_finite && !net.terms.is_empty() && net.depth() <= MAX_DEPTH && net.cost() < MAX_COST).then_some(net)
    }
}

/// Searches `data`, whose rows are in random order. The expeditions end at `deadline`, and the
/// judge at `last_deadline`.
pub fn search(data: Dataset, seed: u64, device: Device, deadline: Deadline, last_deadline: Deadline) -> Outcome {
    let sample = Sample::new(data);
    let setting = Setting { sample: &sample, device, deadline };
    let judge = Judge::new(Setting { deadline: last_deadline, ..setting });
    let mut search = Search { setting, seed, judge, goal_cost: MAX_COST, work: 0, work_at_last_gain: 0 };
    let stop = search.run();
    let Judge { finalists, front, scale, .. } = search.judge;
    let extract = |contenders: Vec<judge::Contender>| contenders.iter().map(|contender| sample.extract(&contender.net)).collect();
    Outcome { finalists: extract(finalists), front: extract(front), scale: scale.times(sample.target_unit), stop }
}

struct Search<'a> {
    setting: Setting<'a>,
    seed: u64,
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
        let mut first = 0;
        for wave in 0.. {
            // The first expedition only sows. Later waves widen, so that many cores have work.
            let count = [1, 2, 2, 2, 4, 4, 4, 8, 8].get(wave).copied().unwrap_or(16);
            let findings = self.wave(first..first + count);
            first += count;
            self.work += findings.iter().map(|found| found.work).sum::<usize>();
            let before = self.judge.best().length;
            self.judge.review(findings.into_iter().flat_map(|found| found.nets).collect());
            if self.judge.best().length < before - 3.0 {
                self.work_at_last_gain = self.work;
            }
            let best = self.setting.sample.extract(&self.judge.best().net);
            self.setting.deadline.monitor.show(crate::algebra::preview(&best, self.setting.sample.data.names()));
            if let Some(stop) = self.verdict() {
                return stop;
            }
            if !self.judge.is_exact() {
                self.judge.rescale();
            }
        }
        unreachable!("the waves never run out")
    }

    fn verdict(&mut self) -> Option<Stop> {
        let best = &self.judge.best().net;
        if self.judge.is_exact() {
            // A long exact net may be a series for a short one: look for that before stopping.
            let is_short = best.cost() < 10.0 + 3.0 * best.columns().len() as f64;
            if is_short || best.cost() > self.goal_cost || self.setting.deadline.reached().is_some() {
                return Some(Stop::Exact);
            }
            self.goal_cost = best.cost() - 0.25;
        }
        let patience = 1e7 * (best.cost() / 6.0).exp().min(100.0) * (self.setting.sample.data.rows() as f64 / 64.0).min(1.0);
        let is_stalled = (self.work - self.work_at_last_gain) as f64 > patience;
        self.setting.deadline.reached().or(is_stalled.then_some(Stop::Stalled))
    }

    /// Runs expeditions in order, side by side. Those after the first that finds the law are dropped.
    fn wave(&self, numbers: Range<usize>) -> Vec<Findings> {
        let Self { setting, judge, .. } = self;
        let (best, data) = (judge.best(), &setting.sample.data);
        let residuals = judge.scale.residuals(data, &judge.predictions(&best.net, data));
        let focus = Focus::new(setting.sample, best.net.columns(), &Residuals::new(data, &residuals));
        let inliers = (!best.misfit.outliers.is_empty()).then(|| data.without(&best.misfit.outliers));
        let solver = AtomicUsize::new(usize::MAX);
        let run = |number: usize| {
            let is_cancelled = || solver.load(Relaxed) < number;
            if is_cancelled() || setting.deadline.reached().is_some() && number > 0 {
                return None;
            }
            let mut chance = Chance::new(self.seed, 1 + number as u64);
            let is_narrow = number > 2 && chance.happens(0.6);
            let palette = Palette::new(setting.sample, focus.columns(is_narrow, &mut chance), chance);
            let data = inliers.as_ref().filter(|_| number % 2 == 1).unwrap_or(data);
            let findings = Expedition::new(*setting, self.plan(number, data), palette).run(is_cancelled);
            if findings.is_solved {
                solver.fetch_min(number, Relaxed);
            }
            Some((number, findings))
        };
        let findings: Vec<_> = numbers.par_bridge().filter_map(run).collect();
        let needed = findings.into_iter().filter(|(number, _)| *number <= solver.load(Relaxed));
        needed.sorted_by_key(|(number, _)| *number).map(|(_, findings)| findings).collect()
    }

    fn plan<'a>(&'a self, number: usize, data: &'a Dataset) -> Plan<'a> {
        let judge = &self.judge;
        let known = judge.front.iter().chain(&judge.finalists).map(|contender| contender.net.clone());
        let inherits = number % 2 == 1;
        Plan {
            data,
            scale: if number % 4 == 2 { Scale::Relative { knee: 1.0 } } else { judge.scale },
            rows: 64,
            recipes: if number == 0 { [Recipe::FewMonomials, Recipe::ManyMonomials, Recipe::Waves] } else { [Recipe::Random; 3] },
            rounds: if number == 0 { 2 } else { (10 + 2 * number).min(40) },
            cap: CAPS[(number + 3) / 2 % 4],
            goal_cost: self.goal_cost,
            exact_variance: judge.exact_variance,
            inherited: if inherits { known.collect() } else { Vec::new() },
            best: (number > 0).then(|| &judge.best().net),
        }
    }
}
