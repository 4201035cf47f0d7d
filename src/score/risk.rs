//! What an equation pays, in nats, for being long or a risky choice.
//!
//! Where much of the target is left unexplained there is no exact law to find, and what matters is
//! a short formula that predicts safely.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use itertools::Itertools;
use statrs::function::factorial::ln_binomial;

use super::fragility::fragility;
use super::threading::Threading;
use crate::data::Dataset;
use crate::expr::{Expr, Function, Node, Number};
use crate::numeric::stats::range;
use crate::runtime::Chance;

// Prices are in nats, and were measured on sixteen regression tables and thirteen historical ones.

/// Under this unexplained share of the variance, the data alone decides.
const LEAST_SHARE: f64 = 1e-3;
/// Between these shares, the belief in an exact law fades.
const LAWLESS: (f64, f64) = (0.03, 0.13);
/// On a larger table, no single row decides a term.
const FEW_ROWS: usize = 1000;
/// For a pole or a gap between the rows, and further for each row.
const WILDNESS: (f64, f64) = (10.0, 0.15);
/// Without a law: for going wild just outside the rows, where the next row may well lie.
const WILD_EDGE: f64 = 8.0;
/// Without a law, on a small table: for each degree of a power past the square. Such a term fits the last
/// row or two, and explodes on the next.
const STEEPNESS: f64 = 4.0;
/// For a wave that stands in for a mere bend. Whoever measures a wave takes at least half a turn of it.
const ARC: f64 = 4.0;
/// Over so short a stretch of its argument, a function leaves its chord by under a hundredth of its rise.
const FLAT: f64 = 0.08;
/// The evidence takes a measured exponent to be of about this size. Larger ones get the tail of Cauchy's distribution.
const USUAL_EXPONENT: f64 = 3.0;
const PROBES: usize = 2048;
/// How far outside its range a column is probed, in mean gaps between rows.
const REACH: f64 = 6.0;

pub struct Risks {
    /// The table, if it is so small that single rows can decide a term.
    small: Option<Dataset>,
    /// Columns of points on the lines between rows.
    between: Vec<Vec<f64>>,
    /// Columns of rows in which one value lies just outside its range.
    outside: Vec<Vec<f64>>,
    /// The target's range, widened by its own width on each side.
    tame: RangeInclusive<f64>,
    threading: Threading,
}

impl Risks {
    pub fn new(data: &Dataset) -> Self {
        let mut chance = Chance::new(0, 0);
        let lines = (0..PROBES)
            .map(|_| (chance.index(data.rows()), chance.index(data.rows()), chance.between(0.0, 1.0)))
            .collect_vec();
        let between = |column: &Vec<f64>| {
            lines.iter().map(|&(a, b, share)| column[a] + share * (column[b] - column[a])).collect()
        };
        let outside = |(index, column): (usize, &Vec<f64>)| {
            let mut values = lines.iter().map(|&(row, ..)| column[row]).collect_vec();
            let own = values.iter_mut().skip(index).step_by(data.columns().len());
            own.zip(edges(column).into_iter().cycle()).for_each(|(value, edge)| *value = edge);
            values
        };
        let (low, high) = range(data.target());
        Self {
            small: (data.rows() <= FEW_ROWS).then(|| data.clone()),
            between: data.columns().iter().map(between).collect(),
            outside: data.columns().iter().enumerate().map(outside).collect(),
            tame: 2.0 * low - high..=2.0 * high - low,
            threading: Threading::new(data),
        }
    }

    /// In nats, on this many rows, where the best equation leaves `unexplained` of the variance.
    pub fn price(&self, expr: &Expr, rows: usize, unexplained: f64) -> f64 {
        // Which of the table's columns it uses.
        let choice = ln_binomial(self.between.len() as u64, expr.variables().len() as u64);
        if self.threading.is_in(expr) {
            return f64::INFINITY;
        } else if unexplained < LEAST_SHARE {
            return choice;
        }
        let wildness = self.price_of_wildness(expr, rows);
        let lawless = lawlessness(unexplained);
        choice + wildness + if lawless > 0.0 { lawless * self.price_without_law(expr) } else { 0.0 }
    }

    pub fn price_of_wildness(&self, expr: &Expr, rows: usize) -> f64 {
        if self.is_wild(expr) { WILDNESS.0 + WILDNESS.1 * rows as f64 } else { 0.0 }
    }

    /// For constants so unusual that their part only stands in for another function: waves whose frequency was fitted
    /// although the table holds less than half a turn of them, functions that are only lines, and steep powers.
    pub fn price_of_stand_ins(&self, expr: &Expr) -> f64 {
        let is_arc = |&(_, _, angle): &(_, _, &Expr)| angle.has_decimals() && self.width_of(angle) < PI;
        let exponents =
            expr.parts().map(|part| part.split_exponent().1.abs()).filter(|own| matches!(own, Number::Decimal(_)));
        let tails: f64 = exponents.unique().map(|own| 2.0 * (own.value() / USUAL_EXPONENT).max(1.0).ln()).sum();
        ARC * (expr.waves().filter(is_arc).count() + self.flat_functions(expr)) as f64 + tails
    }

    /// Those of its functions and powers whose arguments vary too little on the table to bend them.
    pub fn flat_functions(&self, expr: &Expr) -> usize {
        let is_flat = |part: &&Expr| match part.node() {
            // Their arguments have no size of their own.
            Node::Call(Function::Log | Function::Abs | Function::Sign, _) => false,
            Node::Call(_, [argument]) => !argument.variables().is_empty() && self.width_of(argument) < FLAT,
            Node::Power([bracket, _]) if bracket.terms().len() > 1 && bracket.has_decimals() => {
                let (low, high) = range(&bracket.evaluate(&self.between, PROBES));
                part.split_exponent().1.value().abs().max(1.0) * (high / low).ln().abs() < FLAT / 2.0
            }
            _ => false,
        };
        expr.parts().filter(is_flat).count()
    }

    fn width_of(&self, part: &Expr) -> f64 {
        let (low, high) = range(&part.evaluate(&self.between, PROBES));
        high - low
    }

    fn price_without_law(&self, expr: &Expr) -> f64 {
        let edge = if self.is_tame_on(expr, &self.outside) { 0.0 } else { WILD_EDGE };
        edge + self.small.as_ref().map_or(0.0, |data| fragility(expr, data) + STEEPNESS * excess_degree(expr))
    }

    /// Whether it has a pole or a gap between the rows.
    fn is_wild(&self, expr: &Expr) -> bool {
        let crosses_zero = |divisor: Expr| {
            let (low, high) = range(&divisor.evaluate(&self.between, PROBES));
            low < 0.0 && high > 0.0
        };
        !self.is_tame_on(expr, &self.between) || expr.parts().filter_map(divisor).any(crosses_zero)
    }

    fn is_tame_on(&self, expr: &Expr, probes: &[Vec<f64>]) -> bool {
        expr.evaluate(probes, PROBES).iter().all(|value| self.tame.contains(value))
    }
}

/// From zero where an exact law may lie under the noise, to one where there is hardly one.
pub fn lawlessness(unexplained: f64) -> f64 {
    ((unexplained - LAWLESS.0) / (LAWLESS.1 - LAWLESS.0)).clamp(0.0, 1.0)
}

/// Just under and just over a column's range, but not across zero.
fn edges(column: &[f64]) -> [f64; 2] {
    let (low, high) = range(column);
    let reach = (high - low) * (REACH / column.len() as f64).min(0.15);
    [
        if low >= 0.0 { (low - reach).max(0.0) } else { low - reach },
        if high <= 0.0 { (high + reach).min(0.0) } else { high + reach },
    ]
}

/// By how much the highest power passes the square.
fn excess_degree(expr: &Expr) -> f64 {
    expr.parts().map(|part| part.split_exponent().1.value().abs() - 2.0).fold(0.0, f64::max)
}

/// What the expression's outermost operation divides by.
fn divisor(expr: &Expr) -> Option<Expr> {
    match (expr.node(), expr.split_exponent()) {
        (Node::Call(Function::Tan, [angle]), _) => Some(Node::Call(Function::Cos, [angle.clone()]).into()),
        (_, (base, exponent)) => exponent.is_negative().then(|| base.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;

    fn risks() -> Risks {
        let x = (1..=20).map(f64::from).collect_vec();
        Risks::new(&Dataset::new([("x", x.clone())], ("target", x)).unwrap())
    }

    #[test]
    fn a_pole_between_rows_is_wild_however_thin() {
        let is_wild = |text| risks().is_wild(&read(text));
        assert_eq!(["x + 1e-9/(x - 3.5)", "x + 1e-9*tan(x)", "x + 1/(x + 3.5)"].map(is_wild), [true, true, false]);
    }

    #[test]
    fn a_fitted_frequency_needs_half_a_turn() {
        let price = |text| risks().price_of_stand_ins(&read(text));
        assert_eq!(["cos(0.07*x)", "cos(0.7*x)", "cos(x/16)"].map(price), [ARC, 0.0, 0.0]);
        assert_eq!(["exp(1e-9*x)", "exp(0.1*x)", "log(1e-9*x)", "1/(x + 9e9)"].map(price), [ARC, 0.0, 0.0, ARC]);
    }

    #[test]
    fn a_measured_exponent_pays_only_if_it_is_steep() {
        let [usual, steep] = ["x**2.7", "x**19.2"].map(|text| risks().price_of_stand_ins(&read(text)));
        assert!(usual == 0.0 && steep > 3.0);
    }

    #[test]
    fn without_a_law_a_steep_power_costs_more() {
        let price = |unexplained| risks().price(&read("x + x**8/10**12"), 20, unexplained);
        assert!(price(0.01) == 0.0 && price(0.5) >= 6.0 * STEEPNESS);
    }

    #[test]
    fn without_a_law_a_form_that_fails_at_zero_costs_more() {
        let prices = |unexplained| ["log(x)", "sqrt(x)"].map(|text| risks().price(&read(text), 20, unexplained));
        assert_eq!((prices(0.01), prices(0.5)), ([0.0; 2], [WILD_EDGE, 0.0]));
    }
}
