//! A fit of a table whose rows come in groups.

mod model;
mod outliers;

use itertools::Itertools;

use outliers::{outliers_of, without};

use crate::catalogue::Catalogue;
use crate::data::{Dataset, Labels};
use crate::methods::form::Form;
use crate::methods::grouped::{Findings, Shape, compete, gain_from_groups, likely_shapes, probed};
use crate::model::Model;
use crate::objective::{Misfit, Scale};
use crate::problem::Method;
use crate::runtime::{Chance, Error, Stop};
use crate::search::Task;
use crate::verdict::Quality;

/// The nats by which labels that nobody called groups must improve an equation: odds of 150 to 1, since one that is
/// only an approximation can gain by any division of the rows.
const SUPPORT: f64 = 5.0;
const POOR_R2: f64 = 0.5;
/// The rows of each group that decide this.
const ROWS: usize = 100;

/// `data` has groups, and `task` a sample of its rows.
pub fn fit(data: &Dataset, form: Option<Form>, catalogue: &Catalogue, task: &Task) -> Result<Model, Error> {
    let labels = data.groups().expect("the caller has checked");
    if task.options.method == Method::Layered || form.as_ref().is_some_and(Form::has_holes) {
        return Err(Error::Conflict("groups cannot be fitted by the layered method, or with a form that has a `?`"));
    }
    let (names, parts) = parts_of(data, labels, task.options.seed, usize::MAX);
    if parts.len() < 2 {
        return Err(Error::OneGroup(labels.column.clone()));
    } else if data.rows() < parts.len() + 2 {
        return Err(Error::Conflict("nearly every row has a label of its own, so there are no groups to compare"));
    }
    let fullest = &parts[probed(&parts)[0]];
    let (shapes, constants, was_hurried) = match form {
        Some(form) => {
            let (shape, constants) = form.shape(fullest, task)?;
            (vec![shape], Some(constants), false)
        }
        None => {
            let (shapes, was_hurried) = likely_shapes(task, fullest, catalogue);
            (
                shapes.into_iter().chain(task.guesses.iter().map(|guess| Shape::of(guess, fullest))).collect(),
                None,
                was_hurried,
            )
        }
    };
    let failure = || {
        if constants.is_some() {
            Error::UndefinedForm
        } else {
            Error::Conflict("the groups have too few rows for any equation")
        }
    };
    let findings = compete(&shapes, &parts, task, constants.is_some()).ok_or_else(failure)?;
    let robust = constants.is_none().then(|| without_outliers(&findings, &shapes, &parts, task)).flatten();
    let (findings, inliers) = robust.unwrap_or_else(|| (findings, parts.clone()));
    let stop = task.last_deadline.reached().unwrap_or(if was_hurried { Stop::OutOfTime } else { Stop::Stalled });
    let table = model::Table {
        data,
        column: &labels.column,
        labels: names,
        parts: &parts,
        inliers: &inliers,
        options: task.options,
    };
    table.model(&findings, constants.as_deref(), stop).ok_or_else(failure)
}

/// The fit without the rows that some form leaves far off, if the best form then does so too. The first choice may have
/// bent itself to reach them.
fn without_outliers<'a>(
    first: &Findings,
    shapes: &[Shape<'a>],
    parts: &[Dataset],
    task: &Task,
) -> Option<(Findings<'a>, Vec<Dataset>)> {
    let suspects = first.joints.iter().map(|joint| outliers_of(joint, first, parts)).find(|rows| !rows.is_empty())?;
    let inliers = without(parts, &suspects).filter(|_| task.deadline.reached().is_none())?;
    let second = compete(shapes, &inliers, task, false)?;
    let confirmed = outliers_of(&second.joints[0], &second, parts);
    suspects.iter().all(|row| confirmed.contains(row)).then_some((second, inliers))
}

/// `data` with the labels that most improve the `pooled` model as its groups, if any may.
pub fn with_likeliest_groups(data: &Dataset, pooled: &Model, task: &Task) -> Option<Dataset> {
    let (equation, scale): (_, Scale) = (pooled.equation(), pooled.run().noise?.into());
    // Outliers may hide the groups, or be the rows of a small one.
    (equation.quality() != Quality::Exact || pooled.run().outliers > 0).then_some(())?;
    let inliers = data.without(&Misfit::of(&scale.on(data).residuals_of(&equation.expr), 0, 0.0).outliers);
    let gain = |column: usize| {
        let on = |rows: &Dataset| {
            gain_from_groups(
                &equation.expr,
                &parts_of(rows, &rows.labels[column], task.options.seed, ROWS).1,
                scale,
                task,
            )
        };
        on(data).max(on(&inliers))
    };
    let gains = (0..data.labels.len()).map(gain).collect_vec();
    // Groups that cancel each other leave no equation to improve.
    let best = gains
        .iter()
        .position_max_by(|a, b| a.total_cmp(b))
        .filter(|&best| gains[best] > SUPPORT || equation.r2() < POOR_R2)?;
    let mut grouped = data.clone();
    grouped.labels[best].are_groups = true;
    Some(grouped)
}

/// Whether some constant clearly differs between its groups.
pub fn is_supported(model: &Model) -> bool {
    model.equation().differences().iter().any(|own| own.nats.is_none_or(|nats| nats > SUPPORT))
}

/// The labels, and up to `most` rows of each in random order.
fn parts_of(data: &Dataset, labels: &Labels, seed: u64, most: usize) -> (Vec<String>, Vec<Dataset>) {
    let mut chance = Chance::new(seed, 0);
    labels.members().into_iter().map(|(name, rows)| (name, data.select(&chance.some(rows, most)))).unzip()
}
