//! The layered method: train batches of dense networks, and polish the best into equations.

use itertools::Itertools;
use ordered_float::OrderedFloat;
use rayon::prelude::*;

use crate::algebra::{expand_fully, preview, simplify_or_expand, to_digits_everywhere};
use crate::data::Dataset;
use crate::engine::layered::{Survivor, Trainer};
use crate::engine::{Device, LEAST_BYTES, seconds_for};
use crate::expr::Expr;
use crate::numeric::stats::standard_deviation;
use crate::objective::{Misfit, Objective, Precision, Scale};
use crate::polish::Fitter;
use crate::runtime::{Chance, Error, Needless, Stop, until_success};
use crate::score::{Score, description_length};
use crate::search::{Outcome, Task};

/// Rows that a network trains and validates on, that its equation is refitted on, and that test it.
const TRAINING_ROWS: usize = 80;
const REFIT_ROWS: usize = 160;
const TEST_ROWS: usize = 2000;
/// Starts in one tensor on the CPU. Each such batch is one thread's work.
const BATCH: usize = 8;
/// From this many starts on, a GPU is worth its start-up.
const GPU_STARTS: usize = 256;
/// The widest last layer, times the starts, and what the tensors take for each such unit.
const MOST_UNITS: usize = 200_000;
const BYTES_PER_UNIT: usize = 10_000;
/// Larger equations take too long to refit or to print.
const LARGEST_REFITTED: usize = 600;
const LARGEST_PRINTED: usize = 100_000;
const EXPANSION_BUDGET: usize = 30_000;
const REFIT_STEPS: usize = 60;
/// Rounds in a row that may bring nothing better.
const PATIENCE: f64 = 4.0;
/// The nats by which a round must shorten the best description.
const PROGRESS: f64 = 3.0;
const FINALISTS: usize = 6;

struct Tested {
    expr: Expr,
    is_exact: bool,
    length: f64,
}

pub fn search(task: &Task) -> Result<Outcome, Error> {
    let Task { data, options, deadline, .. } = task;
    let columns =
        (0..data.columns().len()).filter(|&column| standard_deviation(&data.columns()[column]) > 0.0).collect_vec();
    let (starts, refits) = (options.layered.starts, options.layered.refit);
    let units = options.layered.width(columns.len()).saturating_mul(starts);
    Error::limit("units over all starts (lower the layers or the starts)", units, MOST_UNITS)?;
    if starts >= GPU_STARTS && !columns.is_empty() {
        offer_gpu(task, &columns);
    }
    let scale = Objective::even(data).scale;
    let examiner = Examiner::new(task, scale);

    let (mut found, mut stop, mut idle) = (Vec::<Tested>::new(), None, 0u32);
    for round in (0..).take_while(|&round| !columns.is_empty() && (round == 0 || refits)) {
        let is_wide = task.hardware.accelerator().is_some() && units * BYTES_PER_UNIT >= LEAST_BYTES;
        let batch = if is_wide { starts } else { BATCH };
        let run = |number: usize, is_needless: Needless| {
            let first = 1 + round * starts + number * batch;
            let streams = (first..first + batch.min(starts - number * batch)).collect_vec();
            let survivors = train(task, &columns, &streams, is_needless);
            let is_late = |rank: usize| is_needless() || (rank > 0 && task.last_deadline.reached().is_some());
            let attempt = |rank: usize, _: Needless| (!is_late(rank)).then(|| examiner.test(&survivors[rank].expr));
            let is_exact = |tested: &Option<Tested>| tested.as_ref().is_some_and(|tested| tested.is_exact);
            until_success(0..survivors.len(), attempt, is_exact).into_iter().flatten().collect_vec()
        };
        let before = found.first().map_or(f64::INFINITY, |best| best.length);
        found.extend(
            until_success(0..starts.div_ceil(batch), run, |batch| batch.iter().any(|tested| tested.is_exact))
                .into_iter()
                .flatten(),
        );
        found.sort_by(|a, b| a.length.total_cmp(&b.length));
        found.truncate(FINALISTS);
        let best = found.first();
        best.inspect(|best| deadline.monitor.show(preview(&best.expr, data.names())));
        idle = if best.is_some_and(|best| best.length < before - PROGRESS) { 0 } else { idle + 1 };
        stop = best.is_some_and(|best| best.is_exact).then_some(Stop::Exact).or(deadline.reached());
        if stop.is_some() || f64::from(idle) >= PATIENCE * options.patience() {
            break;
        }
    }
    let is_final = !refits || found.first().is_some_and(|best| best.expr.size() > LARGEST_REFITTED);
    let finalists = found
        .into_iter()
        .map(|tested| tested.expr)
        .filter(|expr| is_final || expr.size() <= LARGEST_REFITTED)
        .collect();
    Ok(Outcome { finalists, front: Vec::new(), scale, stop: stop.unwrap_or(Stop::Stalled), is_final })
}

/// A card joins if it takes a step of its starts sooner than all the threads would.
fn offer_gpu(task: &Task, columns: &[usize]) {
    let (rows, columns, options) = (task.data.head(TRAINING_ROWS), columns.to_vec(), task.options.layered.clone());
    let threads = rayon::current_num_threads();
    task.hardware.offer_gpu(move |device| {
        let seconds_a_start = |device, starts| {
            let mut trainer = Trainer::new(&rows, &columns, &options, starts, device, Chance::new(0, 0));
            seconds_for(|| trainer.step()) / starts as f64
        };
        seconds_a_start(device, options.starts) < seconds_a_start(Device::CPU, BATCH) / threads as f64
    });
    task.hardware.wait_for_gpu();
}

/// The starts that can be printed, smallest first. Each has the number of a stream of chance.
fn train(task: &Task, columns: &[usize], starts: &[usize], is_needless: Needless) -> Vec<Survivor> {
    let train_batch = |starts: &[usize], device| {
        let mut chance = Chance::new(task.options.seed, starts[0] as u64);
        let rows = task.data.select(&chance.indices(task.data.rows(), TRAINING_ROWS));
        let mut trainer = Trainer::new(&rows, columns, &task.options.layered, starts.len(), device, chance);
        while !trainer.is_done() && !is_needless() && task.deadline.reached().is_none() {
            trainer.step();
        }
        task.deadline.monitor.count_training(starts.len(), trainer.steps as usize, rows.rows());
        trainer.survivors()
    };
    let bytes = |starts: &[usize]| starts.len() * task.options.layered.width(columns.len()) * BYTES_PER_UNIT;
    let accelerated = task.hardware.accelerator().and_then(|gpu| gpu.in_batches(starts, &bytes, &train_batch));
    let on_cpu = || starts.par_chunks(BATCH).flat_map_iter(|starts| train_batch(starts, Device::CPU)).collect();
    let survivors = accelerated.unwrap_or_else(on_cpu);
    let is_usable = |survivor: &Survivor| survivor.loss.is_finite() && survivor.expr.size() <= LARGEST_PRINTED;
    survivors.into_iter().filter(is_usable).sorted_by_key(|survivor| survivor.expr.size()).collect()
}

/// Turns networks into equations, and scores them on more rows than they were trained on.
struct Examiner<'a> {
    task: &'a Task<'a>,
    scale: Scale,
    refit_rows: Dataset,
    test_rows: Dataset,
    precision: Precision,
}

impl<'a> Examiner<'a> {
    fn new(task: &'a Task, scale: Scale) -> Self {
        let (refit_rows, test_rows) = (task.data.head(REFIT_ROWS), task.data.head(TEST_ROWS));
        Self { task, scale, precision: Precision::new(&test_rows), refit_rows, test_rows }
    }

    fn test(&self, extracted: &Expr) -> Tested {
        let Self { task, scale, .. } = *self;
        let fitter = Fitter::of(scale.on(&self.refit_rows), task.allowed, task.last_deadline);
        let misfit = |expr: &Expr| Misfit::of(&scale.on(&self.test_rows).residuals_of(expr), 0, fitter.least_variance);
        let expr = if task.options.layered.refit {
            polish(extracted, fitter)
        } else {
            let simple = simplify_or_expand(extracted, task.allowed);
            let roundings = (0..=task.options.max_digits).map(|digits| to_digits_everywhere(&simple, digits));
            roundings.min_by_key(|expr| OrderedFloat(misfit(expr).nats)).unwrap_or(simple.clone())
        };
        let Misfit { nats, variance, .. } = misfit(&expr);
        let is_exact = variance <= self.precision.exact_variance_of(&expr, scale);
        Tested { is_exact, length: Score::plain(nats, description_length(&expr)).total(), expr }
    }
}

/// Expands, so that each term has a weight of its own, then refits and drops what is not needed.
fn polish(expr: &Expr, fitter: Fitter) -> Expr {
    let expanded = expand_fully(expr, EXPANSION_BUDGET).filter(|expanded| expanded.size() <= LARGEST_REFITTED);
    let form = expanded.as_ref().unwrap_or(expr);
    if form.size() > LARGEST_REFITTED {
        form.clone()
    } else {
        fitter.make_exact(fitter.fit_for(form, REFIT_STEPS)).expr()
    }
}
