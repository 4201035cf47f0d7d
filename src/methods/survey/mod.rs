//! Fits every law of the catalogue to a table, on each order of its columns, alone and with a baseline.

mod race;
mod starts;

use std::cell::LazyCell;
use std::cmp::Reverse;

use itertools::Itertools;
use ordered_float::OrderedFloat;

use race::{FEW, Runner, race, train};

use crate::catalogue::{Catalogue, Law, MOST_INPUTS};
use crate::data::{Dataset, Levels};
use crate::expr::{Expr, Function, Node, Number, Template};
use crate::numeric::Span;
use crate::objective::Objective;
use crate::problem::Allowed;
use crate::runtime::Deadline;
use crate::search::start_of;

/// Rows on which all the laws race, or do if the rows are exact, and on which the last few are told apart.
const ROWS: usize = 64;
const EXACT_ROWS: usize = 24;
const FINAL_ROWS: usize = 512;
const FINAL_STEPS: usize = 10;
/// The chance that a table has a baseline which its law lacks.
const BASELINE: f64 = 0.15;
/// Fits are one function if their losses agree to this share, and their slopes to this, on and between so many rows.
const SAME_LOSS: f64 = 1e-7;
const SAME_SLOPES: f64 = 1e-3;
const PROBES: usize = 16;
/// The times as many starts for a law that the user asks for.
const EFFORT_FOR_ONE: usize = 12;

/// A law on certain columns.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub law: &'a Law,
    pub has_baseline: bool,
    /// In the catalogue.
    place: usize,
    /// Its chance among the catalogue's laws on these columns.
    pub share: f64,
}

/// One function, at its best constants, and the laws that are that function.
#[derive(Clone)]
pub struct Match<'a> {
    /// In the constants of the first law.
    pub template: Template,
    pub listings: Vec<Listing<'a>>,
    /// Its misfit and its prior, in nats.
    pub nats: f64,
}

#[derive(Clone, Copy)]
pub struct Survey<'a> {
    /// Rows in random order.
    pub objective: Objective<'a>,
    pub allowed: &'a Allowed,
    pub seed: u64,
    pub deadline: Deadline<'a>,
}

impl Survey<'_> {
    /// The likeliest laws that use all of one of the `column_sets`.
    pub fn laws<'a>(self, catalogue: &'a Catalogue, column_sets: &[Vec<usize>]) -> Vec<Match<'a>> {
        self.matches(self.listed(catalogue, column_sets, usize::MAX), 1)
    }

    fn listed<'a>(
        self,
        catalogue: &'a Catalogue,
        column_sets: &[Vec<usize>],
        constants: usize,
    ) -> Vec<(Expr, Listing<'a>)> {
        let (shelves, mut listed) = (catalogue.shelves(), Vec::new());
        let data = self.objective.data.head(FINAL_ROWS);
        for columns in column_sets.iter().filter(|columns| (1..=MOST_INPUTS).contains(&columns.len())) {
            // A law that can pass through every distinct row has not been tested.
            let distinct =
                Levels::of(&columns.iter().map(|&column| &data.columns()[column]).collect_vec(), data.rows());
            let constants = constants.min(distinct.count() - 1).min(data.rows().saturating_sub(2));
            // The user's few laws are as likely as all the others together.
            let fitting = shelves.map(|laws| laws.iter().filter(|law| law.inputs == columns.len()).collect_vec());
            let filled = fitting.iter().filter(|laws| !laws.is_empty()).count();
            let shares = fitting.iter().flat_map(|laws| {
                let all = filled as f64 * laws.iter().map(|law| law.popularity()).sum::<f64>();
                laws.iter().map(move |&law| (law, law.popularity() / all))
            });
            let starts = self.starts(columns);
            for (place, (law, share)) in shares.enumerate().filter(|(_, (law, _))| law.constants.len() <= constants) {
                listed.extend(
                    listings(law, columns, &starts, place, share).filter(|(_, own)| own.signs().len() <= constants),
                );
            }
        }
        listed
    }

    /// The laws that could be the very function that `expr` is, which is exact and has at most this many `constants`.
    pub fn laws_like<'a>(self, catalogue: &'a Catalogue, expr: &Expr, constants: usize) -> Vec<Match<'a>> {
        let (rows, kinds) = (self.objective.data.head(EXACT_ROWS), kinds_of(expr, usize::MAX));
        let survey = Survey { objective: self.objective.on(&rows), ..self };
        let mut listed = survey.listed(catalogue, &[expr.variables()], constants);
        listed.retain(|(form, _)| kinds_of(form, rows.columns().len()) == kinds);
        survey.matches(listed, 1)
    }

    /// One law, on the order of `columns` that suits it best.
    pub fn law<'a>(self, law: &'a Law, columns: &[usize]) -> Option<Match<'a>> {
        let starts = self.starts(columns);
        let listed = listings(law, columns, &starts, 0, 1.0).filter(|(_, listing)| !listing.has_baseline);
        self.matches(listed.collect(), EFFORT_FOR_ONE).into_iter().next()
    }

    /// Each form's loss and best constants, from its own values and from many others, if it has any of these signs.
    pub fn refitted(self, forms: &[(&Template, Vec<Option<f64>>)]) -> Vec<Option<(f64, Vec<f64>)>> {
        let columns = self.objective.data.columns().len();
        let runner = |(index, (form, signs)): (usize, &(&Template, Vec<_>))| {
            Runner::new(index, index, form.expr.clone(), columns, signs.clone(), 0.0).with_start(&form.values)
        };
        let mut fits = vec![None; forms.len()];
        for runner in race(
            forms.iter().enumerate().map(runner).collect(),
            self.objective,
            1,
            forms.len(),
            self.seed,
            self.deadline,
        ) {
            fits[runner.label] = Some((runner.loss(), runner.template(columns).values));
        }
        fits
    }

    /// For each column of the table, where it starts if it is a timestamp among `columns`.
    fn starts(self, columns: &[usize]) -> Vec<Option<Number>> {
        let all = self.objective.data.columns().iter().enumerate();
        all.map(|(column, values)| columns.contains(&column).then(|| start_of(values)).flatten()).collect()
    }

    fn matches<'a>(self, listed: Vec<(Expr, Listing<'a>)>, effort: usize) -> Vec<Match<'a>> {
        let (data, columns) = (self.objective.data, self.objective.data.columns().len());
        let is_possible =
            |(expr, listing): &(Expr, Listing)| self.allowed.permits(expr) && listing.signs().len() <= data.rows();
        // A law with its baseline follows the same law alone.
        let runner = |team: &mut usize, (expr, listing): (Expr, Listing<'a>)| {
            *team += usize::from(!listing.has_baseline);
            Some(Runner::new(listing, *team, expr, columns, listing.signs(), -listing.share.ln()))
        };
        let runners = listed.into_iter().filter(is_possible).scan(0, runner).collect();
        let mut runners = race(runners, self.objective.on(&data.head(ROWS)), effort, FEW, self.seed, self.deadline);
        let more = data.head(FINAL_ROWS);
        let (objective, least_variance) = (self.objective.on(&more), self.objective.on(&more).arithmetic_variance());
        if data.rows() > ROWS {
            train(&mut runners, objective, FINAL_STEPS, self.deadline);
        }
        let probes = LazyCell::new(|| data.with_rows_between(PROBES));
        let mut groups: Vec<Vec<&Runner<Listing>>> = Vec::new();
        for runner in
            runners.iter().filter(|runner| runner.loss().is_finite()).sorted_by_key(|runner| runner.label.rank())
        {
            let is_same = |group: &&mut Vec<&Runner<Listing>>| {
                let tolerance = SAME_LOSS * runner.loss() + least_variance * more.rows() as f64;
                group[0].constants() == runner.constants()
                    && (group[0].loss() - runner.loss()).abs() <= tolerance
                    && are_one_family([group[0], runner].map(|own| own.template(columns)), &probes)
            };
            match groups.iter_mut().find(is_same) {
                Some(group) => group.push(runner),
                None => groups.push(vec![runner]),
            }
        }
        let joined = |group: Vec<&Runner<Listing<'a>>>| {
            let share: f64 = group.iter().map(|runner| runner.label.share).sum();
            Match {
                template: group[0].template(columns),
                nats: group[0].nats(objective, least_variance) - (share / group[0].label.share).ln(),
                listings: group.iter().map(|runner| runner.label).collect(),
            }
        };
        groups.into_iter().map(joined).sorted_by(|a, b| a.nats.total_cmp(&b.nats)).collect()
    }
}

/// A law on each order of `columns`, alone and with a baseline. Its constants follow the table's columns, which have
/// these `starts`.
fn listings<'a>(
    law: &'a Law,
    columns: &[usize],
    starts: &[Option<Number>],
    place: usize,
    share: f64,
) -> impl Iterator<Item = (Expr, Listing<'a>)> {
    let (first, orders) = (starts.len(), columns.iter().copied().permutations(law.inputs).collect_vec());
    let is_constant = |term: &Expr| matches!(term.node(), Node::Variable(index) if *index >= law.inputs);
    let variants: &[_] = if law.expr.terms().iter().any(is_constant) {
        &[(false, 1.0)]
    } else {
        &[(false, 1.0 - BASELINE), (true, BASELINE)]
    };
    let share = share / orders.len() as f64;
    orders.into_iter().cartesian_product(variants).map(move |(order, &(has_baseline, own))| {
        // A law that has no origin of its own counts a timestamp from its start.
        let placed = |index: usize| match order.get(index) {
            Some(&column)
                if let Some(start) = starts[column]
                    && !law.has_origin(index) =>
            {
                Expr::variable(column) + -start
            }
            Some(&column) => Expr::variable(column),
            None => Expr::variable(first + index - law.inputs),
        };
        let expr = law.expr.substitute(placed);
        let expr = if has_baseline { expr + Expr::variable(first + law.constants.len()) } else { expr };
        (expr, Listing { law, has_baseline, place, share: share * own })
    })
}

/// Whether it has exponentials, logarithms, waves, other functions and measured exponents of its `columns`. No way of
/// writing a function changes that.
fn kinds_of(expr: &Expr, columns: usize) -> [bool; 5] {
    let varies = |part: &Expr| part.variables().first().is_some_and(|&index| index < columns);
    let kind = |part: &Expr| match part.node() {
        Node::Call(Function::Exp | Function::Sinh | Function::Cosh | Function::Tanh, _) => Some(0),
        Node::Power([_, exponent]) if varies(exponent) => Some(0),
        Node::Call(Function::Log, _) => Some(1),
        Node::Call(function, _) => Some(if function.is_wave() { 2 } else { 3 }),
        Node::Power([_, exponent]) => (exponent.has_decimals() || !exponent.variables().is_empty()).then_some(4),
        _ => None,
    };
    let kinds = expr.parts().filter(|part| varies(part)).filter_map(kind).collect_vec();
    std::array::from_fn(|kind| kinds.contains(&kind))
}

/// Whether the constants of two fits that agree can move them in the same ways.
fn are_one_family(templates: [Template; 2], rows: &Dataset) -> bool {
    let [first, second] = templates.map(|own| own.differentiate(rows.columns(), rows.rows()).1);
    let span = Span::of(first);
    second.into_iter().map(|slopes| &slopes / slopes.amax()).all(|slopes| span.remainder(slopes).amax() < SAME_SLOPES)
}

impl<'a> Listing<'a> {
    pub fn alone(law: &'a Law) -> Self {
        Self { law, has_baseline: false, place: 0, share: 1.0 }
    }

    /// Of the laws that are one function, the likeliest names it, and then the first.
    pub fn rank(&self) -> impl Ord + use<> {
        (Reverse(OrderedFloat(self.share)), self.place)
    }

    pub fn signs(&self) -> Vec<Option<f64>> {
        self.law.signs.iter().copied().chain(self.has_baseline.then_some(None)).collect()
    }

    /// The names of its constants, none of which is that of a column.
    pub fn names(&self, data: &Dataset) -> Vec<String> {
        let mut names = Vec::new();
        for mut name in self.law.constants.iter().cloned().chain(self.has_baseline.then(|| "baseline".to_owned())) {
            while data.has_column(&name) || names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        names
    }
}

#[cfg(test)]
mod tests;
