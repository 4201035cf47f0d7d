//! Counts each function once, however often and in whatever form it was found, and gives each its probability.

use itertools::{Itertools, izip};

use super::{Candidate, Finisher};
use crate::expr::Template;
use crate::polish::Fitter;
use crate::score::{probabilities, with_catalogue};

/// Rows on and between which two functions are compared.
const ROWS: usize = 32;
const NEGLIGIBLE: f64 = 1e-4;
const STEPS: usize = 12;
/// Fits of one function differ by a chi-square under this, once their constants are cut short.
const NEAR: f64 = 6.0;
/// One form is another function unless it can come within this share of the noise's variance, or of arithmetic's.
const SAME: f64 = 1e-9;
const SLOPPY_ARITHMETIC: f64 = 1e6;

impl Finisher<'_> {
    /// Likeliest first.
    pub(super) fn weighed(&self, candidates: Vec<Candidate>) -> Vec<Candidate> {
        let by_total = |a: &Candidate, b: &Candidate| a.score.total().total_cmp(&b.score.total());
        let mut distinct: Vec<Candidate> = Vec::new();
        for candidate in candidates.into_iter().sorted_by(by_total) {
            match distinct.iter_mut().find(|known| self.are_one(known, &candidate)) {
                Some(likelier) if self.form_rank(&candidate) > self.form_rank(likelier) => {
                    *likelier = Candidate { score: likelier.score, ..candidate };
                }
                Some(_) => {}
                None => distinct.push(candidate),
            }
        }
        for Candidate { score, known, .. } in &mut distinct {
            score.prior = with_catalogue(score.prior, known.as_ref().map_or(0.0, |known| known.share));
        }
        distinct.sort_by(by_total);
        let chances = probabilities(&distinct.iter().map(|own| own.score.total()).collect_vec());
        let mut forms: Vec<Candidate> = Vec::new();
        for (probability, candidate) in izip!(chances, distinct) {
            match forms
                .iter_mut()
                .filter(|_| probability > NEGLIGIBLE)
                .find(|likelier| self.are_one_form(likelier, &candidate))
            {
                Some(likelier) => likelier.probability = (likelier.probability + probability).min(1.0),
                None => forms.push(Candidate { probability, ..candidate }),
            }
        }
        forms.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        forms
    }

    /// Under noise the likeliest law's own form is best. Exact numbers are tidier in that of the search.
    fn form_rank(&self, candidate: &Candidate) -> f64 {
        let share = candidate.known.as_ref().map_or(0.0, |known| known.share);
        if self.is_exact(candidate) { -share } else { share }
    }

    fn are_one(&self, a: &Candidate, b: &Candidate) -> bool {
        a.unrounded.values.len() == b.unrounded.values.len()
            && (a.expr == b.expr || self.has_as_case(a, b) || self.has_as_case(b, a))
    }

    /// Whether they differ only in that some coefficients of one are exact. A law is a form of its own.
    fn are_one_form(&self, a: &Candidate, b: &Candidate) -> bool {
        let (tight, loose) = if a.unrounded.values.len() < b.unrounded.values.len() { (a, b) } else { (b, a) };
        let exponents = |own: &Candidate| own.unrounded.exponents().count();
        tight.known.is_none()
            && (tight.expr.variables(), exponents(tight)) == (loose.expr.variables(), exponents(loose))
            && self.has_as_case(loose, tight)
            && self.freedom(tight) == self.freedom(loose)
    }

    fn has_as_case(&self, general: &Candidate, special: &Candidate) -> bool {
        let distance: f64 = izip!(&general.residuals, &special.residuals).map(|(a, b)| (a - b).powi(2)).sum();
        distance < NEAR * special.misfit.variance
            && !general.is_final
            && self.reproduced(special, general.unrounded.clone()).is_some()
    }

    /// `other` with the constants that make it the same function as `candidate`, if any do.
    pub(super) fn reproduced(&self, candidate: &Candidate, other: Template) -> Option<Template> {
        let rows = self.sample.with_rows_between(ROWS);
        let values = candidate.unrounded.at_values().evaluate(rows.columns(), rows.rows());
        let undefined = values.iter().positions(|value| !value.is_finite()).collect_vec();
        let rows = rows.with_target(values).without(&undefined);
        let tolerance = (SAME * candidate.misfit.variance).max(SLOPPY_ARITHMETIC * self.least_variance);
        let fitted = Fitter::of(self.scale.on(&rows), self.allowed, self.deadline).fit_template(other, STEPS, 1e-3);
        (fitted.loss < tolerance * rows.rows() as f64).then_some(fitted.template)
    }
}
