//! Fits the constants of a plain expression.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;
use tch::Tensor;

use super::Device;
use super::device::to_host;
use super::levenberg::{LeastSquares, Solver};
use crate::expr::{Expr, Tape};
use crate::objective::Objective;
use crate::runtime::Deadline;

/// Rows differentiated at a time, so that memory does not grow with the table.
const CHUNK: usize = 1024;
/// A pass over this many rows, which hold any sample of a table, ends whatever the time.
const SURE_ROWS: usize = 16 * CHUNK;
/// The square of a slope outside this range may not be a number, so its constant is counted in another unit.
const SQUARABLE: Range<f64> = 1e-60..1e60;
const SIZING_ROWS: usize = 64;
/// Starts that share the calls of one step.
const BATCH: usize = 128;
/// A start that is already near the minimum wants a Gauss-Newton step.
const FIRST_DAMPING: f64 = 1e-10;
const FAR_DAMPING: f64 = 1e-2;
/// With this much damping, no step that is long enough to matter lowers the loss.
pub const HOPELESS_DAMPING: f64 = 1e6;

/// The best constants of an expression.
pub struct Refit {
    pub constants: Vec<f64>,
    /// The sum of squared residuals; infinite if the expression has no real value on some row, or if the
    /// deadline cut the first pass over a large table short.
    pub loss: f64,
    /// JᵀJ, for constants that are counted in their `sizes`.
    pub curvature: DMatrix<f64>,
    pub sizes: Vec<f64>,
}

/// Fits `template`, whose variables are the data's columns followed by the constants.
///
/// It stops after `steps`, when it is overdue, or when `is_done` accepts the loss and the most that one step
/// could gain.
pub fn refit(
    template: &Expr,
    start: &[f64],
    objective: Objective,
    steps: usize,
    deadline: Deadline,
    is_done: impl Fn(f64, f64) -> bool,
) -> Refit {
    let tape = Tape::of(template);
    let formula = Formula::new(vec![&tape], sizes_for(&tape, start, objective), objective, deadline);
    let sizes = formula.sizes.clone();
    let units = Device::CPU.values(&sizes);
    let numbers = Device::CPU.values(start).unsqueeze(0) / &units;
    let mut solver = Solver::new(formula, numbers.copy(), numbers.zeros_like(), Device::CPU.values(&[FIRST_DAMPING]));
    let width = start.len();
    let read = |solver: &Solver<Formula>| DMatrix::from_vec(width + 1, width + 1, to_host(solver.products()));
    for _ in (0..steps).take_while(|_| width > 0 && !deadline.is_overdue()) {
        let loss = solver.losses()[0];
        if loss.is_infinite() || solver.dampings()[0] > HOPELESS_DAMPING || is_done(loss, promise(read(&solver))) {
            break;
        }
        solver.step();
    }
    let curvature = read(&solver).view((0, 0), (width, width)).into_owned();
    Refit { constants: to_host(&(solver.numbers() * units)), loss: solver.losses()[0], curvature, sizes }
}

/// Trains all the `starts` side by side, and returns where they got to, best first.
pub fn refit_many(
    template: &Expr,
    starts: &[Vec<f64>],
    objective: Objective,
    steps: usize,
    deadline: Deadline,
) -> Vec<Vec<f64>> {
    let tape = Tape::of(template);
    let formula = Formula::new(vec![&tape; starts.len()], sizes_for(&tape, &starts[0], objective), objective, deadline);
    let ranked = formula.train(&starts.concat(), steps).into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0));
    ranked.map(|(_, numbers)| numbers).collect()
}

/// Trains each start of its own formula, and returns their losses and constants in the same order.
pub fn refit_each(
    starts: &[(&Tape, &[f64])],
    objective: Objective,
    steps: usize,
    deadline: Deadline,
) -> Vec<(f64, Vec<f64>)> {
    let width = |&index: &usize| starts[index].1.len();
    let order = (0..starts.len()).sorted_by_key(width).collect_vec();
    let batches = order.chunk_by(|a, b| width(a) == width(b)).flat_map(|alike| alike.chunks(BATCH)).collect_vec();
    let train = |batch: &&[usize]| {
        let (tapes, numbers): (Vec<_>, Vec<_>) = batch.iter().map(|&index| starts[index]).unzip();
        Formula::new(tapes, vec![1.0; numbers[0].len()], objective, deadline).train(&numbers.concat(), steps)
    };
    let trained: Vec<_> = batches.par_iter().flat_map_iter(train).collect();
    order.iter().zip(trained).sorted_by_key(|(index, _)| *index).map(|(_, trained)| trained).collect()
}

/// The unit in which the solver counts each constant.
fn sizes_for(tape: &Tape, start: &[f64], Objective { data, scale }: Objective) -> Vec<f64> {
    let size = |derivatives: Vec<f64>| {
        let slopes = derivatives.iter().zip(data.target()).map(|(slope, &y)| (slope * scale.slope(y)).abs());
        let steepest = slopes.filter(|slope| slope.is_normal()).fold(0.0, f64::max);
        if steepest == 0.0 || SQUARABLE.contains(&steepest) { 1.0 } else { (-steepest.log2().round()).exp2() }
    };
    // A constant of ordinary size with no effect on these rows may well have one on others.
    let is_ordinary = |value: f64| SQUARABLE.contains(&value.abs()) && SQUARABLE.contains(&scale.slope(0.0));
    match start.iter().copied().all(is_ordinary) {
        true => vec![1.0; start.len()],
        false => {
            tape.differentiate(data.columns(), start, 0..data.rows().min(SIZING_ROWS)).1.into_iter().map(size).collect()
        }
    }
}

fn in_own_units(numbers: &[f64], sizes: &[f64]) -> Vec<f64> {
    numbers.iter().zip(sizes).map(|(number, size)| number * size).collect()
}

/// What an undamped step would gain if the problem were linear.
fn promise(mut products: DMatrix<f64>) -> f64 {
    let width = products.nrows() - 1;
    products.set_diagonal(&products.diagonal().map(|entry| entry * (1.0 + 1e-13) + f64::MIN_POSITIVE));
    products[(width, width)] *= 2.0; // keeps the last pivot positive, and changes no other entry
    products.cholesky().map_or(f64::INFINITY, |factor| factor.l().view((width, 0), (1, width)).norm_squared())
}

struct Formula<'a> {
    /// One for each start.
    tapes: Vec<&'a Tape>,
    objective: Objective<'a>,
    /// The target on its scale.
    goal: Vec<f64>,
    sizes: Vec<f64>,
    deadline: Deadline<'a>,
}

impl LeastSquares for Formula<'_> {
    /// NaN, which the solver takes for a failed step, if the deadline cuts the pass short.
    fn products(&mut self, numbers: &Tensor) -> Tensor {
        let (starts, width) = numbers.size2().expect("the numbers are a matrix");
        let (numbers, rows) = (to_host::<f64>(numbers), self.objective.data.rows());
        let of_chunk = |first: usize| {
            let rows = first..rows.min(first + CHUNK);
            let mut stacked = Vec::with_capacity((starts * (width + 1)) as usize * rows.len());
            for start in 0..starts as usize {
                if first + start * self.objective.data.rows() >= SURE_ROWS && self.deadline.is_overdue() {
                    return None;
                }
                let constants = &numbers[start * width as usize..][..width as usize];
                self.stack(self.tapes[start], constants, rows.clone())
                    .iter()
                    .for_each(|row| stacked.extend_from_slice(row));
            }
            let stacked = Device::CPU.values(&stacked).view([starts, width + 1, -1]);
            Some(stacked.bmm(&stacked.transpose(1, 2)))
        };
        let parts: Option<Vec<_>> = (0..rows).into_par_iter().step_by(CHUNK).map(of_chunk).collect();
        let total = parts.and_then(|parts| parts.into_iter().reduce(|total, part| total + part));
        total.unwrap_or_else(|| Device::CPU.values(&[f64::NAN]).repeat([starts, width + 1, width + 1]))
    }
}

impl<'a> Formula<'a> {
    fn new(tapes: Vec<&'a Tape>, sizes: Vec<f64>, objective: Objective<'a>, deadline: Deadline<'a>) -> Self {
        let rows = (0..objective.data.rows()).into_par_iter().with_min_len(CHUNK);
        Self { tapes, objective, goal: rows.map(|row| objective.goal(row)).collect(), sizes, deadline }
    }

    /// From far `starts`, one after the other: the loss and the constants that each reaches.
    fn train(self, starts: &[f64], steps: usize) -> Vec<(f64, Vec<f64>)> {
        let (count, width, sizes, deadline) = (self.tapes.len(), self.sizes.len(), self.sizes.clone(), self.deadline);
        let numbers = Device::CPU.values(starts).view([count as i64, width as i64]) / Device::CPU.values(&sizes);
        let dampings = Device::CPU.values(&vec![FAR_DAMPING; count]);
        let mut solver = Solver::new(self, numbers.copy(), numbers.zeros_like(), dampings);
        (0..steps).take_while(|_| width > 0 && deadline.reached().is_none()).for_each(|_| solver.step());
        let numbers = to_host(solver.numbers());
        let reached = |(start, loss): (usize, f64)| (loss, in_own_units(&numbers[start * width..][..width], &sizes));
        solver.losses().into_iter().enumerate().map(reached).collect()
    }

    /// [`stack`], for constants that are counted in their sizes.
    fn stack(&self, tape: &Tape, numbers: &[f64], rows: Range<usize>) -> Vec<Vec<f64>> {
        self.deadline.monitor.count_refit(rows.len());
        let mut stack = stack(tape, self.objective, &self.goal, &in_own_units(numbers, &self.sizes), rows);
        for (derivatives, size) in stack.iter_mut().zip(&self.sizes).filter(|(_, size)| **size != 1.0) {
            derivatives.iter_mut().for_each(|derivative| *derivative *= size);
        }
        stack
    }
}

/// The rows of the Jacobian, then the residuals. `goal` is the whole target on its scale.
pub fn stack(tape: &Tape, objective: Objective, goal: &[f64], constants: &[f64], rows: Range<usize>) -> Vec<Vec<f64>> {
    let (predicted, mut stack) = tape.differentiate(objective.data.columns(), constants, rows.clone());
    let slopes = rows.clone().zip(&predicted).map(|(row, &y)| objective.slope(row, y)).collect_vec();
    for derivatives in &mut stack {
        for (derivative, slope) in derivatives.iter_mut().zip(&slopes) {
            // A root of zero has a value but no slope. That row must not stop the fit.
            *derivative = if derivative.is_finite() { *derivative * slope } else { 0.0 };
        }
    }
    stack.push(rows.zip(predicted).map(|(row, y)| objective.residual(row, goal[row], y)).collect());
    stack
}
