//! Chooses the columns that a restart works with.

use itertools::Itertools;

use super::sample::Sample;
use super::tuning::focus::*;
use crate::objective::residuals::Residuals;
use crate::runtime::Chance;

/// The columns that the best net uses or clearly lacks, and the others.
pub struct Focus {
    used: Vec<usize>,
    /// Most telling first.
    others: Vec<usize>,
}

impl Focus {
    pub fn new(sample: &Sample, used: &[usize], residuals: &Residuals) -> Self {
        let unused = sample.informative.iter().copied().filter(|column| !used.contains(column));
        let (suspects, others) = residuals.rank(unused);
        Self { used: used.iter().copied().chain(suspects).collect(), others }
    }

    /// The used columns alone if `is_narrow`; else with the most telling others, and a few at random.
    pub fn columns(&self, is_narrow: bool, chance: &mut Chance) -> Vec<usize> {
        let mut columns = chance.some(self.used.iter().copied(), MOST_COLUMNS - 2);
        if !is_narrow || columns.is_empty() || self.used.len() > columns.len() {
            let rest =
                self.used.iter().filter(|column| !columns.contains(column)).chain(&self.others).copied().collect_vec();
            let room = MOST_COLUMNS - columns.len();
            let (telling, lucky) = rest.split_at((room - room / 4).min(rest.len()));
            columns.extend(telling.iter().chain(chance.some(lucky, room / 4)));
        }
        columns.sort_unstable();
        columns
    }
}
