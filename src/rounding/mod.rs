//! Fits an equation's constants to the data, and rounds them as far as the data allows.

mod evidence;
mod template;
mod tidy_values;

pub use evidence::{Evidence, Fitted};
pub use template::Template;
pub use tidy_values::{Role, price_of_exact_numbers};

use crate::algebra::{Interval, simplify};
use crate::expr::Expr;

/// Simplifying can bring constants together that then round, and the other way about.
const PASSES: usize = 3;

/// Simplifies, fits, and makes constants exact or equal, in turn.
pub fn tidy_up(expr: &Expr, ranges: &[Interval], evidence: Evidence) -> Fitted {
    let mut fitted = evidence.fit(&simplify(expr, ranges, evidence.allowed));
    for _ in 0..PASSES {
        let constants = fitted.template.values.len();
        fitted = evidence.tie_exponents(evidence.make_exact(fitted));
        if fitted.template.values.len() == constants {
            break;
        }
        fitted = evidence.fit(&simplify(&fitted.expr(), ranges, evidence.allowed));
    }
    fitted
}
