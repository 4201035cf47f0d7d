//! Seeds that are sums of like parts, such as the peaks of a spectrum or the decays of a mixture.
//!
//! Growth adds one part at a time, and a first part that has stretched over all the data leaves no hint of the second.

use itertools::Itertools;

use super::SeedRows;
use super::linked::{LOGARITHM, Link, RECIPROCAL, SUM, linearise};
use super::picks::first_picks;
use crate::engine::sparse::{Dictionary, predict};
use crate::net::Activation::Exp;
use crate::net::{Net, Term};
use crate::search::tuning::mixtures::*;
use crate::search::vocabulary::Vocabulary;
use crate::search::vocabulary::shapes::{gaussian, logistic, lorentzian};

// The numbers here were set by eye, and checked on 172 model-written laws of many fields.

/// Draws one part along a column.
type Family = fn(&mut Vocabulary, usize) -> Term;

/// Each family, with the functions of its sums that are tried.
const FAMILIES: [(Family, &[Link]); 5] = [
    (|vocabulary, column| gaussian(vocabulary.located(column, NARROW)), &[SUM]),
    (|vocabulary, column| lorentzian(vocabulary.located(column, NARROW)), &[SUM]),
    (|vocabulary, column| logistic(vocabulary.located(column, NARROW)), &[SUM]),
    (|vocabulary, column| vocabulary.located(column, ANY_WIDTH).apply(Exp), &[SUM, RECIPROCAL, LOGARITHM]),
    (|vocabulary, column| vocabulary.power_past_threshold(column), &[SUM]),
];

pub fn mixture_seeds(vocabulary: &mut Vocabulary, source: &SeedRows) -> Vec<Net> {
    let (pure, bending) = (&source.power_law.pure, source.power_law.bending(&vocabulary.columns));
    if !(1..=MOST_COLUMNS).contains(&bending.len()) || source.data.rows() < 3 * MOST_PARTS {
        return Vec::new();
    }
    let (column, divisor) = (vocabulary.chance.pick(&bending), predict(&[pure.clone().into()], source.rows).remove(0));
    let mut seeds = Vec::new();
    for (part, links) in FAMILIES {
        let atoms = [Term::constant(1.0)].into_iter().chain((0..ATOMS).map(|_| part(vocabulary, column))).collect();
        let dictionary = Dictionary::new(atoms, source.rows);
        let problems = links.iter().filter_map(|link| linearise(vocabulary, pure, &divisor, link, 1, source));
        // The constant competes with the parts, or goes first.
        for (problem, forced) in problems.collect_vec().iter().cartesian_product([0, 1]) {
            for pursuit in
                dictionary.pursue(&[&problem.regression], forced + MOST_PARTS, forced, source.rows).iter().flatten()
            {
                let solutions = (2..=pursuit.picks.len()).map(|count| first_picks(pursuit, count));
                seeds.extend(solutions.filter_map(|kept| problem.net(&kept, &dictionary.atoms)));
            }
        }
    }
    seeds
}
