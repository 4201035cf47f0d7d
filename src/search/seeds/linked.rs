//! First nets from linear algebra: `link(y / prefactor)` as a sparse sum, or as a ratio of two.

use std::f64::consts::{FRAC_PI_2, PI};

use itertools::Itertools;

use super::dictionaries::seed_atoms;
use super::picks::{Picks, eliminate, first_picks, terms_on};
use super::{Atoms, PowerLaw, SeedRows};
use crate::engine::sparse::{Dictionary, Regression, predict};
use crate::net::Activation::{self, *};
use crate::net::{Net, Term};
use crate::numeric::stats::{median, typical_size};
use crate::runtime::{OFTEN, SELDOM};
use crate::search::tuning::dictionaries::LARGE;
use crate::search::tuning::linked::*;
use crate::search::vocabulary::Vocabulary;
use crate::search::vocabulary::atoms::pieces_of;

/// The relative change by which a link's slope is measured.
const NUDGE: f64 = 1e-4;

/// `y / prefactor` is `activation(sum)**exponent`.
pub struct Link {
    activation: Activation,
    exponent: f64,
    /// Gives the sum back.
    inverse: fn(f64) -> f64,
    /// For a link that is not free of scale: the largest size of `y / prefactor` in the table's own units.
    bound: Option<f64>,
}

const fn link(activation: Activation, exponent: f64, inverse: fn(f64) -> f64, bound: Option<f64>) -> Link {
    Link { activation, exponent, inverse, bound }
}

pub const SUM: Link = link(Identity, 1.0, |z| z, None);
pub const RECIPROCAL: Link = link(Identity, -1.0, |z| z.abs().recip(), None);
pub const LOGARITHM: Link = link(Log, 1.0, f64::exp, Some(100.0));
const LINKS: &[Link] = &[
    SUM,
    RECIPROCAL,
    link(Identity, 0.5, |z| z * z, None),
    link(Identity, -0.5, |z| (z * z).recip(), None),
    link(Exp, 1.0, f64::ln, None),
    link(Asin, 1.0, f64::sin, Some(FRAC_PI_2)),
    link(Acos, 1.0, f64::cos, Some(PI)),
    link(Atan, 1.0, f64::tan, Some(FRAC_PI_2)),
    link(Tanh, 1.0, f64::atanh, Some(1.0)),
    LOGARITHM,
    link(Expm1, -1.0, |z| z.recip().ln_1p(), Some(f64::INFINITY)),
];

/// A linear problem, and how its solution becomes a net.
pub struct Linearised {
    prefactor: Term,
    link: &'static Link,
    pub regression: Regression,
}

pub fn linked_seeds(vocabulary: &mut Vocabulary, kind: Atoms, source: &SeedRows) -> Vec<Net> {
    let mut columns = source.power_law.bending(&vocabulary.columns);
    if columns.is_empty() || (!kind.are_plain() && vocabulary.chance.happens(SELDOM)) {
        columns.clone_from(&vocabulary.columns);
    }
    let pieces = source
        .known
        .into_iter()
        .flat_map(pieces_of)
        .flat_map(|piece| [1.0, 2.0, -1.0].map(|exponent| piece.clone().pow(exponent)))
        .collect_vec();
    let prefactors = prefactors(vocabulary, kind, source.power_law, &pieces);
    let dictionary = Dictionary::new(seed_atoms(vocabulary, kind, &columns, pieces, source.known), source.rows);
    let most = if dictionary.atoms.len() > LARGE { MOST_PICKS.0 } else { MOST_PICKS.1 };
    let steps = most.min(dictionary.atoms.len()).min(source.data.rows() / 3).max(1);

    let divisors = predict(&prefactors.iter().cloned().map(Net::from).collect_vec(), source.rows);
    // With the constant in first, an atom is judged by its shape and not by its offset.
    let forced = usize::from(steps > 1 && (kind.are_plain() || vocabulary.chance.happens(OFTEN)));
    let mut seeds = Vec::new();
    for sides in [1, 2] {
        let problems = (prefactors.iter().zip(&divisors).cartesian_product(LINKS))
            .filter_map(|((prefactor, divisor), link)| linearise(vocabulary, prefactor, divisor, link, sides, source))
            .collect_vec();
        if problems.is_empty() {
            break;
        }
        let regressions = problems.iter().map(|problem| &problem.regression).collect_vec();
        for (problem, pursuit) in problems.iter().zip(dictionary.pursue(&regressions, steps, forced, source.rows)) {
            let prices = [LOW_PRICE, vocabulary.chance.between(HIGH_PRICES.0, HIGH_PRICES.1)];
            // Where the dictionary holds no exact law, its first few picks may still be a start for one.
            let opening = sides + 1 + vocabulary.chance.index(2);
            let solutions = pursuit
                .into_iter()
                .flat_map(|pursuit| [first_picks(&pursuit, opening)].into_iter().chain(eliminate(pursuit, prices)));
            seeds.extend(solutions.filter_map(|kept| problem.net(&kept, &dictionary.atoms)));
        }
    }
    seeds
}

/// What the target is divided by: the pure powers, and guesses near the power law's exponents.
fn prefactors(
    vocabulary: &mut Vocabulary,
    kind: Atoms,
    PowerLaw { product, pure }: &PowerLaw,
    pieces: &[Term],
) -> Vec<Term> {
    let mut prefactors = vec![pure.clone(), Term::constant(1.0)];
    for _ in 0..if kind == Atoms::Random { 3 } else { 2 } {
        let mut guess = pure.clone();
        for power in product.powers.iter().filter(|power| !pure.uses(power.column) && power.exponent.value.abs() < 7.0)
        {
            let exponent = (power.exponent.value + vocabulary.chance.between(-0.3, 1.3)).floor();
            guess =
                guess * Term::column(power.column).pow(if vocabulary.chance.happens(OFTEN) { exponent } else { 0.0 });
        }
        prefactors.push(guess);
    }
    prefactors.extend(vocabulary.chance.some(pieces, 2).into_iter().map(|piece| pure.clone() * piece.clone()));
    let tidy = |term: Term| {
        Net::from(term.clone().with_weight(vocabulary.sample.natural(term.monomial()).weight))
            .tidy(&vocabulary.sample.is_signed)
            .terms
            .pop()
    };
    prefactors.into_iter().filter_map(tidy).unique_by(Term::key).collect()
}

/// With two `sides`, the problem is `linked * (1 + lower sum) = upper sum`.
pub fn linearise(
    vocabulary: &Vocabulary,
    prefactor: &Term,
    divisor: &[f64],
    link: &'static Link,
    sides: usize,
    source: &SeedRows,
) -> Option<Linearised> {
    let target = source.data.target();
    let ratios = target.iter().zip(divisor).map(|(y, divisor)| y / divisor).collect_vec();
    let sign = median(ratios.iter().copied()).signum();
    let unit = if link.bound.is_some() { vocabulary.sample.target_size.recip() } else { sign * typical_size(&ratios) };
    let is_within = |z: f64| z.abs() <= link.bound.unwrap_or(f64::INFINITY) && (link.exponent == 1.0 || z > 0.0);
    let invert = |z: f64| Some((link.inverse)(z)).filter(|u| u.is_finite() && is_within(z));
    let linked = ratios.iter().map(|ratio| invert(ratio / unit)).collect_vec();
    // Noise pushes some rows out of a link's domain.
    let most_lost = if source.noise.is_some() { target.len() / 5 } else { 0 };
    if linked.iter().filter(|u| u.is_none()).count() > most_lost {
        return None;
    }
    let floor = 0.3 * typical_size(&linked.iter().flatten().copied().collect_vec());
    let weight = |row: usize| match source.noise {
        // One over the noise of the linked value.
        Some(scale) => {
            let change = invert(ratios[row] * (1.0 - NUDGE) / unit)? - linked[row]?;
            Some(scale.on(source.data).slope(row, target[row]) * (NUDGE * target[row] / change).abs())
                .filter(|w| w.is_finite())
        }
        // Errors are relative, except that those of a logarithm are so already.
        None if link.activation == Exp => Some(1.0),
        None => Some((linked[row]?.abs() + floor).recip()),
    };
    let weights = (0..target.len()).map(|row| weight(row).unwrap_or(0.0)).collect_vec();
    let goal = linked.iter().zip(&weights).map(|(u, weight)| u.unwrap_or(0.0) * weight).collect_vec();
    let lower = goal.iter().map(|value| -value).collect();
    let sides = [weights, lower].into_iter().take(sides).collect();
    Some(Linearised { prefactor: prefactor.clone() * unit, link, regression: Regression { goal, sides } })
}

impl Linearised {
    pub fn net(&self, kept: &Picks, atoms: &[Term]) -> Option<Net> {
        let side = |side| terms_on(side, kept, atoms);
        side(0).next()?;
        let ratio = side(0).sum::<Term>() * side(1).chain([1.0.into()]).sum::<Term>().pow(-1.0);
        Some((self.prefactor.clone() * ratio.apply(self.link.activation).pow(self.link.exponent)).into())
    }
}
