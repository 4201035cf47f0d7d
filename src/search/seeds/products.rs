//! Seeds that are products: `log|y|` as a sparse sum of the logarithms of columns and of shapes.
//!
//! The regression finds every exponent at once, so a shape need only be right up to a power.

use itertools::Itertools;

use super::SeedRows;
use super::picks::{Picks, eliminate};
use crate::engine::sparse::{Dictionary, Regression, predict};
use crate::net::{Exponent, Net, Power, Term};
use crate::numeric::stats::{median, typical_size};
use crate::search::tuning::products::*;
use crate::search::vocabulary::Vocabulary;
use crate::search::vocabulary::atoms::pieces_of;

pub fn product_seeds(vocabulary: &mut Vocabulary, source: &SeedRows) -> Vec<Net> {
    let columns = source.power_law.columns().into_iter();
    let columns = columns.filter(|&column| !vocabulary.sample.has_zero[column]).map(Term::column);
    let mut atoms = [Term::constant(1.0)].into_iter().chain(columns).collect_vec();
    let forced = atoms.len();
    if 2 * (forced + PICKS) > source.data.rows() {
        return Vec::new();
    }
    atoms.extend(vocabulary.plain_waves(&vocabulary.columns));
    atoms.extend(source.known.into_iter().flat_map(pieces_of));
    atoms.extend(vocabulary.shaped_atoms(&Vec::from_iter(source.known), SHAPES));
    let dictionary = Dictionary::new(atoms, source.rows).logarithms();

    let (target, typical) = (source.data.target(), typical_size(source.data.target()));
    let logs = target.iter().map(|y| (y.abs() + f64::MIN_POSITIVE).ln()).collect_vec();
    let mut weighting = || {
        // Where the target is small, its logarithm is mostly noise.
        let floor = typical * vocabulary.chance.magnitude(1e-3, 1.0);
        let weight = |y: &f64| vocabulary.chance.magnitude(0.3, 1.0) * y.abs() / (y.abs() + floor);
        Regression::weighted(&logs, target.iter().map(weight).collect())
    };
    let regressions = (0..WEIGHTINGS).map(|_| weighting()).collect_vec();
    let pursuits = dictionary.pursue(&regressions.iter().collect_vec(), forced + PICKS, forced, source.rows);
    let solutions = pursuits.into_iter().flatten().flat_map(|pursuit| eliminate(pursuit, [0.5, 1.5]));
    let products = solutions.map(|kept| Net::from(product(&kept, &dictionary.atoms))).collect_vec();
    let ratios =
        predict(&products, source.rows).into_iter().map(|values| median(target.iter().zip(values).map(|(y, f)| y / f)));
    products.into_iter().zip(ratios).map(|(product, ratio)| Net::from(Term::from(product) * ratio)).collect()
}

fn product(kept: &Picks, atoms: &[Term]) -> Term {
    let factor = |&(_, atom, exponent): &(usize, usize, f64)| {
        let (atom, whole) = (atoms[atom].clone().with_weight(1.0), Exponent::fixed(exponent.round()));
        match atom.powers[..] {
            [Power { column, .. }] if atom.factors.is_empty() => {
                Power { column, exponent: Exponent::trained(exponent), is_odd: whole.is_odd() }.into()
            }
            _ if whole.value != 0.0 && (exponent - whole.value).abs() < REACH => atom.raised(whole),
            _ => atom.raised(Exponent::trained(exponent)),
        }
    };
    kept.iter().map(factor).product()
}
