//! A finished equation: its constants rounded, named and given their errors, and its length on the sample.

use itertools::Itertools;

use super::Finisher;
use super::laws::Known;
use crate::data::Dataset;
use crate::expr::{Expr, Number, Syntax, Template};
use crate::model::Constant;
use crate::numeric::stats::{range, typical_size};
use crate::objective::{Misfit, Objective};
use crate::polish::{Fitted, Fitter, Loosened, Rounded};
use crate::problem::MOST_DIGITS;
use crate::score::{Score, description_length};

/// The digits that a target's variation keeps, however far from zero it lies, and those that `f64` has.
const DIGITS_OF_VARIATION: usize = 9;
const ALL_DIGITS: usize = 17;

#[derive(Clone)]
pub struct Candidate {
    pub expr: Expr,
    /// Before its decimals were shortened, which can make two exponents look like one.
    pub unrounded: Template,
    pub constants: Vec<Constant>,
    /// Over the constants and then the columns.
    pub named: Option<Expr>,
    /// For each of its constants, its row of a square root of their covariance.
    pub covariance_root: Option<Vec<Vec<f64>>>,
    pub known: Option<Known>,
    pub probability: f64,
    /// Whether its numbers are to be printed as they are, with no refitting.
    pub is_final: bool,
    pub residuals: Vec<f64>,
    pub misfit: Misfit,
    pub score: Score,
}

impl Candidate {
    /// Where `other` stood among the candidates.
    pub fn in_place_of(self, other: &Self) -> Self {
        Self { score: other.score, probability: other.probability, ..self }
    }
}

impl Finisher<'_> {
    /// An equation of the search, with its constants numbered in the order in which they are printed.
    pub(super) fn shortened(&self, fitted: &Fitted, loosened: Option<Loosened>, fitter: Fitter) -> Candidate {
        let rounded = fitter.shorten(fitted, self.max_digits());
        let values = &rounded.written;
        let numbers = fitted.template.with_values(values).written_numbers();
        let place = |&index: &usize| numbers.iter().position(|&number| number == Number::decimal(values[index].abs()));
        let order = (0..values.len()).sorted_by_key(|index| place(index).unwrap_or(usize::MAX)).collect_vec();
        self.candidate(fitted, loosened, &rounded, &order, &[])
    }

    /// The equation with its constants rounded. Its fitted constants are listed in this `order`, and the first have
    /// these `names`. Exact numbers follow: those that carry a unit, then those that were `loosened`.
    pub(super) fn candidate(
        &self,
        fitted: &Fitted,
        loosened: Option<Loosened>,
        Rounded { written: values, listed }: &Rounded,
        order: &[usize],
        names: &[String],
    ) -> Candidate {
        let mut rounded = Template { values: values.to_vec(), ..fitted.template.clone() };
        let units = self.units.map(|units| units.assign(&mut rounded)).unwrap_or_default();
        let unit = |index: usize| units.get(index).and_then(|unit| Some(unit.as_ref()?.to_string()));
        let constant =
            |value, standard_error, unit| Constant { name: String::new(), value, standard_error, unit, exact: None };
        let free = loosened.as_ref().map_or(fitted, |own| &own.free);
        let measured =
            order.iter().map(|&index| constant(listed[index], free.error_beside(index, listed[index]), unit(index)));
        let carriers =
            (values.len()..rounded.values.len()).map(|index| constant(rounded.values[index], Some(0.0), unit(index)));
        let freed = loosened.iter().flat_map(|Loosened { free, exact }| {
            exact.iter().zip(values.len()..).map(|(exact, index)| Constant {
                exact: Some(exact.print(Syntax::Sympy, &[])),
                ..constant(free.template.values[index], free.error_if_determined(index), None)
            })
        });
        let constants = measured.chain(carriers).chain(freed).zip(names_after(names, &self.sample));
        let constants = constants.map(|(constant, name)| Constant { name, ..constant }).collect_vec();

        let (shape, skipped) =
            loosened.as_ref().map_or((&rounded, 0), |own| (&own.free.template, rounded.values.len() - values.len()));
        let named = shape.expr.substitute(|index| match index.checked_sub(shape.columns) {
            Some(own) => Expr::variable(order.iter().position(|&listed| listed == own).unwrap_or(own + skipped)),
            None => Expr::variable(constants.len() + index),
        });
        let no_error = vec![Some(vec![0.0; free.template.values.len()]); rounded.values.len() - values.len()];
        let root = |index| free.covariance_root(index);
        let freed = (values.len()..free.template.values.len()).map(root);
        Candidate {
            covariance_root: order.iter().copied().map(root).chain(no_error).chain(freed).collect(),
            named: (!constants.is_empty()).then_some(named),
            constants,
            ..self.judged(rounded.at_values(), fitted.template.clone())
        }
    }

    /// An equation that is printed as it is.
    pub(super) fn as_it_is(&self, expr: &Expr) -> Candidate {
        let unrounded =
            Template { expr: expr.clone(), columns: self.ranges.len(), values: Vec::new(), roles: Vec::new() };
        Candidate { is_final: true, ..self.judged(expr.clone(), unrounded) }
    }

    pub(super) fn judged(&self, expr: Expr, unrounded: Template) -> Candidate {
        let residuals = self.objective().residuals_of(&expr);
        let misfit = Misfit::among(self.replicates.as_ref(), &residuals, unrounded.values.len(), self.least_variance);
        let score = Score::plain(misfit.nats, description_length(&expr));
        let (constants, covariance_root, probability) = (Vec::new(), Some(Vec::new()), 1.0);
        Candidate {
            expr,
            unrounded,
            constants,
            named: None,
            covariance_root,
            known: None,
            probability,
            is_final: false,
            residuals,
            misfit,
            score,
        }
    }

    /// The target's mean, whose R² is zero whatever the scale of the errors.
    pub(super) fn mean(&self, data: &Dataset) -> Candidate {
        let fitter = Fitter::of(Objective::even(data), self.allowed, self.deadline);
        self.shortened(&fitter.fit(&typical_size(data.target()).into()), None, fitter)
    }

    /// The digits that all the target's values share are no reason to cut a constant short, unless the user asked.
    pub(super) fn max_digits(&self) -> usize {
        let (low, high) = range(self.sample.target());
        let shared = (low.abs() / (high - low)).log10();
        match self.options.max_digits {
            MOST_DIGITS if shared.is_finite() => (DIGITS_OF_VARIATION + shared as usize).clamp(MOST_DIGITS, ALL_DIGITS),
            asked => asked,
        }
    }
}

/// The `given` names of constants, and then `c1`, `c2` and so on, but for those of the columns of `data`.
pub fn names_after(given: &[String], data: &Dataset) -> impl Iterator<Item = String> {
    let is_free = |name: &String| !given.contains(name) && !data.has_column(name);
    given.iter().cloned().chain((1..).map(|number| format!("c{number}")).filter(is_free))
}
