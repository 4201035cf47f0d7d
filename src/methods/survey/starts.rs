//! Draws constants under which every part of a form matters, whatever the table's units.
//!
//! From the outside in, each part is given the value that it should have on some row: the whole that of the target,
//! a term that of its neighbours, and a function's argument one near one.

use std::f64::consts::PI;

use itertools::Itertools;

use crate::data::Dataset;
use crate::expr::{Expr, Function, Node};
use crate::runtime::{Chance, EVEN, OFTEN, SELDOM};

// Ranges of sizes: of a function's argument, now and then of a steep one or a wave's, and of an exponent.
const ARGUMENT: (f64, f64) = (0.2, 4.0);
const STEEP: (f64, f64) = (1.0, 30.0);
const EXPONENT: (f64, f64) = (0.3, 3.5);
/// A term beside its neighbour.
const BALANCE: (f64, f64) = (0.15, 6.0);

/// No value is wanted, and so none of what follows from it.
const ANY: f64 = f64::NAN;

/// `expr` is over the columns of `data` and then the constants, whose `signs` may be fixed.
pub fn balanced_start(expr: &Expr, signs: &[Option<f64>], data: &Dataset, chance: &mut Chance) -> Vec<f64> {
    let row = chance.index(data.rows());
    let mut start = Start { data, signs, values: vec![None; signs.len()], chance };
    start.settle(expr, data.target()[row], row);
    start.values.into_iter().map(|value| value.unwrap_or(1.0)).collect()
}

struct Start<'a> {
    data: &'a Dataset,
    signs: &'a [Option<f64>],
    values: Vec<Option<f64>>,
    chance: &'a mut Chance,
}

impl Start<'_> {
    /// Sets the open constants of `part`, so that it is near `wanted` on `row` if they can make it so.
    fn settle(&mut self, part: &Expr, wanted: f64, row: usize) {
        match part.node() {
            Node::Variable(_) if let Some(index) = self.open(part) => {
                let value = if wanted.is_normal() { wanted } else { 1.0 };
                self.values[index] = Some(self.signs[index].map_or(value, |sign| value.copysign(sign)));
            }
            Node::Sum(terms) => self.settle_sum(terms, wanted, row),
            Node::Product(factors) => self.settle_product(factors, wanted, row),
            Node::Power([base, exponent]) => {
                self.settle_near(exponent, EXPONENT);
                let power = self.value(exponent, row);
                let sign = if power.fract() == 0.0 { wanted.signum() } else { 1.0 };
                self.settle(base, sign * wanted.abs().powf(power.recip()), row);
            }
            Node::Call(Function::Exp, [argument]) if wanted.is_normal() => {
                self.settle(argument, wanted.abs().ln(), row)
            }
            Node::Call(function, [argument]) => {
                let is_steep = self.chance.happens(if function.is_wave() { OFTEN } else { SELDOM });
                self.settle_near(argument, if is_steep { STEEP } else { ARGUMENT });
            }
            Node::Number(_) | Node::Pi | Node::Variable(_) => {}
        }
    }

    fn settle_near(&mut self, part: &Expr, (low, high): (f64, f64)) {
        let sign = if self.chance.happens(OFTEN) { 1.0 } else { -1.0 };
        let (wanted, row) = (sign * self.chance.magnitude(low, high), self.any_row());
        self.settle(part, wanted, row);
    }

    /// A term that has a size of its own sets that of the others, on some row.
    fn settle_sum(&mut self, terms: &[Expr], wanted: f64, row: usize) {
        let terms = terms.iter().rev().sorted_by_key(|term| self.is_scalable(term)).collect_vec();
        let (is_scalable, own_row) = (self.is_scalable(terms[0]), self.any_row());
        self.settle(terms[0], if is_scalable { wanted } else { ANY }, row);
        // A column may come with its origin.
        let is_plain =
            |term: &&Expr| term.as_number().is_some() && matches!(terms[0].node(), Node::Variable(_)) && !is_scalable;
        let first: f64 =
            terms[1..].iter().copied().filter(is_plain).chain([terms[0]]).map(|term| self.value(term, own_row)).sum();
        for term in &terms[1..] {
            // As in `x - centre`, or as in `x + knee`.
            let ratio = match self.chance.happens(EVEN) {
                true => -1.0,
                false => self.chance.pick(&[1.0, 1.0, -1.0]) * self.chance.magnitude(BALANCE.0, BALANCE.1),
            };
            let wanted = if self.is_scalable(term) { ratio * first } else { ANY };
            self.settle(term, wanted, own_row);
        }
    }

    /// The last factor that can take any size makes up for the others.
    fn settle_product(&mut self, factors: &[Expr], wanted: f64, row: usize) {
        let is_constant = |factor: &Expr| self.open(factor.split_exponent().0).is_some();
        let is_exponential = |factor: &Expr| matches!(factor.node(), Node::Call(Function::Exp, _));
        let order = |factor: &&Expr| (self.is_scalable(factor), is_constant(factor), is_exponential(factor));
        let mut factors = factors.iter().sorted_by_key(order).collect_vec();
        let (last, mut others) = (factors.pop().expect("a product has factors"), 1.0);
        for factor in factors {
            // Where several could, the others get a size that the table has.
            let (column, y) = (self.chance.index(self.data.columns().len()), self.data.target()[row]);
            let x = self.data.columns()[column][row].abs();
            let size = if self.is_scalable(factor) { self.chance.pick(&[1.0, y.abs(), x, x.recip()]) } else { ANY };
            self.settle(factor, size, row);
            others *= self.value(factor, row);
        }
        self.settle(last, wanted / others, row);
    }

    /// Whether its open constants can give it any size.
    fn is_scalable(&self, part: &Expr) -> bool {
        match part.node() {
            Node::Sum(terms) => terms.iter().all(|term| self.is_scalable(term)),
            Node::Product(factors) => factors.iter().any(|factor| self.is_scalable(factor)),
            Node::Power([base, _]) => self.is_scalable(base),
            _ => self.open(part).is_some(),
        }
    }

    /// Its index, if it is a constant without a value.
    fn open(&self, part: &Expr) -> Option<usize> {
        let &Node::Variable(index) = part.node() else { return None };
        index.checked_sub(self.data.columns().len()).filter(|&own| self.values[own].is_none())
    }

    fn value(&self, part: &Expr, row: usize) -> f64 {
        let of = |operand| self.value(operand, row);
        match part.node() {
            Node::Number(number) => number.value(),
            Node::Pi => PI,
            &Node::Variable(index) => match index.checked_sub(self.data.columns().len()) {
                Some(own) => self.values[own].unwrap_or(1.0),
                None => self.data.columns()[index][row],
            },
            Node::Sum(terms) => terms.iter().map(of).sum(),
            Node::Product(factors) => factors.iter().map(of).product(),
            Node::Power([base, exponent]) => of(base).powf(of(exponent)),
            Node::Call(function, [argument]) => function.apply(of(argument)),
        }
    }

    fn any_row(&mut self) -> usize {
        self.chance.index(self.data.rows())
    }
}
