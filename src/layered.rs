//! The layered method: train batches of dense networks, and polish the best into equations.

use itertools::Itertools;
use rayon::prelude::*;

use crate::algebra::{Evidence, expand_fully, to_digits_everywhere};
use crate::chance::Chance;
use crate::expr::Expr;
use crate::model::description_length;
use crate::monitor::Stop;
use crate::network::layered::{Survivor, Trainer};
use crate::noise::{Misfit, Scale};
use crate::stats::{standard_deviation, typical_size};
use crate::task::{Outcome, Task};
use crate::{Dataset, Error};

/// Rows that a network trains and validates on, and rows that its equation is refitted on.
const TRAINING_ROWS: usize = 80;
const REFIT_ROWS: usize = 256;
/// Starts in one tensor on the CPU. Each such batch is one thread's work.
const BATCH: usize = 4;
/// The widest last layer, times the starts: some two gigabytes of tensors.
const MOST_UNITS: usize = 200_000;
/// Larger equations take too long to refit or to print.
const LARGEST_REFITTED: usize = 600;
const LARGEST_PRINTED: usize = 100_000;
const EXPANSION_BUDGET: usize = 30_000;
const REFIT_STEPS: usize = 60;
/// Rounds in a row that may bring nothing better.
const PATIENCE: usize = 12;

pub fn search(task: &Task) -> Result<Outcome, Error> {
    let Task { data, options, deadline, .. } = task;
    let columns = (0..data.columns().len()).filter(|&column| standard_deviation(&data.columns()[column]) > 0.0).collect_vec();
    let starts = options.layered.starts;
    Error::limit("units over all starts (lower --layers or --starts)", options.layered.width(columns.len()).saturating_mul(starts), MOST_UNITS)?;
    let (scale, rows) = (Scale::Absolute { unit: typical_size(data.target()) }, data.head(REFIT_ROWS));
    let evidence = Evidence::of(&rows, scale, task.allowed, *deadline);

    let (mut found, mut stop, mut idle) = (Vec::<(Misfit, f64, Expr)>::new(), Stop::Stalled, 0);
    for round in (0..).take_while(|&round| !columns.is_empty() && (round == 0 || options.layered.refit)) {
        let batch = task.device.starts_per_batch(BATCH);
        let run = |first: usize| {
            let chance = Chance::new(options.seed, (1 + round * starts + first) as u64);
            let survivors = train(task, &columns, batch.min(starts - first), chance).into_iter();
            let usable = survivors.filter(|survivor| survivor.loss.is_finite() && survivor.expr.size() <= LARGEST_PRINTED);
            let finish = |Survivor { expr, .. }| if options.layered.refit { polish(&expr, evidence) } else { best_rounding(&expr, task, scale) };
            usable.map(finish).collect_vec()
        };
        let equations: Vec<_> = (0..starts).into_par_iter().step_by(batch).flat_map_iter(run).collect();
        let before = found.first().map_or(f64::INFINITY, |best| best.1);
        found.extend(equations.into_iter().map(|expr| {
            let misfit = Misfit::of(&scale.residuals(data, &expr.evaluate(data.columns(), data.rows())), 0, evidence.least_variance);
            (misfit.clone(), misfit.nats + description_length(&expr), expr)
        }));
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.truncate(6);
        idle = if found.first().is_some_and(|best| best.1 < before - 3.0) { 0 } else { idle + 1 };
        let is_exact = found.first().is_some_and(|best| best.0.variance <= scale.exact_variance(data));
        found.iter().take(1).for_each(|best| deadline.monitor.show(crate::algebra::preview(&best.2, data.names())));
        if let Some(reason) = is_exact.then_some(Stop::Exact).or(deadline.reached()).or((idle == PATIENCE).then_some(Stop::Stalled)) {
            stop = reason;
            break;
        }
    }
    let finalists = found.into_iter().map(|(_, _, expr)| expr).collect();
    Ok(Outcome { finalists, front: Vec::new(), scale, stop, is_final: !options.layered.refit })
}

fn train(task: &Task, columns: &[usize], starts: usize, mut chance: Chance) -> Vec<Survivor> {
    let rows = task.data.select(&chance.indices(task.data.rows(), TRAINING_ROWS));
    let mut trainer = Trainer::new(&rows, columns, &task.options.layered, starts, task.device, chance);
    while !trainer.is_done() && task.deadline.reached().is_none() {
        trainer.step();
    }
    task.deadline.monitor.count_nets(starts);
    trainer.survivors()
}

/// Expands, so that each term has a weight of its own, then refits and drops what is not needed.
fn polish(expr: &Expr, evidence: Evidence) -> Expr {
    let expanded = expand_fully(expr, EXPANSION_BUDGET).filter(|expanded| expanded.size() <= LARGEST_REFITTED);
    let form = expanded.as_ref().unwrap_or(expr);
    if form.size() > LARGEST_REFITTED {
        return form.clone();
    }
    evidence.make_exact(evidence.fit_for(form, REFIT_STEPS)).expr()
}

/// The plain recipe's finish: simplify, round to each number of digits, and keep what tests best.
fn best_rounding(expr: &Expr, task: &Task, scale: Scale) -> Expr {
    let (simple, test): (_, Dataset) = (crate::algebra::simplify_or_expand(expr, task.allowed), task.data.head(2000));
    let error = |expr: &Expr| scale.residuals(&test, &expr.evaluate(test.columns(), test.rows())).iter().map(|r| r * r).sum::<f64>();
    let roundings = (0..=task.options.max_digits).map(|digits| to_digits_everywhere(&simple, digits)).map(|expr| (error(&expr).abs(), expr));
    roundings.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(simple.clone(), |(_, expr)| expr)
}
