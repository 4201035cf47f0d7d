//! Chooses the columns that an expedition works with.

use itertools::Itertools;

use super::chance::Chance;
use super::sample::Sample;
use crate::stats::mean;

/// The most columns of one expedition. Dictionaries of a fixed size cover more too thinly.
const MOST_COLUMNS: usize = 12;
/// Rows on which columns are screened.
const SCREENING_ROWS: usize = 2000;
const BINS: usize = 6;

/// Which columns the best net uses, and how much each of the others says about its residuals.
pub struct Focus {
    used: Vec<usize>,
    /// Most telling first.
    others: Vec<usize>,
}

impl Focus {
    pub fn new(sample: &Sample, used: Vec<usize>, residuals: &[f64]) -> Self {
        let mut others = sample.informative.iter().copied().filter(|column| !used.contains(column)).collect_vec();
        if used.len() + others.len() > MOST_COLUMNS {
            let residuals = &residuals[..residuals.len().min(SCREENING_ROWS)];
            let sizes = residuals.iter().map(|residual| residual.abs()).collect_vec();
            others.sort_by_cached_key(|&column| {
                let values = &sample.data.columns()[column];
                let order = (0..residuals.len()).sorted_by(|&a, &b| values[a].total_cmp(&values[b])).collect_vec();
                ordered_float::OrderedFloat(-evidence(&order, residuals).max(0.5 * evidence(&order, &sizes)))
            });
        }
        Self { used, others }
    }

    /// The used columns alone if `is_narrow`; else with the most telling others, and a few at random.
    pub fn columns(&self, is_narrow: bool, chance: &mut Chance) -> Vec<usize> {
        let mut columns = chance.some(self.used.iter().copied(), MOST_COLUMNS - 2);
        if !is_narrow || columns.is_empty() || self.used.len() > columns.len() {
            let rest = self.used.iter().filter(|column| !columns.contains(column)).chain(&self.others).copied().collect_vec();
            let room = MOST_COLUMNS - columns.len();
            let (telling, lucky) = rest.split_at((room - room / 4).min(rest.len()));
            columns.extend(telling.iter().chain(chance.some(lucky, room / 4)));
        }
        columns.sort_unstable();
        columns
    }
}

/// How far `values`, taken in the order of a column, are from random: by a trend, or bin by bin.
fn evidence(order: &[usize], values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    let variance = mean(values.iter().map(|value| (value - centre).powi(2))) + f64::MIN_POSITIVE;
    let count = order.len() as f64;
    let trend: f64 = order.iter().enumerate().map(|(rank, &row)| (rank as f64 / count - 0.5) * (values[row] - centre)).sum();
    let bins = order.chunks(order.len().div_ceil(BINS));
    let steps: f64 = bins.map(|bin| bin.len() as f64 * (mean(bin.iter().map(|&row| values[row])) - centre).powi(2)).sum();
    (12.0 * trend * trend / count / variance).max(steps / variance - BINS as f64)
}
