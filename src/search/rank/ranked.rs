//! A trained net with its description length, and the front that such nets form.

use itertools::Itertools;

use super::Judge;
use crate::net::{Activation, Net};
use crate::objective::Misfit;
use crate::score::{OVERFITTED, price_of_clutter, price_of_functions};
use crate::search::tuning::ranked::*;

#[derive(Clone)]
pub struct Ranked {
    pub net: Net,
    pub misfit: Misfit,
    /// The description length of the net and the data, in nats.
    pub length: f64,
    /// The part of that which is a matter of taste. The front ignores it, since the surrogate needs long nets.
    pub(super) clutter: f64,
}

impl Judge<'_> {
    pub(super) fn entrant(&self, net: Net, misfit: Misfit, rows: usize) -> Ranked {
        let expr = self.setting.sample.extract(&net);
        let unearned = misfit.unearned_nats(rows, self.floor, self.exact_variance);
        let risk = price_of_functions(&expr) + self.risks.price(&expr, rows, self.unexplained);
        let clutter = price_of_clutter(NODES_PER_COST * net.cost(), rows, self.unexplained);
        Ranked { length: misfit.nats + unearned + NATS_PER_COST * net.cost() + risk + clutter, clutter, net, misfit }
    }
}

/// The trained numbers, less the scale of each inner sum, which its term's weight could absorb.
pub fn freedom(net: &Net) -> usize {
    net.width() - net.all_blocks().iter().skip(1).filter(|block| block.activation == Activation::Identity).count()
}

pub fn pareto_front(entrants: impl Iterator<Item = Ranked>) -> Vec<Ranked> {
    let mut front: Vec<Ranked> = Vec::new();
    for entrant in entrants.sorted_by(|a, b| a.net.cost().total_cmp(&b.net.cost()).then(a.length.total_cmp(&b.length)))
    {
        let leads = |last: &Ranked| {
            let is_closer = entrant.misfit.variance < 0.99 * last.misfit.variance;
            let shortest = front.iter().map(|cheaper| cheaper.length - cheaper.clutter).fold(f64::INFINITY, f64::min);
            entrant.length - entrant.clutter < shortest + if is_closer { OVERFITTED } else { 0.0 }
        };
        if front.last().is_none_or(leads) {
            front.push(entrant);
        }
    }
    front
}
