//! Intervals for the curve and for a new measurement.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::Model;
use super::forecast::Mixture;
use crate::runtime::Error;

/// Rows that are worked on at a time, so that memory does not grow with the table.
pub(super) const CHUNK: usize = 1024;

/// A prediction, and how far it may be off. All is NaN where the chosen equation has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The chosen equation's value.
    pub predicted: f64,
    /// Where the law itself lies.
    pub curve: (f64, f64),
    /// Where one more measurement, of the usual weight, would lie.
    pub new: (f64, f64),
}

impl Model {
    /// For each row of `columns`, which are as [`Equation::predict`](super::Equation::predict) takes them, but with all
    /// of [`Model::uses`].
    ///
    /// They allow for the errors of the constants and for the other listed equations, so they widen past the data.
    pub fn intervals<Column: AsRef<[f64]> + Sync>(
        &self,
        columns: &[Column],
        level: f64,
    ) -> Result<Vec<Interval>, Error> {
        check_level(level)?;
        let rows = self.columns.rows_of(columns, &self.uses())?;
        if self.has_groups() {
            let missing = Interval { predicted: f64::NAN, curve: (f64::NAN, f64::NAN), new: (f64::NAN, f64::NAN) };
            return self
                .columns
                .by_group(columns, missing, |group, _, columns| self.of_group(group).intervals(&columns, level));
        }
        let ensemble = self.ensemble()?;
        let of_chunk = |first: usize| {
            let (chunk, rows) = (chunk_of(columns, first), CHUNK.min(rows - first));
            let rows = izip!(self.equation().values(&chunk, rows), ensemble.mixtures(&chunk, rows, level));
            let bounds = |predicted: f64, mixture: &Mixture| {
                let [low, high] =
                    [0.5 - level / 2.0, 0.5 + level / 2.0].map(|share| ensemble.scale.restore(mixture.quantile(share)));
                if predicted.is_finite() && low <= high {
                    (low.min(predicted), high.max(predicted))
                } else {
                    (f64::NAN, f64::NAN)
                }
            };
            rows.map(|(predicted, [curve, new])| Interval {
                predicted,
                curve: bounds(predicted, &curve),
                new: bounds(predicted, &new),
            })
            .collect_vec()
        };
        // One chunk starts no threads.
        Ok(if rows <= CHUNK {
            of_chunk(0)
        } else {
            (0..rows).into_par_iter().step_by(CHUNK).flat_map_iter(of_chunk).collect()
        })
    }
}

pub(super) fn check_level(level: f64) -> Result<(), Error> {
    let wrong = || Error::BadOption {
        option: "interval",
        value: level.to_string(),
        wanted: "from 0.01 to 0.999999, such as 0.95",
    };
    (0.01..=0.999_999).contains(&level).then_some(()).ok_or_else(wrong)
}

/// A column that is not needed may be empty.
pub(super) fn chunk_of(columns: &[impl AsRef<[f64]>], first: usize) -> Vec<Vec<f64>> {
    columns.iter().map(|column| column.as_ref().iter().skip(first).take(CHUNK).copied().collect()).collect()
}
