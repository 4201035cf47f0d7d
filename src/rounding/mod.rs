//! Fits an equation's constants to the data, and rounds them as far as the data allows.

mod angle;
mod digits;
mod evidence;
mod loosening;
mod origin;
mod template;
mod tidy_values;
mod waves;

pub use digits::Rounded;
pub use evidence::{Evidence, Fitted};
pub use loosening::Loosened;
pub use template::Template;
pub use tidy_values::{Role, price_of_exact_numbers};
pub use waves::waves;

use crate::algebra::{Interval, simplify};
use crate::expr::Expr;

/// Simplifying can bring constants together that then round, and the other way about.
const PASSES: usize = 3;

/// Simplifies, fits, and makes constants exact or equal, in turn.
pub fn tidy_up(expr: &Expr, ranges: &[Interval], evidence: Evidence) -> Fitted {
    let mut fitted = evidence.fit(&simplify(expr, ranges, evidence.allowed));
    fitted = evidence.slow_waves(evidence.straighten_waves(fitted));
    fitted = evidence.turn_phases(&fitted).unwrap_or(fitted);
    for _ in 0..PASSES {
        let constants = fitted.template.values.len();
        fitted = evidence.tie_exponents(evidence.make_exact(fitted));
        if fitted.template.values.len() == constants {
            break;
        }
        fitted = evidence.fit(&simplify(&fitted.expr(), ranges, evidence.allowed));
    }
    evidence.turn_phases(&fitted).map_or(fitted, |turned| evidence.make_exact(turned))
}
