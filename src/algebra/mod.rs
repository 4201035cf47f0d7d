//! Simplifies expressions in an e-graph. No `egg` type leaves this module.

mod bounds;
mod cost;
mod graph;
mod naive;
mod pattern;
mod rearrange;
mod rules;
#[cfg(test)]
mod tests;

use bounds::Bounds;
pub use bounds::Interval;
pub use naive::expand_fully;

use crate::expr::{Expr, Node, Number, Syntax, Tape, parse, readable_symbol};
use crate::numeric::stats::to_digits;
use crate::problem::Allowed;
use crate::runtime::Error;

/// The nodes that the naive simplifier may pass through: a few seconds' work.
pub const NAIVE_BUDGET: usize = 20_000_000;
/// The nodes of an expansion that is tried beside the rules.
const QUICK_BUDGET: usize = 20_000;

/// The most readable form of `expr` that holds where variable `i` lies in `ranges[i]`.
/// Variables without a range may have any value.
pub fn simplify(expr: &Expr, ranges: &[Interval], allowed: &Allowed) -> Expr {
    graph::cheapest(std::slice::from_ref(expr), &Bounds::new(ranges), allowed)
}

/// [`simplify`] with no ranges, for any expression. A full expansion enters the e-graph too, where
/// it is quick, and the result is larger than neither it nor `expr`.
pub fn simplify_or_expand(expr: &Expr, allowed: &Allowed) -> Expr {
    let forms: Vec<_> = [expr.clone()].into_iter().chain(expand_fully(expr, QUICK_BUDGET)).collect();
    let cheapest = graph::cheapest(&forms, &Bounds::default(), allowed);
    forms.into_iter().fold(cheapest, |best, form| if form.size() < best.size() { form } else { best })
}

/// Simplifies an expression in sympy's syntax, assuming nothing about the signs of its variables.
///
/// ```
/// assert_eq!(gradlaw::simplify("(a + b)**2 - (a - b)**2")?, "4*a*b");
/// assert_eq!(gradlaw::simplify("a*x + a*y")?, "a*(x + y)");
/// # Ok::<(), gradlaw::Error>(())
/// ```
pub fn simplify_text(expression: &str) -> Result<String, Error> {
    rewrite_text(expression, |expr| Ok(simplify_or_expand(expr, &Allowed::default())))
}

/// Expands everything and collects like terms: the baseline for [`simplify`](crate::simplify).
pub fn simplify_naively(expression: &str) -> Result<String, Error> {
    let too_large = Error::Conflict(
        "the expansion is too large: its terms or their coefficients pass the limit; lower the powers, or leave out --naive",
    );
    rewrite_text(expression, |expr| expand_fully(expr, NAIVE_BUDGET).ok_or(too_large))
}

fn rewrite_text(expression: &str, rewrite: impl FnOnce(&Expr) -> Result<Expr, Error>) -> Result<String, Error> {
    let mut names = Vec::new();
    let expr = rewrite(&parse(expression, &mut names)?)?;
    Ok(expr.print(Syntax::Sympy, &Syntax::Sympy.symbols(&names)))
}

/// Every decimal rounded to this many significant digits.
pub fn to_digits_everywhere(expr: &Expr, digits: usize) -> Expr {
    Tape::of(expr).fold(|node| match node {
        Node::Number(Number::Decimal(value)) => to_digits(value.0, digits).into(),
        _ => node.map(|&operand| Expr::clone(operand)).into(),
    })
}

/// A quick look at an equation that is not finished, for a progress display.
pub fn preview(expr: &Expr, names: &[String]) -> String {
    let symbols: Vec<_> = names.iter().map(|name| readable_symbol(name)).collect();
    to_digits_everywhere(expr, 4).print(Syntax::Sympy, &symbols)
}
