//! The exact numbers that a fitted constant might be, and how surprising each would be.

use std::f64::consts::{LN_10, PI, TAU};

use crate::expr::{Expr, Node, Number, Role};
use crate::numeric::stats::to_digits;
use crate::problem::MOST_DIGITS;

// Prices are in nats: minus the logarithm of the chance that a constant of a law is that number.
// They are set so that a constant that is not tidy passes for a tidy one about once in fifty.
const COEFFICIENT: f64 = 4.0;
const EXPONENT: f64 = 1.0;
/// For each nat in the logarithm of a numerator or denominator.
const PER_SIZE: f64 = 2.5;
const PER_PI: f64 = 2.0;
const SQUARE_ROOT: f64 = 3.0;
/// A zero takes a whole term away with it.
const ZERO: f64 = -1.5;
/// A coefficient of one is common, and goes unwritten.
const UNWRITTEN: f64 = 2.0;
const HIGHEST_PRICE: f64 = 24.0;
const LEAST_ORIGIN: i64 = 100;
const SHORT_DECIMAL: f64 = 4.5;
/// The width of the range in which the logarithm of an arbitrary coefficient lies, and an exponent itself.
const COEFFICIENT_RANGE: f64 = 8.0;
const EXPONENT_RANGE: f64 = 4.0;

pub struct TidyValue {
    pub expr: Expr,
    pub value: f64,
    pub price: f64,
}

/// The nats that it takes to write an arbitrary constant down to its standard error.
pub fn untidy_price(value: f64, error: f64, role: Role) -> f64 {
    let range = if role == Role::Exponent { EXPONENT_RANGE } else { COEFFICIENT_RANGE * value.abs() };
    (range / (error * TAU.sqrt())).max(1.0).ln()
}

/// The price of a coefficient that is a decimal of just so many digits.
pub fn short_decimal_price(digits: usize) -> f64 {
    SHORT_DECIMAL + LN_10 * digits as f64
}

/// The nats of the briefest way to write a constant: as it is, as an exact number, or as a short decimal.
pub fn price_of_writing(value: f64, error: f64, role: Role) -> f64 {
    let exact = tidy_values(value, role, 0.0).into_iter().map(|tidy| (tidy.value, tidy.price));
    let short = (1..=MOST_DIGITS).map(|digits| (to_digits(value, digits), short_decimal_price(digits)));
    let prices = exact.chain(short).map(|(near, price)| price + ((near - value) / error).powi(2) / 2.0);
    prices.fold(untidy_price(1.0, error, role), f64::min)
}

/// Zero, and the fractions near `value`, for a coefficient also times powers of π and under a root.
///
/// Without a law, columns have no units in common, and a coefficient of one is no likelier than another.
pub fn tidy_values(value: f64, role: Role, lawlessness: f64) -> Vec<TidyValue> {
    let unwritten = UNWRITTEN + lawlessness * (COEFFICIENT - UNWRITTEN);
    let mut found = vec![TidyValue { expr: 0.into(), value: 0.0, price: ZERO }];
    let (base_price, most_pis, most_degree) =
        if role == Role::Exponent { (EXPONENT, 0, 1) } else { (COEFFICIENT, 4, 2) };
    for (pis, degree) in itertools::iproduct!(-most_pis..=most_pis, 1..=most_degree) {
        for (above, below) in convergents(value.abs().powi(degree) / PI.powi(pis)) {
            let fraction = Number::fraction(above, below);
            let price = base_price
                + size_price(above, below)
                + PER_PI * f64::from(pis.abs())
                + SQUARE_ROOT * f64::from(degree - 1);
            let price =
                if (role, above, below, pis, degree) == (Role::Coefficient, 1, 1, 0, 1) { unwritten } else { price };
            // 2.4 is better left a decimal than written 12/5.
            let is_decimal = below > 1
                && (pis, degree) == (0, 1)
                && size_price(above, below) + COEFFICIENT > short_decimal_price(fraction.digits());
            let is_needless_root = degree == 2 && pis % 2 == 0 && fraction.pow(Number::HALF).is_some();
            if price < HIGHEST_PRICE && !is_decimal && !is_needless_root {
                let magnitude = (Expr::pi().pow(i64::from(pis)) * fraction).pow(Number::fraction(1, degree.into()));
                let size = (fraction.value() * PI.powi(pis)).powf(f64::from(degree).recip());
                found.push(TidyValue { expr: magnitude * value.signum() as i64, value: size.copysign(value), price });
            }
        }
    }
    found
}

/// The price of an exact number that an equation has already, which may be one that [`tidy_values`] does not offer.
pub fn price_of_exact(exact: &Expr, role: Role) -> f64 {
    let offered = exact
        .constant_value()
        .into_iter()
        .flat_map(|value| tidy_values(value, role, 0.0))
        .find(|tidy| tidy.expr == *exact);
    let base_price = if role == Role::Exponent { EXPONENT } else { COEFFICIENT };
    offered.map_or_else(|| base_price + size_price(2, 1) + price_of_exact_numbers(exact), |tidy| tidy.price)
}

fn size_price(above: i64, below: i64) -> f64 {
    PER_SIZE * (above.abs().max(1) as f64 * below as f64).ln()
}

/// What the exact numbers of an equation cost beyond a one in their place. A two is free, being
/// about as common in laws.
pub fn price_of_exact_numbers(expr: &Expr) -> f64 {
    match expr.node() {
        Node::Number(Number::Exact(above, below)) => (size_price(*above, *below) - size_price(2, 1)).max(0.0),
        Node::Sum(terms) if is_origin(terms) => 0.0,
        node => node.operands().iter().map(price_of_exact_numbers).sum(),
    }
}

/// The price of `count` exponents that were free, and are now among the exact numbers of `expr`.
pub fn price_of_exact_exponents(expr: &Expr, count: usize) -> f64 {
    (EXPONENT + size_price(2, 1)) * count as f64 + price_of_exact_numbers(expr)
}

/// As in `year - 2000`, where the data's range and not its target has set the number.
fn is_origin(terms: &[Expr]) -> bool {
    let is_large =
        |number: &Expr| matches!(number.as_number(), Some(Number::Exact(above, _)) if above.abs() >= LEAST_ORIGIN);
    matches!(terms, [number, column] if is_large(number) && matches!(column.node(), Node::Variable(_)))
}

/// The best approximations of a positive number by fractions of small terms, from its continued fraction.
fn convergents(value: f64) -> impl Iterator<Item = (i64, i64)> {
    const LARGEST_TERM: f64 = 1e4;
    let step = |&(rest, earlier, last): &(f64, (f64, f64), (f64, f64))| {
        let whole = rest.floor();
        let next = (whole * last.0 + earlier.0, whole * last.1 + earlier.1);
        (next.0.max(next.1) < LARGEST_TERM).then(|| ((rest - whole).recip(), last, next))
    };
    let states = std::iter::successors(Some((value, (0.0, 1.0), (1.0, 0.0))), step).skip(1);
    states.map(|(_, _, (above, below))| (above as i64, below as i64)).filter(|&(above, _)| above > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_one_is_cheap_only_where_it_goes_unwritten() {
        let price = |role| tidy_values(-1.01, role, 0.0).iter().find(|tidy| tidy.value == -1.0).unwrap().price;
        assert_eq!([Role::Coefficient, Role::Addend].map(price), [UNWRITTEN, COEFFICIENT]);
    }
}
