//! The rules of algebra, as data.
//!
//! The right side equals the left wherever the left has a value. See [`pattern`](super::pattern)
//! for the variables: by convention `r` takes the rest of a product, and `s` the rest of a sum.

use std::sync::LazyLock;

use super::bounds::Bounds;
use super::pattern::{Bindings, Pattern};
use super::rearrange;
use crate::expr::{Expr, Number};
use Guard::*;

/// What must be known for a rule to apply. What is unknown does not pass.
#[derive(Clone, Copy)]
enum Guard {
    Always,
    Positive(&'static str),
    NeverNegative(&'static str),
    NeverPositive(&'static str),
    Whole(&'static str),
    Even(&'static str),
    Odd(&'static str),
    Decimal(&'static str),
    /// Has a term with a minus sign. This keeps a rule from being tried where it cannot help.
    HasMinus(&'static str),
}

const IDENTITIES: &[(&str, &str, &str, Guard)] = &[
    ("log-of-exp", "log(r*exp(a))", "log(r) + a", Always),
    ("log-of-power", "log(a**n)", "n*log(a)", Positive("a")),
    ("log-of-multiple", "s + k*log(c*a)", "s + k*log(c) + k*log(a)", Positive("c")),
    ("add-logs", "s + k*log(a) + k*log(b)", "s + k*log(a*b)", Always),
    ("subtract-logs", "s + k*log(a) - k*log(b)", "s + k*log(a/b)", Always),
    ("exp-of-log", "exp(s + k*log(a))", "a**k*exp(s)", Always),
    ("power-of-exp", "r*exp(a)**n", "r*exp(n*a)", Always),
    ("multiply-exps", "r*exp(a)*exp(b)", "r*exp(a + b)", Always),
    ("exp-of-constant", "r*exp(s + c)", "r*exp(c)*exp(s)", Always),
    ("cosh", "s + k*exp(a) + k*exp(-a)", "s + 2*k*cosh(a)", Always),
    ("sinh", "s + k*exp(a) - k*exp(-a)", "s + 2*k*sinh(a)", Always),
    ("sin-is-odd", "r*sin(a)**n", "r*(-sin(-a))**n", HasMinus("a")),
    ("tanh-is-odd", "r*tanh(a)**n", "r*(-tanh(-a))**n", HasMinus("a")),
    ("asin-is-odd", "r*asin(a)", "-r*asin(-a)", HasMinus("a")),
    ("atan-is-odd", "r*atan(a)", "-r*atan(-a)", HasMinus("a")),
    ("cos-is-even", "cos(a)", "cos(-a)", HasMinus("a")),
    ("cosh-is-even", "cosh(a)", "cosh(-a)", HasMinus("a")),
    ("tan", "r*sin(a)**n*cos(a)**(-n)", "r*tan(a)**n", Whole("n")),
    ("sin-of-double", "r*sin(a)*cos(a)", "r*sin(2*a)/2", Always),
    ("sin-squared", "s + k*sin(a)**2", "s + k - k*cos(a)**2", Always),
    ("cos-squared", "s + k*cos(a)**2", "s + k - k*sin(a)**2", Always),
    ("one-minus-cos", "s + k - k*cos(a)", "s + 2*k*sin(a/2)**2", Always),
    ("one-plus-cos", "s + k + k*cos(a)", "s + 2*k*cos(a/2)**2", Always),
    ("sin-of-sum", "s + k*sin(a)*cos(b) + k*cos(a)*sin(b)", "s + k*sin(a + b)", Always),
    ("sin-of-difference", "s + k*sin(a)*cos(b) - k*cos(a)*sin(b)", "s + k*sin(a - b)", Always),
    ("cos-of-sum", "s + k*cos(a)*cos(b) - k*sin(a)*sin(b)", "s + k*cos(a + b)", Always),
    ("cos-of-difference", "s + k*cos(a)*cos(b) + k*sin(a)*sin(b)", "s + k*cos(a - b)", Always),
    ("acos", "s + k*asin(a)", "s + k*pi/2 - k*acos(a)", Always),
    ("asin", "s + k*acos(a)", "s + k*pi/2 - k*asin(a)", Always),
    ("abs-of-positive", "Abs(a)", "a", NeverNegative("a")),
    ("abs-of-negative", "Abs(a)", "-a", NeverPositive("a")),
    ("abs-to-even-power", "Abs(a)**n", "a**n", Even("n")),
    ("signed-odd-power", "r*sign(a)*Abs(a)**n", "r*a**n", Odd("n")),
    ("multiply-abs", "r*Abs(a)**n*Abs(b)**n", "r*Abs(a*b)**n", Always),
    ("root-of-square", "sqrt(a**2)", "Abs(a)", Always),
    ("power-of-power", "(a**c)**d", "a**(c*d)", NeverNegative("a")),
    ("decimal-power", "r*(c*a)**d", "r*c**d*a**d", Decimal("c")),
];

/// Rules that range over any number of operands, each with a sample of what it applies to.
pub(super) const REARRANGEMENTS: &[(&str, &str, Rearrangement)] = &[
    ("expand", "s + r*(a + b)**2*(a - k)", rearrange::expand),
    ("factor", "s + c*a*k**2 + c*b*k", rearrange::factor),
    ("rescale-bracket", "c*r*sqrt(a + d*b/r)/(k + 1/r)", rearrange::rescale_bracket),
    ("complete-square", "s + c*a**2 + d*a*b", rearrange::complete_square),
    ("merge-roots", "r*sqrt(a)*k**0.3/(sqrt(b)*s**0.3)", rearrange::merge_roots),
    ("split-root", "r*sqrt(a*b/k)", rearrange::split_root),
    ("shift-phase", "r*sin(a + 3*pi/2)*cos(b + 7.3)", rearrange::shift_phase),
    ("fold-decimal", "0.3*pi*exp(2)*r", rearrange::fold_decimal),
];

type Rearrangement = fn(&Expr, &Bounds) -> Vec<Expr>;

pub struct Rule {
    #[cfg_attr(not(test), expect(dead_code, reason = "names and samples are for the soundness test"))]
    pub name: &'static str,
    pub left: Pattern,
    right: Right,
}

enum Right {
    Pattern(Pattern, Guard),
    Computed(Rearrangement),
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let identities =
        IDENTITIES.iter().map(|&(name, left, right, guard)| (name, left, Right::Pattern(Pattern::new(right), guard)));
    let rearrangements = REARRANGEMENTS.iter().map(|&(name, sample, compute)| (name, sample, Right::Computed(compute)));
    identities.chain(rearrangements).map(|(name, left, right)| Rule { name, left: Pattern::new(left), right }).collect()
});

impl Rule {
    /// The other forms of `expr` that the rule gives at its root.
    pub fn apply(&self, expr: &Expr, bounds: &Bounds) -> Vec<Expr> {
        let mut forms = Vec::new();
        match &self.right {
            Right::Computed(compute) => forms = compute(expr, bounds),
            Right::Pattern(right, guard) => self.left.for_each_match(expr, &mut |bindings| {
                forms.extend(guard.passes(bindings, bounds).then(|| right.instantiate(bindings)));
            }),
        }
        forms.retain(|form| form != expr);
        forms
    }
}

impl Guard {
    fn passes(self, bindings: &Bindings, bounds: &Bounds) -> bool {
        let whole = |name| bindings.get(name).as_number().and_then(Number::as_integer);
        match self {
            Always => true,
            Positive(name) => bounds.is_positive(bindings.get(name)),
            NeverNegative(name) => bounds.is_never_negative(bindings.get(name)),
            NeverPositive(name) => bounds.of(bindings.get(name)).high <= 0.0,
            Whole(name) => whole(name).is_some(),
            Even(name) => whole(name).is_some_and(|n| n % 2 == 0),
            Odd(name) => whole(name).is_some_and(|n| n % 2 != 0),
            Decimal(name) => matches!(bindings.get(name).as_number(), Some(Number::Decimal(value)) if value.0 > 0.0),
            HasMinus(name) => bindings.get(name).terms().iter().any(|term| term.split_coefficient().0.is_negative()),
        }
    }
}
