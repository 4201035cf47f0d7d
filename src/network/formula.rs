//! Fits the constants of a plain expression.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;
use tch::Tensor;

use super::Device;
use super::device::to_host;
use super::levenberg::{LeastSquares, Solver};
use crate::data::Dataset;
use crate::expr::{Expr, Tape};
use crate::monitor::Deadline;
use crate::noise::Scale;

/// Rows differentiated at a time, so that memory does not grow with the table.
const CHUNK: usize = 1024;
/// A pass over this many rows, which hold any sample of a table, ends whatever the time.
const SURE_ROWS: usize = 16 * CHUNK;
/// A start that is already near the minimum wants a Gauss-Newton step.
const FIRST_DAMPING: f64 = 1e-10;
const FAR_DAMPING: f64 = 1e-2;
/// With this much damping, no step that is long enough to matter lowers the loss.
const HOPELESS_DAMPING: f64 = 1e6;

/// The best constants of an expression.
pub struct Refit {
    pub constants: Vec<f64>,
    /// The sum of squared residuals; infinite if the expression has no real value on some row, or if the
    /// deadline cut the first pass over a large table short.
    pub loss: f64,
    /// JᵀJ.
    pub curvature: DMatrix<f64>,
}

/// Fits `template`, whose variables are the data's columns followed by the constants.
///
/// It stops after `steps`, when it is overdue, or when `is_done` accepts the loss and the most that one step
/// could gain.
pub fn refit(
    template: &Expr,
    start: &[f64],
    (data, scale): (&Dataset, Scale),
    steps: usize,
    deadline: Deadline,
    is_done: impl Fn(f64, f64) -> bool,
) -> Refit {
    let formula = Formula::new(template, data, scale, deadline);
    let numbers = Device::CPU.values(start).unsqueeze(0);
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
    Refit { constants: to_host(solver.numbers()), loss: solver.losses()[0], curvature }
}

/// Trains all the `starts` side by side, and returns where they got to, best first.
pub fn refit_many(
    template: &Expr,
    starts: &[Vec<f64>],
    (data, scale): (&Dataset, Scale),
    steps: usize,
    deadline: Deadline,
) -> Vec<Vec<f64>> {
    let numbers = Device::CPU.values(&starts.concat()).view([starts.len() as i64, -1]);
    let dampings = Device::CPU.values(&vec![FAR_DAMPING; starts.len()]);
    let formula = Formula::new(template, data, scale, deadline);
    let mut solver = Solver::new(formula, numbers.copy(), numbers.zeros_like(), dampings);
    (0..steps).take_while(|_| deadline.reached().is_none()).for_each(|_| solver.step());
    let (numbers, losses) = solver.finish();
    let ranked = numbers.chunks(starts[0].len()).zip(losses).sorted_by(|a, b| a.1.total_cmp(&b.1));
    ranked.map(|(numbers, _)| numbers.to_vec()).collect()
}

/// What an undamped step would gain if the problem were linear.
fn promise(mut products: DMatrix<f64>) -> f64 {
    let width = products.nrows() - 1;
    products.set_diagonal(&products.diagonal().map(|entry| entry * (1.0 + 1e-13) + f64::MIN_POSITIVE));
    products[(width, width)] *= 2.0; // keeps the last pivot positive, and changes no other entry
    products.cholesky().map_or(f64::INFINITY, |factor| factor.l().view((width, 0), (1, width)).norm_squared())
}

struct Formula<'a> {
    tape: Tape,
    data: &'a Dataset,
    scale: Scale,
    /// The target on that scale.
    goal: Vec<f64>,
    deadline: Deadline<'a>,
}

impl LeastSquares for Formula<'_> {
    /// NaN, which the solver takes for a failed step, if the deadline cuts the pass short.
    fn products(&mut self, numbers: &Tensor) -> Tensor {
        let (starts, width) = numbers.size2().expect("the numbers are a matrix");
        let (numbers, rows) = (to_host::<f64>(numbers), self.data.rows());
        let of_chunk = |first: usize| {
            let rows = first..rows.min(first + CHUNK);
            let mut stacked = Vec::with_capacity((starts * (width + 1)) as usize * rows.len());
            for start in 0..starts as usize {
                if first + start * self.data.rows() >= SURE_ROWS && self.deadline.is_overdue() {
                    return None;
                }
                let constants = &numbers[start * width as usize..][..width as usize];
                self.stack(constants, rows.clone()).iter().for_each(|row| stacked.extend_from_slice(row));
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
    fn new(template: &Expr, data: &'a Dataset, scale: Scale, deadline: Deadline<'a>) -> Self {
        let goal = data.target().par_iter().with_min_len(CHUNK).map(|&y| scale.apply(y)).collect();
        Self { tape: Tape::of(template), data, scale, goal, deadline }
    }

    /// The rows of the Jacobian, then the residuals.
    fn stack(&self, constants: &[f64], rows: Range<usize>) -> Vec<Vec<f64>> {
        let Self { tape, data, scale, goal, deadline } = self;
        deadline.monitor.count_refit(rows.len());
        let (predicted, mut stack) = tape.differentiate(data.columns(), constants, rows.clone());
        let slopes = rows.clone().zip(&predicted).map(|(row, &y)| data.trust_in(row) * scale.slope(y)).collect_vec();
        for (derivative, slope) in stack.iter_mut().flat_map(|derivatives| derivatives.iter_mut().zip(&slopes)) {
            // A root of zero has a value but no slope. That row must not stop the fit.
            *derivative = if derivative.is_finite() { *derivative * slope } else { 0.0 };
        }
        stack.push(rows.zip(predicted).map(|(row, y)| data.trust_in(row) * (goal[row] - scale.apply(y))).collect());
        stack
    }
}
