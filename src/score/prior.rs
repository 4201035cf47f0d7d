//! What an equation pays for its length.

use itertools::Itertools;

use super::numbers::price_of_exact_numbers;
use crate::expr::{Expr, Node, Number, Rarity};

/// Nats for each operator, constant and variable: the price of having been chosen among many.
const NATS_PER_NODE: f64 = 1.2;
/// The size that a net has once it is simplified, for each unit of its cost.
pub const NODES_PER_COST: f64 = 5.0 / 3.0;
/// Further nats for an exponent that is no simple fraction: a small one imitates a logarithm.
const NATS_PER_FREE_EXPONENT: f64 = 2.0;
/// Further nats for a wave.
const NATS_PER_WAVE: f64 = 3.0;
/// Further nats for a rare function.
const NATS_PER_RARE_FUNCTION: f64 = 2.0;
/// Further nats for a function of a function: few laws have one, and there are many to choose among.
const NATS_PER_NESTING: f64 = 2.5;
// The next were measured on sixteen regression tables.
/// On a large table every term would pay for itself by a hair. So each row past the first thousand costs
/// this much, times the squares of the size and of the unexplained share.
const CLUTTER: f64 = 4e-4;
const FREE_ROWS: usize = 1000;
/// From this unexplained share on, an equation pays this much times the square of its nodes past a line.
const OVERLONG_SHARE: f64 = 0.01;
const OVERLONG: f64 = 0.4;
const LINE: f64 = 17.0;

/// The nats that it takes to write an equation down, apart from the digits of its decimals.
pub fn description_length(expr: &Expr) -> f64 {
    let exponents = expr.parts().map(|part| part.split_exponent().1.abs());
    let free_exponents = exponents.filter(|exponent| matches!(exponent, Number::Decimal(_))).unique().count();
    let extras =
        NATS_PER_FREE_EXPONENT * free_exponents as f64 + price_of_functions(expr) + price_of_exact_numbers(expr);
    NATS_PER_NODE * expr.size() as f64 + extras
}

/// The same for a net, whose size shows only once it is simplified. Its `cost` covers its exponents.
pub fn description_length_of_net(expr: &Expr, cost: f64) -> f64 {
    NATS_PER_NODE * NODES_PER_COST * cost + price_of_functions(expr)
}

fn price_of_functions(expr: &Expr) -> f64 {
    let price = |part: &Expr| {
        let Node::Call(function, _) = part.node() else { return 0.0 };
        match function.rarity() {
            Rarity::Common => 0.0,
            Rarity::Rare => NATS_PER_RARE_FUNCTION,
            Rarity::Periodic => NATS_PER_WAVE,
        }
    };
    expr.parts().map(|part| price(part) + NATS_PER_NESTING * f64::from(is_nesting(part))).sum()
}

/// Whether it is a function or a root of a function.
fn is_nesting(expr: &Expr) -> bool {
    let is_call = |part: &Expr| matches!(part.node(), Node::Call(..));
    let is_bent = is_call(expr) || expr.split_exponent().1.value().fract() != 0.0;
    is_bent && expr.parts().filter(|&part| part != expr).any(is_call)
}

/// Further nats for an equation of this size on this many rows, where the best leaves `unexplained` of the variance.
pub fn price_of_clutter(size: f64, rows: usize, unexplained: f64) -> f64 {
    let overlong = if unexplained > OVERLONG_SHARE { OVERLONG * (size - LINE).max(0.0).powi(2) } else { 0.0 };
    overlong + CLUTTER * rows.saturating_sub(FREE_ROWS) as f64 * (unexplained.min(0.5) * (size - 1.0)).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;

    #[test]
    fn rare_and_nested_functions_cost_more() {
        let prices = ["exp(x)*log(x)", "cosh(x)", "exp(2*log(x + 1) + x)", "sqrt(tanh(x))", "tanh(sqrt(x))**2"];
        let expected = [0.0, NATS_PER_RARE_FUNCTION, NATS_PER_NESTING, NATS_PER_NESTING, 0.0];
        assert_eq!(prices.map(|text| price_of_functions(&read(text))), expected);
    }
}
