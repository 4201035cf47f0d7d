//! Races candidates: all run a heat on a few rows, and the likeliest go on to all the rows.

use itertools::Itertools;
use rayon::prelude::*;

use super::ranked::freedom;
use super::{Judge, Ranked};
use crate::data::Dataset;
use crate::engine::sparse::{Rows, predict};
use crate::net::Net;
use crate::objective::{Misfit, Replicates};
use crate::score::front;
use crate::search::trainer::{Trainee, train_all};
use crate::search::tuning::race::*;
use crate::search::tuning::rank::{FINALISTS, HOPELESS};

impl Judge<'_> {
    pub(super) fn race(&mut self, candidates: Vec<Net>) {
        let data = &self.setting.sample.data;
        let heat = self.heat(candidates.into_iter().filter_map(|net| self.setting.admissible(net)).collect());
        self.front = front(std::mem::take(&mut self.front).into_iter().chain(heat.iter().cloned()), Ranked::place);
        let scored = if data.rows() <= HEAT_ROWS {
            heat
        } else {
            let promoted = self
                .promoted(heat)
                .map(|entrant| (entrant.misfit.variance <= self.exact_variance, entrant.net))
                .collect_vec();
            match promoted.first() {
                Some((true, exact)) => self.score(vec![exact.clone()], data),
                _ => self.train_and_score(promoted.into_iter().map(|(_, net)| net).collect(), data, FINAL_STEPS),
            }
        };
        let ranked = scored
            .into_iter()
            .chain(std::mem::take(&mut self.finalists))
            .sorted_by(|a, b| a.length().total_cmp(&b.length()));
        self.finalists = ranked.unique_by(|entrant| entrant.net.key()).take(KEPT).collect();
    }

    /// Trains on a few rows. A surrogate's rows tell how each net would fare on all of the data.
    fn heat(&self, nets: Vec<Net>) -> Vec<Ranked> {
        let Some(surrogate) = &self.surrogate else {
            return self.train_and_score(nets, &self.setting.sample.data.head(HEAT_ROWS), HEAT_STEPS);
        };
        let (rows, noise) = (surrogate.data.rows(), surrogate.noise());
        let project = |Ranked { net, misfit, .. }| {
            let variance = noise + misfit.variance;
            self.entrant(net.clone(), Misfit::of_variance(rows, freedom(&net), variance), rows)
        };
        let data = surrogate.data.head(SURROGATE_HEAT_ROWS);
        self.score(self.train(nets, &data, HEAT_STEPS), &data).into_iter().map(project).collect()
    }

    /// The likeliest of a heat, and those that more rows would favour, unless they have no chance.
    fn promoted(&self, heat: Vec<Ranked>) -> impl Iterator<Item = Ranked> {
        let rows = self.setting.sample.data.rows();
        let projected =
            |c: &Ranked| Misfit::nats(rows, freedom(&c.net), c.misfit.variance) + c.length() - c.misfit.nats;
        let bar = self
            .front
            .iter()
            .min_by(|a, b| a.length().total_cmp(&b.length()))
            .map_or(f64::INFINITY, |best| best.length() + HOPELESS);
        let is_known = |net: &Net, variance: f64| {
            self.finalists.iter().any(|old| {
                old.length().is_finite() && old.net.key() == net.key() && old.misfit.variance < 1.2 * variance
            })
        };
        let hopeful =
            heat.into_iter().filter(|new| new.length() < bar && !is_known(&new.net, new.misfit.variance)).collect_vec();
        let closest = hopeful.iter().cloned().sorted_by(|a, b| projected(a).total_cmp(&projected(b)));
        let likeliest = hopeful.into_iter().sorted_by(|a, b| a.length().total_cmp(&b.length()));
        likeliest.interleave(closest).unique_by(|entrant| entrant.net.key()).take(FINALISTS)
    }

    /// Where the best net has outliers, every net is trained both with and without them.
    fn train_and_score(&self, nets: Vec<Net>, data: &Dataset, steps: usize) -> Vec<Ranked> {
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
        let rows = Rows::new(self.scale.on(data));
        train_all(nets.into_iter().map(Trainee::warm).collect(), &rows, steps, self.setting.deadline)
            .into_iter()
            .map(|trained| trained.net)
            .collect()
    }

    /// Drops the nets that have no value on some row.
    fn score(&self, nets: Vec<Net>, data: &Dataset) -> Vec<Ranked> {
        let replicates = Replicates::of(self.scale.on(data));
        let predictions = predict(&nets, &Rows::new(self.scale.on(data)));
        let score = |(net, predicted): (Net, Vec<f64>)| {
            let misfit = Misfit::among(
                replicates.as_ref(),
                &self.scale.on(data).residuals(&predicted),
                freedom(&net),
                self.exact_variance,
            );
            self.entrant(net, misfit, data.rows())
        };
        nets.into_par_iter().zip(predictions).map(score).filter(|entrant| entrant.length().is_finite()).collect()
    }
}
