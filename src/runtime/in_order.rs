//! Runs numbered attempts side by side, with the result that running them in turn would give.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use rayon::prelude::*;

/// Tells an attempt whether an earlier one has succeeded, in which case it may return anything.
pub type Needless<'a> = &'a (dyn Fn() -> bool + Sync);

/// The results up to and including the first that `succeeds`.
pub fn until_success<T: Send>(
    numbers: Range<usize>,
    attempt: impl Fn(usize, Needless) -> T + Sync,
    succeeds: impl Fn(&T) -> bool + Sync,
) -> Vec<T> {
    let first_success = AtomicUsize::new(usize::MAX);
    let run = |number: usize| {
        let is_needless = || first_success.load(Relaxed) < number;
        let result = (!is_needless()).then(|| attempt(number, &is_needless))?;
        if succeeds(&result) {
            first_success.fetch_min(number, Relaxed);
        }
        Some((number, result))
    };
    // Unlike a parallel range, a bridge hands the numbers out in order.
    let results: Vec<_> = numbers.par_bridge().filter_map(run).collect();
    let needed = results.into_iter().filter(|(number, _)| *number <= first_success.load(Relaxed));
    needed.sorted_by_key(|(number, _)| *number).map(|(_, result)| result).collect()
}
