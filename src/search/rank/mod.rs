//! Ranks what the restarts found by description length, on many more rows than they saw.

mod calibration;
mod race;
mod ranked;
mod surrogate;

use itertools::Itertools;

pub use ranked::{Ranked, freedom};

use super::Setting;
use super::rank::surrogate::Surrogate;
use super::sample::Sample;
use super::tuning::rank::*;
use super::vary::prune::{prunings, snaps};
use crate::data::Dataset;
use crate::engine::sparse::{Rows, predict};
use crate::net::{Net, Term};
use crate::objective::{Misfit, Scale};
use crate::score::{Risks, Score};

pub struct Judge<'a> {
    setting: Setting<'a>,
    pub scale: Scale,
    /// Under this variance, a net is exact to the digits of the table.
    pub exact_variance: f64,
    /// The variance that the rounding of the table's inputs would leave if the best net were the law.
    floor: f64,
    /// Present where the data is noisy and has many rows.
    pub surrogate: Option<Surrogate>,
    /// Whether the best net's residuals look like noise.
    pub is_at_noise_floor: bool,
    risks: &'a Risks,
    /// The share of the variance that is noise, once that is known; else zero.
    pub unexplained: f64,
    /// Size against error in the heat, cheapest first.
    pub front: Vec<Ranked>,
    /// Likeliest first; never empty.
    pub finalists: Vec<Ranked>,
}

impl<'a> Judge<'a> {
    pub fn new(setting: Setting<'a>, risks: &'a Risks) -> Self {
        let scale = Scale::Relative { knee: 1.0 };
        let exact_variance = setting.sample.exact_variance(scale);
        let finalists =
            vec![Ranked { net: Term::constant(1.0).into(), misfit: Misfit::HOPELESS, score: Score::HOPELESS }];
        Self {
            setting,
            scale,
            exact_variance,
            floor: 0.0,
            surrogate: None,
            is_at_noise_floor: false,
            risks,
            unexplained: 0.0,
            front: Vec::new(),
            finalists,
        }
    }

    pub fn sample(&self) -> &Sample {
        self.setting.sample
    }

    pub fn best(&self) -> &Ranked {
        &self.finalists[0]
    }

    pub fn is_exact(&self) -> bool {
        let misfit = &self.best().misfit;
        misfit.variance <= self.exact_variance && !misfit.has_signal_for_outliers(&self.setting.sample.data)
    }

    /// The best net, unless it is a long approximation, which takes in any column for a tiny gain.
    /// Then the cheapest that gets most of the way.
    pub fn plain_net(&self) -> &Net {
        let ends = self.front.first().zip(self.front.last()).filter(|_| !self.is_at_noise_floor);
        let bar = ends.map_or(0.0, |(first, last)| first.misfit.variance.powf(0.4) * last.misfit.variance.powf(0.6));
        &self.front.iter().find(|entrant| entrant.misfit.variance <= bar).unwrap_or(self.best()).net
    }

    /// Whether another function is about as likely as the best. A law leads by more, so both may be look-alikes.
    pub fn is_undecided(&self) -> bool {
        let (best, rows) = (self.best(), self.setting.sample.data.rows() as f64);
        let is_another = |other: &&Ranked| rows * (other.misfit.variance / best.misfit.variance).ln().abs() > SAME;
        self.finalists.iter().find(is_another).is_some_and(|other| other.length() < best.length() + CLEAR_LEAD)
    }

    /// Whether the best net is as close as the rounding of the table's inputs allows, short of being exact.
    pub fn is_within_rounding(&self) -> bool {
        self.best().misfit.variance < self.floor && !self.is_exact()
    }

    /// The best finalists, then the front from its closest net down.
    pub fn known(&self) -> Vec<Net> {
        self.finalists
            .iter()
            .take(if self.is_at_noise_floor { FINALISTS } else { 2 })
            .chain(self.front.iter().rev())
            .map(|entrant| entrant.net.clone())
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

    pub fn predictions(&self, net: &Net, data: &Dataset) -> Vec<f64> {
        predict(std::slice::from_ref(net), &Rows::new(self.scale.on(data))).remove(0)
    }
}
