//! What every method of search is given, and what it hands on.

use crate::data::Dataset;
use crate::engine::Hardware;
use crate::expr::Expr;
use crate::objective::{Precision, Scale};
use crate::problem::{Allowed, Options};
use crate::runtime::{Deadline, Stop};

pub struct Task<'a> {
    /// A sample of the table, in random order.
    pub data: Dataset,
    pub options: &'a Options,
    pub allowed: &'a Allowed,
    pub hardware: &'a Hardware,
    /// Equations to start from.
    pub guesses: Vec<Expr>,
    /// Whether the rows may be weighed by their rounding. Weights that the user gave say all about the errors.
    pub may_weigh: bool,
    /// When to stop looking, and when to have ranked what was found.
    pub deadline: Deadline<'a>,
    pub last_deadline: Deadline<'a>,
}

impl Task<'_> {
    /// A search on other data that serves this one, within a share of the time that is left.
    pub fn side_task(&self, data: Dataset, share: f64) -> Self {
        let deadlines = [0.95 * share, share].map(|share| self.deadline.share(share));
        Self {
            data,
            guesses: Vec::new(),
            may_weigh: false,
            deadline: deadlines[0],
            last_deadline: deadlines[1],
            ..*self
        }
    }
}

/// Equations in the table's own units.
pub struct Outcome {
    /// The likeliest, best first.
    pub finalists: Vec<Expr>,
    /// Size against error, smallest first.
    pub front: Vec<Expr>,
    pub scale: Scale,
    pub stop: Stop,
    /// Whether the equations are to be printed as they are, with no refitting.
    pub is_final: bool,
}

impl Outcome {
    /// `data` with its rows weighed by their rounding, if on `sample` that is all which the likeliest equation leaves.
    pub fn weigh(&self, data: &Dataset, sample: &Dataset) -> Option<Dataset> {
        Precision::new(sample).weigh_if_explained(data, self.finalists.first()?, &self.front, self.scale)
    }
}
