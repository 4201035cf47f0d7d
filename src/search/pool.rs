//! Every net that a restart has trained on its rows, by structure.

use std::collections::hash_map;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tuning::pool::*;
use super::vary::prune::snaps;
use crate::engine::sparse::Trained;
use crate::net::Net;
use crate::runtime::Chance;

/// Costs are multiples of one over this.
const GRID: f64 = 4.0;

#[derive(Clone)]
pub struct Entry {
    pub net: Net,
    /// The logarithm of the unexplained share of the variance.
    pub loss: f64,
    pub cost: f64,
    visits: f64,
}

pub struct Pool {
    /// Nets dearer than this do not become parents.
    cap: f64,
    entries: Vec<Entry>,
    places: FxHashMap<u64, usize>,
    tries: FxHashMap<u64, u32>,
    /// The least loss at or under each cost.
    front: Vec<f64>,
    /// Nets that deserve more steps, each with how far it may get ahead of the front.
    follow_ups: Vec<(f64, Net)>,
}

impl Pool {
    pub fn new(cap: f64) -> Self {
        let front = vec![0.5; (MAX_COST * GRID) as usize + 1];
        Self { cap, entries: Vec::new(), places: <_>::default(), tries: <_>::default(), front, follow_ups: Vec::new() }
    }

    /// A structure gets another start now and then, ever more rarely.
    pub fn deserves_start(&mut self, net: &Net, chance: &mut Chance) -> bool {
        let tries = self.tries.entry(net.key()).or_default();
        *tries += 1;
        chance.happens(f64::from(*tries).powi(-2))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    /// The least loss at or under a cost.
    pub fn bar(&self, cost: f64) -> f64 {
        self.front[((cost * GRID) as usize).min(self.front.len() - 1)]
    }

    pub fn admit(&mut self, Trained { net, loss, recent_fall }: Trained) {
        let cost = net.cost();
        let hope = loss - (PROMISE * recent_fall).min(MOST_PROMISE);
        if hope.is_nan() || hope >= self.bar(ADMISSION.1 * cost) + ADMISSION.0 {
            return;
        }
        let entry = Entry { net, loss, cost, visits: 0.0 };
        let place = match self.places.entry(entry.net.key()) {
            hash_map::Entry::Vacant(vacant) => {
                self.entries.push(entry);
                *vacant.insert(self.entries.len() - 1)
            }
            hash_map::Entry::Occupied(known) => {
                let old = &mut self.entries[*known.get()];
                if old.loss < loss + NOTICEABLE {
                    return;
                }
                *old = Entry { visits: if old.loss < loss + REFRESHING { old.visits } else { 0.0 }, ..entry };
                *known.get()
            }
        };
        let net = self.entries[place].net.clone();
        let snapped_cost = (cost - SNAP_SAVING * net.trained_exponents() as f64).max(1.0);
        let bar = self.bar(snapped_cost);
        if snapped_cost <= self.cap || loss < STRIKING_LOSS {
            if snapped_cost < cost && loss < bar + SNAP_LAG {
                self.follow(snaps(&net), bar - hope);
            }
            if recent_fall > NOTICEABLE && hope < bar + STEP_LAG {
                self.follow([net], bar - hope);
            }
        }
        self.front.iter_mut().skip((cost * GRID) as usize).take_while(|bar| **bar > loss).for_each(|bar| *bar = loss);
    }

    pub fn follow(&mut self, nets: impl IntoIterator<Item = Net>, lead: f64) {
        self.follow_ups.extend(nets.into_iter().map(|net| (lead - FOLLOW_UP_THRIFT * net.cost(), net)));
    }

    /// The most promising first.
    pub fn take_follow_ups(&mut self) -> impl Iterator<Item = Net> + use<> {
        std::mem::take(&mut self.follow_ups).into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, net)| net)
    }

    /// The least explored of the best, each under its own random price of cost.
    pub fn parents(&mut self, count: usize, chance: &mut Chance) -> Vec<Net> {
        let mut choose = || {
            let (cap, price) =
                (self.cap * chance.between(0.2, 1.0), chance.magnitude(PARENT_PRICES.0, PARENT_PRICES.1));
            let score = |entry: &Entry| {
                entry.loss + price * entry.cost + FATIGUE * entry.visits + 50.0 * f64::from(entry.cost > cap)
            };
            let chosen = self.entries.iter().map(score).position_min_by(f64::total_cmp)?;
            // Nets of equal loss are one function in several forms.
            let loss = self.entries[chosen].loss;
            self.entries.iter_mut().filter(|twin| (twin.loss - loss).abs() < 1e-4).for_each(|twin| twin.visits += 1.0);
            Some(self.entries[chosen].net.clone())
        };
        (0..count).filter_map(|_| choose()).collect()
    }

    /// The nets that are clearly closer than every cheaper one, cheapest first.
    pub fn leaders(&self) -> Vec<&Entry> {
        let leads = |entry: &&Entry| {
            entry.loss <= self.bar(entry.cost) && entry.loss < self.bar(entry.cost - 1.0 / GRID) - NOTICEABLE
        };
        self.entries
            .iter()
            .filter(leads)
            .sorted_by(|a, b| a.cost.total_cmp(&b.cost))
            .dedup_by(|a, b| a.cost == b.cost)
            .collect()
    }

    /// The `count` cheapest nets of at most this loss.
    pub fn cheapest(&self, loss: f64, count: usize) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(move |entry| entry.loss <= loss)
            .k_smallest_by(count, |a, b| a.cost.total_cmp(&b.cost))
    }

    /// The `count` best distinct functions at this price of cost.
    pub fn best(&self, price: f64, count: usize) -> Vec<&Entry> {
        let ranked =
            self.entries.iter().sorted_by(|a, b| (a.loss + price * a.cost).total_cmp(&(b.loss + price * b.cost)));
        ranked.unique_by(|entry| (entry.loss * 1e4).round() as i64).take(count).collect()
    }
}
