//! An equation's structure, with what is only a way of writing it taken out.

use itertools::Itertools;

use crate::expr::{Expr, Function, Node, Number};

/// Its terms: a constant first, then from simple to complex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum(pub Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    pub factors: Vec<Factor>,
    pub coefficient: Coefficient,
    pub is_negative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Coefficient {
    /// The one that sets the scale of a bracket, which the coefficient outside could absorb.
    Gauge,
    One,
    Exact,
    Measured,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Factor {
    pub base: Base,
    pub exponent: Number,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    Column(usize),
    Bracket(Sum),
    Call(Function, Sum),
    /// A base and an exponent that both vary.
    Raised(Sum, Sum),
}

impl Sum {
    pub fn of(expr: &Expr) -> Self {
        let (constants, varying): (Vec<_>, Vec<_>) =
            expr.terms().iter().map(Term::of).partition(|term| term.factors.is_empty());
        let constant = constants.into_iter().max_by_key(|term| term.coefficient);
        Self(constant.into_iter().chain(varying.into_iter().sorted_by_cached_key(Term::rank)).collect())
    }

    pub fn has_constant(&self) -> bool {
        self.0[0].factors.is_empty()
    }

    fn size(&self) -> usize {
        self.0.iter().flat_map(|term| &term.factors).map(Factor::size).sum()
    }
}

impl Term {
    fn of(expr: &Expr) -> Self {
        let mut term = Self { factors: Vec::new(), coefficient: Coefficient::One, is_negative: false };
        let mut logarithm = Vec::new();
        term.multiply(expr, Number::ONE, &mut logarithm);
        if !logarithm.is_empty() {
            // A constant term of the exponential's argument is a coefficient.
            let mut argument = Sum::of(&logarithm.into_iter().sum());
            if argument.has_constant() {
                term.coefficient = term.coefficient.max(argument.0.remove(0).coefficient);
            }
            let exponential = Factor { base: Base::Call(Function::Exp, argument.clone()), exponent: Number::ONE };
            term.factors.extend((!argument.0.is_empty()).then_some(exponential));
        }
        term.factors.sort_by_cached_key(Factor::rank);
        term
    }

    /// By `expr**power`. The arguments of exponentials are gathered in `logarithm`.
    fn multiply(&mut self, expr: &Expr, power: Number, logarithm: &mut Vec<Expr>) {
        let is_odd = power.as_integer().is_some_and(|whole| whole % 2 != 0);
        let base = match expr.node() {
            Node::Variable(column) => Base::Column(*column),
            Node::Product(factors) => return factors.iter().for_each(|factor| self.multiply(factor, power, logarithm)),
            _ if let Some(value) = expr.as_number().map(Number::value).or_else(|| expr.constant_value()) => {
                let own = match expr.has_decimals() {
                    true => Coefficient::Measured,
                    false if value.abs() == 1.0 => Coefficient::One,
                    false => Coefficient::Exact,
                };
                (self.coefficient, self.is_negative) =
                    (self.coefficient.max(own), self.is_negative ^ (is_odd && value < 0.0));
                return;
            }
            Node::Power([base, exponent]) => match (exponent.as_number(), base.constant_value()) {
                (Some(own), _) => return self.multiply(base, own * power, logarithm),
                (None, Some(number)) => {
                    let rate: Expr = if base.has_decimals() { number.abs().ln().into() } else { 1.into() };
                    return logarithm.extend(exponent.terms().iter().map(|term| rate.clone() * term * power));
                }
                (None, None) => Base::Raised(Sum::of(base), Sum::of(exponent)),
            },
            Node::Call(Function::Exp, [argument]) => return logarithm.push(argument.clone() * power),
            Node::Call(function, [argument]) => Base::Call(*function, Sum::of(argument)),
            Node::Sum(_) => Base::Bracket(self.gauged(Sum::of(expr), is_odd)),
            Node::Number(_) | Node::Pi => unreachable!("constants were handled above"),
        };
        self.factors.push(Factor { base, exponent: power });
    }

    /// The bracket with its scale and its sign moved out into this term.
    fn gauged(&mut self, Sum(mut terms): Sum, is_odd: bool) -> Sum {
        let is_flipped = terms[0].is_negative;
        terms.iter_mut().for_each(|term| term.is_negative ^= is_flipped);
        self.is_negative ^= is_flipped && is_odd;
        // Dividing by the first coefficient hands it on to the term that had the plainest.
        let plainest = terms.iter().position_min_by_key(|term| term.coefficient).expect("a sum has terms");
        self.coefficient = self.coefficient.max(terms[plainest].coefficient);
        terms[plainest].coefficient = terms[0].coefficient;
        terms[0].coefficient = Coefficient::Gauge;
        Sum(terms)
    }

    /// The powers of its bare columns, which give it its dimension.
    pub fn monomial(&self) -> impl Iterator<Item = &Factor> {
        self.factors.iter().filter(|factor| matches!(factor.base, Base::Column(_)))
    }

    fn rank(&self) -> impl Ord + use<> {
        (self.factors.iter().map(Factor::size).sum::<usize>(), self.factors.iter().map(Factor::rank).collect_vec())
    }
}

impl Factor {
    fn size(&self) -> usize {
        1 + match &self.base {
            Base::Column(_) => 0,
            Base::Bracket(sum) | Base::Call(_, sum) => sum.size(),
            Base::Raised(base, exponent) => base.size() + exponent.size(),
        }
    }

    /// An order that does not depend on the columns' own.
    fn rank(&self) -> impl Ord + use<> {
        let kind = match self.base {
            Base::Column(_) => (0, None),
            Base::Call(function, _) => (1, Some(function)),
            Base::Bracket(_) => (2, None),
            Base::Raised(..) => (3, None),
        };
        let degree = matches!(self.exponent, Number::Exact(..)).then(|| (6.0 * self.exponent.value().abs()) as u64);
        (kind, self.exponent.is_negative(), degree.unwrap_or(u64::MAX), self.size())
    }
}
