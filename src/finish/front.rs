//! Scores finished equations on the whole table, and keeps those worth showing.

use itertools::Itertools;

use super::{Candidate, Finisher};
use crate::expr::Expr;
use crate::model::{Equation, Model, Quality, Run, Scores};
use crate::noise::Scale;
use crate::residuals::Residuals;
use crate::stats::sum_of_squares;
use crate::{Dataset, Stop};

/// An equation within this many nats of the chosen one, at odds better than 1 to 20, is a rival.
const RIVAL_NATS: f64 = 3.0;
/// So is one that fits within that many nats, and has at most this many nodes more.
const RIVAL_NODES: usize = 3;
const MOST_RIVALS: usize = 3;
/// One that fits this many nats worse than the chosen one is not at the noise floor.
const PLAINLY_WORSE: f64 = 10.0;

impl Finisher<'_> {
    /// From candidates, likeliest first: the first that has a value on every row, its rivals, and the front.
    pub(super) fn assemble(
        &self,
        candidates: Vec<Candidate>,
        stop: Stop,
        refine: impl Fn(&Candidate) -> Option<(Equation, usize)>,
    ) -> Option<Model> {
        let mut candidates = candidates.into_iter().unique_by(|candidate| candidate.expr.clone());
        let with_scores = |candidate: Candidate| Some((self.equation(&candidate)?, candidate));
        let (equation, best) = candidates.find_map(with_scores)?;
        let scored =
            candidates.filter(|other| other.expr.size() == 1 || self.has_time_for_table()).filter_map(with_scores);
        let (equation, outliers) = refine(&best).unwrap_or((equation, best.misfit.outliers.len()));
        let (chosen, mut rivals) = (equation.expr.clone(), 0);
        let (mut kept, mut functions) = (vec![(equation, best.misfit.variance)], vec![best.residuals.clone()]);
        for (mut equation, candidate) in scored {
            let distance =
                |other: &Vec<f64>| candidate.residuals.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
            if functions.iter().any(|other| distance(other) <= best.misfit.variance) {
                continue;
            }
            let lost_nats = self.sample.rows() as f64 / 2.0 * (candidate.misfit.variance / best.misfit.variance).ln();
            let fits_as_well =
                lost_nats < RIVAL_NATS && equation.size() <= chosen.size() + RIVAL_NODES && stop != Stop::Exact;
            equation.scores.is_rival =
                (fits_as_well || candidate.length < best.length + RIVAL_NATS) && rivals < MOST_RIVALS;
            // On few rows the residuals may not show what a closer equation proves to be left.
            if lost_nats > PLAINLY_WORSE && equation.quality() == Quality::NoiseFloor {
                equation.scores.quality = Quality::Approximation;
            }
            rivals += usize::from(equation.is_rival());
            kept.push((equation, candidate.misfit.variance));
            functions.push(candidate.residuals);
        }
        let is_beaten = |(equation, variance): &(Equation, f64)| {
            let beats = |(other, other_variance): &(Equation, f64)| {
                let is_simpler_and_closer = other.size() < equation.size() && other.r2() > equation.r2();
                is_simpler_and_closer || (other.size() <= equation.size() && other_variance < variance)
            };
            equation.expr != chosen && !equation.is_rival() && kept.iter().any(beats)
        };
        let front = kept
            .iter()
            .filter(|entry| !is_beaten(entry))
            .map(|(equation, _)| equation.clone())
            .sorted_by_key(Equation::size)
            .collect_vec();
        let run = Run {
            rows_used: self.split.table.rows(),
            rows_held_out: self.held_out.as_ref().map_or(0, Dataset::rows),
            outliers,
            weighed_by_rounding: self.split.weighed.is_some(),
            // The clock may have ended only the finishing.
            stop: self.deadline.reached().filter(|_| stop == Stop::Stalled).unwrap_or(stop),
            seconds: 0.0,
            nets: 0,
            options: self.options.clone(),
        };
        let chosen = front.iter().position(|equation| equation.expr == chosen)?;
        Some(Model::new(front, chosen, run))
    }

    /// `None` if it has no finite value on some row.
    pub(super) fn equation(&self, candidate: &Candidate) -> Option<Equation> {
        let Candidate { expr, constants, .. } = candidate;
        let ((r2, rmse), quality) = (score(expr, self.split.table)?, self.quality(candidate));
        let held_out_r2 = self.held_out.as_ref().and_then(|held_out| score(expr, held_out)).map(|(r2, _)| r2);
        let scores = Scores { r2, rmse, held_out_r2, quality, is_rival: false, constants: constants.clone() };
        Some(Equation { expr: expr.clone(), columns: self.columns.clone(), scores })
    }

    pub(super) fn quality(&self, Candidate { expr, residuals, misfit, .. }: &Candidate) -> Quality {
        let has_structure = || Residuals::new(&self.sample, residuals).have_structure(&expr.variables());
        // Twelve digits of a constant may be fewer than the table has.
        if misfit.variance <= self.precision.exact_variance_of(expr, self.scale) + 1e3 * self.least_variance {
            Quality::Exact
        } else if misfit.variance > self.precision.floor(expr, self.scale) && has_structure() {
            Quality::Approximation
        } else {
            Quality::NoiseFloor
        }
    }
}

/// R² and the root mean square error, both weighted, if they are finite.
fn score(expr: &Expr, data: &Dataset) -> Option<(f64, f64)> {
    let unit = data.target().iter().map(|y| y.abs()).filter(|size| size.is_normal()).reduce(f64::max).unwrap_or(1.0);
    let scale = Scale::Absolute { unit };
    let squares = sum_of_squares(&scale.residuals_of(expr, data));
    let weight: f64 = (0..data.rows()).map(|row| data.trust_in(row).powi(2)).sum();
    let (r2, rmse) = (1.0 - squares / scale.spread(data), unit * (squares / weight).sqrt());
    (r2.is_finite() && rmse.is_finite()).then_some((r2, rmse))
}
