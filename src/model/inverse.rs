//! Reads an input back from a measured output, as from a standard curve.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::forecast::Ensemble;
use super::interval::{CHUNK, check_level, chunk_of};
use super::{Equation, Input, Model};
use crate::data::names::position;
use crate::runtime::Error;

/// How far outside its range the input is looked for, as a share of that range.
const REACH: f64 = 0.5;
/// The places at which the curve is looked at first, in each range's length.
const STEPS: usize = 128;
const BISECTIONS: usize = 44;
/// The gap that so many leave, on the scale of the noise.
const ARITHMETIC: f64 = 1e-9;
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
        let unknown = self.input_to_solve_for(input)?;
        let known = self.uses().into_iter().filter(|&index| index != unknown).collect_vec();
        let rows = self.columns.rows_of(columns, &known)?;
        if !known.is_empty() && rows != measured.len() {
            return Err(Error::UnevenColumn {
                column: self.target().to_owned(),
                found: measured.len(),
                expected: rows,
            });
        }
        if self.has_groups() {
            let missing = Estimate { value: f64::NAN, bounds: (f64::NAN, f64::NAN), is_ambiguous: false };
            return self.columns.by_group(columns, missing, |group, rows, columns| {
                self.of_group(group).solve_for(
                    input,
                    &columns,
                    &rows.iter().map(|&row| measured[row]).collect_vec(),
                    level,
                )
            });
        }
        let ensemble = self.ensemble()?;
        let of_chunk = |(index, measured)| {
            Solver {
                model: self,
                ensemble: &ensemble,
                equation: self.equation(),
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
        let unused =
            Error::Conflict("the equation does not use that column as a number, so the target says nothing about it");
        self.equation().expr.variables().contains(&index).then_some(index).ok_or(unused)
    }
}

/// Works on all the rows at once, in the places of [`Input::at`].
struct Solver<'a> {
    model: &'a Model,
    ensemble: &'a Ensemble<'a>,
    /// The one whose curve is being followed.
    equation: &'a Equation,
    unknown: usize,
    columns: Vec<Vec<f64>>,
    measured: &'a [f64],
    level: f64,
}

impl Solver<'_> {
    fn solve(mut self) -> Vec<Estimate> {
        let (places, are_ambiguous) = self.roots();
        // The user may have chosen an equation so unlikely that its own estimate lies outside the interval.
        let likeliest = self.ensemble.likeliest();
        let is_likeliest = std::ptr::eq(self.equation, likeliest);
        self.equation = likeliest;
        let centres = if is_likeliest { places.clone() } else { self.roots().0 };
        let [lows, highs] = [-1.0, 1.0].map(|direction| self.ends(&centres, direction));
        let estimate = |(place, low, high, is_ambiguous): (f64, f64, f64, bool)| {
            let value = self.input().at(place);
            let bounds = if value.is_nan() { (value, value) } else { (low.min(value), high.max(value)) };
            Estimate { value, bounds, is_ambiguous }
        };
        izip!(places, lows, highs, are_ambiguous).map(estimate).collect()
    }

    /// Where the curve takes each measurement, if just once, and whether it does so more often.
    fn roots(&mut self) -> (Vec<f64>, Vec<bool>) {
        let crossings = self.crossings();
        let only = |own: &Vec<(f64, f64)>| own.iter().copied().exactly_one().unwrap_or((f64::NAN, f64::NAN));
        let pairs = crossings.iter().map(only).collect_vec();
        let (above, under): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let nearest = izip!(self.gaps(&above), self.gaps(&under)).map(|(above, under)| above.min(-under)).collect_vec();
        let places = self.bisect(pairs, BISECTIONS, Self::are_above);
        // A pole changes the sign too, but the gap grows on the way there.
        let roots = izip!(&places, self.gaps(&places), nearest, self.measured).map(|(&place, gap, nearest, &y)| {
            if (gap.abs() - nearest) * self.ensemble.scale.slope(y) < ARITHMETIC { place } else { f64::NAN }
        });
        (roots.collect(), crossings.iter().map(|own| own.len() > 1).collect())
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
            for (pair, place, is_plausible) in izip!(&mut pairs, &further, self.are_plausible(&further)) {
                if pair.1.is_nan() {
                    *(if is_plausible { &mut pair.0 } else { &mut pair.1 }) = *place;
                }
            }
        }
        let ends = self.bisect(pairs, END_BISECTIONS, Self::are_plausible);
        ends.into_iter()
            .map(|end| if end.is_nan() { direction * f64::INFINITY } else { self.input().at(end) })
            .collect()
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
        izip!(self.equation.values(&self.columns, places.len()), self.measured).map(|(curve, y)| curve - y).collect()
    }

    fn are_above(&mut self, places: &[f64]) -> Vec<bool> {
        self.gaps(places).into_iter().map(|gap| gap > 0.0).collect()
    }

    /// Whether each measurement lies within the interval for a new one.
    fn are_plausible(&mut self, places: &[f64]) -> Vec<bool> {
        self.move_to(places);
        let mixtures = self.ensemble.mixtures(&self.columns, places.len(), self.level);
        let chances =
            izip!(mixtures, self.measured).map(|([_, new], &y)| new.chance_below(self.ensemble.scale.apply(y)));
        chances.map(|chance| (chance - 0.5).abs() <= self.level / 2.0).collect()
    }
}
