//! Random expressions and points, for the property tests of every module.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use strum::IntoEnumIterator;

use super::{Expr, Function, Number};

pub const VARIABLES: usize = 3;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn names() -> Vec<String> {
    ["x", "y", "z"].map(String::from).into()
}

pub fn read(text: &str) -> Expr {
    super::parse(text, &mut names()).unwrap()
}

pub fn expressions() -> impl Strategy<Value = Expr> {
    let leaf = prop_oneof![
        6 => (0..VARIABLES).prop_map(Expr::variable),
        2 => (-4..5i64, 1..4i64).prop_map(|(above, below)| Number::fraction(above, below).into()),
        1 => (-3.0..3.0).prop_map(|value: f64| Expr::from(value)),
        1 => Just(Expr::pi()),
    ];
    leaf.prop_recursive(4, 20, 3, |inner| {
        let exponent = (-3..4i64, 1..3i64).prop_map(|(above, below)| Number::fraction(above, below));
        let function = proptest::sample::select(Function::iter().collect::<Vec<_>>());
        prop_oneof![
            3 => proptest::collection::vec(inner.clone(), 2..4).prop_map(|terms| terms.into_iter().sum()),
            3 => proptest::collection::vec(inner.clone(), 2..4).prop_map(|factors| factors.into_iter().product()),
            2 => (inner.clone(), exponent).prop_map(|(base, exponent)| base.pow(exponent)),
            2 => (inner, function).prop_map(|(argument, function)| argument.call(function)),
        ]
    })
}

/// Columns of well-spread points between `low` and `high`.
pub fn points(low: f64, high: f64, rows: usize) -> Vec<Vec<f64>> {
    let column = |step: f64| (1..=rows).map(|row| low + (high - low) * (row as f64 * step).fract()).collect();
    [2.0, 3.0, 5.0].map(f64::sqrt).map(column).into()
}

/// Asserts that `changed` equals `original` wherever that is finite and well-conditioned, and
/// returns the number of such points.
pub fn assert_same_values(original: &Expr, changed: &Expr, columns: &[Vec<f64>]) -> usize {
    let rows = columns[0].len();
    let nudged: Vec<Vec<_>> = columns.iter().map(|column| column.iter().map(|x| x * (1.0 + 1e-11)).collect()).collect();
    let (wanted, nearby) = (original.evaluate(columns, rows), original.evaluate(&nudged, rows));
    let is_close = |a: f64, b: f64, slack: f64| (a - b).abs() <= 1e-6 * (1.0 + a.abs()) + slack;
    let (found, [largest_before, largest_after]) =
        (changed.evaluate(columns, rows), [original, changed].map(|expr| largest_parts(expr, columns)));
    (0..rows)
        .filter(|&row| largest_before[row] < 1e12 && is_close(wanted[row], nearby[row], 0.0))
        .inspect(|&row| {
            // Large parts that cancel leave their rounding error.
            let (wanted, found, slack) = (wanted[row], found[row], 1e-13 * largest_after[row].min(1e30));
            assert!(
                is_close(wanted, found, slack),
                "{original:?} is {wanted}, but {changed:?} is {found}, in row {row}"
            );
        })
        .count()
}

/// The largest size of any part of `expr` in each row; infinite where one has no value.
fn largest_parts(expr: &Expr, columns: &[Vec<f64>]) -> Vec<f64> {
    let own = expr
        .evaluate(columns, columns[0].len())
        .into_iter()
        .map(|value| if value.is_nan() { f64::INFINITY } else { value.abs() });
    let operands = expr.node().operands().iter().map(|operand| largest_parts(operand, columns));
    operands.fold(own.collect(), |largest, part| largest.into_iter().zip(part).map(|(a, b)| f64::max(a, b)).collect())
}
