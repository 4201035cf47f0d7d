//! How likely a structure is before the data is seen: a grammar whose odds are counted in the catalogue's laws.
//!
//! After Guimerà and others, "A Bayesian machine scientist" (2020), and Bartlett, Desmond and Ferreira, "Priors for
//! symbolic regression" (2023).

mod grammar;
mod learn;
mod odds;
mod skeleton;

use std::sync::LazyLock;

use grammar::Derivation;
pub use learn::learn_prior;
use odds::Odds;
use skeleton::Sum;

use super::numbers::price_of_exact_numbers;
use crate::expr::Expr;

/// The odds that a table follows one of the catalogue's laws, and not a new one.
const CATALOGUE_ODDS: f64 = 1.0;

static ODDS: LazyLock<Odds> = LazyLock::new(|| Odds::read(include_str!("counts.tsv")));

/// The nats that it takes to write an equation down in the columns that it has, apart from the digits of its decimals.
pub fn description_length(expr: &Expr) -> f64 {
    let mut nats = price_of_exact_numbers(expr);
    let even = Derivation::run(&Sum::of(expr), expr.variables().len(), |choice| nats -= ODDS.chance(&choice).ln());
    nats + even
}

/// The prior of a function that the grammar writes in these `nats`, and that has this `share` among the catalogue's laws.
///
/// The factor that all equations have in common is left out, so an empty catalogue changes nothing.
pub fn with_catalogue(nats: f64, share: f64) -> f64 {
    if share > 0.0 { -((-nats).exp() + CATALOGUE_ODDS * share).ln() } else { nats }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;

    fn nats(text: &str) -> f64 {
        description_length(&read(text))
    }

    #[test]
    fn what_a_scientist_would_write_is_likelier_than_a_shorter_oddity() {
        assert!(nats("3.1*exp(-0.4*(x - 2.2)**2)") + 3.0 < nats("0.47/log(sin(0.379*x) + 2.09)"));
        assert!(nats("82.1/(1 + 30.2*exp(-0.4*x))") + 3.0 < nats("82.1*sqrt(tanh(0.021*x**2))"));
    }

    #[test]
    fn units_and_ways_of_writing_do_not_matter() {
        let same = [
            ["2.1*x/(x + 0.3)", "x/(0.5*x + 1.3)"],
            ["2.1*exp(-0.3*x)", "exp(1.4 - 0.7*x)"],
            ["2.1*exp(-0.3*x)", "2.1*0.8**x"],
            ["(0.3*x)**1.7", "4.2*x**0.6"],
            ["1.5*x*exp(-0.2*y)", "1.5*y*exp(-0.2*x)"],
        ];
        same.iter().for_each(|[a, b]| assert!((nats(a) - nats(b)).abs() < 1e-9, "{a} and {b}"));
    }
}
