//! Ranks what the expeditions found by description length, on many more rows than they saw.

use itertools::Itertools;
use rayon::prelude::*;

use super::Setting;
use super::prune::{prunings, snaps};
use super::trainer::{Course, train_all};
use crate::data::Dataset;
use crate::network::sparse::{Activation, Net, Rows, Term, predict};
use crate::noise::{Misfit, Scale};

/// Nats for each unit of a net's cost: the price of having been chosen among many.
const NATS_PER_COST: f64 = 2.0;
/// Further nats for a sine or cosine, whose frequency alone can thread a small table.
const NATS_PER_WAVE: f64 = 3.0;
/// The rows of the first heat, which every candidate runs.
const HEAT_ROWS: usize = 512;
const HEAT_COURSE: Course = Course { steps: 5, damping: 1e-5 };
const FINAL_COURSE: Course = Course { steps: 3, damping: 1e-7 };
/// How many of the likeliest go on from the heat to all the rows.
const FINALISTS: usize = 6;

#[derive(Clone)]
pub struct Contender {
    pub net: Net,
    pub misfit: Misfit,
    /// The description length of the net and the data, in nats.
    pub length: f64,
}

pub struct Judge<'a> {
    setting: Setting<'a>,
    pub scale: Scale,
    /// The first rows of the sample, which is in random order.
    heat_data: Dataset,
    /// Size against error in the heat, cheapest first.
    pub front: Vec<Contender>,
    /// Likeliest first; never empty.
    pub finalists: Vec<Contender>,
    /// Under this variance, a net is exact to the digits of the table.
    pub exact_variance: f64,
}

impl<'a> Judge<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let data = &setting.sample.data;
        let heat_data = data.select(&(0..HEAT_ROWS.min(data.rows())).collect_vec());
        let scale = Scale::Relative { knee: 1.0 };
        let exact_variance = scale.exact_variance(&heat_data);
        let mut judge = Self { setting, scale, heat_data, front: Vec::new(), finalists: Vec::new(), exact_variance };
        judge.finalists = judge.score(vec![Term::constant(1.0).into()], &judge.heat_data);
        judge.finalists[0].length = f64::INFINITY;
        judge
    }

    pub fn best(&self) -> &Contender {
        &self.finalists[0]
    }

    pub fn is_exact(&self) -> bool {
        self.best().misfit.variance <= self.exact_variance
    }

    /// Takes in new candidates, and prunes the best for as long as that pays.
    pub fn review(&mut self, candidates: Vec<Net>) {
        self.race(candidates);
        let mut pruned = None;
        while pruned != Some(self.best().net.key()) && self.setting.deadline.reached().is_none() {
            let best = &self.best().net;
            pruned = Some(best.key());
            self.race([snaps(best), prunings(best)].concat());
        }
    }

    /// Chooses the scale anew from the best net's residuals, and ranks every net under it.
    pub fn rescale(&mut self) {
        let scale = Scale::likeliest(&self.heat_data, &self.predictions(&self.best().net, &self.heat_data));
        if scale != self.scale {
            (self.scale, self.exact_variance) = (scale, scale.exact_variance(&self.heat_data));
            let nets = self.finalists.iter().chain(&self.front).map(|contender| contender.net.clone()).collect();
            self.front.clear();
            self.finalists.truncate(1);
            self.finalists[0].length = f64::INFINITY;
            self.race(nets);
        }
    }

    pub fn predictions(&self, net: &Net, data: &Dataset) -> Vec<f64> {
        predict(std::slice::from_ref(net), &Rows::new(data, self.scale, self.setting.device)).remove(0)
    }

    fn race(&mut self, candidates: Vec<Net>) {
        let candidates = candidates.into_iter().filter_map(|net| self.setting.admissible(net)).collect();
        let heat = self.train_and_score(candidates, &self.heat_data, HEAT_COURSE);
        self.front = pareto_front(std::mem::take(&mut self.front).into_iter().chain(heat.iter().cloned()));

        let data = &self.setting.sample.data;
        let promoted = self.promoted(heat);
        let scored = if data.rows() == self.heat_data.rows() {
            promoted
        } else if promoted.first().is_some_and(|first| first.misfit.variance <= self.exact_variance) {
            self.score(vec![promoted[0].net.clone()], data)
        } else {
            self.train_and_score(promoted.into_iter().map(|contender| contender.net).collect(), data, FINAL_COURSE)
        };
        let all = scored.into_iter().chain(std::mem::take(&mut self.finalists));
        let ranked = all.sorted_by(|a, b| a.length.total_cmp(&b.length));
        self.finalists = ranked.unique_by(|contender| contender.net.key()).take(FINALISTS).collect();
    }

    /// The likeliest of a heat, and those that more rows would favour, unless they are far behind.
    fn promoted(&self, heat: Vec<Contender>) -> Vec<Contender> {
        let growth = self.setting.sample.data.rows() as f64 / self.heat_data.rows() as f64;
        let projected = |contender: &Contender| contender.misfit.nats * growth + contender.length - contender.misfit.nats;
        let least_variance = self.front.last().map_or(f64::INFINITY, |closest| closest.misfit.variance);
        let hopeful = heat.iter().filter(|contender| growth == 1.0 || contender.misfit.variance < 1.5 * least_variance);
        let likeliest = hopeful.clone().sorted_by(|a, b| a.length.total_cmp(&b.length));
        let closest = hopeful.sorted_by(|a, b| projected(a).total_cmp(&projected(b)));
        likeliest.interleave(closest).unique_by(|contender| contender.net.key()).take(FINALISTS).cloned().collect()
    }

    /// Where the best net has outliers, every net is trained both with and without them.
    fn train_and_score(&self, nets: Vec<Net>, data: &Dataset, course: Course) -> Vec<Contender> {
        let train = |nets: Vec<Net>, data: &Dataset| {
            let rows = Rows::new(data, self.scale, self.setting.device);
            train_all(nets, &rows, course, self.setting.deadline).into_iter().map(|trained| trained.net)
        };
        let outliers = &self.best().misfit.outliers;
        let has_outliers = outliers.first().is_some_and(|&row| row < data.rows());
        let robust = has_outliers.then(|| train(nets.clone(), &data.without(outliers)));
        let scored = self.score(train(nets, data).chain(robust.into_iter().flatten()).collect(), data);
        scored.into_iter().filter(|contender| contender.length.is_finite()).collect()
    }

    fn score(&self, nets: Vec<Net>, data: &Dataset) -> Vec<Contender> {
        let rows = Rows::new(data, self.scale, self.setting.device);
        let score = |net: Net| {
            let predicted = predict(std::slice::from_ref(&net), &rows).remove(0);
            let misfit = Misfit::of(&self.scale.residuals(data, &predicted), freedom(&net), self.exact_variance);
            let is_wave = |activation| matches!(activation, Activation::Sin | Activation::Cos);
            let waves = net.all_blocks().iter().filter(|block| is_wave(block.activation)).count();
            let length = misfit.nats + NATS_PER_COST * net.cost() + NATS_PER_WAVE * waves as f64;
            Contender { net, misfit, length }
        };
        nets.into_par_iter().map(score).collect()
    }
}

/// The trained numbers, less the scale of each inner sum, which its term's weight could absorb.
fn freedom(net: &Net) -> usize {
    net.width() - net.all_blocks().iter().skip(1).filter(|block| block.activation == Activation::Identity).count()
}

fn pareto_front(contenders: impl Iterator<Item = Contender>) -> Vec<Contender> {
    let cheapest_first = contenders.sorted_by(|a, b| a.net.cost().total_cmp(&b.net.cost()).then(a.length.total_cmp(&b.length)));
    let mut bar = f64::INFINITY;
    cheapest_first.filter(|contender| contender.misfit.variance < 0.99 * bar && { bar = contender.misfit.variance; true }).collect()
}
