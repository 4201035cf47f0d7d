//! Scores finished equations on the whole table, and keeps those worth showing.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Candidate, Finisher};
use crate::data::Dataset;
use crate::expr::Expr;
use crate::methods::survey::Match;
use crate::model::{Equation, Likelihood, Model, Run, Scores, Spread};
use crate::numeric::stats::sum_of_squares;
use crate::objective::Scale;
use crate::runtime::Stop;
use crate::score::{Place, front};
use crate::verdict::{Quality, Verdict};

const MOST_RIVALS: usize = 4;
/// So many of the likeliest are listed, if they have this probability.
const MOST_LIKELY: usize = 6;
pub const LEAST_PROBABILITY: f64 = 0.005;
/// Unless the choice is this likely, so many common laws that fit as closely are listed too: the user will ask.
const SETTLED: f64 = 0.9;
const MOST_COMMON: usize = 4;

impl Finisher<'_> {
    /// From candidates, likeliest first: the first that has a value on every row, its rivals, and the front.
    pub(super) fn assemble(
        &self,
        candidates: Vec<Candidate>,
        stop: Stop,
        matches: &[Match],
        refine: impl Fn(&Candidate) -> Option<(Candidate, usize)>,
    ) -> Option<Model> {
        let mut candidates = candidates.into_iter();
        let (equation, best) = candidates.find_map(|best| Some((self.equation(&best)?, best)))?;
        let scored = |(refined, outliers): (Candidate, usize)| {
            let is_same = refined.expr == best.expr && refined.constants == best.constants;
            Some((if is_same { equation.clone() } else { self.equation(&refined)? }, outliers, refined))
        };
        let (equation, outliers, best) =
            refine(&best).and_then(scored).unwrap_or((equation, best.misfit.outliers.len(), best));
        let with_mean = |other: Candidate| match other.expr.variables().is_empty() {
            true => self.mean(&self.sample).in_place_of(&other),
            false => other,
        };
        let is_news = |other: &Candidate| !(best.expr.variables().is_empty() && other.expr.variables().is_empty());
        let others = candidates.filter(is_news).map(with_mean).collect_vec();
        let candidates = [best].into_iter().chain(others).unique_by(|candidate| candidate.expr.clone()).collect_vec();

        let likeliest = likeliest(&candidates);
        let (best, mut marked) = (&candidates[0], vec![&candidates[0]]);
        let (chosen, mut kept) = (best.expr.clone(), vec![(equation, best)]);
        for candidate in candidates[1..].iter().filter(|other| other.expr.size() == 1 || self.has_time_for_table()) {
            let is_repeat = |(_, other): &(Equation, &Candidate)| {
                let differences = candidate.residuals.iter().zip(&other.residuals).map(|(a, b)| (a - b).powi(2));
                differences.sum::<f64>() <= best.misfit.variance
            };
            let is_rival = marked.len() <= MOST_RIVALS && self.is_rival(candidate, &marked);
            if (is_rival || likeliest.contains(&&candidate.expr) || !kept.iter().any(is_repeat))
                && let Some(mut equation) = self.equation(candidate)
            {
                equation.scores.is_rival = is_rival;
                marked.extend(is_rival.then_some(candidate));
                kept.push((equation, candidate));
            }
        }
        let place = |&&(_, Candidate { expr, misfit, score, .. }): &&(Equation, &Candidate)| Place {
            size: expr.size() as f64,
            variance: misfit.variance,
            score: *score,
        };
        let leaders = front(&kept, place).into_iter().map(|(equation, _)| equation).collect_vec();
        // The list shows R², which must rise along it whatever the scale of the errors.
        let is_shown = |(equation, _): &&(Equation, &Candidate)| {
            let beats = |other: &&Equation| other.size() <= equation.size() && other.r2() > equation.r2();
            let leads = leaders.iter().any(|leader| leader.expr == equation.expr) && !leaders.iter().any(beats);
            leads
                || equation.expr == chosen
                || equation.is_rival()
                || (likeliest.contains(&&equation.expr) && equation.r2() > 0.0)
        };
        let shown = kept.iter().filter(is_shown).collect_vec();
        // Only an equation that the user can see may count against another.
        let witnesses = shown.iter().map(|&&(_, candidate)| candidate).collect_vec();
        let with_verdict = |(equation, candidate): &&(Equation, &Candidate)| {
            let Verdict { quality, flaw } = self.verdict(candidate, &witnesses);
            let Candidate { named, constants, known, covariance_root, .. } =
                self.recognised((*candidate).clone(), matches);
            let Scores { spread, .. } = &equation.scores;
            let spread = spread
                .as_ref()
                .zip(covariance_root)
                .map(|(spread, covariance_root)| Spread { covariance_root, ..*spread });
            let law = known.map(|known| known.name);
            Equation {
                named,
                scores: Scores { quality, flaw, constants, law, spread, ..equation.scores.clone() },
                ..equation.clone()
            }
        };
        let mut front: Vec<_> = shown.par_iter().map(with_verdict).collect();
        front.sort_by_key(Equation::size);
        let is_exact =
            front.iter().any(|equation| equation.expr == chosen && equation.quality() != Quality::Approximation);
        let stop = if stop == Stop::Exact && !is_exact { Stop::Stalled } else { stop };
        let run = Run {
            rows_used: self.split.table.rows(),
            rows_held_out: self.held_out.as_ref().map_or(0, Dataset::rows),
            outliers,
            noise: Some(self.scale.into()),
            weighed_by_rounding: self.split.weighed.is_some(),
            // The clock may have ended only the finishing.
            stop: self.deadline.reached().filter(|_| stop == Stop::Stalled).unwrap_or(stop),
            gpu_failure: None,
            seconds: 0.0,
            nets: 0,
            options: self.options.clone(),
        };
        let chosen = front.iter().position(|equation| equation.expr == chosen)?;
        Some(Model::new(front, chosen, run))
    }

    /// Without its verdict and its name. `None` if it has no finite score.
    fn equation(&self, candidate: &Candidate) -> Option<Equation> {
        let (Candidate { expr, named, constants, unrounded, misfit, probability, .. }, table) =
            (candidate, self.split.table);
        let predicted = expr.evaluate(table.columns(), table.rows());
        let (r2, rmse) = score(&predicted, table)?;
        let held_out_r2 =
            self.held_out.as_ref().and_then(|rows| score(&expr.evaluate(rows.columns(), rows.rows()), rows));
        let listed = if candidate.is_final { constants.len() } else { 0 };
        let (fitted, objective) = (unrounded.values.len(), self.scale.on(self.split.fitted()));
        let spare_rows = self.sample.rows().saturating_sub(fitted + misfit.outliers.len());
        let scores = Scores {
            held_out_r2: held_out_r2.map(|(r2, _)| r2),
            probability: Some(*probability),
            likelihood: Likelihood::new(
                objective.log_likelihood(&predicted, self.stretch),
                fitted + listed,
                table.rows(),
            ),
            spread: (spare_rows > 0 && misfit.variance.is_finite()).then(|| Spread {
                covariance_root: Vec::new(),
                noise_variance: misfit.variance,
                spare_rows,
            }),
            constants: constants.clone(),
            ..Scores::new(r2, rmse)
        };
        Some(Equation {
            expr: expr.clone(),
            named: named.clone(),
            columns: self.columns.clone(),
            scores,
            groups: Vec::new(),
        })
    }
}

/// Those of `candidates`, the chosen one first, that are listed whatever their size.
fn likeliest(candidates: &[Candidate]) -> Vec<&Expr> {
    let (best, (first, rest)) = (&candidates[0], candidates.split_at(candidates.len().min(MOST_LIKELY)));
    let loss = |candidate: &Candidate| sum_of_squares(&candidate.residuals);
    let is_expected = |own: &&Candidate| {
        best.probability < SETTLED && own.known.as_ref().is_some_and(|known| known.is_common) && loss(own) < loss(best)
    };
    let likely = first.iter().filter(|own| own.probability >= LEAST_PROBABILITY);
    likely.chain(rest.iter().filter(is_expected).take(MOST_COMMON)).map(|candidate| &candidate.expr).collect()
}

/// R² and the root mean square error, both weighted, if they are finite.
pub fn score(predicted: &[f64], data: &Dataset) -> Option<(f64, f64)> {
    let unit = data.target().iter().map(|y| y.abs()).filter(|size| size.is_normal()).reduce(f64::max).unwrap_or(1.0);
    // Dividing by a power of two loses no bit of a target far from zero.
    let unit = unit.log2().floor().min(f64::from(f64::MAX_EXP - 1)).exp2();
    let objective = Scale::Absolute { unit }.on(data);
    let squares = sum_of_squares(&objective.residuals(predicted));
    let weight: f64 = (0..data.rows()).map(|row| data.root_weight(row).powi(2)).sum();
    let (r2, rmse) = (1.0 - squares / objective.spread(), unit * (squares / weight).sqrt());
    (r2.is_finite() && rmse.is_finite()).then_some((r2, rmse))
}
