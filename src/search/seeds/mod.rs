//! First nets, from linear algebra.

mod additive;
mod dictionaries;
mod linked;
mod mixtures;
pub mod picks;
mod power_law;
mod products;
mod roots;

pub use additive::additive_seeds;
pub use dictionaries::Atoms;
pub use power_law::PowerLaw;

use super::vocabulary::Vocabulary;
use crate::data::Dataset;
use crate::engine::sparse::Rows;
use crate::net::Net;
use crate::objective::Scale;

#[derive(Clone, Copy, PartialEq)]
pub enum Seeder {
    /// A function of a sparse sum of these atoms, or of a ratio of two.
    Linked(Atoms),
    Product,
    Mixture,
    Root,
}

/// Where seeds come from: some rows, on the host and on the device, and what is known so far.
pub struct SeedRows<'a> {
    pub data: &'a Dataset,
    pub rows: &'a Rows,
    pub power_law: &'a PowerLaw,
    pub known: Option<&'a Net>,
    /// The scale on which the noise is even, if there is noise.
    pub noise: Option<Scale>,
}

impl Seeder {
    /// Whether it takes nothing from other nets.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Linked(atoms) if atoms.are_plain())
    }

    pub fn seeds(self, vocabulary: &mut Vocabulary, source: &SeedRows) -> Vec<Net> {
        match self {
            Self::Linked(atoms) => linked::linked_seeds(vocabulary, atoms, source),
            Self::Product => products::product_seeds(vocabulary, source),
            Self::Mixture => mixtures::mixture_seeds(vocabulary, source),
            Self::Root => roots::root_seeds(vocabulary, source),
        }
    }
}
