//! Orthogonal least squares: picks atoms one by one, for many linear problems at once.

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use tch::{Kind, Tensor};

use super::{Dictionary, Rows};
use crate::engine::device::to_host;
use crate::numeric::Quadratic;

/// A candidate with less than this share of its squared length left adds only rounding error.
const LEAST_NEW: f64 = 1e-11;

/// Fit `goal` with atoms, each multiplied row by row with one of `sides`.
///
/// The first atom, which is the constant, may only take the first side.
pub struct Regression {
    pub goal: Vec<f64>,
    pub sides: Vec<Vec<f64>>,
}

impl Regression {
    /// Fit `values`, with each row's residual multiplied by its weight.
    pub fn weighted(values: &[f64], weights: Vec<f64>) -> Self {
        Self { goal: values.iter().zip(&weights).map(|(value, weight)| value * weight).collect(), sides: vec![weights] }
    }
}

/// The outcome of one regression.
pub struct Pursuit {
    /// Side and atom, in the order of the numbers of `fit`.
    pub picks: Vec<(usize, usize)>,
    /// For a goal of length one.
    pub fit: Quadratic,
    pub loss: f64,
}

impl Dictionary {
    /// Takes `steps` picks for each problem, starting with the first `forced` atoms. All the
    /// problems have the same number of sides.
    pub fn pursue(&self, problems: &[&Regression], steps: usize, forced: usize, rows: &Rows) -> Vec<Option<Pursuit>> {
        if self.atoms.len() < forced.max(1) {
            return problems.iter().map(|_| None).collect();
        }
        let (count, atoms, length) = (problems.len() as i64, self.atoms.len() as i64, rows.count() as i64);
        let gather = |values: Vec<f64>| rows.device.values(&values).view([count, -1, length]);
        let goal = gather(problems.iter().flat_map(|problem| &problem.goal).copied().collect());
        let sides = gather(problems.iter().flat_map(|problem| &problem.sides).flatten().copied().collect());
        let size = goal.norm_scalaropt_dim(2, 2, true);
        let (goal, sides) = (goal / &size, sides / size);
        let overlaps = |with: &Tensor| (&sides * with).matmul(&self.values.tr()).view([count, -1]);

        let full = sides.square().matmul(&self.squares.tr()); // [problems, sides, atoms]
        let _ = full.slice(1, 1, None, 1).select(2, 0).fill_(f64::INFINITY);
        let mut unexplained = full.view([count, -1]) * (1.0 + LEAST_NEW) + f64::MIN_POSITIVE;
        let (mut along, mut residuals) = (overlaps(&goal), goal);
        let basis = rows.device.zeros(&[count, steps as i64, length]);
        let (mut picks, mut picked, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for step in 0..steps as i64 {
            let pick = if step < forced as i64 {
                rows.device.indices(vec![step as usize; problems.len()])
            } else {
                along.square().g_div_(&unexplained).argmax(1, false)
            };
            let side = pick.floor_divide_scalar(atoms).view([-1, 1, 1]).expand([-1, 1, length], false);
            let candidate =
                sides.gather(1, &side, false) * self.values.index_select(0, &pick.remainder(atoms)).unsqueeze(1);
            let known = basis.narrow(1, 0, step);
            let project_out = |vector: &Tensor| vector - vector.bmm(&known.transpose(1, 2)).bmm(&known);
            let new = project_out(&project_out(&candidate)); // once leaves too much rounding error
            let new = &new / (new.norm_scalaropt_dim(2, 2, true) + 1e-200);
            let (share, overlap) = (new.bmm(&residuals.transpose(1, 2)), overlaps(&new));
            residuals -= &share * &new;
            let negated = -&overlap;
            let _ = along.addcmul_(&negated, &share.squeeze_dim(2));
            let _ = unexplained.addcmul_(&negated, &overlap);
            basis.narrow(1, step, 1).copy_(&new);
            picks.push(pick);
            picked.push(candidate);
            shares.push(share);
        }

        let picks = to_host::<i64>(&Tensor::stack(&picks, 1));
        let triangles = to_host(&Tensor::cat(&picked, 1).bmm(&basis.transpose(1, 2)));
        let shares = to_host(&Tensor::cat(&shares, 1));
        let losses = to_host::<f64>(&residuals.square().sum_dim_intlist(2, false, Kind::Double));
        izip!(picks.chunks(steps), triangles.chunks(steps * steps), shares.chunks(steps), losses)
            .map(|(picks, triangle, shares, loss)| {
                let picks = picks.iter().map(|pick| ((pick / atoms) as usize, (pick % atoms) as usize));
                independent_part(picks.collect_vec(), DMatrix::from_column_slice(steps, steps, triangle), shares, loss)
            })
            .collect()
    }
}

/// Cuts a pursuit off where the dictionary had nothing new left.
fn independent_part(
    mut picks: Vec<(usize, usize)>,
    triangle: DMatrix<f64>,
    shares: &[f64],
    loss: f64,
) -> Option<Pursuit> {
    let is_new = |&k: &usize| triangle[(k, k)].powi(2) > 1e-6 * LEAST_NEW * triangle.column(k).norm_squared();
    let count = (0..picks.len()).take_while(is_new).count();
    picks.truncate(count);
    let (used, unused) = shares.split_at(count);
    let fit = Quadratic::from_triangle(&triangle.resize(count, count, 0.0), &DVector::from_column_slice(used))?;
    let loss = loss + unused.iter().map(|share| share * share).sum::<f64>();
    (count > 0 && loss.is_finite()).then_some(Pursuit { picks, fit, loss })
}
