//! What an equation pays, beyond its size, where much of the target is left unexplained.
//!
//! There is then no exact law to find, and what matters is a short formula that predicts safely.

use itertools::Itertools;

use crate::chance::Chance;
use crate::data::Dataset;
use crate::expr::Expr;
use crate::stats::range;

/// Under this unexplained share of the variance, the data alone decides.
const LEAST_SHARE: f64 = 1e-3;
/// On a large table every term would pay for itself by a hair. So a node costs this many nats for
/// each row past the first thousand, times the square of the unexplained share. Measured on
/// sixteen regression tables.
const CLUTTER: f64 = 0.012;
const FREE_ROWS: usize = 1000;
/// The price of a node allows for choosing among this many columns.
const FREE_COLUMNS: f64 = 10.0;
/// Nats for a pole or a gap between the rows, and further nats for each row.
const WILDNESS: (f64, f64) = (10.0, 0.02);
const PROBES: usize = 2048;

pub struct Prudence {
    /// Columns of points on the lines between rows.
    probes: Vec<Vec<f64>>,
    /// The target's range, widened by its own width on each side.
    tame: std::ops::RangeInclusive<f64>,
}

impl Prudence {
    pub fn new(data: &Dataset) -> Self {
        let mut chance = Chance::new(0, 0);
        let lines = (0..PROBES)
            .map(|_| (chance.index(data.rows()), chance.index(data.rows()), chance.between(0.0, 1.0)))
            .collect_vec();
        let between = |column: &Vec<f64>| {
            lines.iter().map(|&(a, b, share)| column[a] + share * (column[b] - column[a])).collect()
        };
        let (low, high) = range(data.target());
        Self { probes: data.columns().iter().map(between).collect(), tame: 2.0 * low - high..=2.0 * high - low }
    }

    /// In nats, on this many rows, where the best equation leaves `unexplained` of the variance.
    pub fn price(&self, expr: &Expr, rows: usize, unexplained: f64) -> f64 {
        if unexplained < LEAST_SHARE || expr.size() == 1 {
            return 0.0;
        }
        let is_wild = expr.evaluate(&self.probes, PROBES).iter().any(|value| !self.tame.contains(value));
        let clutter =
            CLUTTER * rows.saturating_sub(FREE_ROWS) as f64 * unexplained.min(0.5).powi(2) * (expr.size() - 1) as f64;
        let choice = 2.0 * (self.probes.len() as f64 / FREE_COLUMNS).max(1.0).ln() * expr.variables().len() as f64;
        clutter + choice + if is_wild { WILDNESS.0 + WILDNESS.1 * rows as f64 } else { 0.0 }
    }
}
