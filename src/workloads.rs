//! What the benches need from inside the crate. Not part of the API.

use crate::algebra::{NAIVE_BUDGET, expand_fully, simplify_or_expand};
use crate::allowed::Allowed;
use crate::chance::Chance;
use crate::expr::{Expr, parse};
use crate::network::Device;
use crate::network::layered::Trainer;
pub use crate::network::thread_pool;
pub use crate::search::workloads::Workload;
use crate::{Dataset, Error, LayeredOptions};

/// An expression before simplification. A deep network's has no text of a sane length.
pub struct Unsimplified(Expr);

impl Unsimplified {
    /// From sympy's syntax.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Ok(Self(parse(text, &mut Vec::new())?))
    }

    /// A layered network after this many steps of training.
    pub fn layered(data: &Dataset, options: &LayeredOptions, steps: usize) -> Self {
        let columns: Vec<_> = (0..data.columns().len()).collect();
        let mut trainer = Trainer::new(data, &columns, options, 1, Device::CPU, Chance::new(0, 0));
        (0..steps).for_each(|_| trainer.step());
        Self(trainer.survivors().remove(0).expr)
    }

    /// Its size as a tree.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// The size of the e-graph's result.
    pub fn by_e_graph(&self) -> usize {
        simplify_or_expand(&self.0, &Allowed::default()).size()
    }

    /// The size of the naive simplifier's result, unless it gives up.
    pub fn naively(&self) -> Option<usize> {
        expand_fully(&self.0, NAIVE_BUDGET).map(|expr| expr.size())
    }
}
