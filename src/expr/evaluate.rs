//! Evaluates an expression on a table, with ordinary floating-point arithmetic.

use std::f64::consts::PI;
use std::ops::Range;

use rayon::prelude::*;

use super::{Expr, Node, Tape};

/// Rows evaluated at a time: the intermediate results of a long equation then stay in the L2 cache.
const CHUNK: usize = 2048;

impl Expr {
    /// The value on each of `rows` rows, where `columns[i]` holds variable `i`.
    pub fn evaluate<Column: AsRef<[f64]> + Sync>(&self, columns: &[Column], rows: usize) -> Vec<f64> {
        let tape = Tape::of(self);
        if rows <= CHUNK {
            return evaluate_chunk(&tape, columns, 0..rows);
        }
        let mut values = vec![0.0; rows];
        values.par_chunks_mut(CHUNK).enumerate().for_each(|(index, chunk)| {
            chunk.copy_from_slice(&evaluate_chunk(&tape, columns, index * CHUNK..index * CHUNK + chunk.len()));
        });
        values
    }

    /// The value of an expression that has no variables.
    pub fn constant_value(&self) -> Option<f64> {
        self.variables().is_empty().then(|| self.evaluate::<&[f64]>(&[], 1)[0])
    }
}

fn evaluate_chunk(tape: &Tape, columns: &[impl AsRef<[f64]>], rows: Range<usize>) -> Vec<f64> {
    tape.fold(|node| evaluate_node(node, columns, rows.clone()))
}

pub(super) fn evaluate_node(node: Node<&Vec<f64>>, columns: &[impl AsRef<[f64]>], rows: Range<usize>) -> Vec<f64> {
    match node {
        Node::Number(number) => vec![number.value(); rows.len()],
        Node::Pi => vec![PI; rows.len()],
        Node::Variable(index) => columns[index].as_ref()[rows].to_vec(),
        Node::Sum(terms) => combine(&terms, |a, b| a + b),
        Node::Product(factors) => combine(&factors, |a, b| a * b),
        Node::Power([base, exponent]) => power(base, exponent),
        // A function of constants is worked out once.
        Node::Call(function, [argument]) if let Some(&only) = common(argument) => {
            vec![function.apply(only); rows.len()]
        }
        Node::Call(function, [argument]) => each(argument, |x| function.apply(x)),
    }
}

fn each(values: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().map(|&x| function(x)).collect()
}

fn combine(operands: &[&Vec<f64>], operation: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut result = operands[0].clone();
    for operand in &operands[1..] {
        result.iter_mut().zip(*operand).for_each(|(a, &b)| *a = operation(*a, b));
    }
    result
}

/// The value that all the rows have, if they do.
fn common(values: &[f64]) -> Option<&f64> {
    let is_everywhere =
        |first: &&f64| values.iter().fold(true, |same, value| same & (value.to_bits() == first.to_bits()));
    values.first().filter(|&first| Some(first) == values.last()).filter(is_everywhere)
}

/// The common exponents get loops that vectorise; `powf` is twenty times slower.
fn power(base: &Vec<f64>, exponent: &Vec<f64>) -> Vec<f64> {
    match common(exponent) {
        Some(2.0) => each(base, |x| x * x),
        Some(3.0) => each(base, |x| x * x * x),
        Some(-1.0) => each(base, f64::recip),
        Some(-2.0) => each(base, |x| (x * x).recip()),
        Some(0.5) => each(base, f64::sqrt),
        Some(-0.5) => each(base, |x| x.sqrt().recip()),
        // `powf` would make one of NaN**0 and 1**NaN, and so give a value to a row that has none.
        _ => combine(&[base, exponent], |x, y| if x.is_nan() || y.is_nan() { f64::NAN } else { x.powf(y) }),
    }
}
