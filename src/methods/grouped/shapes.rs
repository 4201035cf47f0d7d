//! Finds forms that may hold for all the groups, by searching one of them alone and then all together.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::Shape;
use crate::algebra::Interval;
use crate::catalogue::Catalogue;
use crate::data::Dataset;
use crate::expr::{Expr, Role, Template};
use crate::methods::survey::Survey;
use crate::numeric::stats::sum_of_squares;
use crate::polish::{Fitter, tidy_up};
use crate::problem::Options;
use crate::runtime::{Deadline, Stop};
use crate::search::{Task, search};

// Measured on the grouped tuning laws.
/// The most rows of one search.
const ROWS: usize = 64;
/// The groups together tell forms apart that one cannot, so a search need not go on until it is sure.
const PATIENCE: f64 = 0.3;
/// The share of the time that is left which one search may take.
const SHARE: f64 = 0.35;
/// What one search passes on: of its likeliest equations, of its longest, and of the catalogue's laws.
const FINALISTS: usize = 10;
const LONGEST: usize = 3;
const LAWS: usize = 20;

/// From the rows of the `fullest` group, and those of all in `task`. Also returns whether the clock ended a search.
pub fn likely_shapes<'a>(task: &Task, fullest: &Dataset, catalogue: &'a Catalogue) -> (Vec<Shape<'a>>, bool) {
    let options = Options { patience: Some(PATIENCE * task.options.patience()), ..task.options.clone() };
    let of_rows = |rows: &Dataset| {
        shapes_of(
            &Task { options: &options, guesses: task.guesses.clone(), ..task.side_task(rows.head(ROWS), SHARE) },
            catalogue,
            task.deadline,
        )
    };
    let alone = of_rows(fullest);
    let reference = alone.0.first().map(|shape| shape.template.at_values());
    let together = of_rows(&reference.and_then(|expr| at_one_size(task, &expr)).unwrap_or_else(|| task.data.clone()));
    let (found, constant) = ([alone, together], Shape::of(&1.5.into(), fullest));
    let was_hurried = found.iter().any(|(_, stop)| *stop == Stop::OutOfTime);
    let shapes = found.into_iter().flat_map(|(shapes, _)| shapes).chain([constant]);
    (shapes.unique_by(|shape| (shape.template.expr.clone(), shape.listings.is_empty())).collect(), was_hurried)
}

fn shapes_of<'a>(task: &Task, catalogue: &'a Catalogue, end: Deadline) -> (Vec<Shape<'a>>, Stop) {
    let (outcome, data) = (search(task), &task.data);
    let (objective, deadline) = (outcome.scale.on(data), end);
    let (fitter, ranges) = (
        Fitter::of(objective, task.allowed, deadline),
        data.columns().iter().map(|own| Interval::around(own)).collect_vec(),
    );
    let tidied = |expr: &&Expr| {
        let tidy = tidy_up(expr, &ranges, fitter);
        Shape::of(&fitter.with_origins(&tidy).unwrap_or(tidy).expr(), data)
    };
    let found =
        outcome.finalists.iter().take(FINALISTS).chain(outcome.front.iter().rev().take(LONGEST)).unique().collect_vec();
    let mut shapes: Vec<_> = found.par_iter().map(tidied).collect();

    let varying = (0..ranges.len()).filter(|&column| !data.columns()[column].iter().all_equal()).collect();
    let sets = outcome.finalists.first().map(Expr::variables).into_iter().chain([varying]).unique().collect_vec();
    let matches = Survey { objective, allowed: task.allowed, seed: task.options.seed, deadline }.laws(catalogue, &sets);
    shapes.extend(matches.into_iter().take(LAWS).map(Shape::from));
    (shapes, outcome.stop)
}

/// All the rows, with each group's target scaled to `reference`. Often nothing but that factor differs.
fn at_one_size(Task { data, .. }: &Task, reference: &Expr) -> Option<Dataset> {
    let (predicted, mut target) = (reference.evaluate(data.columns(), data.rows()), data.target().to_vec());
    for (_, rows) in data.groups()?.members() {
        let (own, wanted): (Vec<_>, Vec<_>) =
            rows.iter().map(|&row| (target[row], predicted[row])).filter(|(_, y)| y.is_finite()).unzip();
        let factor = sum_of_squares(&wanted) / izip!(own, &wanted).map(|(a, b)| a * b).sum::<f64>();
        factor.is_normal().then(|| rows.iter().for_each(|&row| target[row] *= factor))?;
    }
    target.iter().all(|y| y.is_finite()).then(|| data.clone().with_target(target))
}

impl Shape<'_> {
    /// With a constant for every coefficient, since one that is exact in one group may not be in the next.
    pub fn of(expr: &Expr, rows: &Dataset) -> Self {
        let template = Template::open(expr, rows.columns().len());
        Self::new(template.loosened_where(&rows.head(ROWS), |role| role != Role::Exponent).0)
    }
}
