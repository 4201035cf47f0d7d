//! The random choices that the search makes.

use rand::prelude::*;
use rand_pcg::Pcg64;

// The odds of the search's small choices. Finer ones found no more of the tuning laws.
pub const SELDOM: f64 = 1.0 / 6.0;
pub const SOMETIMES: f64 = 1.0 / 3.0;
pub const EVEN: f64 = 1.0 / 2.0;
pub const OFTEN: f64 = 2.0 / 3.0;

/// A generator whose numbers are the same on every machine.
pub struct Chance(Pcg64);

impl Chance {
    /// Streams of one seed are independent, so work can be split without regard to threads.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Pcg64::seed_from_u64(Pcg64::seed_from_u64(seed).next_u64() ^ stream))
    }

    pub fn happens(&mut self, probability: f64) -> bool {
        self.0.random::<f64>() < probability
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    /// Even on a logarithmic scale.
    pub fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn index(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())].clone()
    }

    pub fn any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        choices.into_iter().choose_stable(&mut self.0)
    }

    pub fn weighted<'a, T>(&mut self, choices: &'a [T], weight: impl Fn(&T) -> f64) -> &'a T {
        choices.choose_weighted(&mut self.0, weight).expect("some choice has weight")
    }

    /// Up to `count` distinct indices below `length`, in random order.
    pub fn indices(&mut self, length: usize, count: usize) -> Vec<usize> {
        rand::seq::index::sample(&mut self.0, length, count.min(length)).into_vec()
    }

    /// Up to `count` of the items, in random order.
    pub fn some<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        items.shuffle(&mut self.0);
        items.truncate(count);
        items
    }
}
