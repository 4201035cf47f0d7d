//! Fits hundreds of forms side by side, from many starts, and gives more steps only to those that are near the lead.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::starts::balanced_start;
use crate::engine::refit_each;
use crate::expr::{Expr, Function, Node, Role, Tape, Template};
use crate::numeric::stats::sum_of_squares;
use crate::objective::{Misfit, Objective};
use crate::runtime::{Chance, Deadline};

/// Starts that are drawn for each constant of a form. Only the closest are trained.
const DRAWS: usize = 8;
/// In each round: the starts of a form that go on, the share of the forms that do, and their steps. With these, the
/// catalogue's laws are found again in tables that they made themselves, as a test counts.
const ROUNDS: [(usize, f64, usize); 5] = [(8, 1.0, 4), (3, 1.0, 6), (1, 0.8, 6), (1, 0.3, 12), (1, 0.15, 40)];
const PASSING_ROUND: usize = 2;
/// So few forms all go on.
pub const FEW: usize = 24;

/// A form that runs in the race.
pub struct Runner<Label> {
    pub label: Label,
    /// The forms of one team differ only in their last constants, which may be zero. They pass on their best starts.
    team: usize,
    /// Over the columns and then the constants.
    expr: Expr,
    signs: Vec<Option<f64>>,
    prior: f64,
    /// With the logarithm of each constant whose sign is fixed. That keeps the sign, and straightens products.
    tape: Tape,
    /// Losses and the numbers of the tape, best first.
    starts: Vec<(f64, Vec<f64>)>,
}

impl<Label: Send + Sync> Runner<Label> {
    pub fn new(label: Label, team: usize, expr: Expr, columns: usize, signs: Vec<Option<f64>>, prior: f64) -> Self {
        let of_logarithms = expr.substitute(|index| match index.checked_sub(columns).and_then(|own| signs[own]) {
            Some(sign) => Expr::variable(index).call(Function::Exp) * sign as i64,
            None => Expr::variable(index),
        });
        Self { label, team, tape: Tape::of(&of_logarithms), expr, signs, prior, starts: Vec::new() }
    }

    /// With a start that is trained whatever the others promise.
    pub fn with_start(self, values: &[f64]) -> Self {
        Self { starts: vec![(0.0, self.numbers(values))], ..self }
    }

    fn numbers(&self, values: &[f64]) -> Vec<f64> {
        izip!(values, &self.signs).map(|(&value, sign)| if sign.is_some() { value.abs().ln() } else { value }).collect()
    }

    pub fn loss(&self) -> f64 {
        self.starts.first().map_or(f64::INFINITY, |(loss, _)| *loss)
    }

    pub fn constants(&self) -> usize {
        self.signs.len()
    }

    pub fn nats(&self, objective: Objective, least_variance: f64) -> f64 {
        let (rows, constants) = (objective.data.rows(), self.constants());
        let variance = self.loss() / rows.saturating_sub(constants).max(1) as f64;
        Misfit::nats(rows, constants, variance.max(least_variance)) + self.prior
    }

    /// At its best constants.
    pub fn template(&self, columns: usize) -> Template {
        let value = |(number, sign): (&f64, &Option<f64>)| sign.map_or(*number, |sign| sign * number.exp());
        let values = self.starts[0].1.iter().zip(&self.signs).map(value).collect_vec();
        let exponents = self.expr.parts().filter_map(|part| match part.node() {
            Node::Power([_, exponent]) => {
                Some(exponent.variables()).filter(|own| own.iter().all(|&index| index >= columns))
            }
            _ => None,
        });
        let exponents = exponents.concat();
        let is_exponent = |index| exponents.contains(&index);
        let role = |own| if is_exponent(columns + own) { Role::Exponent } else { Role::Coefficient };
        Template { expr: self.expr.clone(), columns, roles: (0..values.len()).map(role).collect(), values }
    }

    fn draw(&mut self, objective: Objective, goal: &[f64], effort: usize, mut chance: Chance) {
        let data = objective.data;
        let start = |_| {
            let numbers = self.numbers(&balanced_start(&self.expr, &self.signs, data, &mut chance));
            let predicted = self.tape.values(data.columns(), &numbers, 0..data.rows());
            let residuals = izip!(0.., goal, predicted).map(|(row, &goal, y)| objective.residual(row, goal, y));
            (sum_of_squares(&residuals.collect_vec()), numbers)
        };
        let drawn = (0..(effort * DRAWS * self.constants()).max(1)).map(start).collect_vec();
        self.starts.extend(drawn);
        self.rank_starts();
    }

    fn rank_starts(&mut self) {
        self.starts.retain(|(loss, _)| loss.is_finite());
        self.starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
}

/// The runners that lasted, likeliest first; the `fewest` always go on. With more `effort`, each has that many times the starts.
pub fn race<Label: Send + Sync>(
    mut runners: Vec<Runner<Label>>,
    objective: Objective,
    effort: usize,
    fewest: usize,
    seed: u64,
    deadline: Deadline,
) -> Vec<Runner<Label>> {
    let goal = (0..objective.data.rows()).map(|row| objective.goal(row)).collect_vec();
    let is_quick = runners.len() <= FEW;
    let in_time = runners.par_iter_mut().enumerate().filter(|_| is_quick || deadline.reached().is_none());
    in_time.for_each(|(index, runner)| runner.draw(objective, &goal, effort, Chance::new(seed, index as u64)));
    let (count, least_variance) = (runners.len(), objective.arithmetic_variance());
    let rank = |runners: &mut Vec<Runner<Label>>| {
        runners.retain(|runner| runner.loss().is_finite());
        runners.sort_by_cached_key(|runner| ordered_float::OrderedFloat(runner.nats(objective, least_variance)));
    };
    for (round, (starts, share, steps)) in ROUNDS.into_iter().enumerate() {
        rank(&mut runners);
        runners.truncate(((share * count as f64) as usize).max(fewest));
        runners.iter_mut().for_each(|runner| runner.starts.truncate(effort * starts));
        if round == PASSING_ROUND {
            pass_on_starts(&mut runners);
        }
        train(&mut runners, objective, steps, deadline);
    }
    rank(&mut runners);
    runners
}

fn pass_on_starts<Label>(runners: &mut [Runner<Label>]) {
    let best = runners.iter().map(|runner| (runner.team, runner.starts[0].1.clone())).into_group_map();
    for Runner { team, starts, signs, .. } in runners {
        let others = best[team].iter().filter(|numbers| numbers.len() != signs.len());
        starts.extend(others.map(|numbers| {
            (f64::MAX, numbers.iter().copied().pad_using(signs.len(), |_| 0.0).take(signs.len()).collect())
        }));
    }
}

pub fn train<Label: Send + Sync>(
    runners: &mut [Runner<Label>],
    objective: Objective,
    steps: usize,
    deadline: Deadline,
) {
    let starts =
        runners.iter().flat_map(|runner| runner.starts.iter().map(|(_, numbers)| (&runner.tape, &numbers[..])));
    let mut trained = refit_each(&starts.collect_vec(), objective, steps, deadline).into_iter();
    for runner in runners {
        runner.starts = trained.by_ref().take(runner.starts.len()).collect();
        runner.rank_starts();
    }
}
