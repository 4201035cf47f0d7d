//! Seeds for a table without a law, where many columns each add a little: stepwise regression on many rows.

use itertools::Itertools;

use super::picks::{first_picks, terms_on};
use crate::data::Dataset;
use crate::engine::sparse::{Dictionary, Regression, Rows};
use crate::net::Activation::Log;
use crate::net::{Net, Term};
use crate::objective::Scale;
use crate::search::tuning::additive::*;
use crate::search::vocabulary::Vocabulary;

/// Sums of rising length: of columns, of columns and the terms of `best`, and of functions of them too.
pub fn additive_seeds(vocabulary: &mut Vocabulary, best: &Net, data: &Dataset, scale: Scale) -> Vec<Net> {
    let data = data.head(ROWS);
    let rows = Rows::new(scale.on(&data));
    let regression = Regression::weighted(data.target(), (0..data.rows()).map(|row| data.root_weight(row)).collect());

    let columns = vocabulary.sample.informative.iter().map(|&column| Term::column(column));
    let linear = [Term::constant(1.0)].into_iter().chain(columns).collect_vec();
    let known = [linear.clone(), best.terms.clone()].concat();
    let mut curved = known.clone();
    let bends = |x: Term| [x.clone().pow(0.5), x.apply(Log)];
    curved.extend(
        vocabulary.columns.iter().filter(|&&j| !vocabulary.sample.is_signed[j]).flat_map(|&j| bends(Term::column(j))),
    );
    curved.extend(vocabulary.monomials.iter().take(MONOMIALS).cloned());
    let shaped = [curved.clone(), vocabulary.shaped_atoms(&[best], SHAPES)].concat();

    let mut seeds = Vec::new();
    for dictionary in [linear, known, curved, shaped].map(|atoms| Dictionary::new(atoms, &rows)) {
        let steps = MOST_TERMS.min(dictionary.atoms.len()).min(data.rows() / 3).max(1);
        for pursuit in dictionary.pursue(&[&regression], steps, 1, &rows).into_iter().flatten() {
            let sum = |count| Net::sum(terms_on(0, &first_picks(&pursuit, count), &dictionary.atoms));
            seeds.extend((2..=pursuit.picks.len()).map(sum));
        }
    }
    seeds
}
