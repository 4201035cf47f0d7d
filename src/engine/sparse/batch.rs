//! Runs and trains a batch of nets.
//!
//! Rows do not interact, so one backward pass gives every row's derivative for every net. It is
//! written out here: autograd's bookkeeping costs more than the arithmetic on tensors this small,
//! and its first use hides CUDA from the process for good.

use std::f64::consts::PI;

use itertools::{Itertools, izip};
use rayon::prelude::*;
use tch::Tensor;

use super::Rows;
use super::activate::{Activated, activate};
use super::wiring::{Wiring, set_numbers};
use crate::engine::device::to_host;
use crate::engine::levenberg::{LeastSquares, Solver};
use crate::net::Net;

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
    let (numbers, is_exponent) = (batch.wiring.numbers.copy(), batch.wiring.is_exponent.copy());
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

/// A bound on the memory that training takes, for nets of at most `width` numbers.
pub fn batch_bytes(nets: usize, width: usize, rows: usize) -> usize {
    // The tensors alive at once that have a row for each number, and those that are square in the numbers.
    const BY_ROWS: usize = 7;
    const SQUARE: usize = 8;
    size_of::<f64>() * nets * (width + 1) * (BY_ROWS * rows + SQUARE * (width + 1))
}

/// For each net, the matrix of [`LeastSquares::products`], row by row.
pub fn products(nets: &[Net], rows: &Rows) -> Vec<Vec<f64>> {
    let mut batch = Batch::new(nets, rows);
    let products = to_host(&batch.products(&batch.wiring.numbers.shallow_clone()));
    products.chunks(products.len() / nets.len()).map(<[f64]>::to_vec).collect()
}

/// Each net's value on each row, NaN where it has none.
pub fn predict(nets: &[Net], rows: &Rows) -> Vec<Vec<f64>> {
    to_host(&values(nets, rows)).chunks(rows.count()).map(<[f64]>::to_vec).collect()
}

/// `[nets, rows]`
pub(super) fn values(nets: &[Net], rows: &Rows) -> Tensor {
    let parts: Vec<_> = nets.par_chunks(rows.nets_per_batch()).map(|nets| Batch::new(nets, rows).predict()).collect();
    match &parts[..] {
        [] => rows.device.zeros(&[0, rows.count() as i64]),
        [only] => only.shallow_clone(),
        _ => Tensor::cat(&parts, 0),
    }
}

pub(super) struct Batch<'a> {
    pub wiring: Wiring,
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
    /// For each layer, `[terms, rows]`: the terms' values.
    terms: Vec<Tensor>,
    /// For each layer, `[blocks, rows]`, before the activation.
    sums: Vec<Tensor>,
    /// For each layer under the roots, deepest first.
    activated: Vec<Activated>,
}

/// The rows of all the Jacobians, in the order that [`Wiring::table_rows`] expects, with views of its parts.
struct Table {
    whole: Tensor,
    of_weights: Tensor,
    of_exponents: Tensor,
    residuals: Tensor,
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
        let wiring = Wiring::new(nets, rows);
        let logs = rows.logs.index_select(0, &wiring.columns_in_use);
        let mut monomials = wiring.fixed_exponents.mm(&logs).exp_();
        if let Some(negative) = &rows.negative {
            let flips = wiring.is_odd.mm(&negative.index_select(0, &wiring.columns_in_use));
            monomials *= (flips * PI).cos_();
        }
        let fixed_monomials = monomials.index_select(0, &wiring.loose.terms);
        let loose_logs = rows.logs.index_select(0, &wiring.loose.columns);
        Self { wiring, rows, logs, monomials, fixed_monomials, loose_logs }
    }

    /// `[nets, rows]`
    fn predict(&mut self) -> Tensor {
        self.outputs(&self.wiring.numbers.shallow_clone())
    }

    fn outputs(&mut self, numbers: &Tensor) -> Tensor {
        self.forward(numbers, &self.monomials.empty_like(), false).sums.swap_remove(0)
    }

    pub fn sensitivities(&mut self) -> Sensitivities {
        let (table, numbers) = (self.table(), self.wiring.numbers.shallow_clone());
        let mut pass = self.forward(&numbers, &table.of_weights, true);
        let (residuals, slope) = self.rows.target.residuals(&pass.sums[0]);
        let of_sums = Tensor::cat(&self.backward(&mut pass, slope), 0);
        let of_terms = table.of_weights.copy();
        Sensitivities {
            stacked: self.stack(table, &pass, &residuals),
            of_terms,
            of_sums,
            sums: Tensor::cat(&pass.sums, 0),
        }
    }

    /// Writes the terms' values to `room` `[terms, rows]`.
    fn forward(&mut self, numbers: &Tensor, room: &Tensor, wants_rates: bool) -> Pass {
        self.update_monomials(numbers);
        let layers = &self.wiring.layers;
        let weights = numbers.take(&self.wiring.weight_slots).unsqueeze(1);
        let heights = layers.iter().map(|layer| layer.block_of_term.size()[0]).collect_vec();
        let terms = self.monomials.mul_out(room, &weights).split_with_sizes(heights, 0);
        let (mut sums, mut activated) = (Vec::new(), Vec::<Activated>::new());
        for (depth, (layer, terms)) in layers.iter().zip(&terms).enumerate().rev() {
            for (factors, below) in layer.factors.iter().cartesian_product(activated.last()) {
                let _ = terms.narrow(0, 0, factors.size()[0]).g_mul_(&below.values.index_select(0, factors));
            }
            let mut sum = self.rows.device.zeros(&[layer.blocks(), self.rows.count() as i64]);
            let _ = sum.index_add_(0, &layer.block_of_term, terms);
            activated.extend((depth > 0).then(|| activate(layer, &sum, numbers, wants_rates)));
            sums.push(sum);
        }
        sums.reverse();
        Pass { weights, terms, sums, activated }
    }

    /// Turns each term's value into the derivative by its logarithm, and returns those by each layer's sums.
    fn backward(&self, pass: &mut Pass, slope: Tensor) -> Vec<Tensor> {
        let (layers, mut of_sums) = (&self.wiring.layers, vec![slope.expand_as(&pass.sums[0])]);
        let mut below = layers[1..].iter().zip(pass.activated.iter().rev());
        for (depth, (layer, terms)) in layers.iter().zip(&mut pass.terms).enumerate() {
            *terms *= of_sums[depth].index_select(0, &layer.block_of_term);
            // A root of zero has a value but no slope. That row must not stop the net from training.
            of_sums.extend(below.next().map(|(layer, Activated { rates, .. })| {
                let rates = rates.as_ref().expect("the forward pass was asked for rates");
                terms.index_select(0, &layer.parents).g_mul_(rates).nan_to_num_(0.0, 0.0, 0.0)
            }));
        }
        of_sums
    }

    fn update_monomials(&mut self, numbers: &Tensor) {
        let loose = &self.wiring.loose;
        if loose.terms.numel() > 0 {
            let exponents = self.rows.device.zeros(&[loose.terms.numel() as i64, self.logs.size()[0]]);
            // Unlike `put_`, this also runs where the user's own code has made torch deterministic.
            let _ = exponents.view(-1).index_add_(0, &loose.places, &numbers.take(&loose.slots));
            let updated = exponents.mm(&self.logs).exp_().g_mul_(&self.fixed_monomials);
            let _ = self.monomials.index_copy_(0, &loose.terms, &updated);
        }
    }

    fn table(&self) -> Table {
        let heights =
            [self.monomials.size()[0], self.wiring.exponent_terms.size()[0], self.wiring.numbers.size()[0], 1];
        let whole = self.rows.device.empty(&[heights.iter().sum(), self.rows.count() as i64]);
        let [of_weights, of_exponents, residuals, mut padding] =
            whole.split_with_sizes(heights, 0).try_into().expect("four heights give four parts");
        let _ = padding.zero_();
        Table { whole, of_weights, of_exponents, residuals }
    }

    /// `[nets, width + 1, rows]`: each net's Jacobian, then its residuals.
    fn stack(&self, mut table: Table, pass: &Pass, residuals: &Tensor) -> Tensor {
        let Wiring { exponent_terms, table_rows, numbers, .. } = &self.wiring;
        if exponent_terms.numel() > 0 {
            // The derivative by an exponent is that by the term's logarithm, times the base's logarithm.
            let logs =
                [&self.loose_logs].into_iter().chain(pass.activated.iter().flat_map(|layer| &layer.logs)).collect_vec();
            let of_terms = table.of_weights.index_select_out(&table.of_exponents, 0, exponent_terms);
            let heights = logs.iter().map(|logs| logs.size()[0]).collect_vec();
            of_terms.split_with_sizes(heights, 0).into_iter().zip(logs).for_each(|(mut part, logs)| part *= logs);
        }
        table.of_weights *= pass.weights.reciprocal();
        table.residuals.copy_(residuals);
        table.whole.index_select(0, table_rows).view([numbers.size()[0], -1, self.rows.count() as i64])
    }
}

impl LeastSquares for Batch<'_> {
    fn products(&mut self, numbers: &Tensor) -> Tensor {
        let table = self.table();
        let mut pass = self.forward(numbers, &table.of_weights, true);
        let (residuals, slope) = self.rows.target.residuals(&pass.sums[0]);
        self.backward(&mut pass, slope);
        let stacked = self.stack(table, &pass, &residuals);
        stacked.bmm(&stacked.transpose(1, 2))
    }

    fn loss(&mut self, numbers: &Tensor) -> Tensor {
        let (residuals, _) = self.rows.target.residuals(&self.outputs(numbers));
        (&residuals * &residuals).sum_dim_intlist(1, true, residuals.kind())
    }

    fn exponential_pairs(&self) -> Option<&Tensor> {
        Some(&self.wiring.exponential_pairs)
    }
}
