//! First nets from linear algebra: `link(y / prefactor)` as a sparse sum, or as a ratio of two.

use std::f64::consts::{FRAC_PI_2, PI};

use itertools::Itertools;

use super::dictionaries::{LARGE, Recipe};
use super::power_law::PowerLaw;
use crate::data::Dataset;
use crate::engine::sparse::{Dictionary, Pursuit, Regression, Rows, predict};
use crate::net::Activation::{self, *};
use crate::net::{Net, Term};
use crate::numeric::stats::{median, typical_size};
use crate::objective::Scale;
use crate::runtime::{OFTEN, SELDOM};
use crate::search::vocabulary::Vocabulary;
use crate::search::vocabulary::atoms::pieces_of;

/// The relative change by which a link's slope is measured.
const NUDGE: f64 = 1e-4;
// These were tuned on textbook laws of physics and on `benches/recovery/laws/tuning.jsonl`.
/// The atoms that a pursuit picks from a large dictionary, and from a small one.
const MOST_PICKS: (usize, usize) = (16, 30);
/// What an atom must take off the loss's logarithm to stay, in the longer and in the shorter kept.
const LOW_PRICE: f64 = 0.9;
const HIGH_PRICES: (f64, f64) = (1.2, 3.0);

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

/// Where seeds come from: some rows, on the host and on the device, and what is known so far.
pub struct SeedRows<'a> {
    pub data: &'a Dataset,
    pub rows: &'a Rows,
    pub power_law: &'a PowerLaw,
    pub known: Option<&'a Net>,
    /// The scale on which the noise is even, if there is noise.
    pub noise: Option<Scale>,
}

impl Vocabulary<'_> {
    pub fn seeds(&mut self, recipe: Recipe, source: &SeedRows) -> Vec<Net> {
        match recipe {
            Recipe::Product => self.product_seeds(source),
            Recipe::Mixture => self.mixture_seeds(source),
            Recipe::Root => self.root_seeds(source),
            _ => self.linked_seeds(recipe, source),
        }
    }

    fn linked_seeds(&mut self, recipe: Recipe, source: &SeedRows) -> Vec<Net> {
        let mut columns = source.power_law.bending(&self.columns);
        if columns.is_empty() || (!recipe.is_plain() && self.chance.happens(SELDOM)) {
            columns.clone_from(&self.columns);
        }
        let pieces = source
            .known
            .into_iter()
            .flat_map(pieces_of)
            .flat_map(|piece| [1.0, 2.0, -1.0].map(|exponent| piece.clone().pow(exponent)))
            .collect_vec();
        let prefactors = self.prefactors(recipe, source.power_law, &pieces);
        let dictionary = Dictionary::new(self.seed_atoms(recipe, &columns, pieces, source.known), source.rows);
        let most = if dictionary.atoms.len() > LARGE { MOST_PICKS.0 } else { MOST_PICKS.1 };
        let steps = most.min(dictionary.atoms.len()).min(source.data.rows() / 3).max(1);

        let divisors = predict(&prefactors.iter().cloned().map(Net::from).collect_vec(), source.rows);
        // With the constant in first, an atom is judged by its shape and not by its offset.
        let forced = usize::from(steps > 1 && (recipe.is_plain() || self.chance.happens(OFTEN)));
        let mut seeds = Vec::new();
        for sides in [1, 2] {
            let problems = (prefactors.iter().zip(&divisors).cartesian_product(LINKS))
                .filter_map(|((prefactor, divisor), link)| self.linearise(prefactor, divisor, link, sides, source))
                .collect_vec();
            if problems.is_empty() {
                break;
            }
            let regressions = problems.iter().map(|problem| &problem.regression).collect_vec();
            for (problem, pursuit) in problems.iter().zip(dictionary.pursue(&regressions, steps, forced, source.rows)) {
                let prices = [LOW_PRICE, self.chance.between(HIGH_PRICES.0, HIGH_PRICES.1)];
                // Where the dictionary holds no exact law, its first few picks may still be a start for one.
                let opening = sides + 1 + self.chance.index(2);
                let solutions = pursuit
                    .into_iter()
                    .flat_map(|pursuit| [first_picks(&pursuit, opening)].into_iter().chain(eliminate(pursuit, prices)));
                seeds.extend(solutions.filter_map(|kept| problem.net(&kept, &dictionary.atoms)));
            }
        }
        seeds
    }

    /// What the target is divided by: the pure powers, and guesses near the power law's exponents.
    fn prefactors(&mut self, recipe: Recipe, PowerLaw { product, pure }: &PowerLaw, pieces: &[Term]) -> Vec<Term> {
        let mut prefactors = vec![pure.clone(), Term::constant(1.0)];
        for _ in 0..if recipe == Recipe::Random { 3 } else { 2 } {
            let mut guess = pure.clone();
            for power in
                product.powers.iter().filter(|power| !pure.uses(power.column) && power.exponent.value.abs() < 7.0)
            {
                let exponent = (power.exponent.value + self.chance.between(-0.3, 1.3)).floor();
                guess = guess * Term::column(power.column).pow(if self.chance.happens(OFTEN) { exponent } else { 0.0 });
            }
            prefactors.push(guess);
        }
        prefactors.extend(self.chance.some(pieces, 2).into_iter().map(|piece| pure.clone() * piece.clone()));
        let tidy = |term: Term| {
            Net::from(term.clone().with_weight(self.sample.natural(term.monomial()).weight))
                .tidy(&self.sample.is_signed)
                .terms
                .pop()
        };
        prefactors.into_iter().filter_map(tidy).unique_by(Term::key).collect()
    }

    /// With two `sides`, the problem is `linked * (1 + lower sum) = upper sum`.
    pub fn linearise(
        &self,
        prefactor: &Term,
        divisor: &[f64],
        link: &'static Link,
        sides: usize,
        source: &SeedRows,
    ) -> Option<Linearised> {
        let target = source.data.target();
        let ratios = target.iter().zip(divisor).map(|(y, divisor)| y / divisor).collect_vec();
        let sign = median(ratios.iter().copied()).signum();
        let unit = if link.bound.is_some() { self.sample.target_size.recip() } else { sign * typical_size(&ratios) };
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
                Some(source.data.root_weight(row) * scale.slope(target[row]) * (NUDGE * target[row] / change).abs())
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
}

/// The side, atom and weight of each term that is kept.
pub type Picks = Vec<(usize, usize, f64)>;

impl Linearised {
    pub fn net(&self, kept: &Picks, atoms: &[Term]) -> Option<Net> {
        let side = |side| terms_on(side, kept, atoms);
        side(0).next()?;
        let ratio = side(0).sum::<Term>() * side(1).chain([1.0.into()]).sum::<Term>().pow(-1.0);
        Some((self.prefactor.clone() * ratio.apply(self.link.activation).pow(self.link.exponent)).into())
    }
}

pub fn terms_on(side: usize, kept: &Picks, atoms: &[Term]) -> impl Iterator<Item = Term> {
    kept.iter().filter(move |pick| pick.0 == side).map(|&(_, atom, weight)| atoms[atom].clone() * weight)
}

pub fn first_picks(Pursuit { picks, fit, .. }: &Pursuit, count: usize) -> Picks {
    let mut fit = fit.clone();
    (count..picks.len()).rev().for_each(|dropped| fit.pin(dropped, 0.0));
    picks.iter().zip(fit.best()).take(count).map(|(&(side, atom), &weight)| (side, atom, weight)).collect()
}

/// Drops the least needed atom again and again, and returns the best stage at each price of an atom.
pub fn eliminate(Pursuit { picks, mut fit, mut loss }: Pursuit, prices: [f64; 2]) -> Vec<Picks> {
    let mut alive = (0..picks.len()).collect_vec();
    let mut stages: Vec<(f64, Picks)> = Vec::new();
    while let Some(weakest) = alive.iter().map(|&k| fit.price(k, 0.0)).position_min_by(f64::total_cmp) {
        stages.push(((loss + 1e-20).ln(), alive.iter().map(|&k| (picks[k].0, picks[k].1, fit.best()[k])).collect()));
        let dropped = alive.swap_remove(weakest);
        loss += fit.price(dropped, 0.0);
        fit.pin(dropped, 0.0);
    }
    let best_at =
        |price: f64| stages.iter().map(|(loss, kept)| loss + price * kept.len() as f64).position_min_by(f64::total_cmp);
    prices.into_iter().filter_map(best_at).dedup().map(|stage| stages[stage].1.clone()).collect()
}
