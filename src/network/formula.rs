//! Fits the constants of a plain expression.

use std::f64::consts::PI;
use std::ops::Range;

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;
use tch::Tensor;

use super::Device;
use super::device::to_host;
use super::levenberg::{LeastSquares, Solver};
use super::target::Target;
use crate::data::Dataset;
use crate::expr::{Expr, Function, Node, Tape};
use crate::monitor::Deadline;
use crate::noise::Scale;

/// Rows differentiated at a time, so that memory does not grow with the table.
const CHUNK: usize = 4096;
/// A start that is already near the minimum wants a Gauss-Newton step.
const FIRST_DAMPING: f64 = 1e-10;
const FAR_DAMPING: f64 = 1e-2;
/// With this much damping, no step that is long enough to matter lowers the loss.
const HOPELESS_DAMPING: f64 = 1e6;

/// The best constants of an expression.
pub struct Refit {
    pub constants: Vec<f64>,
    /// The sum of squared residuals; infinite if the expression has no real value on some row.
    pub loss: f64,
    /// JᵀJ.
    pub curvature: DMatrix<f64>,
}

/// Fits `template`, whose variables are the data's columns followed by the constants.
///
/// It stops after `steps`, or when `is_done` accepts the loss and the most that one step could gain.
pub fn refit(
    template: &Expr,
    start: &[f64],
    (data, scale): (&Dataset, Scale),
    steps: usize,
    is_done: impl Fn(f64, f64) -> bool,
) -> Refit {
    let formula = Formula { tape: Tape::of(template), data, scale };
    let numbers = Device::CPU.values(start).unsqueeze(0);
    let mut solver = Solver::new(formula, numbers.copy(), numbers.zeros_like(), Device::CPU.values(&[FIRST_DAMPING]));
    let width = start.len();
    let read = |solver: &Solver<Formula>| DMatrix::from_vec(width + 1, width + 1, to_host(solver.products()));
    for _ in 0..if width == 0 { 0 } else { steps } {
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
    let mut solver =
        Solver::new(Formula { tape: Tape::of(template), data, scale }, numbers.copy(), numbers.zeros_like(), dampings);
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
}

impl LeastSquares for Formula<'_> {
    fn products(&mut self, numbers: &Tensor) -> Tensor {
        let (shape, values, rows) = (numbers.size(), to_host(numbers), self.data.rows());
        let starts: Vec<_> = (0..rows).step_by(CHUNK).collect();
        let of_chunk = |start: usize| {
            self.products_of(&Device::CPU.values(&values).view(shape.as_slice()), start..rows.min(start + CHUNK))
        };
        let parts: Vec<_> = starts.into_par_iter().map(of_chunk).collect();
        parts.into_iter().reduce(|total, part| total + part).expect("a data set has rows")
    }
}

impl Formula<'_> {
    fn products_of(&self, numbers: &Tensor, rows: Range<usize>) -> Tensor {
        // Each row gets its own copy of the constants, so one backward pass gives the Jacobian.
        let copies = numbers.unsqueeze(2).repeat([1, 1, rows.len() as i64]).set_requires_grad(true);
        let constants = copies.unbind(1);
        let columns = self.data.columns();
        let predicted = self.tape.fold(|node| match node {
            Node::Variable(index) if index < columns.len() => Device::CPU.values(&columns[index][rows.clone()]),
            Node::Variable(index) => constants[index - columns.len()].shallow_clone(),
            operation => operate(operation),
        });
        let predicted = predicted.expand([numbers.size()[0], rows.len() as i64], false);
        let trust = self.data.trust().map(|trust| &trust[rows.clone()]);
        let (residuals, slope) =
            Target::new(&self.data.target()[rows], trust, self.scale, Device::CPU).residuals(&predicted);
        let jacobian = if predicted.requires_grad() {
            Tensor::run_backward(&[predicted * slope], &[&copies], false, false).remove(0).nan_to_num_(0.0, 0.0, 0.0)
        } else {
            copies.zeros_like()
        };
        let stacked = Tensor::cat(&[jacobian, residuals.unsqueeze(1)], 1); // [nets, width + 1, rows]
        stacked.bmm(&stacked.transpose(1, 2))
    }
}

fn operate(node: Node<&Tensor>) -> Tensor {
    let chain = |operands: &[&Tensor], join: fn(&Tensor, &Tensor) -> Tensor| {
        operands[2..].iter().fold(join(operands[0], operands[1]), |total, operand| join(&total, operand))
    };
    match node {
        Node::Variable(_) => unreachable!("the caller looks variables up"),
        Node::Number(number) => Tensor::from(number.value()),
        Node::Pi => Tensor::from(PI),
        Node::Sum(terms) => chain(&terms, Tensor::g_add),
        Node::Product(factors) => chain(&factors, Tensor::g_mul),
        Node::Power([base, exponent]) if exponent.dim() == 0 => raise(base, exponent.double_value(&[])),
        Node::Power([base, exponent]) => base.pow(exponent),
        Node::Call(function, [argument]) => apply(function, argument),
    }
}

/// A fixed power. The general `pow` is ten times slower than these, and its derivative always calls it.
pub(super) fn raise(base: &Tensor, exponent: f64) -> Tensor {
    match exponent {
        1.0 => base.shallow_clone(),
        -1.0 => base.reciprocal(),
        2.0 => base * base,
        0.5 => base.sqrt(),
        -0.5 => base.rsqrt(),
        -2.0 | -3.0 | -4.0 => raise(&base.reciprocal(), -exponent),
        _ if exponent.fract() == 0.0 => base.pow_tensor_scalar(exponent),
        _ => (base.log() * exponent).exp(),
    }
}

fn apply(function: Function, x: &Tensor) -> Tensor {
    match function {
        Function::Sign => x.sign(),
        Function::Abs => x.abs(),
        Function::Exp => x.exp(),
        Function::Log => x.log(),
        Function::Sin => x.sin(),
        Function::Cos => x.cos(),
        Function::Tan => x.tan(),
        Function::Sinh => x.sinh(),
        Function::Cosh => x.cosh(),
        Function::Tanh => x.tanh(),
        Function::Asin => x.asin(),
        Function::Acos => x.acos(),
        Function::Atan => x.atan(),
    }
}
