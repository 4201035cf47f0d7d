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
    let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-6 * (1.0 + a.abs());
    let parts_are_finite = super::Tape::of(original).fold(|node: super::Node<&(Expr, Vec<bool>)>| {
        let part = Expr::from(node.map(|(operand, _)| operand.clone()));
        let is_finite = |(row, value): (usize, f64)| {
            value.abs() < 1e12 && node.operands().iter().all(|(_, finite)| finite[row])
        };
        let finite = part.evaluate(columns, rows).into_iter().enumerate().map(is_finite).collect();
        (part, finite)
    });
    let found = changed.evaluate(columns, rows);
    (0..rows)
        .filter(|&row| parts_are_finite.1[row] && is_close(wanted[row], nearby[row]))
        .inspect(|&row| {
            let (wanted, found) = (wanted[row], found[row]);
            assert!(is_close(wanted, found), "{original:?} is {wanted}, but {changed:?} is {found}, in row {row}");
        })
        .count()
}
