//! Trains any number of nets, in batches of a size that suits a core.

use itertools::Itertools;
use rayon::prelude::*;

use crate::engine::sparse::{Rows, Trained, train};
use crate::net::Net;
use crate::runtime::Deadline;

/// A net that is to be trained.
#[derive(Clone)]
pub struct Trainee {
    pub net: Net,
    pub damping: f64,
}

impl Trainee {
    /// A new structure, whose first steps are cautious.
    pub fn fresh(net: Net) -> Self {
        Self { net, damping: 1e-2 }
    }

    /// A net that is near its minimum already. Only so little damping separates a column far from
    /// zero from the constant, and if it is too little, that costs one step.
    pub fn warm(net: Net) -> Self {
        Self { net, damping: 1e-11 }
    }
}

/// The nets that were trained before the deadline, narrowest first.
pub fn train_all(mut trainees: Vec<Trainee>, rows: &Rows, steps: usize, deadline: Deadline) -> Vec<Trained> {
    // A batch's linear algebra is as wide as its widest net.
    trainees.sort_by_cached_key(|trainee| trainee.net.width());
    let batches = trainees.len().div_ceil(rows.nets_per_batch());
    let size = trainees.len().div_ceil(batches.max(1)).max(1);
    let pairs = trainees.into_iter().map(|Trainee { net, damping }| (net, damping));
    let batches: Vec<(Vec<Net>, Vec<f64>)> = pairs.chunks(size).into_iter().map(Iterator::unzip).collect();
    let train_batch = |(nets, dampings): (Vec<Net>, Vec<f64>)| {
        if deadline.reached().is_some() {
            return Vec::new();
        }
        deadline.monitor.count_training(nets.len(), steps, rows.count());
        train(nets, &dampings, rows, steps)
    };
    batches.into_par_iter().flat_map_iter(train_batch).collect()
}
