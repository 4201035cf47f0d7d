//! Ranks what the expeditions found by description length, on many more rows than they saw.

use itertools::Itertools;
use rayon::prelude::*;

use super::Setting;
use super::palette::Palette;
use super::prune::{prunings, snaps};
use super::sample::Sample;
use super::teacher::{self, Teacher};
use super::trainer::{Trainee, train_all};
use crate::data::Dataset;
use crate::network::sparse::{Activation, Net, Rows, Term, predict};
use crate::noise::{Misfit, Scale};
use crate::prudence::{Prudence, price_of_clutter, price_of_waves};
use crate::residuals::Residuals;
use crate::stats::sum_of_squares;

/// Nats for each unit of a net's cost: the price of having been chosen among many.
const NATS_PER_COST: f64 = 2.0;
/// The size that a net has once it is simplified, for each unit of its cost.
const NODES_PER_COST: f64 = 1.7;
/// The rows of the heat, which every candidate runs: of the data, or of a teacher.
const HEAT_ROWS: usize = 512;
const TAUGHT_HEAT_ROWS: usize = 192;
const HEAT_STEPS: usize = 6;
const FINAL_STEPS: usize = 2;
/// How many of the likeliest go on from the heat to all the rows.
const FINALISTS: usize = 6;
/// A net this many nats behind the best in the heat does not catch up.
const HOPELESS: f64 = 40.0;
/// A dearer net that is this many nats behind a cheaper one is closer only because it fits the noise.
const OVERFITTED: f64 = 8.0;

#[derive(Clone)]
pub struct Contender {
    pub net: Net,
    pub misfit: Misfit,
    /// The description length of the net and the data, in nats.
    pub length: f64,
    /// The part of that which is a matter of taste. The front ignores it, since the teacher needs long nets.
    clutter: f64,
}

pub struct Judge<'a> {
    setting: Setting<'a>,
    pub scale: Scale,
    /// Under this variance, a net is exact to the digits of the table.
    pub exact_variance: f64,
    /// Present where the data is noisy and has many rows.
    pub teacher: Option<Teacher>,
    /// Whether the best net's residuals look like noise.
    pub is_at_noise_floor: bool,
    prudence: &'a Prudence,
    /// The share of the variance that is noise, once that is known; else zero.
    pub unexplained: f64,
    /// Size against error in the heat, cheapest first.
    pub front: Vec<Contender>,
    /// Likeliest first; never empty.
    pub finalists: Vec<Contender>,
}

impl<'a> Judge<'a> {
    pub fn new(setting: Setting<'a>, prudence: &'a Prudence) -> Self {
        let scale = Scale::Relative { knee: 1.0 };
        let exact_variance = setting.sample.exact_variance(scale);
        let misfit = Misfit { nats: f64::INFINITY, variance: f64::INFINITY, outliers: Vec::new() };
        let finalists =
            vec![Contender { net: Term::constant(1.0).into(), misfit, length: f64::INFINITY, clutter: 0.0 }];
        Self {
            setting,
            scale,
            exact_variance,
            teacher: None,
            is_at_noise_floor: false,
            prudence,
            unexplained: 0.0,
            front: Vec::new(),
            finalists,
        }
    }

    pub fn sample(&self) -> &Sample {
        self.setting.sample
    }

    pub fn best(&self) -> &Contender {
        &self.finalists[0]
    }

    pub fn is_exact(&self) -> bool {
        self.best().misfit.variance <= self.exact_variance
    }

    /// The best net, unless it is a long approximation, which takes in any column for a tiny gain.
    /// Then the cheapest that gets most of the way.
    pub fn plain_net(&self) -> &Net {
        let ends = self.front.first().zip(self.front.last()).filter(|_| !self.is_at_noise_floor);
        let bar = ends.map_or(0.0, |(first, last)| first.misfit.variance.powf(0.4) * last.misfit.variance.powf(0.6));
        &self.front.iter().find(|contender| contender.misfit.variance <= bar).unwrap_or(self.best()).net
    }

    /// The best finalists, then the front from its closest net down.
    pub fn known(&self) -> Vec<Net> {
        self.finalists
            .iter()
            .take(if self.is_at_noise_floor { FINALISTS } else { 2 })
            .chain(self.front.iter().rev())
            .map(|contender| contender.net.clone())
            .unique_by(Net::key)
            .collect()
    }

    /// Takes in new candidates, and prunes the best for as long as that pays.
    pub fn review(&mut self, candidates: Vec<Net>) {
        let mut pruned = Some(self.best().net.key());
        self.race(candidates);
        while pruned != Some(self.best().net.key()) && self.setting.deadline.reached().is_none() {
            let best = &self.best().net;
            pruned = Some(best.key());
            self.race([snaps(best), prunings(best)].concat());
        }
    }

    /// Learns the noise model anew from the best nets, and ranks every net under it.
    pub fn recalibrate(&mut self, palette: &mut Palette) {
        let (data, known) = (&self.setting.sample.data, self.known());
        let mut predicted = self.predictions(&known[0], data);
        let head = data.head(2 * HEAT_ROWS);
        let (scale, was_taught) = (Scale::likeliest(&head, &predicted[..head.rows()]), self.teacher.take().is_some());
        let is_rescaled = scale != self.scale;
        let Sample { precision, target_unit, .. } = self.setting.sample;
        let (best, own_scale) = (self.setting.sample.extract(&known[0]), scale.times(*target_unit));
        (self.scale, self.exact_variance) = (scale, precision.exact_variance_of(&best, own_scale));

        let (columns, outliers) = (known[0].columns(), &self.best().misfit.outliers);
        let data = data.without(outliers);
        outliers.iter().rev().for_each(|&row| _ = predicted.remove(row));
        let residuals = scale.residuals(&data, &predicted);
        let (squares, tests) = (sum_of_squares(&residuals), Residuals::new(&data, &residuals));
        let is_rounding = squares / (data.rows() as f64) < precision.floor(&best, own_scale);
        self.is_at_noise_floor = is_rounding || !tests.have_structure(&columns);
        let is_noisy = self.is_at_noise_floor || tests.are_mostly_noise(&columns);
        if is_noisy && data.rows() >= teacher::FEWEST_ROWS {
            let teacher = Teacher::new(&data, scale, &known, &predicted, palette);
            self.teacher =
                teacher.filter(|teacher| !Residuals::new(&data, &teacher.residuals).have_structure(&columns));
        }
        // A teacher that is clearly closer shows that something is left to find.
        self.is_at_noise_floor &=
            self.teacher.as_ref().is_none_or(|teacher| squares / teacher.noise() < data.rows() as f64 + HOPELESS);

        let unexplained = if is_noisy { squares / scale.spread(&data) } else { 0.0 };
        let are_lengths_stale =
            is_rescaled || is_rounding || (unexplained - self.unexplained).abs() > 0.2 * unexplained;
        if are_lengths_stale {
            self.unexplained = unexplained;
            self.finalists.truncate(1);
            self.finalists[0].length = f64::INFINITY;
        }
        if are_lengths_stale || was_taught || self.teacher.is_some() {
            self.front.clear();
            self.race(known);
        }
    }

    pub fn predictions(&self, net: &Net, data: &Dataset) -> Vec<f64> {
        predict(std::slice::from_ref(net), &Rows::new(data, self.scale)).remove(0)
    }

    fn race(&mut self, candidates: Vec<Net>) {
        let data = &self.setting.sample.data;
        let heat = self.heat(candidates.into_iter().filter_map(|net| self.setting.admissible(net)).collect());
        self.front = pareto_front(std::mem::take(&mut self.front).into_iter().chain(heat.iter().cloned()));
        let scored = if data.rows() <= HEAT_ROWS {
            heat
        } else {
            let promoted = self
                .promoted(heat)
                .map(|contender| (contender.misfit.variance <= self.exact_variance, contender.net))
                .collect_vec();
            match promoted.first() {
                Some((true, exact)) => self.score(vec![exact.clone()], data),
                _ => self.train_and_score(promoted.into_iter().map(|(_, net)| net).collect(), data, FINAL_STEPS),
            }
        };
        let ranked = scored
            .into_iter()
            .chain(std::mem::take(&mut self.finalists))
            .sorted_by(|a, b| a.length.total_cmp(&b.length));
        self.finalists = ranked.unique_by(|contender| contender.net.key()).take(FINALISTS).collect();
    }

    /// Trains on a few rows. A teacher's rows tell how each net would fare on all of the data.
    fn heat(&self, nets: Vec<Net>) -> Vec<Contender> {
        let Some(teacher) = &self.teacher else {
            return self.train_and_score(nets, &self.setting.sample.data.head(HEAT_ROWS), HEAT_STEPS);
        };
        let (rows, noise) = (teacher.data.rows(), teacher.noise());
        let project = |Contender { net, misfit, .. }| {
            let variance = noise + misfit.variance;
            self.contender(
                net.clone(),
                Misfit { nats: Misfit::nats(rows, freedom(&net), variance), variance, outliers: Vec::new() },
                rows,
            )
        };
        let data = teacher.data.head(TAUGHT_HEAT_ROWS);
        self.score(self.train(nets, &data, HEAT_STEPS), &data).into_iter().map(project).collect()
    }

    /// The likeliest of a heat, and those that more rows would favour, unless they have no chance.
    fn promoted(&self, heat: Vec<Contender>) -> impl Iterator<Item = Contender> {
        let rows = self.setting.sample.data.rows();
        let projected =
            |c: &Contender| Misfit::nats(rows, freedom(&c.net), c.misfit.variance) + c.length - c.misfit.nats;
        let bar = self
            .front
            .iter()
            .min_by(|a, b| a.length.total_cmp(&b.length))
            .map_or(f64::INFINITY, |best| best.length + HOPELESS);
        let is_known = |net: &Net, variance: f64| {
            self.finalists
                .iter()
                .any(|old| old.length.is_finite() && old.net.key() == net.key() && old.misfit.variance < 1.2 * variance)
        };
        let hopeful =
            heat.into_iter().filter(|new| new.length < bar && !is_known(&new.net, new.misfit.variance)).collect_vec();
        let closest = hopeful.iter().cloned().sorted_by(|a, b| projected(a).total_cmp(&projected(b)));
        let likeliest = hopeful.into_iter().sorted_by(|a, b| a.length.total_cmp(&b.length));
        likeliest.interleave(closest).unique_by(|contender| contender.net.key()).take(FINALISTS)
    }

    /// Where the best net has outliers, every net is trained both with and without them.
    fn train_and_score(&self, nets: Vec<Net>, data: &Dataset, steps: usize) -> Vec<Contender> {
        let outliers = &self.best().misfit.outliers;
        let has_outliers = outliers.first().is_some_and(|&row| row < data.rows());
        let robust = if has_outliers { self.train(nets.clone(), &data.without(outliers), steps) } else { Vec::new() };
        self.score([self.train(nets, data, steps), robust].concat(), data)
    }

    fn train(&self, nets: Vec<Net>, data: &Dataset, steps: usize) -> Vec<Net> {
        // Untrained, they can still be ranked, so an interruption loses nothing that was found.
        if self.setting.deadline.reached().is_some() {
            return nets;
        }
        let rows = Rows::new(data, self.scale);
        train_all(nets.into_iter().map(Trainee::warm).collect(), &rows, steps, self.setting.deadline)
            .into_iter()
            .map(|trained| trained.net)
            .collect()
    }

    /// Drops the nets that have no value on some row.
    fn score(&self, nets: Vec<Net>, data: &Dataset) -> Vec<Contender> {
        let predictions = predict(&nets, &Rows::new(data, self.scale));
        let score = |(net, predicted): (Net, Vec<f64>)| {
            let misfit = Misfit::of(&self.scale.residuals(data, &predicted), freedom(&net), self.exact_variance);
            self.contender(net, misfit, data.rows())
        };
        nets.into_par_iter().zip(predictions).map(score).filter(|contender| contender.length.is_finite()).collect()
    }

    fn contender(&self, net: Net, misfit: Misfit, rows: usize) -> Contender {
        let sample = self.setting.sample;
        let expr = sample.extract(&net);
        let unearned =
            sample.precision.unearned_nats(&expr, self.scale.times(sample.target_unit), misfit.variance, rows);
        let risk = price_of_waves(&expr) + self.prudence.price(&expr, rows, self.unexplained);
        let clutter = price_of_clutter(NODES_PER_COST * net.cost(), rows, self.unexplained);
        Contender { length: misfit.nats + unearned + NATS_PER_COST * net.cost() + risk + clutter, clutter, net, misfit }
    }
}

/// The trained numbers, less the scale of each inner sum, which its term's weight could absorb.
fn freedom(net: &Net) -> usize {
    net.width() - net.all_blocks().iter().skip(1).filter(|block| block.activation == Activation::Identity).count()
}

fn pareto_front(contenders: impl Iterator<Item = Contender>) -> Vec<Contender> {
    let mut front: Vec<Contender> = Vec::new();
    for contender in
        contenders.sorted_by(|a, b| a.net.cost().total_cmp(&b.net.cost()).then(a.length.total_cmp(&b.length)))
    {
        let leads = |last: &Contender| {
            let is_closer = contender.misfit.variance < 0.99 * last.misfit.variance;
            let shortest = front.iter().map(|cheaper| cheaper.length - cheaper.clutter).fold(f64::INFINITY, f64::min);
            contender.length - contender.clutter < shortest + if is_closer { OVERFITTED } else { 0.0 }
        };
        if front.last().is_none_or(leads) {
            front.push(contender);
        }
    }
    front
}
