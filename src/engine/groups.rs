//! Fits one formula to many groups of rows, which share some of its constants and have others of their own.
//!
//! Each group's own constants are eliminated from a step, so the time is linear in the groups.

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::formula::{HOPELESS_DAMPING, stack};
use super::levenberg::{DAMPING_AFTER_FAILURE, RELAX, TIGHTEN};
use crate::expr::Tape;
use crate::objective::Objective;
use crate::runtime::Deadline;

/// The fit is done when a step lowers the loss by less than this share.
const CONVERGED: f64 = 1e-9;
/// Keeps a group with too few rows from making its curvature singular.
const RIDGE: f64 = 1e-13;
/// Fewer groups are not worth sharing out among threads.
const PARALLEL_GROUPS: usize = 64;

/// One group at some constants.
#[derive(Clone)]
pub struct GroupFit {
    pub values: Vec<f64>,
    /// Infinite where the formula has no value.
    pub loss: f64,
    /// JᵀJ and Jᵀr of its own rows.
    pub curvature: DMatrix<f64>,
    slope: DVector<f64>,
}

/// The indices of the constants that are shared, and of those that differ.
pub struct Sharing {
    pub shared: Vec<usize>,
    pub own: Vec<usize>,
}

impl GroupFit {
    fn at(tape: &Tape, objective: Objective, values: Vec<f64>) -> Self {
        let (rows, width) = (objective.data.rows(), values.len());
        let goal = (0..rows).map(|row| objective.goal(row)).collect_vec();
        let stacked = DMatrix::from_vec(rows, width + 1, stack(tape, objective, &goal, &values, 0..rows).concat());
        let products = stacked.tr_mul(&stacked);
        Self {
            loss: Some(products[(width, width)]).filter(|loss| loss.is_finite()).unwrap_or(f64::INFINITY),
            curvature: products.view((0, 0), (width, width)).into(),
            slope: products.column(width).rows(0, width).into(),
            values,
        }
    }
}

/// What a group says of the shared constants once its own follow them, and how they do.
struct Reduced {
    curvature: DMatrix<f64>,
    slope: DVector<f64>,
    own_step: DVector<f64>,
    response: DMatrix<f64>,
}

impl Sharing {
    pub fn of(differs: &[bool]) -> Self {
        let (own, shared) = (0..differs.len()).partition(|&index| differs[index]);
        Self { shared, own }
    }

    fn reduce(&self, group: &GroupFit, damping: f64) -> Option<Reduced> {
        let mut whole = group.curvature.clone();
        whole.set_diagonal(&whole.diagonal().map(|entry| entry * (1.0 + RIDGE + damping) + f64::MIN_POSITIVE));
        let block = |rows: &[usize], columns: &[usize]| whole.select_rows(rows).select_columns(columns);
        let (own, coupling) = (block(&self.own, &self.own).cholesky()?, block(&self.own, &self.shared));
        let (response, own_step) = (own.solve(&coupling), own.solve(&group.slope.select_rows(&self.own)));
        Some(Reduced {
            curvature: block(&self.shared, &self.shared) - coupling.tr_mul(&response),
            slope: group.slope.select_rows(&self.shared) - coupling.tr_mul(&own_step),
            own_step,
            response,
        })
    }

    fn stepped(&self, groups: &[GroupFit], damping: f64) -> Option<Vec<Vec<f64>>> {
        let reduced: Vec<_> = groups.iter().map(|group| self.reduce(group, damping)).collect::<Option<_>>()?;
        let curvature: DMatrix<f64> = reduced.iter().map(|own| &own.curvature).sum();
        let step = curvature.cholesky()?.solve(&reduced.iter().map(|own| &own.slope).sum::<DVector<f64>>());
        let moved = |(group, reduced): (&GroupFit, Reduced)| {
            let (mut values, own_step) = (group.values.clone(), reduced.own_step - reduced.response * &step);
            izip!(&self.shared, &step)
                .chain(izip!(&self.own, &own_step))
                .for_each(|(&index, step)| values[index] += step);
            values
        };
        Some(izip!(groups, reduced).map(moved).collect())
    }

    /// For each group, the curvature in all its constants, with what the other groups say of the shared ones.
    pub fn curvatures(&self, groups: &[GroupFit]) -> Option<Vec<DMatrix<f64>>> {
        let reduced: Vec<_> =
            groups.iter().map(|group| Some(self.reduce(group, 0.0)?.curvature)).collect::<Option<_>>()?;
        let all: DMatrix<f64> = reduced.iter().sum();
        let with_others = |(group, own): (&GroupFit, DMatrix<f64>)| {
            let (mut whole, others) = (group.curvature.clone(), &all - own);
            for ((i, &row), (j, &column)) in
                self.shared.iter().enumerate().cartesian_product(self.shared.iter().enumerate())
            {
                whole[(row, column)] += others[(i, j)];
            }
            whole
        };
        Some(izip!(groups, reduced).map(with_others).collect())
    }
}

/// From one of `starts` for each group, which agree in the shared constants.
pub fn refit_groups(
    tape: &Tape,
    starts: Vec<Vec<f64>>,
    sharing: &Sharing,
    objectives: &[Objective],
    steps: usize,
    deadline: Deadline,
) -> Vec<GroupFit> {
    let at = |values: Vec<Vec<f64>>| -> Vec<_> {
        let groups = values.into_par_iter().zip(objectives).with_min_len(PARALLEL_GROUPS);
        groups.map(|(values, &objective)| GroupFit::at(tape, objective, values)).collect()
    };
    let loss = |groups: &[GroupFit]| groups.iter().map(|group| group.loss).sum::<f64>();
    let (mut best, mut damping) = (at(starts), DAMPING_AFTER_FAILURE);
    for _ in (0..steps).take_while(|_| !deadline.is_overdue()) {
        let before = loss(&best);
        if before.is_infinite() || damping > HOPELESS_DAMPING {
            break;
        }
        let trial = sharing.stepped(&best, damping).map(at);
        let gain = trial.as_ref().map_or(f64::NEG_INFINITY, |trial| before - loss(trial));
        damping = if gain > 0.0 { damping * RELAX } else { (damping * TIGHTEN).max(DAMPING_AFTER_FAILURE) };
        best = trial.filter(|_| gain > 0.0).unwrap_or(best);
        if gain.abs() <= CONVERGED * before {
            break;
        }
    }
    best
}
