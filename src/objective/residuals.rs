//! Looks for what an equation has missed, in its residuals.

use itertools::Itertools;

use crate::data::Dataset;
use crate::numeric::stats::{mean, standard_deviation, typical_size};

/// Rows that are looked at. The search for neighbours takes the square of this.
pub const ROWS: usize = 1500;
const MOST_SUSPECTS: usize = 4;
const BINS: usize = 6;
/// The squared deviations from chance that count as structure; noise gets there once in 10,000 times.
const SIGNIFICANT: f64 = 16.0;

/// The first residuals of a table in random order, with the wildest pulled in.
pub struct Residuals<'a> {
    data: &'a Dataset,
    values: Vec<f64>,
}

impl<'a> Residuals<'a> {
    pub fn new(data: &'a Dataset, residuals: &[f64]) -> Self {
        let residuals = &residuals[..residuals.len().min(ROWS)];
        let typical = typical_size(residuals);
        Self { data, values: residuals.iter().map(|residual| (residual / typical).clamp(-5.0, 5.0)).collect() }
    }

    /// Columns by how much they say about the residuals or their sizes: the few that clearly say
    /// something, and the others.
    pub fn rank(&self, columns: impl Iterator<Item = usize>) -> (Vec<usize>, Vec<usize>) {
        let sizes = self.values.iter().map(|value| value.abs()).collect_vec();
        let relevance = |column: usize| {
            let order = self.order(column);
            dependence(&order, &self.values).max(0.5 * dependence(&order, &sizes))
        };
        let ranked =
            columns.map(|column| (relevance(column), column)).sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let suspects = ranked.iter().take(MOST_SUSPECTS).filter(|(relevance, _)| *relevance > self.threshold()).count();
        let mut columns = ranked.into_iter().map(|(_, column)| column);
        (columns.by_ref().take(suspects).collect(), columns.collect())
    }

    /// Whether the residuals follow any one column, or resemble those of rows nearby.
    pub fn have_structure(&self, used: &[usize]) -> bool {
        let columns = 0..self.data.columns().len();
        let (suspects, _) = self.rank(columns.filter(|column| !used.contains(column)));
        let follows = |column| dependence(&self.order(column), &self.values) > self.threshold();
        let space = [used, &suspects].concat();
        space.iter().copied().any(follows)
            || (!space.is_empty() && self.likeness_of_neighbours(&space) > SIGNIFICANT.sqrt())
    }

    /// The chi-square that noise is unlikely to reach in any column.
    fn threshold(&self) -> f64 {
        SIGNIFICANT + 4.0 + 3.0 * (self.data.columns().len() as f64).ln()
    }

    /// Whether neighbouring rows share less than half of their residuals.
    pub fn are_mostly_noise(&self, used: &[usize]) -> bool {
        self.likeness_of_neighbours(used) < 0.5 * (self.values.len() as f64).sqrt()
    }

    fn order(&self, column: usize) -> Vec<usize> {
        let values = &self.data.columns()[column];
        (0..self.values.len()).sorted_by(|&a, &b| values[a].total_cmp(&values[b])).collect()
    }

    /// The correlation between the residuals of nearest neighbours, in standard errors.
    pub fn likeness_of_neighbours(&self, columns: &[usize]) -> f64 {
        let rows = self.values.len();
        let ranks = |&column: &usize| {
            let mut ranks = vec![0.0; rows];
            self.order(column).into_iter().enumerate().for_each(|(rank, row)| ranks[row] = rank as f32);
            ranks
        };
        let ranks = columns.iter().map(ranks).collect_vec();
        let (centre, spread) = (mean(self.values.iter().copied()), standard_deviation(&self.values));
        let product = |row: usize| {
            // Looking only among earlier rows counts no pair twice.
            let mut distances = vec![0.0f32; row];
            for ranks in &ranks {
                distances.iter_mut().zip(ranks).for_each(|(distance, rank)| *distance += (rank - ranks[row]).powi(2));
            }
            let nearest = distances.iter().position_min_by_key(|distance| distance.to_bits()).unwrap_or(row);
            (self.values[row] - centre) * (self.values[nearest] - centre)
        };
        (1..rows).map(product).sum::<f64>() / (spread * spread * (rows as f64).sqrt())
    }
}

/// How far `values`, taken in the order of a column, are from random, as a chi-square: by a trend,
/// or bin by bin.
fn dependence(order: &[usize], values: &[f64]) -> f64 {
    let (centre, count) = (mean(values.iter().copied()), order.len() as f64);
    let variance = standard_deviation(values).powi(2) + f64::MIN_POSITIVE;
    let trend: f64 =
        order.iter().enumerate().map(|(rank, &row)| (rank as f64 / count - 0.5) * (values[row] - centre)).sum();
    let bins = order.chunks(order.len().div_ceil(BINS));
    let steps: f64 =
        bins.map(|bin| bin.len() as f64 * (mean(bin.iter().map(|&row| values[row])) - centre).powi(2)).sum();
    (12.0 * trend * trend / count / variance).max(steps / variance - BINS as f64)
}
