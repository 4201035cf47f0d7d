//! Reads an input back from a measured output, as from a standard curve.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::forecast::Ensemble;
use super::interval::{CHUNK, check_level, chunk_of};
use super::{Input, Model};
use crate::data::names::position;
use crate::runtime::Error;

/// How far outside its range the input is looked for, as a share of that range.
const REACH: f64 = 0.5;
/// The places at which the curve is looked at first, in each range's length.
const STEPS: usize = 128;
const BISECTIONS: usize = 44;
/// An interval's end is looked for at distances that double up to the whole reach, and is then narrowed down.
const DOUBLINGS: i32 = 12;
const END_BISECTIONS: usize = 20;

/// An input, as a measured output tells it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// NaN unless the curve takes the measured value in just one place.
    pub value: f64,
    /// The inputs at which the measurement would be no surprise. An end is infinite if the data sets none within half
    /// a range of the rows.
    pub bounds: (f64, f64),
    /// Whether the curve takes the measured value in several places.
    pub is_ambiguous: bool,
}

impl Model {
    /// The `input` at which the chosen equation gives each `measured` target, with an interval of this `level`.
    ///
    /// `columns` are as [`Model::intervals`] takes them, but that of `input` is not read. A place within the fitted
    /// range goes before those outside it.
    pub fn solve_for<Column: AsRef<[f64]> + Sync>(
        &self,
        input: &str,
        columns: &[Column],
        measured: &[f64],
        level: f64,
    ) -> Result<Vec<Estimate>, Error> {
        check_level(level)?;
        let (ensemble, unknown) = (self.ensemble()?, self.input_to_solve_for(input)?);
        let known = self.uses().into_iter().filter(|&index| index != unknown).collect_vec();
        let rows = self.columns.rows_of(columns, &known)?;
        if !known.is_empty() && rows != measured.len() {
            return Err(Error::UnevenColumn {
                column: self.target().to_owned(),
                found: measured.len(),
                expected: rows,
            });
        }
        let of_chunk = |(index, measured)| {
            Solver {
                model: self,
                ensemble: &ensemble,
                unknown,
                columns: chunk_of(columns, index * CHUNK),
                measured,
                level,
            }
            .solve()
        };
        Ok(match measured.len() <= CHUNK {
            true => of_chunk((0, measured)),
            false => measured.par_chunks(CHUNK).enumerate().flat_map_iter(of_chunk).collect(),
        })
    }

    pub(super) fn input_to_solve_for(&self, name: &str) -> Result<usize, Error> {
        let index = position(&self.columns.names(), name)?;
        let unused = Error::Conflict("the equation does not use that column, so the target says nothing about it");
        self.equation().uses().contains(&index).then_some(index).ok_or(unused)
    }
}

/// Works on all the rows at once, in the places of [`Input::at`].
struct Solver<'a> {
    model: &'a Model,
    ensemble: &'a Ensemble<'a>,
    unknown: usize,
    columns: Vec<Vec<f64>>,
    measured: &'a [f64],
    level: f64,
}

impl Solver<'_> {
    fn solve(mut self) -> Vec<Estimate> {
        let crossings = self.crossings();
        let only = |own: &Vec<(f64, f64)>| own.iter().copied().exactly_one().unwrap_or((f64::NAN, f64::NAN));
        let places = self.bisect(crossings.iter().map(only).collect(), BISECTIONS, Self::are_above);
        // A pole changes the sign too.
        let places = izip!(&places, self.are_plausible(&places, 0.999_999))
            .map(|(&place, is_root)| if is_root { place } else { f64::NAN });
        let places = places.collect_vec();
        let [lows, highs] = [-1.0, 1.0].map(|direction| self.ends(&places, direction));
        let estimate = |(place, low, high, crossings): (f64, f64, f64, Vec<_>)| Estimate {
            value: self.input().at(place),
            bounds: (low, high),
            is_ambiguous: crossings.len() > 1,
        };
        izip!(places, lows, highs, crossings).map(estimate).collect()
    }

    /// For each row, pairs of places at which the curve is above and under the measurement.
    fn crossings(&mut self) -> Vec<Vec<(f64, f64)>> {
        let (rows, outside) = (self.measured.len(), (REACH * STEPS as f64) as i32);
        let (mut crossings, mut before) = (vec![Vec::new(); rows], (f64::NAN, vec![f64::NAN; rows]));
        for place in (-outside..=STEPS as i32 + outside).map(|step| f64::from(step) / STEPS as f64) {
            let gaps = self.gaps(&vec![place; rows]);
            for (own, last, gap) in
                izip!(&mut crossings, before.1, &gaps).filter(|(_, last, gap)| !(*last + **gap).is_nan())
            {
                own.extend(((last > 0.0) != (*gap > 0.0)).then_some(if last > 0.0 {
                    (before.0, place)
                } else {
                    (place, before.0)
                }));
            }
            before = (place, gaps);
        }
        let is_inside = |&(a, b): &(f64, f64)| a.max(b) >= 0.0 && a.min(b) <= 1.0;
        crossings.iter_mut().filter(|own| own.iter().any(is_inside)).for_each(|own| own.retain(is_inside));
        crossings
    }

    /// The inputs at which the measurements become surprising, going from `places` in one `direction`.
    fn ends(&mut self, places: &[f64], direction: f64) -> Vec<f64> {
        let mut pairs = places.iter().map(|&place| (place, f64::NAN)).collect_vec();
        for distance in (-DOUBLINGS..=0).map(|power| direction * (1.0 + 2.0 * REACH) * 2f64.powi(power)) {
            let further = places.iter().map(|place| (place + distance).clamp(-REACH, 1.0 + REACH)).collect_vec();
            for (pair, place, is_plausible) in izip!(&mut pairs, &further, self.are_plausible(&further, self.level)) {
                if pair.1.is_nan() {
                    *(if is_plausible { &mut pair.0 } else { &mut pair.1 }) = *place;
                }
            }
        }
        let ends = self.bisect(pairs, END_BISECTIONS, |own, places| own.are_plausible(places, own.level));
        let end = |(place, end): (&f64, f64)| {
            if end.is_nan() && !place.is_nan() { direction * f64::INFINITY } else { self.input().at(end) }
        };
        places.iter().zip(ends).map(end).collect()
    }

    /// Narrows down pairs of places at which something `holds` and does not.
    fn bisect(
        &mut self,
        mut pairs: Vec<(f64, f64)>,
        times: usize,
        holds: impl Fn(&mut Self, &[f64]) -> Vec<bool>,
    ) -> Vec<f64> {
        let middles = |pairs: &[(f64, f64)]| pairs.iter().map(|&(a, b)| a.midpoint(b)).collect_vec();
        for _ in 0..times {
            let places = middles(&pairs);
            for (pair, &place, holds) in izip!(&mut pairs, &places, holds(self, &places)) {
                *(if holds { &mut pair.0 } else { &mut pair.1 }) = place;
            }
        }
        middles(&pairs)
    }

    fn input(&self) -> &Input {
        &self.model.inputs()[self.unknown]
    }

    fn move_to(&mut self, places: &[f64]) {
        self.columns[self.unknown] = places.iter().map(|&place| self.input().at(place)).collect();
    }

    /// By how much the curve is above the measurements.
    fn gaps(&mut self, places: &[f64]) -> Vec<f64> {
        self.move_to(places);
        izip!(self.model.equation().values(&self.columns, places.len()), self.measured)
            .map(|(curve, y)| curve - y)
            .collect()
    }

    fn are_above(&mut self, places: &[f64]) -> Vec<bool> {
        self.gaps(places).into_iter().map(|gap| gap > 0.0).collect()
    }

    /// Whether each measurement lies within the interval for a new one, or on the curve itself.
    fn are_plausible(&mut self, places: &[f64], level: f64) -> Vec<bool> {
        let gaps = self.gaps(places);
        let mixtures = self.ensemble.mixtures(&self.columns, places.len(), level);
        let chances =
            izip!(mixtures, self.measured).map(|([_, new], &y)| new.chance_below(self.ensemble.scale.apply(y)));
        let unit = |y: f64| self.ensemble.scale.slope(y).recip();
        izip!(chances, gaps, self.measured)
            .map(|(chance, gap, &y)| (chance - 0.5).abs() <= level / 2.0 || gap.abs() < 1e-9 * unit(y))
            .collect()
    }
}
