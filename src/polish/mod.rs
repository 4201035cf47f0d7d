//! Fits an equation's constants to the data, and rounds them as far as the data allows.

mod angle;
mod digits;
mod fitter;
mod form_waves;
mod loosening;
mod origin;
mod waves;

pub use digits::Rounded;
pub use fitter::{Fitted, Fitter};
pub use loosening::Loosened;

use crate::algebra::{Interval, simplify};
use crate::expr::Expr;

/// Simplifying can bring constants together that then round, and the other way about.
const PASSES: usize = 3;

/// Simplifies, fits, and makes constants exact or equal, in turn.
pub fn tidy_up(expr: &Expr, ranges: &[Interval], fitter: Fitter) -> Fitted {
    let mut fitted = fitter.fit(&simplify(expr, ranges, fitter.allowed));
    fitted = fitter.slow_waves(fitter.straighten_waves(fitted));
    fitted = fitter.turn_phases(&fitted).unwrap_or(fitted);
    for _ in 0..PASSES {
        let constants = fitted.template.values.len();
        fitted = fitter.tie_exponents(fitter.make_exact(fitted));
        if fitted.template.values.len() == constants {
            break;
        }
        fitted = fitter.fit(&simplify(&fitted.expr(), ranges, fitter.allowed));
    }
    fitter.turn_phases(&fitted).map_or(fitted, |turned| fitter.make_exact(turned))
}
