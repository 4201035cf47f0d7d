//! The plain expression type that passes from training to algebra to the model.

mod differentiate;
mod evaluate;
mod function;
mod normal;
mod number;
#[cfg(test)]
pub mod samples;
mod syntax;
mod tape;
mod template;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(crate) use function::with_functions;
pub use function::{Course, Function};
pub use number::Number;
pub use syntax::{Hole, ParseError, Syntax, parse, parse_form, quoted_symbol, readable_symbol};
pub use tape::Tape;
pub use template::{Role, Template};

/// One operation and its operands: expressions, e-graph classes or places on a [`Tape`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node<Operand> {
    Number(Number),
    Pi,
    Variable(usize),
    Product(Vec<Operand>),
    Power([Operand; 2]),
    Sum(Vec<Operand>),
    Call(Function, [Operand; 1]),
}

impl<Operand> Node<Operand> {
    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Number(_) | Self::Pi | Self::Variable(_) => &[],
            Self::Product(operands) | Self::Sum(operands) => operands,
            Self::Power(operands) => operands,
            Self::Call(_, operand) => operand,
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            Self::Number(_) | Self::Pi | Self::Variable(_) => &mut [],
            Self::Product(operands) | Self::Sum(operands) => operands,
            Self::Power(operands) => operands,
            Self::Call(_, operand) => operand,
        }
    }

    /// The same operation on other operands.
    pub fn map<'a, Other>(&'a self, change: impl FnMut(&'a Operand) -> Other) -> Node<Other> {
        match self {
            Self::Number(number) => Node::Number(*number),
            Self::Pi => Node::Pi,
            Self::Variable(index) => Node::Variable(*index),
            Self::Product(factors) => Node::Product(factors.iter().map(change).collect()),
            Self::Power(operands) => Node::Power(operands.each_ref().map(change)),
            Self::Sum(terms) => Node::Sum(terms.iter().map(change).collect()),
            Self::Call(function, argument) => Node::Call(*function, argument.each_ref().map(change)),
        }
    }
}

/// An immutable expression over numbered variables, always in the normal form of [`normal`].
///
/// Clones share their parts, so a deep network whose tree would be huge stays small.
#[derive(Clone)]
pub struct Expr(Arc<Shared>);

struct Shared {
    node: Node<Expr>,
    hash: u64,
    size: usize,
    has_decimals: bool,
}

impl Expr {
    /// Wraps a node that is already in normal form.
    fn wrap(node: Node<Expr>) -> Self {
        let has_decimals =
            matches!(node, Node::Number(Number::Decimal(_))) || node.operands().iter().any(Self::has_decimals);
        Self(Arc::new(Shared {
            hash: FxBuildHasher.hash_one(&node),
            size: syntax::layout::size(&node),
            has_decimals,
            node,
        }))
    }

    pub fn variable(index: usize) -> Self {
        Self::wrap(Node::Variable(index))
    }

    pub fn pi() -> Self {
        Self::wrap(Node::Pi)
    }

    pub fn node(&self) -> &Node<Expr> {
        &self.0.node
    }

    /// The operators, constants and variables as written: `x + sin(3*y)` has 6.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Whether any of its numbers is not exact.
    pub fn has_decimals(&self) -> bool {
        self.0.has_decimals
    }

    pub fn as_number(&self) -> Option<Number> {
        match self.node() {
            Node::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The terms of a sum; anything else is its own only term.
    pub fn terms(&self) -> &[Expr] {
        match self.node() {
            Node::Sum(terms) => terms,
            _ => std::slice::from_ref(self),
        }
    }

    /// The factors of a product; anything else is its own only factor.
    pub fn factors(&self) -> &[Expr] {
        match self.node() {
            Node::Product(factors) => factors,
            _ => std::slice::from_ref(self),
        }
    }

    /// A product's number, and its other factors.
    pub fn split_coefficient(&self) -> (Number, &[Expr]) {
        split_coefficient(self.factors())
    }

    /// The base and exponent of a power with a numeric exponent; anything else has exponent one.
    pub fn split_exponent(&self) -> (&Expr, Number) {
        match self.node() {
            Node::Power([base, exponent]) => exponent.as_number().map(|exponent| (base, exponent)),
            _ => None,
        }
        .unwrap_or((self, Number::ONE))
    }

    /// The expression and all its distinct parts, at any depth.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.node().operands().iter().filter(|&operand| seen.insert(operand)));
            Some(part)
        })
    }

    /// Its sines, cosines and tangents of variables, outer ones first, each with its function and its angle.
    pub fn waves(&self) -> impl Iterator<Item = (&Expr, Function, &Expr)> {
        self.parts().filter_map(|part| match part.node() {
            Node::Call(function, [angle]) if function.is_wave() && !angle.variables().is_empty() => {
                Some((part, *function, angle))
            }
            _ => None,
        })
    }

    /// The variables that occur, in ascending order.
    pub fn variables(&self) -> Vec<usize> {
        let index = |part: &Expr| if let Node::Variable(index) = part.node() { Some(*index) } else { None };
        self.parts().filter_map(index).sorted().collect()
    }

    /// Replaces every occurrence of a part.
    pub fn replace(&self, old: &Expr, new: &Expr) -> Expr {
        let rebuilt = |node: Node<&(Expr, Expr)>| {
            let original = Expr::wrap(node.map(|(original, _)| original.clone()));
            let changed = if original == *old { new.clone() } else { node.map(|(_, changed)| changed.clone()).into() };
            (original, changed)
        };
        Tape::of(self).fold(rebuilt).1
    }

    /// Replaces each variable.
    pub fn substitute(&self, replacement: impl Fn(usize) -> Expr) -> Expr {
        Tape::of(self).fold(|node| match node {
            Node::Variable(index) => replacement(index),
            _ => node.map(|&operand| Expr::clone(operand)).into(),
        })
    }
}

fn split_coefficient(factors: &[Expr]) -> (Number, &[Expr]) {
    factors[0].as_number().map_or((Number::ONE, factors), |number| (number, &factors[1..]))
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.hash == other.0.hash && self.node() == other.node())
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Expr {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { self.node().cmp(other.node()) }
    }
}

impl PartialOrd for Expr {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.variables().last().map_or(0, |last| last + 1);
        let names: Vec<_> = (0..count).map(|index| format!("x{index}")).collect();
        f.write_str(&self.print(Syntax::Sympy, &names))
    }
}
