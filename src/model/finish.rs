//! Turns what the search found into finished equations, and chooses one by description length.

use std::borrow::Cow;
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Equation, Model};
use crate::algebra::{Evidence, Fitted, Interval, simplify};
use crate::expr::{Expr, Function, Node, Tape};
use crate::monitor::{Deadline, Stop};
use crate::noise::{Misfit, Scale};
use crate::search::Outcome;
use crate::stats::mean;
use crate::{Dataset, Options};

/// Nats for each operator, constant and variable: the price of having been chosen among many.
const NATS_PER_NODE: f64 = 1.2;
/// Further nats for a sine or cosine, whose frequency alone can thread a small table.
const NATS_PER_WAVE: f64 = 3.0;
/// Rows that settle the constants of an exact law, and of an equation that is only for comparison.
const FEW_ROWS: usize = 256;
/// Equations of the search's front that are finished beside its finalists.
const FRONT: usize = 6;
/// Simplifying can bring constants together that then round, and the other way about.
const PASSES: usize = 3;

pub struct Finisher<'a> {
    data: &'a Dataset,
    /// The rows that the search saw and those held out from it, without outliers.
    sample: Dataset,
    few: Dataset,
    unseen: Option<Dataset>,
    ranges: Vec<Interval>,
    scale: Scale,
    least_variance: f64,
    options: &'a Options,
}

/// A finished equation, judged on the sample.
struct Candidate {
    expr: Expr,
    misfit: Misfit,
    length: f64,
}

impl<'a> Finisher<'a> {
    pub fn new(data: &'a Dataset, seen: &[usize], unseen: &[usize], outcome: &Outcome, options: &'a Options) -> Self {
        let scale = outcome.scale;
        let sample = data.select(&[unseen, seen].concat());
        let least_variance = scale.arithmetic_variance(&sample);
        let outliers = misfit(&outcome.finalists[0], &sample, scale, 0, least_variance).outliers;
        let inliers = (0..sample.rows()).filter(|row| outliers.binary_search(row).is_err()).collect_vec();
        let unseen = &inliers[..inliers.partition_point(|&row| row < unseen.len())];
        Self {
            data,
            few: sample.select(&inliers[inliers.len().saturating_sub(FEW_ROWS)..]),
            unseen: (!unseen.is_empty()).then(|| sample.select(unseen)),
            sample: sample.select(&inliers),
            ranges: data.columns().iter().map(|column| Interval::around(column)).collect(),
            scale,
            least_variance,
            options,
        }
    }

    pub fn model(&self, outcome: Outcome, deadline: Deadline, start: Instant) -> Model {
        let is_exact = outcome.stop == Stop::Exact;
        let finalists = &outcome.finalists[..if is_exact { 1 } else { outcome.finalists.len() }];
        let step = outcome.front.len().div_ceil(FRONT).max(1);
        let others = outcome.front.iter().step_by(step).filter(|expr| !finalists.contains(expr) && (!is_exact || expr.size() < finalists[0].size()));
        let close_rows = if is_exact { &self.few } else { &self.sample };
        let jobs = finalists.iter().map(|expr| (expr, close_rows)).chain(others.map(|expr| (expr, &self.few))).collect_vec();
        let finish = |(index, &(expr, rows)): (usize, &(&Expr, &Dataset))| {
            (index == 0 || deadline.reached().is_none()).then(|| self.finish(expr, rows))
        };
        let mut candidates: Vec<_> = jobs.par_iter().enumerate().filter_map(finish).collect();
        candidates.sort_by(|a, b| a.length.total_cmp(&b.length));
        if std::env::var_os("TRACE").is_some() { for c in &candidates { eprintln!("  {:.1} {:.3} {}", c.length, c.misfit.variance.ln(), self.equation(c.expr.clone()).sympy()); } eprintln!("finished {:?}", start.elapsed()); }
        let front = candidates.into_iter().map(|candidate| self.equation(candidate.expr)).collect();
        Model { front, chosen: 0, stop: outcome.stop, seconds: start.elapsed().as_secs_f64(), nets: deadline.monitor.nets() }
    }

    fn finish(&self, expr: &Expr, rows: &Dataset) -> Candidate {
        let evidence = Evidence { data: rows, unseen: self.unseen.as_ref(), scale: self.scale, least_variance: self.least_variance };
        let (mut form, mut price) = (simplify(expr, &self.ranges), 0.0);
        let mut fitted: Fitted = evidence.fit(&form);
        for _ in 0..PASSES {
            let constants = fitted.template.values.len();
            let (rounded, nats) = evidence.make_exact(fitted);
            (fitted, price) = (rounded, price + nats);
            if fitted.template.values.len() == constants {
                break;
            }
            form = simplify(&fitted.expr(), &self.ranges);
            fitted = evidence.fit(&form);
        }
        let expr = fitted.template.with_values(&evidence.shorten(&fitted, self.options.max_digits));
        let misfit = misfit(&expr, &self.sample, self.scale, fitted.template.values.len(), self.least_variance);
        let is_wave = |node: &&Node<usize>| matches!(node, Node::Call(Function::Sin | Function::Cos | Function::Tan, _));
        let waves = Tape::of(&expr).nodes().iter().filter(is_wave).count();
        let length = misfit.nats + 0.5 * price + NATS_PER_NODE * expr.size() as f64 + NATS_PER_WAVE * waves as f64;
        Candidate { expr, misfit, length }
    }

    fn equation(&self, expr: Expr) -> Equation {
        let _ = Cow::Borrowed(&1);
        Equation { r2: r2(self.data, &expr), expr, names: self.data.names().to_vec() }
    }
}

fn misfit(expr: &Expr, data: &Dataset, scale: Scale, numbers: usize, least_variance: f64) -> Misfit {
    Misfit::of(&scale.residuals(data, &expr.evaluate(data.columns(), data.rows())), numbers, least_variance)
}

fn r2(data: &Dataset, expr: &Expr) -> f64 {
    let scale = Scale::Absolute { unit: mean(data.target().iter().map(|y| y.abs())) };
    let residuals = scale.residuals(data, &expr.evaluate(data.columns(), data.rows()));
    1.0 - residuals.iter().map(|r| r * r).sum::<f64>() / scale.spread(data)
}
