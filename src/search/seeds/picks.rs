//! Turns the picks of a pursuit into sparse sums.

use itertools::Itertools;

use crate::engine::sparse::Pursuit;
use crate::net::Term;

/// The side, atom and weight of each term that is kept.
pub type Picks = Vec<(usize, usize, f64)>;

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
