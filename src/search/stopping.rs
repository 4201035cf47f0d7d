//! When a search ends, judged by work and not by the clock.

use super::rank::Judge;
use super::tuning::pool::MAX_COST;
use super::tuning::stopping::*;
use crate::runtime::Stop;
use crate::score::lawlessness;

/// Few laws in this many columns cost more.
pub fn usual_cost(columns: usize) -> f64 {
    7.0 + 3.0 * columns as f64
}

/// The multiple of the usual cost under which an exact net ends the search.
pub fn short_enough(judge: &Judge) -> f64 {
    if judge.exact_variance < FULL_PRECISION { SHORT.0 } else { SHORT.1 }
}

pub struct Patience {
    /// How many times the usual work may pass without progress.
    factor: f64,
    /// The work since the last progress, over that factor.
    idle_work: f64,
    /// Only an exact net of at most this cost is news.
    pub goal_cost: f64,
}

impl Patience {
    pub fn new(factor: f64) -> Self {
        Self { factor, idle_work: 0.0, goal_cost: MAX_COST }
    }

    /// Records a wave that took `work` and shortened the best description by `gain` nats.
    pub fn record(&mut self, work: usize, gain: f64) {
        self.idle_work = if gain > PROGRESS { 0.0 } else { self.idle_work + work as f64 / self.factor };
    }

    /// A net that is exact on a restart's few rows, but not on all, must not end every later one.
    pub fn raise_goal(&mut self, solved_at: f64) {
        self.goal_cost = self.goal_cost.min(solved_at - 0.25);
    }

    pub fn verdict(&mut self, judge: &Judge) -> Option<Stop> {
        let best = &judge.best().net;
        let excess = best.cost() / usual_cost(best.columns().len());
        if judge.is_exact() {
            self.goal_cost = self.goal_cost.min(SHORTER * best.cost());
            return (excess < short_enough(judge) || self.idle_work > PATIENCE_WHEN_EXACT * excess.powi(3))
                .then_some(Stop::Exact);
        }
        let (usual, least, most) = PATIENCE_AT_NOISE_FLOOR;
        let rows = judge.sample().data.rows() as f64;
        let patience = if judge.is_at_noise_floor {
            let doubt = if judge.is_undecided() && lawlessness(judge.unexplained) < 1.0 { UNDECIDED } else { 1.0 };
            (usual * excess * excess * doubt).clamp(least, most) * (rows / FEW_NOISY_ROWS).min(1.0).powi(2)
        } else {
            PATIENCE_WITH_STRUCTURE * (rows / FEW_ROWS).min(1.0)
        };
        (self.idle_work > patience).then_some(Stop::Stalled)
    }
}
