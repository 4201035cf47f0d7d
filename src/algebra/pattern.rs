//! Matches a pattern against an expression, with the operands of sums and products in any order.
//!
//! In a sum or product, a bare variable that is still unbound takes all the operands that are left.

use crate::expr::{Expr, Node, Number, parse};

/// The variables of patterns. `c` and `d` match only numbers.
const NAMES: [&str; 8] = ["c", "d", "a", "b", "k", "n", "r", "s"];
const NUMERIC: usize = 2;

#[derive(Clone, Default)]
pub struct Bindings([Option<Expr>; NAMES.len()]);

impl Bindings {
    pub fn get(&self, name: &str) -> &Expr {
        self.at(NAMES.iter().position(|&known| known == name).expect("a guard names a pattern variable"))
    }

    fn at(&self, index: usize) -> &Expr {
        self.0[index].as_ref().expect("the left side binds every variable")
    }
}

pub struct Pattern(pub Expr);

type Found<'a> = &'a mut dyn FnMut(&Bindings);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(parse(text, &mut NAMES.map(String::from).into()).expect("patterns are well-formed"))
    }

    pub fn for_each_match(&self, subject: &Expr, found: Found) {
        matches(&self.0, subject, &Bindings::default(), found);
    }

    pub fn instantiate(&self, bindings: &Bindings) -> Expr {
        self.0.substitute(|index| bindings.at(index).clone())
    }
}

fn matches(pattern: &Expr, subject: &Expr, bindings: &Bindings, found: Found) {
    match (pattern.node(), subject.node()) {
        (&Node::Variable(index), _) => match &bindings.0[index] {
            Some(bound) if bound == subject => found(bindings),
            None if index >= NUMERIC || subject.as_number().is_some() => {
                let mut extended = bindings.clone();
                extended.0[index] = Some(subject.clone());
                found(&extended);
            }
            _ => {}
        },
        (Node::Sum(terms), _) => match_operands(terms, subject.terms(), Node::Sum, bindings, found),
        (Node::Product(_), _) => match pattern.split_coefficient() {
            (Number::ONE, factors) => match_operands(factors, subject.factors(), Node::Product, bindings, found),
            (number, factors) => {
                let scaled = subject.clone() / number;
                match_operands(factors, scaled.factors(), Node::Product, bindings, found);
            }
        },
        (Node::Power([base, exponent]), _) => {
            let (found_base, found_exponent) = subject.split_exponent();
            let mut then_exponent = |bindings: &Bindings| matches(exponent, &found_exponent.into(), bindings, found);
            matches(base, found_base, bindings, &mut then_exponent);
        }
        (Node::Call(wanted, [inner]), Node::Call(function, [argument])) if wanted == function => {
            matches(inner, argument, bindings, found);
        }
        _ if pattern == subject && pattern.node().operands().is_empty() => found(bindings),
        _ => {}
    }
}

fn match_operands(
    patterns: &[Expr],
    operands: &[Expr],
    join: fn(Vec<Expr>) -> Node<Expr>,
    bindings: &Bindings,
    found: Found,
) {
    let is_bare = |pattern: &Expr| matches!(*pattern.node(), Node::Variable(index) if index >= NUMERIC);
    let is_bound = |pattern: &Expr| matches!(*pattern.node(), Node::Variable(index) if bindings.0[index].is_some());
    // Calls come last in a sorted list, and are the quickest to fail.
    let next = patterns.iter().rposition(|pattern| !is_bare(pattern)).or_else(|| patterns.iter().position(is_bound));
    match (patterns, next) {
        ([], _) if operands.is_empty() => found(bindings),
        ([rest], _) if is_bare(rest) => matches(rest, &join(operands.to_vec()).into(), bindings, found),
        (_, Some(next)) => {
            let without = |all: &[Expr], index: usize| [&all[..index], &all[index + 1..]].concat();
            for (index, operand) in operands.iter().enumerate() {
                matches(&patterns[next], operand, bindings, &mut |bindings| {
                    match_operands(&without(patterns, next), &without(operands, index), join, bindings, found);
                });
            }
        }
        _ => {}
    }
}
