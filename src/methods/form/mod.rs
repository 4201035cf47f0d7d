//! Fits the user's own equation, by least squares.

mod by_group;
mod holes;
mod starts;

use itertools::Itertools;

pub use by_group::ByGroup;

use super::grouped::Shape;
use crate::catalogue::{Catalogue, Law};
use crate::data::Dataset;
use crate::data::names::{check_constants, position};
use crate::expr::{Expr, Hole, Role, Template, parse_form};
use crate::methods::survey::Listing;
use crate::objective::{Objective, Precision, Scale};
use crate::runtime::{Error, Stop};
use crate::search::Task;

/// The most constants of a form. The work of a step grows with their square.
const MOST_CONSTANTS: usize = 100;
const MOST_HOLES: usize = 100;
const LARGEST_SIZE: usize = 2000;
/// The letters of a form that is never taken for a misspelt law.
const SHORT_NAME: usize = 4;

pub struct Form<'a> {
    /// Over the columns, then the constants, then the holes.
    expr: Expr,
    columns: usize,
    names: Vec<String>,
    starts: Vec<Option<f64>>,
    /// For each hole, the columns that it may use.
    holes: Vec<Vec<usize>>,
    /// If the user gave only its name. Which column is which of its inputs is then still open.
    law: Option<&'a Law>,
    /// The constants that were written as `a[group]`.
    by_group: Vec<String>,
}

/// A form with its holes filled and its constants near their best values.
pub struct Solution<'a> {
    pub template: Template,
    /// Of the template's first constants; the others belong to what was found for the holes.
    pub names: Vec<String>,
    pub law: Option<Listing<'a>>,
    pub scale: Scale,
    pub stop: Stop,
}

impl Solution<'_> {
    /// `data` with its rows weighed by their rounding, if on `sample` that is all which the form leaves.
    pub fn weigh(&self, data: &Dataset, sample: &Dataset) -> Option<Dataset> {
        let expr = self.template.at_values();
        Precision::new(sample).weigh_if_explained(data, &expr, &[], self.scale)
    }
}

impl<'a> Form<'a> {
    /// `text` is an equation or the name of a law, and `starts` are written `name=value`.
    pub fn new(text: &str, starts: &[String], catalogue: &'a Catalogue, data: &Dataset) -> Result<Self, Error> {
        let ByGroup { text, constants: by_group, column } = ByGroup::read(text)?;
        let is_of_groups = |name: &String| {
            data.groups().is_some_and(|groups| position(std::slice::from_ref(&groups.column), name).is_ok())
        };
        if let Some(column) = column.filter(|name| !is_of_groups(name)) {
            return Err(Error::NotTheGroups(column));
        }
        let (text, written) = (&text[..], Self::of_text(&text, data));
        let has_columns =
            |form: &Self| form.has_holes() || form.expr.variables().first().is_some_and(|&index| index < form.columns);
        // Without a column, a lone name is the user's own for a mean, unless it is like a law's.
        let is_mean =
            |form: &Self| form.names.len() <= 1 && (text.len() <= SHORT_NAME || catalogue.names_like(text).is_empty());
        let is_words = text.chars().all(|letter| letter.is_alphanumeric() || " -–'’".contains(letter));
        let is_misspelt = |written: &Result<Self, Error>| {
            is_words
                && written.as_ref().map_or_else(|error| matches!(error, Error::Expression(_)), |form| !is_mean(form))
        };
        let mut form = if written.as_ref().is_ok_and(has_columns) {
            written?
        } else if let Some(law) = catalogue.find(text) {
            Self::of_law(law, data)?
        } else if is_misspelt(&written) {
            return Err(Error::UnknownLaw { name: text.trim().to_owned(), like: catalogue.names_like(text) });
        } else {
            written?
        };
        if by_group.iter().any(|name| !form.names.contains(name)) {
            return Err(Error::Conflict("only a constant of the form can differ by group, and not a column"));
        }
        form.by_group = by_group;
        starts.iter().try_for_each(|start| form.set_start(start))?;
        Ok(form)
    }

    fn of_law(law: &'a Law, data: &Dataset) -> Result<Self, Error> {
        let (columns, names) = (data.names().len(), Listing::alone(law).names(data));
        if columns != law.inputs {
            return Err(Error::InputsOfLaw {
                law: law.name.clone(),
                wanted: law.inputs,
                columns: data.names().to_vec(),
            });
        }
        Ok(Self {
            expr: law.expr.clone(),
            columns,
            starts: vec![None; names.len()],
            names,
            holes: Vec::new(),
            law: Some(law),
            by_group: Vec::new(),
        })
    }

    fn of_text(text: &str, data: &Dataset) -> Result<Self, Error> {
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
        Ok(Self {
            expr: expr.substitute(|index| Expr::variable(order.iter().position(|&old| old == index).unwrap_or(index))),
            columns,
            names: constants.iter().map(|&index| names[index].clone()).collect(),
            starts: vec![None; constants.len()],
            holes: holes.into_iter().map(arguments).collect(),
            law: None,
            by_group: Vec::new(),
        })
    }

    fn set_start(&mut self, start: &str) -> Result<(), Error> {
        let parts =
            start.rsplit_once('=').and_then(|(name, value)| Some((name.trim(), value.trim().parse::<f64>().ok()?)));
        let place = parts.and_then(|(name, value)| Some((self.names.iter().position(|known| known == name)?, value)));
        let wanted = "`name=number`, for a constant of the form";
        let bad = || Error::BadOption { option: "a start", value: format!("`{start}`"), wanted };
        if let Some((law, (name, _))) = self.law.zip(parts).filter(|_| place.is_none()) {
            return Err(Error::UnknownConstant {
                law: law.name.clone(),
                name: name.to_owned(),
                known: self.names.clone(),
            });
        }
        let (index, value) = place.filter(|(_, value)| value.is_finite()).ok_or_else(bad)?;
        self.starts[index] = Some(value);
        Ok(())
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    pub fn solve(self, task: &Task) -> Result<Solution<'a>, Error> {
        if self.names.len() > task.data.rows() {
            return Err(Error::Conflict("the form has more constants than the table has rows"));
        }
        let scale = Objective::even(&task.data).scale;
        let (template, stop) = if self.has_holes() {
            holes::fill(&self, task, scale)
        } else if let Some(law) = self.law {
            (
                starts::best_constants_of_law(law, &self.starts, task, scale)
                    .ok_or(Error::UnfitLaw(law.name.clone()))?,
                Stop::Stalled,
            )
        } else {
            let template = self.template(&vec![1.0; self.names.len()], &[]);
            (starts::best_constants(template, &self.starts, task, scale), Stop::Stalled)
        };
        let breaks = |law: &Law| {
            law.signs.iter().zip(&template.values).position(|(sign, value)| sign.is_some_and(|sign| sign * value < 0.0))
        };
        if let Some((law, index)) = self.law.and_then(|law| Some((law, breaks(law)?))) {
            return Err(Error::WrongSign {
                law: law.name.clone(),
                constant: self.names[index].clone(),
                form: law.form.clone(),
            });
        }
        Ok(Solution {
            template,
            names: self.names,
            law: self.law.map(Listing::alone),
            scale,
            stop: task.last_deadline.reached().unwrap_or(stop),
        })
    }

    /// For a fit to groups, with its constants fitted to the rows of one, and their names. Where it does not say which
    /// differ, that is left open.
    pub fn shape(self, rows: &Dataset, task: &Task) -> Result<(Shape<'a>, Vec<String>), Error> {
        let differs =
            (!self.by_group.is_empty()).then(|| self.names.iter().map(|name| self.by_group.contains(name)).collect());
        let rows = if rows.rows() > self.names.len() { rows.head(task.data.rows()) } else { task.data.clone() };
        let Solution { template, names, law, .. } = self.solve(&task.side_task(rows, 0.5))?;
        let mut shape = Shape::new(template);
        (shape.listings, shape.differs) = (law.into_iter().collect(), differs);
        Ok((shape, names))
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
