use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::rules::RULES;
use super::*;
use crate::expr::samples::{VARIABLES, assert_same_values, expressions, points, read, seeded};

/// Both signs with zero, each sign alone, and extreme sizes.
const RANGES: [(f64, f64); 5] = [(-2.0, 2.0), (0.1, 3.0), (-3.0, -0.1), (1e-9, 1e-8), (1e3, 1e5)];

fn domain((low, high): (f64, f64)) -> (Vec<Interval>, Vec<Vec<f64>>) {
    let mut columns = points(low, high, 24);
    if low < 0.0 && high > 0.0 {
        (0..VARIABLES).for_each(|column| columns[column][column] = 0.0);
    }
    (vec![Interval { low, high }; VARIABLES], columns)
}

#[test]
fn every_rule_keeps_values() {
    let numbers = [-3, -2, -1, 1, 2, 3].map(Number::integer).into_iter().chain([Number::HALF, Number::decimal(1.3)]);
    let number = proptest::sample::select(numbers.map(Expr::from).collect::<Vec<_>>());
    let operand = prop_oneof![4 => (0..VARIABLES).prop_map(Expr::variable), 1 => number.clone(), 2 => expressions()];
    let operands = proptest::collection::vec(operand, 5);
    let mut runner = TestRunner::deterministic();
    for rule in RULES.iter() {
        let mut exercised = 0;
        for range in RANGES.into_iter().cycle().take(150) {
            let ([c, d, n], rest) = ([&number; 3], &operands).new_tree(&mut runner).unwrap().current();
            let values = [c, d, rest[0].clone(), rest[1].clone(), rest[2].clone(), n, rest[3].clone(), rest[4].clone()];
            let left = rule.left.0.substitute(|index| values[index].clone());
            let (ranges, columns) = domain(range);
            for right in rule.apply(&left, &Bounds::new(&ranges)) {
                exercised += assert_same_values(&left, &right, &columns);
            }
        }
        assert!(exercised > 0, "{} was never exercised", rule.name);
    }
}

fn simplified(text: &str, range: Interval) -> String {
    let mut names = Vec::new();
    let expr = parse(text, &mut names).unwrap();
    simplify(&expr, &vec![range; names.len()], &Allowed::default()).print(Syntax::Sympy, &names)
}

#[test]
fn finds_the_form_a_scientist_would_write() {
    for (given, wanted) in [
        ("m*(v**2 - v**2 + c)/sqrt(c**2 - v**2)", "m/sqrt(1 - v**2/c**2)"),
        ("m*u**2/2 + m*v**2/2", "m*(u**2 + v**2)/2"),
        ("sqrt(a**2 - 2*a*b + b**2 + c**2)", "sqrt(c**2 + (a - b)**2)"),
        ("sqrt(g)*sqrt(p)/sqrt(r)", "sqrt(g*p/r)"),
        ("pi/2 - acos(a/9)", "asin(a/9)"),
        ("k/sqrt(g*(a + b)/d**3)", "k*d**(3/2)/sqrt(g*(a + b))"),
        ("w*sqrt(1 - v**2/c**2)/(1 + v/c)", "w*sqrt(c**2 - v**2)/(v + c)"),
        ("n*log(a) - n*log(b)", "n*log(a/b)"),
        ("a*sin(b + pi/2)", "a*cos(b)"),
        ("-a*sin(-b)", "a*sin(b)"),
        ("x*(2.5 + x*(1.5 + 3.5*x))", "3.5*x**3 + 1.5*x**2 + 2.5*x"),
        ("4.0/(0.5 - (-i - 1.5)/s)", "8.0*s/(2.0*i + s + 3.0)"),
        ("3.5*tanh(-0.5*x - 0.25)**2", "3.5*tanh(0.5*x + 0.25)**2"),
        ("3.0*x/(0.5*x + 1.25)", "6.0*x/(x + 2.5)"),
    ] {
        assert_eq!(simplified(given, Interval { low: 1.0, high: 5.0 }), wanted);
    }
}

#[test]
fn assumes_no_sign_that_it_does_not_know() {
    assert_eq!(simplified("sqrt(a**2)", Interval::ANYWHERE), "Abs(a)");
    assert_eq!(simplified("sqrt(a**2)", Interval { low: 1.0, high: 2.0 }), "a");
    assert_eq!(simplified("(a + b)**2 - (a - b)**2", Interval::ANYWHERE), "4*a*b");
    assert_eq!(simplified("sin(a)**2 + cos(a)**2", Interval::ANYWHERE), "1");
}

#[test]
fn numbers_that_overflow_are_left_unexpanded() {
    for text in ["(x + 100000001)**2 - (x + 100000000)**2", "(1e200*x + 1)**2", "1e200*(1e200*x + y)"] {
        assert_eq!(read(&simplify_text(text).unwrap()), read(text));
    }
}

#[test]
fn numbers_that_underflow_do_not_become_zero() {
    let simplified = ["exp(x - 800.0)*exp(800.0 - y)", "exp(x - 1000.5) + y", "y*exp(x - 740.5)"].map(simplify_text);
    assert_eq!(simplified.map(Result::unwrap), ["exp(x - y)", "y + exp(x - 1000.5)", "y*exp(x - 740.5)"]);
}

#[test]
fn a_high_power_is_too_much_to_expand() {
    assert_eq!(expand_fully(&read("(x + y)**100000"), 100_000), None);
    assert_eq!(expand_fully(&read("(x + y)**2"), 1000), Some(read("x**2 + 2*x*y + y**2")));
}

#[test]
fn an_expansion_that_cannot_end_is_given_up_before_the_work() {
    const WORK: usize = 1_500_000;
    for text in ["(a + b + c + d + e + f)**200", "(1 + x + y + x*y)**500", "(x + y)**100000000000", "(a + b + c)**999"]
    {
        let (power, mut work) = (parse(text, &mut Vec::new()).unwrap(), WORK);
        assert_eq!(rearrange::multiply_out(&power, usize::MAX, &mut work), None);
        assert!(WORK - work < WORK / 50, "{text} took {}", WORK - work);
        assert!(simplify_naively(text).unwrap_err().to_string().contains("expansion is too large"));
    }
}

#[test]
fn keeps_significant_digits_of_tiny_numbers() {
    assert_eq!(to_digits(6.674_3e-11, 4), 6.674e-11);
    assert_eq!(to_digits(-870.0, 0), -1000.0);
    assert_eq!(preview(&read("0.123456*x"), &crate::expr::samples::names()), "0.1235*x");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn simplifying_keeps_values(expr in expressions(), range in proptest::sample::select(&RANGES[..3])) {
        let (ranges, columns) = domain(range);
        assert_same_values(&expr, &simplify(&expr, &ranges, &Allowed::default()), &columns);
    }

    #[test]
    fn bounds_hold_every_value(expr in expressions(), range in proptest::sample::select(&RANGES[1..])) {
        let (ranges, columns) = domain(range);
        let Interval { low, high } = Bounds::new(&ranges).of(&expr);
        for value in expr.evaluate(&columns, columns[0].len()).into_iter().filter(|value| value.is_finite()) {
            let slack = 1e-9 * value.abs() + 1e-12;
            prop_assert!(low <= value + slack && value - slack <= high, "{value} is outside {low}..{high}");
        }
    }
}
