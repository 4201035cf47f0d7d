//! Seeds that solve a quadratic, as the laws of equilibria do: `y**2 = y*upper + lower`, with two sparse sums.

use itertools::Itertools;

use super::SeedRows;
use super::picks::{Picks, eliminate, terms_on};
use crate::engine::sparse::{Dictionary, Regression};
use crate::net::{Net, Term};
use crate::numeric::stats::typical_size;
use crate::search::tuning::roots::*;
use crate::search::vocabulary::Vocabulary;

pub fn root_seeds(vocabulary: &mut Vocabulary, source: &SeedRows) -> Vec<Net> {
    let (columns, count) = (vocabulary.columns.clone(), vocabulary.chance.pick(&MONOMIALS));
    // The first atom may take only the first side, so the constant stands twice.
    let atoms = [vec![Term::constant(1.0)], vocabulary.simplest_monomials(&columns, count, false)].concat();
    let dictionary = Dictionary::new(atoms, source.rows);
    let (target, typical) = (source.data.target(), typical_size(source.data.target()));
    let weighted = |degree| {
        let rows = target.iter().enumerate();
        rows.map(|(row, y)| source.data.root_weight(row) * y.powi(degree) / (y.abs() + typical)).collect_vec()
    };
    let regression = Regression { goal: weighted(2), sides: vec![weighted(0), weighted(1)] };
    let steps = MOST_PICKS.min(2 * count).min(target.len() / 3).max(1);
    let pursuits = dictionary.pursue(&[&regression], steps, 0, source.rows);
    let solutions = pursuits.into_iter().flatten().flat_map(|pursuit| eliminate(pursuit, PRICES));
    solutions.flat_map(|kept| roots(&kept, &dictionary.atoms)).collect()
}

fn roots(kept: &Picks, atoms: &[Term]) -> [Net; 2] {
    let half = terms_on(1, kept, atoms).map(|term| term * 0.5).collect_vec();
    let square = half.iter().cartesian_product(&half).map(|(a, b)| a.clone() * b.clone());
    let root = square.chain(terms_on(0, kept, atoms)).sum::<Term>().pow(0.5);
    [1.0, -1.0].map(|sign| Net::sum(half.iter().cloned().chain([root.clone() * sign])))
}
