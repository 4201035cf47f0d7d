//! The argument of a wave, as rates times parts plus a phase, and the other angles that give the same rows.

use std::f64::consts::{PI, TAU};

use itertools::Itertools;

use crate::data::Dataset;
use crate::expr::Expr;
use crate::numeric::stats::median;

/// What is left of a gap after whole steps counts as nothing under this share of the usual gap.
const OFF_GRID: f64 = 1e-4;

#[derive(Clone)]
pub struct Angle {
    /// Each a rate, which has no variables, and the part that it multiplies.
    pub terms: Vec<(Expr, Expr)>,
    pub phase: Expr,
}

impl Angle {
    pub fn of(argument: &Expr) -> Self {
        let is_fixed = |part: &&Expr| part.variables().is_empty();
        // A bracket of exact numbers, such as `t - 2000`, is a part like any other.
        let hides_rate = |factor: &Expr| factor.terms().len() > 1 && factor.has_decimals();
        let opened = |term: &Expr| match term.factors().iter().position(hides_rate) {
            Some(place) => {
                let mut others = term.factors().to_vec();
                let (bracket, factor) = (others.remove(place), others.into_iter().product::<Expr>());
                bracket.terms().iter().map(|inner| factor.clone() * inner).sum()
            }
            None => term.clone(),
        };
        let expanded: Expr = argument.terms().iter().map(opened).sum();
        let (phase, terms): (Vec<_>, Vec<_>) = expanded.terms().iter().partition(is_fixed);
        let split = |term: &Expr| {
            let (rate, part): (Vec<_>, Vec<_>) = term.factors().iter().partition(is_fixed);
            (rate.into_iter().cloned().product(), part.into_iter().cloned().product())
        };
        Self { terms: terms.into_iter().map(split).collect(), phase: phase.into_iter().cloned().sum() }
    }

    pub fn expr(&self) -> Expr {
        self.terms.iter().map(|(rate, part)| rate.clone() * part).sum::<Expr>() + &self.phase
    }

    pub fn rate(&self, term: usize) -> f64 {
        value_of(&self.terms[term].0)
    }

    /// With a decimal phase within half a turn of zero.
    pub fn shifted(&self, shift: f64) -> Self {
        let phase = value_of(&self.phase) + shift;
        Self { phase: (phase - TAU * (phase / TAU).round()).into(), ..self.clone() }
    }

    /// The angle's negative, if all its rates are negative.
    pub fn reversed(&self) -> Option<Self> {
        let terms = self.terms.iter().map(|(rate, part)| (-rate.clone(), part.clone())).collect();
        (0..self.terms.len()).all(|term| self.rate(term) < 0.0).then(|| Self { terms, phase: -self.phase.clone() })
    }

    /// Slower angles that may differ from this one by whole or half turns on every row, because a part of it lies
    /// on a grid or near one. The slowest come first.
    pub fn aliases(&self, data: &Dataset) -> Vec<Self> {
        let of_term = |(term, (_, part)): (usize, &(Expr, Expr))| {
            let values = part.evaluate(data.columns(), data.rows());
            let alias = |(period, step): (f64, f64)| {
                let excess = (self.rate(term) * step / period).round() * period / step;
                let mut alias = self.shifted(excess * values[0]);
                alias.terms[term].0 = (self.rate(term) - excess).into();
                (excess.is_normal() && alias.rate(term).abs() < self.rate(term).abs() * (1.0 - 1e-9)).then_some(alias)
            };
            [PI, TAU].into_iter().cartesian_product(grid_steps(&values)).filter_map(alias).collect_vec()
        };
        self.terms.iter().enumerate().flat_map(of_term).collect()
    }
}

pub fn value_of(fixed: &Expr) -> f64 {
    fixed.constant_value().expect("it has no variables")
}

/// The usual gap between the values, which suits a grid that was rounded or shaken, and the step that divides all the
/// gaps, which suits one with holes.
fn grid_steps(values: &[f64]) -> Vec<f64> {
    let sorted = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let width = sorted[sorted.len() - 1] - sorted[0];
    let gaps = sorted.iter().tuple_windows().map(|(a, b)| b - a).filter(|&gap| gap > 1e-9 * width).collect_vec();
    let usual = median(gaps.iter().copied());
    let divisor = |mut a: f64, mut b: f64| {
        while b > OFF_GRID * usual {
            (a, b) = (b, (a - b * (a / b).round()).abs());
        }
        a
    };
    // Whole steps across all the values give the step to more digits than one gap does.
    let refined = |step: f64| width / gaps.iter().map(|gap| (gap / step).round()).sum::<f64>();
    gaps.iter().copied().reduce(divisor).into_iter().chain([usual]).map(refined).dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_step_of_a_grid_with_holes_or_with_rounded_values() {
        assert_eq!(grid_steps(&[7.0, 1.0, 3.0, 10.0, 3.0, 5.0])[0], 1.0);
        let months = (0..=24).map(|month| (f64::from(month) / 12.0 * 1e3).round() / 1e3).collect_vec();
        assert!(grid_steps(&months).contains(&(1.0 / 12.0)));
    }
}
