//! What residuals might follow, each with the chance that noise would follow it as well.
//!
//! Every chance is multiplied by the number of its kind that were tried.

use itertools::Itertools;
use nalgebra::DVector;
use statrs::function::erf::erfc;
use statrs::function::factorial::binomial;

use super::Flaw;
use super::leftover::Leftover;
use crate::data::{LeftOut, Levels};
use crate::numeric::Span;
use crate::objective::residuals::Residuals;

/// The degrees of the curves along a column, and what their least chance is multiplied by: they overlap.
const DEGREES: [usize; 6] = [1, 2, 3, 4, 6, 9];
const DISTINCT_DEGREES: f64 = 4.0;
/// Inputs beside those in use that get curves, and inputs that are multiplied with each other.
const MOST_UNUSED: usize = 10;
const MOST_CROSSED: usize = 6;
const MOST_PICKS: usize = 5;
/// From this many rows on, the likeness of neighbours is near enough to normal.
const ROWS_FOR_NEIGHBOURS: usize = 50;

/// The least chance in each family of tests that applies, and what it would mean.
pub fn chances(leftover: &Leftover, replicates: &Levels) -> Vec<(f64, Flaw)> {
    let Leftover { data, used, .. } = leftover;
    let levelled = &leftover.levelled();
    let residuals = Residuals::new(data, leftover.residuals.as_slice());
    let (suspects, others) = residuals.rank((0..data.columns().len()).filter(|column| !used.contains(column)));
    let nearby = [&used[..], &suspects].concat();
    let inputs = nearby.iter().copied().chain(others.into_iter().take(MOST_UNUSED)).collect_vec();
    let along_inputs = inputs.iter().map(|&input| (along(levelled, &data.columns()[input]), Flaw::Input(input)));
    let left_out = data.left_out().iter().map(|LeftOut { name, is_text, values }| {
        let chance = if *is_text { by_label(levelled, values) } else { along(levelled, values) };
        (chance, Flaw::LeftOut(name.clone()))
    });
    let likeness = (data.rows() >= ROWS_FOR_NEIGHBOURS && !nearby.is_empty() && replicates.repeats() == 0)
        .then(|| (erfc(residuals.likeness_of_neighbours(&nearby) / 2f64.sqrt()) / 2.0, Flaw::Pattern));
    let families = [
        (replicates.repeats() > 0).then(|| (lack_of_fit(leftover, replicates), Flaw::Replicates)),
        least(left_out, data.left_out().len()),
        least(along_inputs, data.columns().len()),
        Some((together(leftover, &inputs), Flaw::Pattern)),
        likeness,
    ];
    families.into_iter().flatten().collect()
}

fn least(chances: impl Iterator<Item = (f64, Flaw)>, tried: usize) -> Option<(f64, Flaw)> {
    chances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(chance, flaw)| (chance * tried as f64, flaw))
}

/// Against a free value at each distinct input.
fn lack_of_fit(leftover: &Leftover, levels: &Levels) -> f64 {
    let share = levels.squares_between(leftover.residuals.as_slice(), leftover.weights.as_slice());
    leftover.chance_of(share, levels.count().saturating_sub(leftover.span.rank()))
}

/// Against an offset or a factor for each label.
fn by_label(leftover: &Leftover, labels: &[f64]) -> f64 {
    let levels = Levels::of(&[labels], labels.len());
    let scaled = leftover.weights.component_mul(&unit_sized(&leftover.predicted));
    let chance = |shape: &DVector<f64>| {
        let terms = levels.count() - usize::from(leftover.span.clone().add(shape.clone()).is_none());
        leftover.chance_of(levels.squares_between(leftover.residuals.as_slice(), shape.as_slice()), terms)
    };
    2.0 * chance(&leftover.weights).min(chance(&scaled))
}

/// Against polynomials in the rank of `values`, which suit any spacing. A missing value has the middle rank.
fn along(leftover: &Leftover, values: &[f64]) -> f64 {
    let (mut span, mut share, mut least) = (leftover.span.clone(), 0.0, 1.0f64);
    for (degree, curve) in chebyshev(ranks(values)).take(DEGREES[DEGREES.len() - 1] + 1).enumerate() {
        share += span.add(curve).map_or(0.0, |new| new.dot(&leftover.residuals).powi(2));
        if DEGREES.contains(&degree) {
            least = least.min(leftover.chance_of(share, span.rank() - leftover.span.rank()));
        }
    }
    DISTINCT_DEGREES * least
}

/// Against the best few of many terms: slopes, bends and products of the inputs, and bends in the prediction.
fn together(leftover: &Leftover, inputs: &[usize]) -> f64 {
    let inputs = inputs.iter().take(MOST_CROSSED).map(|&input| ranks(&leftover.data.columns()[input])).collect_vec();
    let prediction = leftover.weights.component_mul(&unit_sized(&leftover.predicted));
    let bends = inputs.iter().flat_map(|input| chebyshev(input.clone()).skip(1).take(2));
    let products = inputs.iter().array_combinations().map(|[a, b]| a.component_mul(b));
    let shapes = bends.chain(products).chain(chebyshev(ranks(&leftover.predicted)).take(4)).collect_vec();
    let added = shapes.iter().map(|shape| shape.component_mul(&leftover.weights));
    let multiplied = shapes.iter().map(|shape| shape.component_mul(&prediction));
    let mut terms = added.chain(multiplied).map(|term| leftover.span.remainder(term.normalize())).collect_vec();

    let (count, mut share, mut least) = (terms.len() as u64, 0.0, 1.0f64);
    for picks in 1..=MOST_PICKS {
        let gain = |term: &DVector<f64>| term.dot(&leftover.residuals).powi(2) / (term.norm_squared() + 1e-12);
        let Some(best) = terms.iter().map(gain).position_max_by(f64::total_cmp) else { break };
        let best = terms.swap_remove(best);
        share += gain(&best);
        least = least.min(binomial(count, picks as u64) * leftover.chance_of(share, picks));
        let picked = Span::of([best]);
        terms = terms.into_iter().map(|term| picked.remainder(term)).collect();
    }
    least
}

/// From -1 to 1. Equal values share a rank.
fn ranks(values: &[f64]) -> DVector<f64> {
    let order = (0..values.len()).filter(|&row| !values[row].is_nan());
    let order = order.sorted_by(|&a, &b| values[a].total_cmp(&values[b])).collect_vec();
    let (mut ranks, mut before) = (DVector::zeros(values.len()), 0);
    for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
        ties.iter().for_each(|&row| ranks[row] = (2 * before + ties.len()) as f64 / order.len() as f64 - 1.0);
        before += ties.len();
    }
    ranks
}

/// The polynomials of degree 0, 1, 2 and so on.
fn chebyshev(x: DVector<f64>) -> impl Iterator<Item = DVector<f64>> {
    let first = (DVector::repeat(x.len(), 1.0), x.clone());
    let next =
        move |(last, this): &(DVector<f64>, DVector<f64>)| Some((this.clone(), this.component_mul(&x) * 2.0 - last));
    std::iter::successors(Some(first), next).map(|(polynomial, _)| polynomial)
}

/// With a largest size of one; all ones if there is none.
fn unit_sized(values: &[f64]) -> DVector<f64> {
    let values = DVector::from_column_slice(values);
    if values.amax().is_normal() { &values / values.amax() } else { values.add_scalar(1.0) }
}
