//! Builds expressions in normal form.
//!
//! Sums and products are flat and sorted, with their numbers folded into a first operand and with
//! like terms and like factors collected. So associativity and commutativity need no rules.

use std::iter::{Product, Sum};
use std::ops::{Add, Div, Mul, Neg, Sub};

use itertools::Itertools;

use super::{Expr, Function, Node, Number};

impl Expr {
    pub fn pow(&self, exponent: impl Into<Expr>) -> Expr {
        let exponent = exponent.into();
        let folded = exponent.as_number().and_then(|number| self.fold_power(number));
        folded.unwrap_or_else(|| Expr::wrap(Node::Power([self.clone(), exponent])))
    }

    pub fn call(&self, function: Function) -> Expr {
        let folded = self.as_number().and_then(|argument| {
            let value = function.apply(argument.value());
            match (function, argument) {
                (Function::Abs, _) => Some(argument.abs()),
                (Function::Sign, _) => Some(Number::integer(value as i64)),
                (Function::Exp, Number::Decimal(_)) => value.is_normal().then(|| Number::decimal(value)),
                (_, Number::Decimal(_)) => value.is_finite().then(|| Number::decimal(value)),
                (Function::Log | Function::Acos, Number::ONE) => Some(Number::ZERO),
                _ => (argument == Number::ZERO && value.fract() == 0.0).then(|| Number::integer(value as i64)),
            }
        });
        folded.map_or_else(|| Expr::wrap(Node::Call(function, [self.clone()])), Expr::from)
    }

    fn fold_power(&self, exponent: Number) -> Option<Expr> {
        let is_whole = exponent.as_integer().is_some();
        match (self.node(), exponent) {
            (_, Number::ZERO) => Some(1.into()),
            (_, Number::ONE) => Some(self.clone()),
            (Node::Number(base), _) => base.pow(exponent).map(Expr::from),
            (Node::Product(factors), _) if is_whole => {
                Some(factors.iter().map(|factor| factor.pow(exponent)).product())
            }
            (Node::Power([base, inner]), _) if is_whole => Some(base.pow(inner.clone() * exponent)),
            _ => None,
        }
    }

    /// Joins operands that are already sorted and collected.
    fn join(mut operands: Vec<Expr>, number: Number, neutral: Number, node: fn(Vec<Expr>) -> Node<Expr>) -> Expr {
        if number != neutral || operands.is_empty() {
            operands.insert(0, number.into());
        }
        if operands.len() == 1 { operands.remove(0) } else { Expr::wrap(node(operands)) }
    }
}

/// Sorts by key, adds up the numbers of equal keys, and drops the keys whose total is zero.
fn collect_like<Key: Ord>(mut pairs: Vec<(Key, Number)>) -> impl Iterator<Item = (Key, Number)> {
    pairs.sort();
    (pairs.into_iter())
        .coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) })
        .filter(|(_, total)| *total != Number::ZERO)
}

impl Sum for Expr {
    fn sum<I: Iterator<Item = Expr>>(addends: I) -> Expr {
        let addends = addends.collect_vec();
        let split = addends.iter().flat_map(Expr::terms).map(Expr::split_coefficient);
        let (mut constant, mut terms) = (Number::ZERO, Vec::new());
        for (factors, coefficient) in collect_like(split.map(|(number, rest)| (rest, number)).collect()) {
            if factors.is_empty() {
                constant = coefficient;
            } else {
                terms.push(Expr::join(factors.to_vec(), coefficient, Number::ONE, Node::Product));
            }
        }
        // In `2*(x + y) - (x + y)` a bracket loses its coefficient, and must be flattened in turn.
        if terms.iter().any(|term| term.terms().len() > 1) {
            return terms.into_iter().chain([constant.into()]).sum();
        }
        Expr::join(terms, constant, Number::ZERO, Node::Sum)
    }
}

impl Product for Expr {
    fn product<I: Iterator<Item = Expr>>(multiplicands: I) -> Expr {
        let multiplicands = multiplicands.collect_vec();
        let (mut coefficient, mut powers) = (Number::ONE, Vec::new());
        for (number, factors) in multiplicands.iter().map(Expr::split_coefficient) {
            coefficient = coefficient * number;
            powers.extend(factors.iter().map(Expr::split_exponent));
        }
        if coefficient == Number::ZERO {
            return 0.into();
        }
        let (mut factors, mut is_settled) = (Vec::new(), true);
        for (base, exponent) in collect_like(powers) {
            let factor = base.pow(exponent);
            // In `sqrt(x*y)*sqrt(x*y)` a product appears, whose factors must be collected in turn.
            is_settled &= factor.split_exponent().0 == base && factor.split_coefficient().1.len() == 1;
            is_settled &= factor.factors().len() == 1;
            factors.push(factor);
        }
        if !is_settled {
            return factors.into_iter().chain([coefficient.into()]).product();
        }
        Expr::join(factors, coefficient, Number::ONE, Node::Product)
    }
}

impl From<Node<Expr>> for Expr {
    fn from(node: Node<Expr>) -> Self {
        match node {
            Node::Sum(terms) => terms.into_iter().sum(),
            Node::Product(factors) => factors.into_iter().product(),
            Node::Power([base, exponent]) => base.pow(exponent),
            Node::Call(function, [argument]) => argument.call(function),
            leaf => Expr::wrap(leaf),
        }
    }
}

impl From<Number> for Expr {
    fn from(number: Number) -> Self {
        Expr::wrap(Node::Number(number))
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Number::integer(value).into()
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Number::decimal(value).into()
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl<T: Into<Expr>> Add<T> for Expr {
    type Output = Expr;

    fn add(self, other: T) -> Expr {
        [self, other.into()].into_iter().sum()
    }
}

impl<T: Into<Expr>> Mul<T> for Expr {
    type Output = Expr;

    fn mul(self, other: T) -> Expr {
        [self, other.into()].into_iter().product()
    }
}

impl<T: Into<Expr>> Sub<T> for Expr {
    type Output = Expr;

    fn sub(self, other: T) -> Expr {
        self.add(other.into().neg())
    }
}

impl<T: Into<Expr>> Div<T> for Expr {
    type Output = Expr;

    fn div(self, other: T) -> Expr {
        self.mul(other.into().pow(-1))
    }
}

impl Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        self * Number::MINUS_ONE
    }
}
