//! Watches and interrupts a running fit from another thread.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// Why a fit ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The equation matches the table to its last digit.
    Exact,
    /// More work had stopped bringing better equations.
    Stalled,
    /// The time limit was reached.
    OutOfTime,
    /// [`Monitor::interrupt`] was called.
    Interrupted,
}

/// Shared with a fit through [`fit_monitored`](crate::fit_monitored).
#[derive(Debug, Default)]
pub struct Monitor {
    interrupted_at: OnceLock<Instant>,
    nets: AtomicU64,
    /// Steps of training times their rows, over all nets.
    row_steps: AtomicU64,
    /// Rows on which an equation was differentiated by its constants, each time that it was.
    refitted_rows: AtomicU64,
    best: Mutex<Option<String>>,
    spent_before: Duration,
}

impl Monitor {
    /// Asks the fit to end soon, with the best equation so far.
    pub fn interrupt(&self) {
        self.interrupted_at.get_or_init(Instant::now);
    }

    /// Whether [`Monitor::interrupt`] was called.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted_at.get().is_some()
    }

    /// How many nets have been trained.
    pub fn nets(&self) -> u64 {
        self.nets.load(Relaxed)
    }

    /// The best equation so far, with its constants cut short for display.
    pub fn best(&self) -> Option<String> {
        self.best.lock().ok()?.clone()
    }

    /// For a fit whose time limit has been running for this long already.
    pub(crate) fn after(spent_before: Duration) -> Self {
        Self { spent_before, ..Self::default() }
    }

    pub(crate) fn seconds_spent_before(&self) -> f64 {
        self.spent_before.as_secs_f64()
    }

    pub(crate) fn count_training(&self, nets: usize, steps: usize, rows: usize) {
        self.nets.fetch_add(nets as u64, Relaxed);
        self.row_steps.fetch_add((nets * steps * rows) as u64, Relaxed);
    }

    pub(crate) fn count_refit(&self, rows: usize) {
        self.refitted_rows.fetch_add(rows as u64, Relaxed);
    }

    pub(crate) fn row_steps(&self) -> u64 {
        self.row_steps.load(Relaxed)
    }

    pub(crate) fn show(&self, equation: String) {
        if let Ok(mut best) = self.best.lock() {
            *best = Some(equation);
        }
    }
}

/// Tells one stage of a fit when to give up.
///
/// Looking for more ends once it is [reached](Self::reached). Polishing what was found goes on until it
/// is [overdue](Self::is_overdue), so that an interrupted fit still has a finished equation.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    pub monitor: &'a Monitor,
    pub end: Instant,
    /// How long polishing may go on after an interruption.
    pub grace: Duration,
}

impl Deadline<'_> {
    /// The deadline for a share of the time that is left.
    pub fn share(self, share: f64) -> Self {
        Self { end: Instant::now() + self.time_left().mul_f64(share), ..self }
    }

    pub fn time_left(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    pub fn reached(&self) -> Option<Stop> {
        if self.monitor.is_interrupted() {
            Some(Stop::Interrupted)
        } else {
            (Instant::now() >= self.end).then_some(Stop::OutOfTime)
        }
    }

    pub fn is_overdue(&self) -> bool {
        Instant::now() >= self.end || self.monitor.interrupted_at.get().is_some_and(|at| at.elapsed() >= self.grace)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::data::Dataset;
    use crate::fit::fit_monitored;
    use crate::model::Model;
    use crate::problem::Options;
    use crate::runtime::Chance;

    const MINUTE: Duration = Duration::from_secs(60);

    /// `2.6473*x + 5.4321`, with noise.
    fn line(rows: usize) -> Dataset {
        let mut chance = Chance::new(0, 0);
        let x = (0..rows).map(|_| chance.between(0.0, 10.0)).collect_vec();
        let y = x.iter().map(|x| 2.6473 * x + 5.4321 + chance.between(-0.1, 0.1)).collect();
        Dataset::new([("x", x)], ("y", y)).unwrap()
    }

    /// A fit that has no time and one whose grace is over, each with the rows that it refitted.
    fn overdue_fits(data: &Dataset, options: Options) -> [(Model, usize); 2] {
        let interrupted = Monitor { interrupted_at: (Instant::now() - MINUTE).into(), ..Monitor::default() };
        [(1e-9, Monitor::default(), Stop::OutOfTime), (3600.0, interrupted, Stop::Interrupted)].map(
            |(seconds, monitor, stop)| {
                let model = fit_monitored(data, &Options { seconds, threads: 1, ..options.clone() }, &monitor).unwrap();
                assert_eq!(model.run().stop, stop);
                (model, monitor.refitted_rows.into_inner() as usize)
            },
        )
    }

    #[test]
    fn an_interruption_ends_the_search_at_once_and_polishing_after_its_grace() {
        let monitor = Monitor { interrupted_at: (Instant::now() - MINUTE).into(), ..Monitor::default() };
        let deadline = |grace| Deadline { monitor: &monitor, end: Instant::now() + 60 * MINUTE, grace };
        assert_eq!(deadline(60 * MINUTE).reached(), Some(Stop::Interrupted));
        assert_eq!([60 * MINUTE, MINUTE].map(|grace| deadline(grace).is_overdue()), [false, true]);
    }

    #[test]
    fn a_long_form_that_is_overdue_is_not_refitted_for_each_constant() {
        let form = (0..49).map(|k| format!("a{k}*sin(b{k}*x) + ")).join("") + "?";
        let data = line(20_000);
        for (_, refitted_rows) in overdue_fits(&data, Options { form: Some(form), ..Options::default() }) {
            assert!(refitted_rows < 2 * data.rows(), "{refitted_rows}");
        }
    }

    #[test]
    fn a_fit_that_is_overdue_leaves_a_large_table_alone_and_still_rounds() {
        let data = line(200_000);
        for (model, refitted_rows) in
            overdue_fits(&data, Options { guess: vec!["2.64728182*x + 5.43210987".to_owned()], ..Options::default() })
        {
            let equation = model.equation();
            assert!(refitted_rows < data.rows() / 2, "{refitted_rows}");
            assert!(equation.r2() > 0.9999 && equation.to_string().len() <= "2.6473*x + 5.4321".len(), "{model}");
        }
    }
}
