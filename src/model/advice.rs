//! Where to measure next, so as to tell the likely equations apart.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use ordered_float::OrderedFloat;

use super::forecast::{Forecast, Member};
use super::{Input, Model};
use crate::numeric::stats::roundest;
use crate::runtime::{Chance, EVEN};

/// With this probability an equation has no rivals to speak of.
const SETTLED: f64 = 0.9;
const ROWS: usize = 5;
const MOST_MEMBERS: usize = 5;
/// The rows to choose among, and how far outside its range an input of theirs may lie, as a share of that range.
const CANDIDATES: usize = 128;
const REACH: f64 = 0.25;
/// An input may move by this share of its range to become a round number.
const ROUNDING: f64 = 0.01;

impl Model {
    /// Five rows, in or near the fitted ranges, that would best tell the listed equations apart; none where one of
    /// them is nearly certain. Each has a value for every one of [`Model::inputs`], of which [`Model::uses`] matter.
    pub fn measure_next(&self) -> Vec<Vec<f64>> {
        let Ok(ensemble) = self.ensemble() else { return Vec::new() };
        let members = ensemble
            .members
            .iter()
            .k_largest_by_key(MOST_MEMBERS, |member| OrderedFloat(member.probability))
            .collect_vec();
        if members.len() < 2 || members[0].probability >= SETTLED {
            return Vec::new();
        }
        let mut chance = Chance::new(0, 0);
        let columns = self
            .inputs()
            .iter()
            .map(|input| (0..CANDIDATES).map(|_| input.candidate(&mut chance)).collect_vec())
            .collect_vec();
        let forecasts =
            members.iter().map(|&member| (member, member.forecast(ensemble.scale, &columns, CANDIDATES))).collect_vec();
        let has_values =
            |&row: &usize| forecasts.iter().all(|(_, own)| (own.centres[row] + own.root.row(row).norm()).is_finite());
        let (candidates, mut chosen) = ((0..CANDIDATES).filter(has_values).collect_vec(), Vec::new());
        for _ in 0..ROWS {
            let confusion_with = |&&row: &&usize| {
                let rows = [&chosen[..], &[row]].concat();
                OrderedFloat(forecasts.iter().array_combinations().map(|pair| confusion(pair, &rows)).sum::<f64>())
            };
            chosen.extend(candidates.iter().min_by_key(confusion_with));
        }
        let rows = chosen.into_iter().map(|row: usize| columns.iter().map(|column| column[row]).collect_vec());
        rows.sorted_by_cached_key(|row| self.uses().into_iter().map(|index| OrderedFloat(row[index])).collect_vec())
            .collect()
    }
}

/// Bhattacharyya's bound on the chance of taking one equation for the other after measuring these `rows`. What their
/// constants could make up for tells nothing.
fn confusion([(a, first), (b, second)]: [&(&Member, Forecast); 2], rows: &[usize]) -> f64 {
    let shared = |own: &Forecast, i: usize, j: usize| own.root.row(rows[i]).dot(&own.root.row(rows[j]));
    let covariance = DMatrix::from_fn(rows.len(), rows.len(), |i, j| {
        (shared(first, i, j) + shared(second, i, j) + f64::from(i == j) * (a.noise_variance + b.noise_variance)) / 2.0
    });
    let gaps = DVector::from_iterator(rows.len(), rows.iter().map(|&row| first.centres[row] - second.centres[row]));
    let distance = covariance.cholesky().map_or(0.0, |factor| gaps.dot(&factor.solve(&gaps)));
    (a.probability * b.probability).sqrt() * (-distance / 8.0).exp()
}

impl Input {
    /// Curves part most at the ends, so half of the candidates lie there.
    fn candidate(&self, chance: &mut Chance) -> f64 {
        let place = if chance.happens(EVEN) {
            chance.pick(&[-REACH, 1.0 + REACH])
        } else {
            chance.between(-REACH, 1.0 + REACH)
        };
        // Zero itself may be out of an instrument's reach, and a switch has no further values.
        let (low, high) = match (self.low, self.high) {
            (low, high) if self.is_whole && high - low <= 1.0 => (low, high),
            (low, high) => {
                (if low >= 0.0 { low / 2.0 } else { f64::MIN }, if high <= 0.0 { high / 2.0 } else { f64::MAX })
            }
        };
        let near = |shift: f64| self.at(place + shift).clamp(low, high);
        let round = roundest(near(0.0), near(-ROUNDING)..=near(ROUNDING)).unwrap_or(near(0.0));
        if self.is_whole { round.round() } else { round }
    }
}
