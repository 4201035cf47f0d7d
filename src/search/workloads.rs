//! The search's two hot steps on typical nets, for the benches.

use itertools::Itertools;

use super::sample::Sample;
use super::vary::growth::{Purpose, grow};
use super::vocabulary::Vocabulary;
use crate::data::Dataset;
use crate::engine::Device;
use crate::engine::sparse::{Dictionary, Rows, products, train};
use crate::net::{Net, Term};
use crate::objective::Scale;
use crate::runtime::Chance;

const SCALE: Scale = Scale::Relative { knee: 1.0 };

/// Random nets of three terms, some seven trained numbers each, on a table.
pub struct Workload {
    sample: Sample,
    rows: Rows,
    nets: Vec<Net>,
    dictionary: Dictionary,
}

impl Workload {
    /// `count` nets on all the rows of `data`.
    pub fn new(data: Dataset, count: usize) -> Self {
        let sample = Sample::new(data);
        let rows = Rows::new(SCALE.on(&sample.data));
        let mut vocabulary = Vocabulary::new(&sample, sample.informative.clone(), Chance::new(0, 0));
        let terms = vocabulary.shaped_atoms(&[], 2 * count).into_iter().tuples();
        let nets = terms
            .map(|(a, b)| Net::sum([a * vocabulary.monomial(), b, Term::constant(1.0)]).tidy(&sample.is_signed))
            .collect();
        let dictionary = Dictionary::new(vocabulary.atoms(&[]), &rows);
        Self { sample, rows, nets, dictionary }
    }

    /// The same, trained on another device.
    pub fn on(self, device: Device) -> Self {
        Self { rows: Rows::on(device, SCALE.on(&self.sample.data)), ..self }
    }

    /// For each net, the products of its Jacobian's rows and its residuals, as a square matrix.
    pub fn products(&self) -> Vec<Vec<f64>> {
        products(&self.nets, &self.rows)
    }

    /// Lays the nets out, takes `steps` steps and reads them back. Returns the least loss.
    pub fn train(&self, steps: usize) -> f64 {
        let trained = train(self.nets.clone(), &vec![1e-2; self.nets.len()], &self.rows, steps);
        trained.iter().map(|trained| trained.loss).fold(f64::INFINITY, f64::min)
    }

    /// Scores the dictionary at the sites of every net. Returns the number of children.
    pub fn grow(&self) -> usize {
        let mut vocabulary = Vocabulary {
            sample: &self.sample,
            columns: self.sample.informative.clone(),
            monomials: Vec::new(),
            chance: Chance::new(0, 0),
        };
        grow(&mut vocabulary, &self.nets, &self.dictionary, &self.rows, 6, Purpose::Correct).len()
    }
}
