//! Watches and interrupts a running fit from another thread.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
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
    is_interrupted: AtomicBool,
    nets: AtomicU64,
    /// Steps of training times their rows, over all nets.
    row_steps: AtomicU64,
    best: Mutex<Option<String>>,
    spent_before: Duration,
}

impl Monitor {
    /// Asks the fit to end soon, with the best equation so far.
    pub fn interrupt(&self) {
        self.is_interrupted.store(true, Relaxed);
    }

    /// Whether [`Monitor::interrupt`] was called.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Relaxed)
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
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    pub monitor: &'a Monitor,
    pub end: Instant,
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
}
