//! Finds the formula with rational constants that matches a table of whole numbers, such as counts, exactly.
//!
//! Rounding cannot tell such a law from a look-alike that is off by less than one, so this works in fractions.

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use crate::algebra::simplify;
use crate::data::{Dataset, Levels};
use crate::expr::{Expr, Function, Node, Number, Tape, Template};
use crate::runtime::Stop;
use crate::search::{Outcome, Task};

/// Exact elimination takes the cube of the terms: about 20 ms for these.
const MOST_TERMS: usize = 36;
const MOST_DEGREE: usize = 12;
/// Distinct inputs beyond the terms tried, which rule out a match by chance.
const SPARE_ROWS: usize = 2;
const ROWS: usize = 2 * MOST_TERMS;

/// Gives the search's best its whole bases. Puts the polynomial first if there is one, unless that best is as exact
/// with fewer numbers.
pub fn made_exact(mut outcome: Outcome, Task { data, allowed, .. }: &Task) -> Outcome {
    if !data.is_whole() {
        return outcome;
    }
    if let Some(best) = outcome.finalists.first_mut().filter(|best| matches(best, data)) {
        let rebased = with_whole_bases(&simplify(best, &[], allowed));
        *best = if allowed.permits(&rebased) && matches(&rebased, data) { rebased } else { best.clone() };
    }
    let Some(law) = polynomial(data).filter(|law| law.size() <= allowed.max_size) else { return outcome };
    let is_briefer = |best: &Expr| Template::open(best, data.columns().len()).values.len() < law.terms().len();
    if !outcome.finalists.first().is_some_and(|best| matches(best, data) && is_briefer(best)) {
        outcome.finalists.insert(0, law);
    }
    Outcome { stop: Stop::Exact, ..outcome }
}

/// Writes `exp(0.693147*n)` as `2**n`.
fn with_whole_bases(expr: &Expr) -> Expr {
    let of_term = |term: &Expr| {
        let (rate, rest) = term.split_coefficient();
        let (base, power) = (rate.value().abs().exp(), rest.iter().cloned().product::<Expr>());
        match !rest.is_empty() && (1.5..1e4).contains(&base) && (base / base.round() - 1.0).abs() < 1e-9 {
            true => Expr::from(base.round() as i64).pow(power * rate.value().signum() as i64),
            false => term.call(Function::Exp),
        }
    };
    Tape::of(expr).fold(|node: Node<&Expr>| match node {
        Node::Call(Function::Exp, [argument]) => argument.terms().iter().map(of_term).product(),
        _ => node.map(|&operand| operand.clone()).into(),
    })
}

/// Of the lowest degree. `data` is in random order.
fn polynomial(data: &Dataset) -> Option<Expr> {
    let distinct =
        Levels::of(data.columns(), data.rows()).members().iter().map(|rows| rows[0]).take(ROWS).collect_vec();
    let rows = data.select(&distinct);
    let exact =
        |values: &[f64]| values.iter().map(|&value| BigRational::from_integer((value as i64).into())).collect_vec();
    let columns = rows.columns().iter().map(|column| exact(column)).collect_vec();
    let varying = (0..columns.len()).filter(|&column| !columns[column].iter().all_equal()).collect_vec();
    let monomials = (0..=MOST_DEGREE).flat_map(|degree| varying.iter().copied().combinations_with_replacement(degree));
    let monomials = monomials.take(MOST_TERMS.min(rows.rows().saturating_sub(SPARE_ROWS))).collect_vec();

    // Each vector has a value for each row, and then how much of each monomial it holds.
    let with_shares = |values: Vec<BigRational>, own: Option<usize>| {
        let shares = (0..monomials.len()).map(|index| BigRational::from_integer(i64::from(Some(index) == own).into()));
        values.into_iter().chain(shares).collect_vec()
    };
    let (mut left, mut pivots) = (with_shares(exact(rows.target()), None), Vec::<(usize, Vec<BigRational>)>::new());
    for (index, monomial) in monomials.iter().enumerate() {
        let values = (0..rows.rows()).map(|row| monomial.iter().map(|&column| &columns[column][row]).product());
        let mut vector = with_shares(values.collect(), Some(index));
        pivots.iter().for_each(|(row, pivot)| eliminate(&mut vector, pivot, *row));
        let Some(row) = vector[..rows.rows()].iter().position(|value| !value.is_zero()) else { continue };
        eliminate(&mut left, &vector, row);
        pivots.push((row, vector));
        if left[..rows.rows()].iter().all(Zero::is_zero) {
            let term = |(share, monomial): (&BigRational, &Vec<usize>)| {
                let (above, below) =
                    ((-share.numer()).to_i64().filter(|above| above.abs() < 1 << 53)?, share.denom().to_i32()?);
                // 1.37 reads better than 137/100.
                let is_decimal = below % 5 == 0 && 10_000 % below == 0;
                let fraction = Number::fraction(above, below.into());
                let coefficient = if is_decimal { Number::decimal(fraction.value()) } else { fraction };
                Some(monomial.iter().map(|&column| Expr::variable(column)).product::<Expr>() * coefficient)
            };
            let expr = left[rows.rows()..].iter().zip(&monomials).map(term).sum::<Option<Expr>>()?;
            return matches(&expr, data).then_some(expr);
        }
    }
    None
}

/// Whether `expr` gives each row's own number, but for the error of arithmetic.
fn matches(expr: &Expr, data: &Dataset) -> bool {
    let values = expr.evaluate(data.columns(), data.rows());
    values.iter().zip(data.target()).all(|(value, y)| (value - y).abs() <= 1e-6 + 1e-13 * y.abs())
}

/// Takes the multiple of `pivot` off `vector` that leaves zero in `row`.
fn eliminate(vector: &mut [BigRational], pivot: &[BigRational], row: usize) {
    let factor = &vector[row] / &pivot[row];
    vector.iter_mut().zip(pivot).filter(|(_, own)| !own.is_zero()).for_each(|(value, own)| *value -= &factor * own);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::expr::samples::{read, seeded};

    fn table(law: &Expr, columns: [Vec<f64>; 2]) -> Dataset {
        let target = law.evaluate(&columns, columns[0].len()).into_iter().map(f64::round).collect();
        Dataset::new(["x", "y"].into_iter().zip(columns), ("target", target)).unwrap()
    }

    #[test]
    fn a_curve_through_every_point_is_no_law() {
        let x = (0..10).map(f64::from).collect_vec();
        assert_eq!(polynomial(&table(&read("2**x"), [x, vec![1.0; 10]])), None);
    }

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn finds_any_sum_of_binomials(weights in proptest::collection::vec(-50..50i64, 5)) {
            let terms = ["1", "x*y", "x*(x - 1)/2", "y*x*(x - 1)/2", "y*(y - 1)*(y - 2)*(y - 3)/24"];
            let law: Expr = terms.iter().zip(weights).map(|(term, weight)| read(term) * weight).sum();
            let grid = [(0..36).map(|row| f64::from(row / 6)).collect(), (0..36).map(|row| f64::from(row % 6)).collect()];
            prop_assert_eq!(polynomial(&table(&law, grid)), crate::algebra::expand_fully(&law, 10_000));
        }
    }
}
