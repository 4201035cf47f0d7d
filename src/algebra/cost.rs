//! How much effort an expression takes to read. The cheapest form is the one a scientist would write.

use std::f64::consts::FRAC_PI_2;

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Function, Node, Number};
use crate::numeric::stats::to_digits;

// All in nodes, on top of the expression's size, and set by eye on textbook laws.
const DIGIT: f64 = 0.02;
const LONG_DECIMAL: f64 = 1.3;
/// Of two scalings of a bracket, the one whose constants are short is the law's own. A fitted constant counts
/// as short if it has so few digits to within this share, which noise seldom brings about.
const SHORT_DECIMAL: f64 = 0.1;
const SHORT_DIGITS: usize = 4;
const SHORT_WITHIN: f64 = 1e-6;
/// Past a familiar denominator, a fraction such as 13/7 reads worse than any decimal.
const ODD_FRACTION: f64 = 1.0;
const FAMILIAR_DENOMINATOR: i64 = 5;
const VARIABLE: f64 = 0.1;
const MINUS: f64 = 0.01;
/// Lets two roots become one even where that puts a bracket under it.
const ROOT: f64 = 0.7;
/// Keeps a polynomial from turning into Horner's nest.
const BRACKET: f64 = 1.5;
/// `x**2` reads as one thing with a mark on it.
const PLAIN_POWER: f64 = -1.5;
/// Keeps a parabola from turning into its vertex form.
const POWER_OF_BRACKET: f64 = 0.8;
/// Lets a bell curve show its centre all the same.
const EXP_OF_SUM: f64 = 0.5;
/// More than the minus sign that taking a half turn out may bring.
const LARGE_PHASE: f64 = 1.5;
/// `a*b/(a + b)` beats `b/(1 + b/a)`, while a correction such as `1 - v/c` stays.
const NESTED_RECIPROCAL: f64 = 0.5;
/// `s/(s + a + b)` beats `1/(1 + (a + b)/s)` by more.
const NESTED_BRACKET: f64 = 1.5;
/// Breaks the tie between `8.4*s/(s + 2.6)` and `s/(0.12*s + 0.31)`.
const UNSCALED_DIVISOR: f64 = 0.02;
/// Nobody writes `a/(-b - c)`.
const ALL_NEGATIVE: f64 = 0.6;
/// Nobody writes `1/sqrt(a/b)`.
const FRACTION_UNDER_BAR: f64 = 2.5;

/// Remembers the parts that it has seen, so that shared ones are priced once.
#[derive(Default)]
pub struct Costs(FxHashMap<Expr, f64>);

impl Costs {
    pub fn of(&mut self, expr: &Expr) -> f64 {
        expr.size() as f64 + self.extra(expr)
    }

    fn extra(&mut self, expr: &Expr) -> f64 {
        if let Some(&extra) = self.0.get(expr) {
            return extra;
        }
        let root = if expr.split_exponent().1.abs() == Number::HALF { ROOT } else { 0.0 };
        let extra =
            root + own_extra(expr) + expr.node().operands().iter().map(|operand| self.extra(operand)).sum::<f64>();
        self.0.insert(expr.clone(), extra);
        extra
    }
}

fn own_extra(expr: &Expr) -> f64 {
    let (base, exponent) = expr.split_exponent();
    match (expr.node(), base.node()) {
        (Node::Number(number), _) => MINUS * f64::from(number.is_negative()) + writing(*number),
        (Node::Variable(_), _) => VARIABLE,
        (Node::Product(factors), _) => {
            let brackets = factors.iter().filter(|factor| factor.terms().len() > 1).count();
            let could_take_sign = |factor: &Expr| factor.split_exponent().0.terms().len() > 1;
            let has_needless_sign = expr.split_coefficient().0.is_negative() && factors.iter().any(could_take_sign);
            MINUS / 2.0 * f64::from(has_needless_sign) + BRACKET * brackets as f64
        }
        (_, Node::Product(_)) if exponent.is_negative() && divides(base) => FRACTION_UNDER_BAR,
        (_, Node::Variable(_)) if exponent.as_integer().is_some_and(|whole| whole != -1) => PLAIN_POWER,
        (_, Node::Sum(_)) if exponent.as_integer().is_some_and(|whole| whole > 1) => POWER_OF_BRACKET,
        (Node::Call(Function::Exp, [argument]), _) if argument.terms().len() > 1 => EXP_OF_SUM,
        (Node::Call(Function::Sin | Function::Cos, [argument]), _) if has_large_phase(argument) => LARGE_PHASE,
        (Node::Call(function, [argument]), _)
            if *function != Function::Exp && argument.split_coefficient().0.is_negative() =>
        {
            MINUS
        }
        (_, Node::Sum(terms)) if exponent == Number::MINUS_ONE => {
            let is_unscaled = terms.iter().all(|term| matches!(term.split_coefficient().0, Number::Decimal(_)));
            UNSCALED_DIVISOR * f64::from(is_unscaled)
                + terms.iter().map(|term| nesting(term, terms)).fold(0.0, f64::max)
        }
        (Node::Sum(terms), _) if terms.iter().all(|term| term.split_coefficient().0.is_negative()) => ALL_NEGATIVE,
        _ => 0.0,
    }
}

fn writing(number: Number) -> f64 {
    match number {
        Number::Exact(above, below) => {
            let is_odd_fraction = above.abs() > 1 && below > FAMILIAR_DENOMINATOR;
            DIGIT * (above.abs().max(1) as f64 * below as f64).log10() + ODD_FRACTION * f64::from(is_odd_fraction)
        }
        Number::Decimal(value) if !value.is_finite() || value.is_subnormal() => f64::INFINITY,
        Number::Decimal(value) => (1..=SHORT_DIGITS)
            .find(|&digits| (to_digits(value.0, digits) - value.0).abs() <= SHORT_WITHIN * value.abs())
            .map_or(LONG_DECIMAL, |digits| SHORT_DECIMAL + DIGIT * digits as f64),
    }
}

fn has_large_phase(argument: &Expr) -> bool {
    matches!(argument.terms()[0].as_number(), Some(Number::Decimal(phase)) if phase.0.abs() > FRAC_PI_2)
}

fn divides(term: &Expr) -> bool {
    term.factors().iter().any(|factor| factor.split_exponent().1.is_negative())
}

/// What a term of a denominator costs for being a fraction itself.
fn nesting(term: &Expr, terms: &[Expr]) -> f64 {
    let (coefficient, factors) = term.split_coefficient();
    let is_correction = coefficient.is_negative() && factors.len() > 1 && is_one_plus_ratio(terms);
    match divides(term) {
        true if factors.iter().any(|factor| factor.terms().len() > 1) => NESTED_BRACKET,
        true if !is_correction => NESTED_RECIPROCAL,
        _ => 0.0,
    }
}

fn is_one_plus_ratio(terms: &[Expr]) -> bool {
    terms[0].as_number() == Some(Number::ONE) && terms.iter().any(divides)
}
