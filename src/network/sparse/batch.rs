//! Runs and trains a batch of nets. Rows do not interact, so one backward pass from all the
//! outputs gives every row's derivative for every net.

use std::f64::consts::PI;

use itertools::{Itertools, izip};
use rayon::prelude::*;
use tch::Tensor;

use super::layout::{Layer, Layout, Raise, set_numbers};
use super::{Activation, Net, Rows};
use crate::network::device::to_host;
use crate::network::formula::raise;
use crate::network::levenberg::{LeastSquares, Solver};

/// Steps over which a net's progress is judged.
const RECENT_STEPS: usize = 2;

/// A net after some steps of training.
pub struct Trained {
    pub net: Net,
    /// The logarithm of the share of the target's variance that is left.
    pub loss: f64,
    /// How far that fell in the last few steps.
    pub recent_fall: f64,
}

/// Trains all `nets` side by side, each from its own damping.
pub fn train(nets: Vec<Net>, dampings: &[f64], rows: &Rows, steps: usize) -> Vec<Trained> {
    let batch = Batch::new(&nets, rows);
    let (numbers, is_exponent) = (batch.layout.numbers.copy(), batch.layout.is_exponent.copy());
    let width = numbers.size()[1] as usize;
    let mut solver = Solver::new(batch, numbers, is_exponent, rows.device.values(dampings));
    (RECENT_STEPS..steps).for_each(|_| solver.step());
    let earlier = solver.losses();
    (1..RECENT_STEPS.min(steps)).for_each(|_| solver.step());
    let (numbers, losses) = solver.finish();
    izip!(nets, numbers.chunks(width), earlier, losses)
        .map(|(mut net, numbers, earlier, loss)| {
            set_numbers(&mut net, numbers);
            Trained { net, loss: (loss / rows.spread).ln(), recent_fall: (earlier / loss).ln() }
        })
        .collect()
}

/// Each net's value on each row, NaN where it has none.
pub fn predict(nets: &[Net], rows: &Rows) -> Vec<Vec<f64>> {
    to_host(&values(nets, rows)).chunks(rows.count()).map(<[f64]>::to_vec).collect()
}

/// `[nets, rows]`
pub(super) fn values(nets: &[Net], rows: &Rows) -> Tensor {
    let parts: Vec<_> = nets.par_chunks(rows.nets_per_batch()).map(|nets| Batch::new(nets, rows).predict()).collect();
    if parts.is_empty() { rows.device.zeros(&[0, rows.count() as i64]) } else { join(parts) }
}

pub(super) struct Batch<'a> {
    pub layout: Layout,
    rows: &'a Rows,
    /// `[columns in use, rows]`
    logs: Tensor,
    /// `[terms, rows]`: each term's product of powers of columns, at the latest numbers.
    monomials: Tensor,
    /// `[loose terms, rows]`: that product without the trained powers.
    fixed_monomials: Tensor,
    /// `[trained exponents of columns, rows]`
    loose_logs: Tensor,
}

/// What a forward pass leaves for the derivatives.
struct Pass {
    /// `[terms, 1]`
    weights: Tensor,
    /// For each layer, `[terms, rows]`: weight times monomial. Autograd's leaves.
    inputs: Vec<Tensor>,
    /// For each layer, `[blocks, rows]`, before the activation.
    sums: Vec<Tensor>,
    /// For each run of blocks with trained exponents, `[blocks, rows]`.
    block_logs: Vec<Tensor>,
}

/// How the residuals respond to changes of structure.
pub(super) struct Sensitivities {
    /// `[nets, width + 1, rows]`: the Jacobian, then the residuals.
    pub stacked: Tensor,
    /// `[terms, rows]`: to multiplying a term by `1 + change`.
    pub of_terms: Tensor,
    /// `[blocks, rows]`: to adding a change to a block's sum.
    pub of_sums: Tensor,
    /// `[blocks, rows]`
    pub sums: Tensor,
}

impl<'a> Batch<'a> {
    pub fn new(nets: &[Net], rows: &'a Rows) -> Self {
        let layout = Layout::new(nets, rows);
        let logs = rows.logs.index_select(0, &layout.columns_in_use);
        let mut monomials = layout.fixed_exponents.mm(&logs).exp_();
        if let Some(negative) = &rows.negative {
            let flips = layout.is_odd.mm(&negative.index_select(0, &layout.columns_in_use));
            monomials *= (flips * PI).cos_();
        }
        let fixed_monomials = monomials.index_select(0, &layout.loose.terms);
        let loose_logs = rows.logs.index_select(0, &layout.loose.columns);
        Self { layout, rows, logs, monomials, fixed_monomials, loose_logs }
    }

    /// `[nets, rows]`
    fn predict(&mut self) -> Tensor {
        self.forward(&self.layout.numbers.shallow_clone(), false).sums.swap_remove(0)
    }

    pub fn sensitivities(&mut self) -> Sensitivities {
        let pass = self.forward(&self.layout.numbers.shallow_clone(), true);
        let (residuals, slope) = self.rows.target.residuals(&pass.sums[0]);
        let adjoints = backward(&pass.sums[0], &slope, &pass.inputs.iter().chain(&pass.sums).collect_vec());
        let (of_inputs, of_sums) = adjoints.split_at(pass.inputs.len());
        Sensitivities {
            stacked: self.stack(&pass, of_inputs, &residuals),
            of_terms: Tensor::cat(of_inputs, 0) * Tensor::cat(&pass.inputs, 0).detach(),
            of_sums: Tensor::cat(of_sums, 0),
            sums: Tensor::cat(&pass.sums, 0).detach(),
        }
    }

    fn forward(&mut self, numbers: &Tensor, wants_derivatives: bool) -> Pass {
        self.update_monomials(numbers);
        let layers = &self.layout.layers;
        let weights = numbers.take(&self.layout.weight_slots).unsqueeze(1);
        let inputs = (&self.monomials * &weights).split_with_sizes(self.terms_by_layer(), 0);
        let inputs = inputs.iter().map(|input| input.detach().set_requires_grad(wants_derivatives)).collect_vec();
        let (mut sums, mut block_logs, mut below) = (Vec::new(), Vec::new(), None);
        for (layer, input) in layers.iter().zip(&inputs).rev() {
            let terms = below.map_or_else(|| input.shallow_clone(), |below| multiply(layer, input, &below));
            let blocks = layer.runs.iter().map(|run| run.blocks).sum();
            let sum =
                self.rows.device.zeros(&[blocks, self.rows.count() as i64]).index_add_(0, &layer.block_of_term, &terms);
            below = (sums.len() + 1 < layers.len()).then(|| activate(layer, &sum, numbers, &mut block_logs));
            sums.push(sum);
        }
        sums.reverse();
        Pass { weights, inputs, sums, block_logs }
    }

    fn terms_by_layer(&self) -> Vec<i64> {
        self.layout.layers.iter().map(|layer| layer.widths[0]).collect()
    }

    fn update_monomials(&mut self, numbers: &Tensor) {
        let loose = &self.layout.loose;
        if loose.terms.numel() > 0 {
            let mut exponents = self.rows.device.zeros(&[loose.terms.numel() as i64, self.logs.size()[0]]);
            let exponents = exponents.put_(&loose.places, &numbers.take(&loose.slots), true);
            let updated = exponents.mm(&self.logs).exp_().g_mul_(&self.fixed_monomials);
            let _ = self.monomials.index_copy_(0, &loose.terms, &updated);
        }
    }

    /// `[nets, width + 1, rows]`: each net's Jacobian, then its residuals.
    fn stack(&self, pass: &Pass, of_inputs: &[Tensor], residuals: &Tensor) -> Tensor {
        let Layout { exponent_terms, table_rows, numbers, .. } = &self.layout;
        let (nets, rows) = (numbers.size()[0], self.rows.count() as i64);
        let heights = [self.monomials.size()[0], exponent_terms.size()[0], nets, 1];
        let table = residuals.new_empty([heights.iter().sum(), rows], (residuals.kind(), residuals.device()));
        let [of_weights, of_exponents, mut last, mut padding] =
            table.split_with_sizes(heights, 0).try_into().expect("four heights give four parts");

        let by_layer = |tensor: &Tensor| tensor.split_with_sizes(self.terms_by_layer(), 0);
        for (adjoint, monomials, part) in izip!(of_inputs, by_layer(&self.monomials), by_layer(&of_weights)) {
            let _ = adjoint.mul_out(&part, &monomials);
        }
        if exponent_terms.numel() > 0 {
            // The derivative by an exponent is that by the term's logarithm, times the base's logarithm.
            let logs = Tensor::cat(&[&self.loose_logs].into_iter().chain(&pass.block_logs).collect_vec(), 0);
            let weights = pass.weights.index_select(0, exponent_terms);
            let _ = of_weights.index_select(0, exponent_terms).g_mul_(&weights).mul_out(&of_exponents, &logs);
        }
        last.copy_(residuals);
        let _ = padding.zero_();
        table.index_select(0, table_rows).view([nets, -1, rows])
    }
}

impl LeastSquares for Batch<'_> {
    fn products(&mut self, numbers: &Tensor) -> Tensor {
        let pass = self.forward(numbers, true);
        let (residuals, slope) = self.rows.target.residuals(&pass.sums[0]);
        let of_inputs = backward(&pass.sums[0], &slope, &pass.inputs.iter().collect_vec());
        let stacked = self.stack(&pass, &of_inputs, &residuals);
        stacked.bmm(&stacked.transpose(1, 2))
    }

    fn loss(&mut self, numbers: &Tensor) -> Tensor {
        let (residuals, _) = self.rows.target.residuals(&self.forward(numbers, false).sums[0]);
        (&residuals * &residuals).sum_dim_intlist(1, true, residuals.kind())
    }

    fn exponential_pairs(&self) -> Option<&Tensor> {
        Some(&self.layout.exponential_pairs)
    }
}

fn backward(output: &Tensor, slope: &Tensor, wanted: &[&Tensor]) -> Vec<Tensor> {
    let mut adjoints = Tensor::run_backward(&[output * slope], wanted, false, false);
    // A root of zero has a value but no slope. That row must not stop the net from training.
    for adjoint in &mut adjoints[1..] {
        let _ = adjoint.nan_to_num_(0.0, 0.0, 0.0);
    }
    adjoints
}

/// `[terms, rows]`: each input times its blocks, which `below` holds activated and raised.
fn multiply(layer: &Layer, inputs: &Tensor, below: &Tensor) -> Tensor {
    let ranks = split(&below.index_select(0, &layer.factors), &layer.widths[1..]);
    let narrowest_first = ranks.into_iter().rev().chain([inputs.shallow_clone()]);
    let product = narrowest_first.reduce(|narrow, wide| {
        let (shared, rest) = (narrow.size()[0], wide.size()[0] - narrow.size()[0]);
        let mut parts = split(&wide, &[shared, rest][..1 + usize::from(rest > 0)]);
        parts[0] = narrow * &parts[0];
        join(parts)
    });
    product.expect("the inputs are one rank")
}

/// `[blocks, rows]`: each block's activation, raised to its exponent.
fn activate(layer: &Layer, sums: &Tensor, numbers: &Tensor, block_logs: &mut Vec<Tensor>) -> Tensor {
    let parts = split(sums, &layer.runs.iter().map(|run| run.blocks).collect_vec());
    let raised = layer.runs.iter().zip(parts).map(|(run, sum)| match &run.raise {
        Raise::Fixed(exponent) => raise(&run.activation.apply(sum), *exponent),
        Raise::Trained(slots) => {
            let log = run.activation.apply(sum).log();
            block_logs.push(log.detach());
            (log * numbers.take(slots)).exp()
        }
    });
    join(raised.collect())
}

/// Each node of autograd's graph costs as much as a pass over a whole layer, so a split into one
/// part is left out, as is a join of one.
fn split(tensor: &Tensor, heights: &[i64]) -> Vec<Tensor> {
    if heights.len() == 1 { vec![tensor.shallow_clone()] } else { tensor.split_with_sizes(heights, 0) }
}

fn join(mut parts: Vec<Tensor>) -> Tensor {
    if parts.len() == 1 { parts.remove(0) } else { Tensor::cat(&parts, 0) }
}

impl Activation {
    fn apply(self, x: Tensor) -> Tensor {
        match self {
            Self::Identity => x,
            Self::Exp => x.exp(),
            Self::Log => x.log(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tanh => x.tanh(),
            Self::Cosh => x.cosh(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
            Self::Expm1 => x.expm1(),
            Self::Log1p => x.log1p(),
        }
    }
}
