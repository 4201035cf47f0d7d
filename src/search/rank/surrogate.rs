//! Takes the noise out of the target, so that a hundred rows say as much as all of them.
//!
//! A linear blend of many good nets and some random atoms, fitted on every row, is far too long to
//! be the law. But it lies as close to the law as the data allows, and so can stand in for the data.

use itertools::Itertools;

use crate::data::Dataset;
use crate::engine::sparse::{Dictionary, Regression, Rows};
use crate::net::{Net, Term};
use crate::numeric::stats::sum_of_squares;
use crate::objective::Scale;
use crate::runtime::EVEN;
use crate::search::seeds::picks::eliminate;
use crate::search::tuning::surrogate::*;
use crate::search::vocabulary::Vocabulary;

pub struct Surrogate {
    /// The data with the blend's values as its target.
    pub data: Dataset,
    pub residuals: Vec<f64>,
    /// The number of parts in the blend.
    pub parts: usize,
}

impl Surrogate {
    /// `nets` are the best first, and `predicted` is what the first predicts.
    pub fn new(
        data: &Dataset,
        scale: Scale,
        nets: &[Net],
        predicted: &[f64],
        vocabulary: &mut Vocabulary,
    ) -> Option<Self> {
        let best = Term::from(nets[0].clone());
        let mut atoms = nets.iter().take(MOST_NETS).cloned().map(Term::from).collect_vec();
        atoms.extend(nets[0].terms.iter().cloned());
        let mut corrections = vocabulary.monomials.iter().take(MONOMIALS).cloned().collect_vec();
        corrections.extend(vocabulary.shaped_atoms(&[&nets[0]], SHAPES));
        atoms.extend(
            corrections
                .into_iter()
                .map(|atom| if vocabulary.chance.happens(EVEN) { atom * best.clone() } else { atom }),
        );
        atoms.extend(tilts(&nets[0], vocabulary));
        atoms.extend([Term::constant(1.0), best.clone().pow(2.0), best.pow(3.0)]);
        let rows = Rows::new(scale.on(data));
        let dictionary = Dictionary::new(atoms, &rows);

        let weights = scale.on(data).slopes(predicted);
        let regression = Regression::weighted(data.target(), weights);
        let pursuit = dictionary.pursue(&[&regression], PICKS.min(dictionary.atoms.len()), 1, &rows).pop()??;
        let blend = eliminate(pursuit, [LEAST_GAIN / data.rows() as f64; 2]).pop()?;
        let values = dictionary.combine(blend.iter().map(|&(_, atom, weight)| (atom, weight)), &rows);
        let residuals = scale.on(data).residuals(&values);
        residuals.iter().all(|residual| residual.is_finite()).then(|| Self {
            data: data.clone().with_target(values),
            residuals,
            parts: blend.len(),
        })
    }

    /// The variance of the noise.
    pub fn noise(&self) -> f64 {
        sum_of_squares(&self.residuals) / (self.residuals.len() - self.parts) as f64
    }

    /// The variance by which the law itself is expected to differ from the blend.
    pub fn uncertainty(&self) -> f64 {
        self.noise() * self.parts as f64 / self.residuals.len() as f64
    }
}

/// The net with one term leaning a little on one column. These show a blend what the term lacks.
fn tilts(net: &Net, vocabulary: &mut Vocabulary) -> Vec<Term> {
    const LEAN: f64 = 0.01;
    let terms = net.all_terms();
    let pairs = vocabulary.chance.some((0..terms.len()).cartesian_product(&vocabulary.sample.informative), TILTS);
    let tilt =
        |(index, &column): (usize, _)| net.with_term(index, terms[index].clone() * (Term::column(column) * LEAN + 1.0));
    pairs.into_iter().map(|pair| tilt(pair).into()).collect()
}
