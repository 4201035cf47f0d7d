//! Small tables and nets, for the tests of the seeders and the moves.

use super::sample::Sample;
use super::vocabulary::Vocabulary;
use crate::data::Dataset;
use crate::engine::sparse::{Rows, train};
use crate::expr::samples::{names, points, read};
use crate::net::Net;
use crate::objective::Scale;
use crate::runtime::Chance;

const ROWS: usize = 96;
pub const SCALE: Scale = Scale::Relative { knee: 1.0 };
/// The logarithm of the unexplained share under which a net is the law.
const EXACT: f64 = -40.0;

/// The law on the columns that it uses, each from 0.5 to 3.
pub fn sample(law: &str) -> Sample {
    let (law, columns) = (read(law), points(0.5, 3.0, ROWS));
    let (target, count) = (law.evaluate(&columns, ROWS), law.variables().last().map_or(1, |last| last + 1));
    Sample::new(Dataset::new(names().into_iter().zip(columns).take(count), ("target", target)).unwrap())
}

pub fn vocabulary(sample: &Sample, seed: u64) -> Vocabulary<'_> {
    Vocabulary::new(sample, sample.informative.clone(), Chance::new(seed, 0))
}

/// Whether training turns one of the `nets` into the law.
pub fn reach_law(nets: Vec<Net>, sample: &Sample) -> bool {
    let nets: Vec<_> =
        nets.into_iter().map(|net| net.tidy(&sample.is_signed)).filter(|net| !net.terms.is_empty()).collect();
    let (dampings, rows) = (vec![1e-2; nets.len()], Rows::new(SCALE.on(&sample.data)));
    !nets.is_empty() && train(nets, &dampings, &rows, 40).iter().any(|trained| trained.loss < EXACT)
}
