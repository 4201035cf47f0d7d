//! Groups the rows that have the same values: the replicates of one setting, or the rows of one label.

use itertools::Itertools;
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

pub struct Levels {
    of_row: Vec<usize>,
    count: usize,
}

impl Levels {
    pub fn of(columns: &[impl AsRef<[f64]>], rows: usize) -> Self {
        Self::at_most(rows, columns, rows).expect("no row has two levels")
    }

    /// `None` as soon as there are more than `most`.
    pub fn at_most(most: usize, columns: &[impl AsRef<[f64]>], rows: usize) -> Option<Self> {
        let mut levels = Self { of_row: vec![0; rows], count: 1 };
        for column in columns {
            if levels.count == rows {
                break;
            }
            let mut numbers = FxHashMap::default();
            for (level, &value) in levels.of_row.iter_mut().zip(column.as_ref()) {
                let next = numbers.len();
                *level = Some(*numbers.entry((*level, OrderedFloat(value))).or_insert(next)).filter(|&n| n < most)?;
            }
            levels.count = numbers.len();
        }
        Some(levels)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The rows beyond the first of each level.
    pub fn repeats(&self) -> usize {
        self.of_row.len() - self.count
    }

    /// For each level, its rows.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count];
        self.of_row.iter().enumerate().for_each(|(row, &level)| members[level].push(row));
        members
    }

    /// Whether some level has two different `values`.
    pub fn scatter(&self, values: &[f64]) -> bool {
        self.members().iter().any(|rows| !rows.iter().map(|&row| values[row]).all_equal())
    }

    /// How much of the squared `residuals` would go if each level had its own multiple of `shape`.
    pub fn squares_between(&self, residuals: &[f64], shape: &[f64]) -> f64 {
        let mut sums = vec![(0.0, 0.0); self.count];
        for ((&level, residual), shape) in self.of_row.iter().zip(residuals).zip(shape) {
            sums[level] = (sums[level].0 + residual * shape, sums[level].1 + shape * shape);
        }
        sums.into_iter().filter(|&(_, length)| length > 0.0).map(|(along, length)| along * along / length).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_share_a_level_if_they_agree_in_every_column() {
        let columns = [[1.0, 1.0, 2.0, 1.0], [0.0, -0.0, 0.0, 5.0]];
        let levels = Levels::of(&columns, 4);
        assert_eq!(levels.members(), [vec![0, 1], vec![2], vec![3]]);
        assert_eq!(levels.squares_between(&[1.0, -1.0, 2.0, 0.0], &[1.0; 4]), 4.0);
        assert!(Levels::at_most(2, &columns, 4).is_none());
    }
}
