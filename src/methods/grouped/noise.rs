//! How large the errors of each group's rows are.

use itertools::{Itertools, izip};

use super::{Groups, Joint};
use crate::data::Dataset;
use crate::engine::GroupFit;
use crate::expr::Expr;
use crate::objective::{Objective, Scale};
use crate::search::Task;

/// The nats for each group's own size of noise, and the rows' worth of belief that it is the common one.
const OWN_NOISE: f64 = 1.5;
const COMMON_NOISE_ROWS: f64 = 4.0;

pub struct Noise {
    pub scale: Scale,
    /// For each group, what the roots of its rows' weights are multiplied by.
    pub root_weights: Vec<f64>,
}

impl Noise {
    /// The likeliest, given the `best` fit. The user's form gets least squares.
    pub fn of(best: &Joint, parts: &[Dataset], task: &Task, is_given: bool) -> Self {
        let predicted =
            parts.iter().enumerate().flat_map(|(group, part)| best.expr(group).evaluate(part.columns(), part.rows()));
        let rows =
            Dataset::new([("", predicted.collect())], ("", parts.iter().flat_map(Dataset::target).copied().collect()));
        let root_weights = parts.iter().flat_map(|part| (0..part.rows()).map(|row| part.root_weight(row)));
        let likeliest = rows
            .ok()
            .filter(|_| !is_given)
            .map(|rows| Scale::likeliest(&rows.reweighed(root_weights), &Expr::variable(0), true));
        match likeliest {
            Some(scale @ Scale::Relative { .. }) => Self { scale, root_weights: vec![1.0; parts.len()] },
            _ => Self { scale: Objective::even(&task.data).scale, root_weights: own_weights(best, parts, is_given) },
        }
    }

    pub fn on<T>(&self, parts: &[Dataset], task: &Task, work: impl FnOnce(Groups) -> T) -> T {
        let weighed = izip!(parts, &self.root_weights)
            .map(|(part, &root)| part.clone().reweighed(std::iter::repeat_n(root, part.rows())));
        let weighed = weighed.collect_vec();
        let (objectives, least_variance) = (
            weighed.iter().map(|part| self.scale.on(part)).collect_vec(),
            self.scale.on(&task.data).arithmetic_variance(),
        );
        work(Groups { objectives: &objectives, least_variance, deadline: task.last_deadline })
    }
}

/// Roots of weights for the groups, which are all one unless some groups are clearly noisier than others.
pub fn own_weights(best: &Joint, parts: &[Dataset], is_given: bool) -> Vec<f64> {
    let share = best.spare_rows as f64 / parts.iter().map(Dataset::rows).sum::<usize>() as f64;
    let spare = parts.iter().map(|part| share * part.rows() as f64).collect_vec();
    let shrunk = |(group, spare): (&GroupFit, &f64)| {
        (group.loss / best.variance + COMMON_NOISE_ROWS) / (spare + COMMON_NOISE_ROWS)
    };
    let ratios = izip!(&best.groups, &spare).map(shrunk).collect_vec();
    let gain = |(group, spare, ratio): (&GroupFit, &f64, &f64)| {
        (group.loss / best.variance * (1.0 - ratio.recip()) - spare * ratio.ln()) / 2.0
    };
    let gain: f64 = izip!(&best.groups, &spare, &ratios).map(gain).sum();
    let is_noisy = best.loss() > best.variance * best.spare_rows as f64 / 2.0;
    let differ = !is_given && is_noisy && gain > OWN_NOISE * parts.len() as f64;
    ratios.into_iter().map(|ratio| if differ { ratio.sqrt().recip() } else { 1.0 }).collect()
}
