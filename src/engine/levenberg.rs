//! Levenberg-Marquardt on a batch of independent problems.

use tch::Tensor;

use super::device::to_host;

/// What the damping is multiplied by after a step that lowers the loss, and after one that does not.
pub const RELAX: f64 = 1.0 / 12.0;
pub const TIGHTEN: f64 = 10.0;
/// Under this, damping would drown in the rounding error of the curvature.
const LEAST_DAMPING: f64 = 1e-15;
/// A failed step leaves at least this much damping, so that a few more failures shorten the step.
pub const DAMPING_AFTER_FAILURE: f64 = 1e-6;
/// An exponent that moves further in one step leaves the region where the Jacobian holds.
const LONGEST_EXPONENT_STEP: f64 = 1.5;

/// Anything that gives residuals and their Jacobian.
pub trait LeastSquares {
    /// At `numbers` `[nets, width]`, the products `[nets, width + 1, width + 1]` of the Jacobian's
    /// rows and, last, the residuals: curvature, slope and loss in one matrix.
    fn products(&mut self, numbers: &Tensor) -> Tensor;

    /// `[nets, 1]`: the loss alone.
    fn loss(&mut self, numbers: &Tensor) -> Tensor {
        loss_of(&self.products(numbers))
    }

    /// `[nets, width, width]`: one where the first number is a weight, and the logarithm of what it
    /// multiplies is linear in the second.
    fn exponential_pairs(&self) -> Option<&Tensor> {
        None
    }
}

pub struct Solver<Problem> {
    problem: Problem,
    numbers: Tensor,
    /// `[nets, width]`: one for an exponent, else zero.
    is_exponent: Tensor,
    /// `[nets, width]`
    longest_step: Tensor,
    products: Tensor,
    /// `[nets, 1]`, infinite where a net has no real value.
    loss: Tensor,
    /// `[nets, 1]`
    damping: Tensor,
}

impl<Problem: LeastSquares> Solver<Problem> {
    pub fn new(mut problem: Problem, numbers: Tensor, is_exponent: Tensor, damping: Tensor) -> Self {
        let products = problem.products(&numbers);
        let loss = loss_of(&products);
        let longest_step = is_exponent.reciprocal() * LONGEST_EXPONENT_STEP;
        Self { problem, numbers, is_exponent, longest_step, products, damping: damping.unsqueeze(1), loss }
    }

    /// Tries one step for every net, and keeps those that lower the loss.
    pub fn step(&mut self) {
        let trial = self.moved(&self.direction());
        let products = self.problem.products(&trial);
        let loss = loss_of(&products);
        let better = loss.lt_tensor(&self.loss);
        self.numbers = trial.where_self(&better, &self.numbers);
        self.products = products.where_self(&better.unsqueeze(2), &self.products);
        self.loss = loss.minimum(&self.loss);
        let relaxed = (&self.damping * RELAX).clamp_min_(LEAST_DAMPING);
        self.damping = relaxed.where_self(&better, &(&self.damping * TIGHTEN).clamp_min_(DAMPING_AFTER_FAILURE));
    }

    /// Takes a last step, which needs no Jacobian, and returns the numbers and the losses.
    pub fn finish(mut self) -> (Vec<f64>, Vec<f64>) {
        let trial = self.moved(&self.direction());
        let loss = self.problem.loss(&trial);
        let better = loss.lt_tensor(&self.loss);
        (to_host(&trial.where_self(&better, &self.numbers)), to_host(&loss.where_self(&better, &self.loss)))
    }

    /// The numbers after a step. In `w*exp(k*x)`, a step in `k` changes the term's whole size by a
    /// factor, which a step in `w` undoes only to first order. Dividing `w` by that factor instead
    /// follows the curved valley of the loss, and saves tens of steps.
    fn moved(&self, step: &Tensor) -> Tensor {
        let Some(pairs) = self.problem.exponential_pairs() else { return &self.numbers + step };
        let width = self.numbers.size()[1];
        let curvature = self.products.narrow(1, 0, width).narrow(2, 0, width);
        let as_weight = (&curvature * pairs).bmm(&step.unsqueeze(2)).squeeze_dim(2) / curvature.diagonal(0, 1, 2);
        let as_weight = as_weight.nan_to_num(0.0, 0.0, 0.0);
        let factor = (&as_weight / &self.numbers).nan_to_num_(0.0, 0.0, 0.0).exp_();
        (&self.numbers + step + as_weight) / factor
    }

    /// A failed factorisation gives an arbitrary step, which is judged by its loss like any other.
    fn direction(&self) -> Tensor {
        let width = self.numbers.size()[1];
        let rows = self.products.narrow(1, 0, width);
        let system = rows.narrow_copy(2, 0, width);
        let mut diagonal = system.diagonal(0, 1, 2);
        // A step of one in an exponent must be paid for by a gain as large as the loss.
        let stiffness = diagonal.addcmul(&self.is_exponent, &self.loss) + 1e-200;
        let _ = diagonal.addcmul_(&stiffness, &self.damping);
        let (lower, _) = system.linalg_cholesky_ex(false, false);
        let half = lower.linalg_solve_triangular(&rows.narrow(2, width, 1), false, true, false);
        let step = lower.transpose(1, 2).linalg_solve_triangular(&half, true, true, false).squeeze_dim(2);
        step.nan_to_num(0.0, 0.0, 0.0).clamp_tensor(Some(-&self.longest_step), Some(self.longest_step.shallow_clone()))
    }

    /// Each net's sum of squared residuals.
    pub fn losses(&self) -> Vec<f64> {
        to_host(&self.loss)
    }

    pub fn dampings(&self) -> Vec<f64> {
        to_host(&self.damping)
    }

    /// `[nets, width]`
    pub fn numbers(&self) -> &Tensor {
        &self.numbers
    }

    /// `[nets, width + 1, width + 1]`, at the best numbers so far.
    pub fn products(&self) -> &Tensor {
        &self.products
    }
}

fn loss_of(products: &Tensor) -> Tensor {
    products.select(2, -1).narrow(1, -1, 1).nan_to_num(f64::INFINITY, f64::INFINITY, f64::INFINITY)
}
