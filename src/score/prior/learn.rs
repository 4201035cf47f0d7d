//! Counts the choices that the catalogue's laws make.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::grammar::Derivation;
use super::skeleton::Sum;
use crate::algebra::{Interval, simplify};
use crate::catalogue::{Catalogue, Law};
use crate::expr::Expr;
use crate::problem::Allowed;
use crate::runtime::{Chance, EVEN};

/// Each law is taken with this many sets of constants, since those without a fixed sign may have either.
const DRAWS: usize = 4;

/// The text of `counts.tsv`, from the built-in laws but those `left_out`.
pub fn learn_prior(left_out: &[String]) -> String {
    let mut counts = BTreeMap::<String, f64>::new();
    for (stream, law) in (0..).zip(Catalogue::built_in()).filter(|(_, law)| !left_out.contains(&law.name)) {
        let mut chance = Chance::new(0, stream);
        let forms = (0..DRAWS).flat_map(|_| forms_of(law, &mut chance)).collect_vec();
        for form in &forms {
            Derivation::run(&Sum::of(form), form.variables().len(), |choice| {
                let line = format!("{}\t{}", choice.context.join(" "), choice.outcome);
                *counts.entry(line).or_default() += (forms.len() as f64).recip();
            });
        }
    }
    let lines = counts.iter().map(|(line, count)| format!("{line}\t{count}\n")).join("");
    format!(
        "# Written by examples/learn_prior.rs: a choice and its context, its outcome, and the laws that make it.\n{lines}"
    )
}

/// With numbers for its constants: as the textbook writes it, and as gradlaw would.
fn forms_of(law: &Law, chance: &mut Chance) -> [Expr; 2] {
    let value =
        |sign: &Option<f64>| sign.unwrap_or(if chance.happens(EVEN) { 1.0 } else { -1.0 }) * chance.magnitude(0.3, 3.0);
    let values = law.signs.iter().map(value).collect_vec();
    let written = law
        .expr
        .substitute(|index| index.checked_sub(law.inputs).map_or(Expr::variable(index), |own| values[own].into()));
    [simplify(&written, &vec![Interval::around(&[0.1, 10.0]); law.inputs], &Allowed::default()), written]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_counts_are_those_of_the_catalogue() {
        assert!(super::learn_prior(&[]) == include_str!("counts.tsv"), "see examples/learn_prior.rs");
    }
}
