//! A trained net with its score.

use super::Judge;
use crate::net::{Activation, Net};
use crate::objective::Misfit;
use crate::score::{Place, Score, Scorer, Stage};

#[derive(Clone)]
pub struct Ranked {
    pub net: Net,
    pub misfit: Misfit,
    pub score: Score,
}

impl Ranked {
    pub fn length(&self) -> f64 {
        self.score.total()
    }

    pub(super) fn place(&self) -> Place {
        Place { size: self.net.cost(), variance: self.misfit.variance, score: self.score }
    }
}

impl Judge<'_> {
    pub(super) fn entrant(&self, net: Net, misfit: Misfit, rows: usize) -> Ranked {
        let Self { risks, unexplained, floor, exact_variance, .. } = *self;
        let (expr, stage) = (self.setting.sample.extract(&net), Stage::Net { cost: net.cost() });
        Ranked {
            score: Scorer { risks, unexplained, floor, exact_variance }.score(&expr, stage, &misfit, rows),
            net,
            misfit,
        }
    }
}

/// The trained numbers, less the scale of each inner sum, which its term's weight could absorb.
pub fn freedom(net: &Net) -> usize {
    net.width() - net.all_blocks().iter().skip(1).filter(|block| block.activation == Activation::Identity).count()
}
