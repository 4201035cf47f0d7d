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

#[cfg(test)]
mod tests {
    use super::Atoms::*;
    use super::Seeder::*;
    use super::*;
    use crate::expr::samples::read;
    use crate::search::samples::{SCALE, reach_law, sample, vocabulary};

    /// Asserts that within a few tries a seed trains into the law. The seeder may draw on a `known` net.
    fn assert_seeds(seeder: Seeder, law: &str, known: Option<&str>) {
        let sample = sample(law);
        let (data, known) = (&sample.data, known.map(|text| sample.net_of(&read(text)).unwrap()));
        let (rows, power_law) = (Rows::new(SCALE.on(data)), PowerLaw::of(data, &sample.informative, &sample).unwrap());
        let noise = (seeder == Mixture).then_some(SCALE);
        let source = SeedRows { data, rows: &rows, power_law: &power_law, known: known.as_ref(), noise };
        assert!((0..12).any(|seed| reach_law(seeder.seeds(&mut vocabulary(&sample, seed), &source), &sample)), "{law}");
    }

    #[test]
    fn few_monomials_give_a_ratio_or_a_function_of_a_polynomial() {
        assert_seeds(Linked(FewMonomials), "x*y/(1 + 0.6*x + 1.4*y)", None);
        assert_seeds(Linked(FewMonomials), "x/sqrt(1 + 0.3*y**2)", None);
    }

    #[test]
    fn many_monomials_give_sums_that_divide() {
        assert_seeds(Linked(ManyMonomials), "x**2/(y*z) - 0.7*z/x**2 + y", None);
    }

    #[test]
    fn waves_give_a_sum_with_sines() {
        assert_seeds(Linked(Waves), "x*sin(y) + 1.7*cos(x - y) + 3", None);
    }

    #[test]
    fn random_atoms_take_in_a_piece_of_a_known_net() {
        assert_seeds(Linked(Random), "y*tanh(0.8*x) + 2*y + x", Some("tanh(0.8*x)"));
    }

    #[test]
    fn learned_atoms_complete_a_known_wave() {
        assert_seeds(Linked(Learned), "y*sin(4.3*x) + x*cos(4.3*x) + 5", Some("y*sin(4.3*x)"));
    }

    #[test]
    fn a_product_finds_its_shapes_and_exponents_at_once() {
        assert_seeds(Product, "x**1.7*exp(-0.9*y)*sin(z)", None);
    }

    #[test]
    fn a_mixture_finds_two_peaks() {
        assert_seeds(Mixture, "3*exp(-9*(x - 1.1)**2) + 2*exp(-14*(x - 2.2)**2)", None);
    }

    #[test]
    fn a_root_solves_a_quadratic() {
        assert_seeds(Root, "(x + y + 2.3 - sqrt((x + y + 2.3)**2 - 4*x*y))/2", None);
    }

    #[test]
    fn additive_seeds_take_each_column_that_adds_a_little() {
        let sample = sample("9 + 0.3*x - 0.2*y + 0.1*z");
        let seeds =
            additive_seeds(&mut vocabulary(&sample, 0), &crate::net::Term::constant(1.0).into(), &sample.data, SCALE);
        assert!(reach_law(seeds, &sample));
    }
}
