//! Simplifies expressions in an e-graph and rounds their constants. No `egg` type leaves this module.

mod bounds;
mod cost;
mod graph;
mod pattern;
mod rearrange;
mod round;
mod rules;
mod template;
#[cfg(test)]
mod tests;
mod tidy_values;

use bounds::Bounds;
pub use bounds::Interval;
pub(crate) use round::{Evidence, Fitted};
use template::Template;
pub use tidy_values::price_of_exact_numbers;
use tidy_values::to_digits;

use crate::Error;
use crate::expr::{Expr, Syntax, parse, readable_symbol};

/// The most readable form of `expr` that holds where variable `i` lies in `ranges[i]`.
/// Variables without a range may have any value.
pub fn simplify(expr: &Expr, ranges: &[Interval]) -> Expr {
    graph::cheapest(std::slice::from_ref(expr), &Bounds::new(ranges))
}

/// Simplifies an expression in sympy's syntax, assuming nothing about the signs of its variables.
///
/// ```
/// assert_eq!(gradlaw::simplify("(a + b)**2 - (a - b)**2")?, "4*a*b");
/// # Ok::<(), gradlaw::Error>(())
/// ```
pub fn simplify_text(expression: &str) -> Result<String, Error> {
    let mut names = Vec::new();
    let expr = parse(expression, &mut names)?;
    Ok(simplify(&expr, &[]).print(Syntax::Sympy, &Syntax::Sympy.symbols(&names)))
}

/// A quick look at an equation that is not finished, for a progress display.
pub fn preview(expr: &Expr, names: &[String]) -> String {
    let template = Template::open(expr, names.len());
    let symbols: Vec<_> = names.iter().map(|name| readable_symbol(name)).collect();
    template.close(|k| to_digits(template.values[k], 4).into()).print(Syntax::Sympy, &symbols)
}
