//! Trains any number of nets, in batches of a size that suits the device.

use itertools::Itertools;
use rayon::prelude::*;

use crate::monitor::Deadline;
use crate::network::sparse::{Net, Rows, Trained, train};

/// Nets times rows in one batch. Fewer spend their time on calls, and more leave the cache.
const BATCH_AREA: usize = 8192;

/// How a net is trained.
#[derive(Clone, Copy)]
pub struct Course {
    pub steps: usize,
    pub damping: f64,
}

/// The nets that were trained before the deadline, narrowest first.
pub fn train_all(mut nets: Vec<Net>, rows: &Rows, course: Course, deadline: Deadline) -> Vec<Trained> {
    // A batch's linear algebra is as wide as its widest net.
    nets.sort_by_cached_key(Net::width);
    let batches = nets.len().div_ceil((BATCH_AREA / rows.count()).max(1));
    let size = nets.len().div_ceil(batches.max(1)).max(1);
    let batches: Vec<Vec<Net>> = nets.into_iter().chunks(size).into_iter().map(Iterator::collect).collect();
    let train_batch = |nets: Vec<Net>| {
        if deadline.reached().is_some() {
            return Vec::new();
        }
        deadline.monitor.count_nets(nets.len());
        train(nets, rows, course.steps, course.damping)
    };
    batches.into_par_iter().flat_map_iter(train_batch).collect()
}
