//! What an equation pays for its length, whatever the data.

use crate::expr::{Expr, Function, Node, Number};
use crate::rounding::price_of_exact_numbers;

/// Nats for each operator, constant and variable: the price of having been chosen among many.
const NATS_PER_NODE: f64 = 1.2;
/// Further nats for an exponent that is no simple fraction: a small one imitates a logarithm.
const NATS_PER_FREE_EXPONENT: f64 = 2.0;
/// Further nats for a sine or cosine, whose frequency alone can thread a small table.
const NATS_PER_WAVE: f64 = 3.0;

/// The nats that it takes to write an equation down, apart from the digits of its decimals.
pub fn description_length(expr: &Expr) -> f64 {
    let free_exponents = expr.parts().filter(|part| matches!(part.split_exponent().1, Number::Decimal(_))).count();
    let extras = NATS_PER_FREE_EXPONENT * free_exponents as f64 + price_of_waves(expr) + price_of_exact_numbers(expr);
    NATS_PER_NODE * expr.size() as f64 + extras
}

pub fn price_of_waves(expr: &Expr) -> f64 {
    let is_wave = |part: &&Expr| matches!(part.node(), Node::Call(Function::Sin | Function::Cos | Function::Tan, _));
    NATS_PER_WAVE * expr.parts().filter(is_wave).count() as f64
}
