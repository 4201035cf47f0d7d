//! Fits the user's own equation, by least squares.

mod holes;
mod starts;

use itertools::Itertools;

use crate::data::Dataset;
use crate::data::names::check_constants;
use crate::expr::{Expr, Hole, Role, Template, parse_form};
use crate::objective::{Objective, Precision, Scale};
use crate::runtime::{Error, Stop};
use crate::search::Task;

/// The most constants of a form. The work of a step grows with their square.
const MOST_CONSTANTS: usize = 100;
const MOST_HOLES: usize = 100;
const LARGEST_SIZE: usize = 2000;

pub struct Form {
    /// Over the columns, then the constants, then the holes.
    expr: Expr,
    columns: usize,
    names: Vec<String>,
    starts: Vec<Option<f64>>,
    /// For each hole, the columns that it may use.
    holes: Vec<Vec<usize>>,
}

/// A form with its holes filled and its constants near their best values.
pub struct Solution {
    pub template: Template,
    /// Of the template's first constants; the others belong to what was found for the holes.
    pub names: Vec<String>,
    pub scale: Scale,
    pub stop: Stop,
}

impl Solution {
    /// `data` with its rows weighed by their rounding, if on `sample` that is all which the form leaves.
    pub fn weigh(&self, data: &Dataset, sample: &Dataset) -> Option<Dataset> {
        let expr = self.template.with_values(&self.template.values);
        Precision::new(sample).weigh_if_explained(data, &expr, &[], self.scale)
    }
}

impl Form {
    /// `starts` are written `name=value`.
    pub fn new(text: &str, starts: &[String], data: &Dataset) -> Result<Self, Error> {
        let (columns, mut names) = (data.names().len(), data.names().to_vec());
        let (expr, holes) = parse_form(text, &mut names)?;
        check_constants(data, &names[columns..])?;
        if let Some(&stranger) = holes.iter().flat_map(|hole| &hole.arguments).find(|&&index| index >= columns) {
            return Err(Error::UnknownColumn { name: names[stranger].clone(), known: data.names().to_vec() });
        }
        if names[columns..].iter().any(|name| name == data.target_name()) {
            return Err(Error::Conflict("the form contains the target; write only the right side of the equation"));
        }
        let constants =
            (columns..names.len()).filter(|&index| holes.iter().all(|hole| hole.variable != index)).collect_vec();
        Error::limit("constants in the form", constants.len(), MOST_CONSTANTS)?;
        Error::limit("holes in the form", holes.len(), MOST_HOLES)?;
        Error::limit("operators and operands in the form", expr.size(), LARGEST_SIZE)?;
        let order =
            (0..columns).chain(constants.iter().copied()).chain(holes.iter().map(|hole| hole.variable)).collect_vec();
        let arguments = |Hole { arguments, .. }| {
            if arguments.is_empty() { (0..columns).collect() } else { arguments.into_iter().unique().collect() }
        };
        let mut form = Self {
            expr: expr.substitute(|index| Expr::variable(order.iter().position(|&old| old == index).unwrap_or(index))),
            columns,
            names: constants.iter().map(|&index| names[index].clone()).collect(),
            starts: vec![None; constants.len()],
            holes: holes.into_iter().map(arguments).collect(),
        };
        starts.iter().try_for_each(|start| form.set_start(start))?;
        Ok(form)
    }

    fn set_start(&mut self, start: &str) -> Result<(), Error> {
        let parts =
            start.rsplit_once('=').and_then(|(name, value)| Some((name.trim(), value.trim().parse::<f64>().ok()?)));
        let place = parts.and_then(|(name, value)| Some((self.names.iter().position(|known| known == name)?, value)));
        let wanted = "`name=number`, for a constant of the form";
        let bad = || Error::BadOption { option: "a start", value: format!("`{start}`"), wanted };
        let (index, value) = place.filter(|(_, value)| value.is_finite()).ok_or_else(bad)?;
        self.starts[index] = Some(value);
        Ok(())
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    pub fn solve(self, task: &Task) -> Result<Solution, Error> {
        if self.names.len() > task.data.rows() {
            return Err(Error::Conflict("the form has more constants than the table has rows"));
        }
        let scale = Objective::even(&task.data).scale;
        let (template, stop) = if self.has_holes() {
            holes::fill(&self, task, scale)
        } else {
            let template = self.template(&vec![1.0; self.names.len()], &[]);
            (starts::best_constants(template, &self.starts, task, scale), Stop::Stalled)
        };
        Ok(Solution { template, names: self.names, scale, stop: task.last_deadline.reached().unwrap_or(stop) })
    }

    /// The form with these values for its constants and these `parts` in its holes, whose decimals
    /// become further constants.
    fn template(&self, values: &[f64], parts: &[Expr]) -> Template {
        let roles = vec![Role::Coefficient; values.len()];
        let mut template = Template { expr: self.expr.clone(), columns: self.columns, values: values.to_vec(), roles };
        let parts = parts.iter().map(|part| template.adopt(part)).collect_vec();
        let first_hole = self.columns + values.len();
        template.expr = self.expr.substitute(|index| {
            index.checked_sub(first_hole).map_or(Expr::variable(index), |hole| parts[hole].clone())
        });
        template
    }
}
