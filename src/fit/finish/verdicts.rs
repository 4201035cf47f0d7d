//! What may be said of a finished equation beside the others: its quality, and whether it is a rival.

use nalgebra::DVector;

use super::{Candidate, Finisher};
use crate::objective::{Objective, residuals};
use crate::verdict::{Flaw, Quality, Verdict};

/// Odds of 20 to 1, which decide between two equations.
const DECISIVE_NATS: f64 = 3.0;
/// A rival has at least this share of the chosen equation's probability.
pub const RIVAL_ODDS: f64 = 0.05;
/// And it leaves at most this many times as much of the variance, or as little.
const AS_CLOSE: f64 = 3.0;
/// An equation that fits this many nats worse than the chosen one is not at the noise floor.
const PLAINLY_WORSE: f64 = 10.0;
/// Fits whose values differ by less than this chi-square, once their exact numbers are freed, are one function.
const SAME: f64 = 0.1;
/// Twelve digits of a constant may be fewer than the table has, and leave this many times the error of arithmetic.
const CUT_SHORT: f64 = 1e3;
/// On so few distinct inputs, some short formula is always exact.
const FEW_INPUTS: usize = 2;

impl Finisher<'_> {
    /// `others` are the equations that are shown, the chosen one first.
    pub(super) fn verdict(&self, candidate: &Candidate, others: &[&Candidate]) -> Verdict {
        let Candidate { expr, unrounded, misfit, .. } = candidate;
        let is_beaten_by = |other: &&Candidate| {
            let lead = candidate.score.evidence() - other.score.evidence();
            self.nats_behind(candidate, other) > DECISIVE_NATS && lead > DECISIVE_NATS
        };
        if misfit.has_signal_for_outliers(&self.sample) {
            return Flaw::Outliers.into();
        }
        if self.is_exact(candidate) {
            let is_tested = self.distinct_inputs > unrounded.values.len().max(FEW_INPUTS);
            return (if is_tested { Quality::Exact } else { Quality::Undecided }).into();
        }
        if others.first().is_some_and(|best| self.nats_behind(candidate, best) > PLAINLY_WORSE) {
            return Flaw::CloserEquation.into();
        }
        match Verdict::of(
            unrounded,
            self.options.form.is_none(),
            &self.sample.head(residuals::ROWS).without(&misfit.outliers),
        ) {
            Verdict { quality: Quality::Approximation, .. }
                if misfit.variance <= self.precision.floor(expr, self.scale) =>
            {
                Quality::NoiseFloor.into()
            }
            Verdict { flaw: None, .. } if others.iter().any(is_beaten_by) => Flaw::CloserEquation.into(),
            verdict => verdict,
        }
    }

    pub(super) fn is_exact(&self, Candidate { expr, misfit, .. }: &Candidate) -> bool {
        let cut_short = self.precision.at_most_fine(CUT_SHORT * self.least_variance, self.scale);
        misfit.variance <= self.precision.exact_variance_of(expr, self.scale) + cut_short
    }

    /// Whether it is another function than all those `marked`, which the data cannot tell from the first of them.
    pub(super) fn is_rival(&self, candidate: &Candidate, marked: &[&Candidate]) -> bool {
        let best = marked[0];
        let fits_alike = self.nats_behind(candidate, best).abs() < DECISIVE_NATS;
        if !(fits_alike && candidate.probability > RIVAL_ODDS * best.probability && self.is_as_close(candidate, best)) {
            return false;
        }
        let own = self.freely_fitted(candidate);
        let least = SAME * best.misfit.variance * own.len() as f64 / self.sample.rows() as f64;
        marked.iter().all(|other| (self.freely_fitted(other) - &own).norm_squared() > least)
    }

    /// Also by plain least squares, in case the errors are not what they seem.
    fn is_as_close(&self, candidate: &Candidate, other: &Candidate) -> bool {
        let [own, theirs] = [candidate, other].map(|each| Objective::even(&self.sample).loss_of(&each.expr));
        (own / theirs).ln().abs() < AS_CLOSE.ln()
    }

    /// By fit alone, with a row taken off for each constant.
    fn nats_behind(&self, candidate: &Candidate, other: &Candidate) -> f64 {
        self.sample.rows() as f64 / 2.0 * (candidate.misfit.variance / other.misfit.variance).ln()
    }

    /// The first residuals that would be left if all the equation's numbers were fitted.
    fn freely_fitted(&self, candidate: &Candidate) -> DVector<f64> {
        let rows = self.sample.head(residuals::ROWS);
        let (predicted, derivatives) = candidate.unrounded.loosened(&rows).0.differentiate(rows.columns(), rows.rows());
        let objective = self.scale.on(&rows);
        objective.tangents(&predicted, &derivatives).remainder(objective.residuals(&predicted).into())
    }
}
