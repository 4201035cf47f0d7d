//! One form fitted to all the groups, and the choice of which constants differ between them.

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::Shape;
use crate::engine::{GroupFit, Sharing, refit_each, refit_groups};
use crate::expr::{Expr, Role, Tape, Template};
use crate::numeric::Quadratic;
use crate::numeric::stats::{median, standard_deviation};
use crate::objective::{Misfit, Objective};
use crate::problem::Allowed;
use crate::runtime::Deadline;
use crate::score::description_length;
use crate::score::numbers::{TidyValue, price_of_exact_exponents, tidy_values, untidy_price};

const STEPS: usize = 30;
/// A group's fit from another's constants is as good as its best if their losses agree to this share.
const AS_GOOD: f64 = 1e-3;
/// The nats for a constant that differs: for being one that does, and for how widely it is spread.
const DIFFERS: f64 = 2.0;

/// The groups of a table, under one noise model.
#[derive(Clone, Copy)]
pub struct Groups<'a> {
    pub objectives: &'a [Objective<'a>],
    pub least_variance: f64,
    pub deadline: Deadline<'a>,
}

#[derive(Clone)]
pub struct Joint<'a> {
    pub shape: Shape<'a>,
    pub differs: Vec<bool>,
    pub groups: Vec<GroupFit>,
    pub spare_rows: usize,
    pub variance: f64,
    /// Of the residuals and of all the constants.
    pub misfit: f64,
    pub risk: f64,
}

impl Joint<'_> {
    pub fn nats(&self) -> f64 {
        self.misfit + self.shape.nats() + self.risk
    }

    pub fn loss(&self) -> f64 {
        self.groups.iter().map(|group| group.loss).sum()
    }

    pub fn values(&self) -> Vec<Vec<f64>> {
        self.groups.iter().map(|group| group.values.clone()).collect()
    }

    pub fn expr(&self, group: usize) -> Expr {
        self.shape.template.with_values(&self.groups[group].values)
    }

    /// For each group, all its constants near their best values.
    pub fn quadratics(&self) -> Option<Vec<Quadratic>> {
        let curvatures = Sharing::of(&self.differs).curvatures(&self.groups)?.into_iter().zip(&self.groups);
        curvatures
            .map(|(own, group)| Quadratic::from_curvature(own, &group.values, &vec![1.0; group.values.len()]))
            .collect()
    }
}

impl Groups<'_> {
    /// Each group's best constants, from all the `starts`. Of equal fits it takes the one from the first start, so that
    /// terms which could change places do so in no group.
    pub fn apart(self, template: &Template, starts: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let tape = Tape::of(&template.expr);
        let starts = starts.iter().map(|values| (&tape, &values[..])).collect_vec();
        let best = |&objective: &Objective| {
            let fits = refit_each(&starts, objective, STEPS, self.deadline);
            let least = fits.iter().map(|(loss, _)| *loss).fold(f64::INFINITY, f64::min);
            let bar = least * (1.0 + AS_GOOD) + self.least_variance * objective.data.rows() as f64;
            fits.into_iter().find(|(loss, _)| *loss <= bar).expect("one has the least loss").1
        };
        self.objectives.par_iter().map(best).collect()
    }

    /// A shared constant starts from the median of the groups' `values`.
    pub fn joint<'a>(self, shape: Shape<'a>, differs: Vec<bool>, mut values: Vec<Vec<f64>>) -> Joint<'a> {
        let sharing = Sharing::of(&differs);
        for &index in &sharing.shared {
            let middle = median(values.iter().map(|own| own[index]));
            values.iter_mut().for_each(|own| own[index] = middle);
        }
        let groups =
            refit_groups(&Tape::of(&shape.template.expr), values, &sharing, self.objectives, STEPS, self.deadline);
        let rows: usize = self.objectives.iter().map(|objective| objective.data.rows()).sum();
        let spare_rows = rows.saturating_sub(sharing.shared.len() + sharing.own.len() * groups.len());
        let variance =
            (groups.iter().map(|group| group.loss).sum::<f64>() / spare_rows.max(1) as f64).max(self.least_variance);
        let misfit =
            Misfit::nats(rows, differs.len(), variance) + price_of_differences(&groups, &sharing.own, variance);
        let misfit = if spare_rows < 2 || misfit.is_nan() { f64::INFINITY } else { misfit };
        Joint { shape, differs, groups, spare_rows, variance, misfit, risk: 0.0 }
    }

    /// The same form on these groups, which may be under another noise model, with its choices made anew.
    pub fn again<'a>(self, joint: &Joint<'a>) -> Joint<'a> {
        self.settled(self.joint(joint.shape.clone(), joint.differs.clone(), joint.values()))
    }

    /// With the other choice for one constant.
    pub fn toggled<'a>(self, joint: &Joint<'a>, index: usize) -> Joint<'a> {
        let mut differs = joint.differs.clone();
        differs[index] ^= true;
        self.joint(joint.shape.clone(), differs, joint.values())
    }

    /// Changes which constants differ, one at a time, for as long as that pays.
    pub fn settled<'a>(self, joint: Joint<'a>) -> Joint<'a> {
        let open = (0..joint.differs.len()).filter(|_| joint.shape.differs.is_none() && !self.deadline.is_overdue());
        let best = open.map(|index| self.toggled(&joint, index)).min_by(|a, b| a.misfit.total_cmp(&b.misfit));
        best.filter(|best| best.misfit < joint.misfit).map_or(joint, |better| self.settled(better))
    }

    /// The best choice that can be reached from all constants differing, or from none. `values` fit the groups apart.
    pub fn shared_out<'a>(self, shape: &Shape<'a>, values: &[Vec<f64>]) -> Joint<'a> {
        let ends = shape
            .differs
            .clone()
            .map_or_else(|| [true, false].map(|all| vec![all; values[0].len()]).into(), |given| vec![given]);
        let settled = ends.into_iter().map(|differs| self.settled(self.joint(shape.clone(), differs, values.to_vec())));
        settled.min_by(|a, b| a.misfit.total_cmp(&b.misfit)).expect("there is a start")
    }

    /// Makes shared constants exact, or drops their terms, for as long as that pays.
    pub fn tidied<'a>(self, joint: Joint<'a>, allowed: &Allowed) -> Joint<'a> {
        let Some(quadratic) =
            joint.quadratics().filter(|_| !self.deadline.is_overdue()).map(|mut all| all.swap_remove(0))
        else {
            return joint;
        };
        let offers = |index: usize| {
            let (value, role) = (joint.groups[0].values[index], joint.shape.template.roles[index]);
            let (error, is_law) = (quadratic.spread(index) * joint.variance.sqrt(), !joint.shape.listings.is_empty());
            let pays = move |tidy: &TidyValue| {
                tidy.price + ((tidy.value - value) / error).powi(2) / 2.0 < untidy_price(value, error, role)
            };
            let is_open = !joint.differs[index] && (role == Role::Exponent || !is_law);
            tidy_values(value, role, 0.0)
                .into_iter()
                .filter(move |tidy| is_open && pays(tidy))
                .map(move |tidy| (index, tidy))
        };
        let trials = (0..joint.differs.len()).flat_map(offers).map(|(index, tidy)| self.pinned(&joint, index, &tidy));
        let best = trials.filter(|trial| allowed.permits(&trial.expr(0))).min_by(|a, b| a.nats().total_cmp(&b.nats()));
        best.filter(|best| best.nats() < joint.nats()).map_or(joint, |better| self.tidied(better, allowed))
    }

    fn pinned<'a>(self, joint: &Joint<'a>, index: usize, tidy: &TidyValue) -> Joint<'a> {
        let pinned = joint.shape.template.pinned(index, &tidy.expr);
        let kept = pinned.constants_in_use();
        let pick = |values: &[f64]| kept.iter().map(|&own| values[own]).collect_vec();
        let template = Template {
            expr: pinned.close(|own| Expr::variable(pinned.columns + kept.partition_point(|&other| other < own))),
            values: pick(&joint.groups[0].values),
            roles: kept.iter().map(|&own| pinned.roles[own]).collect(),
            columns: pinned.columns,
        };
        let prior = description_length(&template.at_values());
        let as_case_of_law = joint.shape.nats() + price_of_exact_exponents(&tidy.expr, 1);
        let prior = if joint.shape.listings.is_empty() { prior } else { prior.min(as_case_of_law) };
        let shape = Shape { template, prior, listings: Vec::new(), ..joint.shape.clone() };
        let values = joint.groups.iter().map(|group| pick(&group.values)).collect();
        self.joint(shape, kept.iter().map(|&own| joint.differs[own]).collect(), values)
    }
}

/// The nats for the groups' `own` constants, if each is drawn from a Gaussian as wide as they are spread.
fn price_of_differences(groups: &[GroupFit], own: &[usize], variance: f64) -> f64 {
    let spread = |&index: &usize| standard_deviation(&groups.iter().map(|group| group.values[index]).collect_vec());
    let (spreads, count) = (own.iter().map(spread).collect_vec(), groups.len() as f64);
    let price = |group: &GroupFit| {
        let entry = |i: usize, j: usize| {
            f64::from(i == j) + spreads[i] * spreads[j] * group.curvature[(own[i], own[j])] / variance
        };
        DMatrix::from_fn(own.len(), own.len(), entry)
            .cholesky()
            .map_or(f64::INFINITY, |factor| factor.ln_determinant() / 2.0)
    };
    // Their mean is paid for as a shared constant is.
    groups.iter().map(price).sum::<f64>() * (count - 1.0) / count + DIFFERS * own.len() as f64
}
