//! The one rule by which nets and finished equations are ranked: the nats that it takes to write down the equation
//! and then the data, and what the equation pays for being a risky choice.

mod clutter;
mod fragility;
mod front;
pub mod numbers;
mod prior;
mod risk;
mod threading;

pub use front::{Place, front};
pub use prior::{description_length, learn_prior, with_catalogue};
pub use risk::{Risks, lawlessness};

use crate::expr::Expr;
use crate::objective::Misfit;

/// The size that a net has once it is simplified, for each unit of its cost.
const NODES_PER_COST: f64 = 5.0 / 3.0;

/// The prior and the evidence are both approximate, and so overstate the odds. Measured on the tuning laws, by the
/// probability that the law gets.
const TEMPERATURE: f64 = 1.4;

/// In nats. The least total wins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// The residuals and the digits of the fitted numbers.
    pub misfit: f64,
    /// The equation's form.
    pub prior: f64,
    /// What it seems to gain by fitting the rounding of the table's inputs.
    pub unearned: f64,
    /// Poles, terms that rest on few rows, and waves that stand in for something else.
    pub risk: f64,
    /// Length where there is no law to find: a matter of taste.
    pub clutter: f64,
}

/// How far an equation has come. That decides only how its size is counted.
#[derive(Clone, Copy)]
pub enum Stage {
    /// As a net of this cost has it, with a decimal for every weight.
    Net {
        cost: f64,
    },
    Finished,
}

/// What is known of a table when its equations are ranked.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub risks: &'a Risks,
    /// The share of the target's variance that the best equation leaves.
    pub unexplained: f64,
    /// The variance that the rounding of the inputs would leave if the best equation were the law.
    pub floor: f64,
    /// Under this variance, an equation is exact.
    pub exact_variance: f64,
}

impl Score {
    pub const HOPELESS: Self = Self { misfit: f64::INFINITY, prior: 0.0, unearned: 0.0, risk: 0.0, clutter: 0.0 };

    /// Where nothing is known yet of the best equation, and so nothing of the risks.
    pub fn plain(misfit: f64, prior: f64) -> Self {
        Self { misfit, prior, ..Self::default() }
    }

    /// What the data and the prior alone say.
    pub fn evidence(self) -> f64 {
        self.misfit + self.unearned + self.prior
    }

    pub fn total(self) -> f64 {
        self.evidence() + self.risk + self.clutter
    }
}

/// Those of equations with these total scores. Where none is finite, they are equal.
pub fn probabilities(totals: &[f64]) -> Vec<f64> {
    let least = totals.iter().copied().fold(f64::INFINITY, f64::min);
    let odds = |total: &f64| if least.is_finite() { ((least - total) / TEMPERATURE).exp() } else { 1.0 };
    let all: f64 = totals.iter().map(odds).sum();
    totals.iter().map(|total| odds(total) / all).collect()
}

impl Scorer<'_> {
    /// `misfit` is on this many `rows`.
    pub fn score(&self, expr: &Expr, stage: Stage, misfit: &Misfit, rows: usize) -> Score {
        let prior = description_length(expr);
        let unearned = misfit.unearned_nats(rows, self.floor, self.exact_variance);
        Score { misfit: misfit.nats, prior, unearned, ..self.risks_of(expr, stage, rows) }
    }

    /// Only the risk and the clutter.
    pub fn risks_of(&self, expr: &Expr, stage: Stage, rows: usize) -> Score {
        let (size, stand_ins) = match stage {
            // Whether a net's frequency was fitted or is exact shows only once it is rounded.
            Stage::Net { cost } => (NODES_PER_COST * cost, 0.0),
            Stage::Finished => (expr.size() as f64, self.risks.price_of_stand_ins(expr)),
        };
        let risk = self.risks.price(expr, rows, self.unexplained) + stand_ins;
        Score { risk, clutter: clutter::price(size, rows, self.unexplained), ..Score::default() }
    }
}
