//! The naive simplifier, as a baseline: substitute, expand everything, collect like terms.

use super::rearrange::multiply_out;
use crate::expr::{Expr, Node};

/// Multiplications of two terms in a whole expansion: a few seconds' work.
const MOST_WORK: usize = 1_500_000;

/// The fully expanded form. `None` once the results on the way pass `budget` nodes in all, which
/// takes little depth: a part that is used twice is expanded twice, and products multiply terms.
pub fn expand_fully(expr: &Expr, mut budget: usize) -> Option<Expr> {
    let mut work = MOST_WORK.min(budget);
    expand(expr, &mut budget, &mut work)
}

fn expand(expr: &Expr, budget: &mut usize, work: &mut usize) -> Option<Expr> {
    let mut node = expr.node().clone();
    for operand in node.operands_mut() {
        *operand = expand(operand, budget, work)?;
    }
    let terms: Vec<_> =
        Expr::from(node).terms().iter().map(|term| multiply_out(term, *budget / 16, work)).collect::<Option<_>>()?;
    let expanded = Expr::from(Node::Sum(terms));
    *budget = budget.checked_sub(expanded.size())?;
    Some(expanded)
}
