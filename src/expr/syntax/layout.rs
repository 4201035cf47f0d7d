//! Arranges an expression as a person writes it: the order of terms, signs and the fraction bar.

use std::cmp::Reverse;

use ordered_float::OrderedFloat;

use crate::expr::{Expr, Node, Number, split_coefficient};

/// A product, with its negative powers moved under the bar.
pub struct Fraction {
    pub is_negative: bool,
    pub above: Vec<Expr>,
    pub below: Vec<Expr>,
}

impl Fraction {
    pub fn of(expr: &Expr) -> Self {
        let (coefficient, factors) = expr.split_coefficient();
        let (top, bottom) = match coefficient.abs() {
            Number::Exact(above, below) => (Number::integer(above), Number::integer(below)),
            decimal => (decimal, Number::ONE),
        };
        let [mut above, mut below] =
            [top, bottom].map(|number| Vec::from_iter((number != Number::ONE).then(|| Expr::from(number))));
        for factor in factors {
            match factor.split_exponent() {
                (base, exponent) if exponent.is_negative() => below.push(base.pow(-exponent)),
                _ => above.push(factor.clone()),
            }
        }
        if above.is_empty() {
            above.push(1.into());
        }
        Self { is_negative: coefficient.is_negative(), above, below }
    }
}

/// The terms of a sum by falling degree, except that a sum opens with a positive term if it has
/// one, and that `1 + x` is not turned round.
pub fn ordered_terms(terms: &[Expr]) -> Vec<&Expr> {
    let mut ordered: Vec<_> = terms.iter().collect();
    if terms.len() > 2 || terms[0].as_number() != Some(Number::ONE) {
        ordered.sort_by_key(|term| (term.as_number().is_some(), Reverse(OrderedFloat(degree(term)))));
    }
    if let Some(positive) = ordered.iter().position(|term| !term.split_coefficient().0.is_negative()) {
        ordered[..=positive].rotate_right(1);
    }
    ordered
}

impl Expr {
    /// Its numbers from left to right as it is written, without their signs.
    pub fn written_numbers(&self) -> Vec<Number> {
        let parts = match self.node() {
            Node::Number(number) => return vec![number.abs()],
            Node::Sum(terms) => ordered_terms(terms).into_iter().cloned().collect(),
            Node::Product(_) => {
                let Fraction { above, below, .. } = Fraction::of(self);
                [above, below].concat()
            }
            node => node.operands().to_vec(),
        };
        parts.iter().flat_map(Self::written_numbers).collect()
    }
}

fn degree(term: &Expr) -> f64 {
    let powers = term.factors().iter().map(Expr::split_exponent);
    powers.filter(|(base, _)| matches!(base.node(), Node::Variable(_))).map(|(_, power)| power.value()).sum()
}

/// Counts operators, constants and variables as they will be written. A number is one constant,
/// with its sign, and a square root is one operator.
pub fn size(node: &Node<Expr>) -> usize {
    match node {
        Node::Number(_) | Node::Pi | Node::Variable(_) => 1,
        Node::Call(_, [argument]) => argument.size().saturating_add(1),
        Node::Power([base, exponent]) => match exponent.as_number() {
            Some(number) => power_size(base, number).saturating_add(2 * usize::from(number.is_negative())),
            None => chain([base.size(), exponent.size()]),
        },
        Node::Product(factors) => {
            let (coefficient, rest) = split_coefficient(factors);
            let powers = rest.iter().map(Expr::split_exponent);
            let written = chain(powers.clone().map(|(base, exponent)| power_size(base, exponent)));
            let has_numerator = powers.into_iter().any(|(_, exponent)| !exponent.is_negative());
            written.saturating_add(match coefficient {
                Number::ONE if has_numerator => 0,
                Number::MINUS_ONE if has_numerator => 1,
                _ => 2,
            })
        }
        Node::Sum(terms) => {
            // A leading minus sign is an operator; any other takes the place of a plus.
            let negated = terms.iter().filter(|term| is_negated(term)).count();
            let leads = terms.iter().all(|term| term.split_coefficient().0.is_negative()) && negated == terms.len();
            chain(terms.iter().map(Expr::size)) - negated + usize::from(leads)
        }
    }
}

fn is_negated(term: &Expr) -> bool {
    let (coefficient, rest) = term.split_coefficient();
    coefficient == Number::MINUS_ONE && rest.iter().any(|factor| !factor.split_exponent().1.is_negative())
}

fn power_size(base: &Expr, exponent: Number) -> usize {
    base.size().saturating_add(match exponent.abs() {
        Number::ONE => 0,
        Number::HALF => 1,
        _ => 2,
    })
}

/// The size of operands with one operator between each pair.
fn chain(sizes: impl IntoIterator<Item = usize>) -> usize {
    sizes.into_iter().fold(0, |total: usize, size| total.saturating_add(size).saturating_add(1)) - 1
}
