//! A whole fit: split the rows, search, finish the equations, choose one.

use std::time::{Duration, Instant};

use crate::model::{Finisher, Model};
use crate::monitor::{Deadline, Monitor};
use crate::network::{Device, thread_pool};
use crate::search::{Chance, search};
use crate::{Dataset, Error, Options};

/// The most rows that the search sees. More would barely change which equation wins.
const SEARCH_ROWS: usize = 10_000;
/// A table of at least this many rows has some to spare, and one in ten is held out from the search.
const ROWS_TO_SPARE: usize = 400;
const MOST_UNSEEN_ROWS: usize = 2_000;
/// The shares of the time limit at which the expeditions end, and then the judge.
const SEARCH_SHARE: f64 = 0.9;
const JUDGE_SHARE: f64 = 0.94;

/// Finds the equation behind the data.
///
/// Unless the clock ends it, a fit gives the same result for the same seed at any thread count.
pub fn fit(data: &Dataset, options: &Options) -> Result<Model, Error> {
    fit_monitored(data, options, &Monitor::default())
}

/// [`fit`], which another thread can watch and interrupt through `monitor`.
pub fn fit_monitored(data: &Dataset, options: &Options, monitor: &Monitor) -> Result<Model, Error> {
    options.check()?;
    let start = Instant::now();
    let deadline = |share: f64| Deadline { monitor, end: start + Duration::from_secs_f64(share * options.seconds) };
    thread_pool(options.threads)?.install(|| {
        let unseen = if data.rows() < ROWS_TO_SPARE { 0 } else { (data.rows() / 10).min(MOST_UNSEEN_ROWS) };
        let rows = Chance::new(options.seed, 0).indices(data.rows(), unseen + SEARCH_ROWS);
        let (unseen, seen) = rows.split_at(unseen);
        let outcome = search(data.select(seen), options.seed, Device::CPU, deadline(SEARCH_SHARE), deadline(JUDGE_SHARE));
        let model = Finisher::new(data, options, unseen, seen, outcome.scale, deadline(1.0)).model(&outcome);
        Ok(model.with_effort(start.elapsed().as_secs_f64(), monitor.nets()))
    })
}
