//! The chance of each choice, from counts. Where a context is rare, its shorter beginnings stand in for it.

use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::grammar::Choice;

// Both were measured on the tuning laws, whose likelihood changes little at half or twice these values.
/// How many laws' worth of belief a context's beginning gets, for each distinct outcome that the context has had.
/// One is Witten and Bell's smoothing; more allows for the laws that are one function under several names.
const SMOOTHING: f64 = 4.0;
/// The share of choices that follow no known law.
const NOVELTY: f64 = 0.04;

#[derive(Default)]
pub struct Odds {
    /// For each context, its count and its distinct outcomes.
    contexts: FxHashMap<u64, (f64, f64)>,
    outcomes: FxHashMap<u64, f64>,
}

impl Odds {
    /// Each line has a context, an outcome and a count, parted by tabs.
    pub fn read(counts: &str) -> Self {
        let mut odds = Self::default();
        for line in counts.lines().filter(|line| !line.starts_with('#')) {
            let (context, outcome, count) = line.split('\t').collect_tuple().expect("a line has three cells");
            let count: f64 = count.parse().expect("the third cell is a number");
            for key in beginnings(context.split(' ')) {
                let own = odds.outcomes.entry(extended(key, outcome)).or_default();
                let (all, distinct) = odds.contexts.entry(key).or_default();
                (*all, *distinct, *own) = (*all + count, *distinct + f64::from(*own == 0.0), *own + count);
            }
        }
        odds
    }

    pub fn chance(&self, &Choice { context, outcome, options }: &Choice) -> f64 {
        let even = (options as f64).recip();
        let known = beginnings(context.iter().copied()).map_while(|key| Some((key, self.contexts.get(&key)?)));
        let learned = known.fold(even, |shorter, (key, (all, distinct))| {
            let own = self.outcomes.get(&extended(key, outcome)).unwrap_or(&0.0);
            (own + SMOOTHING * distinct * shorter) / (all + SMOOTHING * distinct)
        });
        (1.0 - NOVELTY) * learned + NOVELTY * even
    }
}

fn beginnings<'a>(words: impl Iterator<Item = &'a str>) -> impl Iterator<Item = u64> {
    words.scan(0, |key, word| {
        *key = extended(*key, word);
        Some(*key)
    })
}

fn extended(key: u64, word: impl Hash) -> u64 {
    FxBuildHasher.hash_one((key, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_add_up_to_one_and_follow_the_longest_known_context() {
        let odds = Odds::read("sign exp\t-\t90\nsign exp\t+\t10\nsign top\t+\t300\n");
        let chance = |place, outcome| odds.chance(&Choice { context: &["sign", place], outcome, options: 2 });
        assert!(
            ["exp", "top", "log"].iter().all(|place| (chance(place, "+") + chance(place, "-") - 1.0).abs() < 1e-12)
        );
        assert!(chance("exp", "-") > 0.8 && (0.2..0.3).contains(&chance("log", "-")));
    }
}
