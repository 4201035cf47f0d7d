//! The dictionaries that seeds are picked from. Small ones succeed where large ones are too collinear.

use itertools::Itertools;

use crate::net::Activation::{Cos, Log, Sin};
use crate::net::{Net, Term};
use crate::runtime::{EVEN, OFTEN, SELDOM};
use crate::search::vocabulary::{Vocabulary, whole_monomial};

// The numbers here were tuned on textbook laws of physics and on `benches/recovery/laws/tuning.jsonl`.

/// Monomials in a dictionary.
const FEW: usize = 45;
const MANY: usize = 1200;
const WITH_WAVES: usize = 120;
const RANDOM_SIZES: [usize; 5] = [20, FEW, 90, 300, MANY];
/// Atoms in a learned one.
const LEARNED: usize = 80;
/// A larger dictionary has room for dividing by columns.
pub const LARGE: usize = 100;
/// The functions that a random recipe keeps.
const RANDOM_FUNCTIONS: [usize; 3] = [4, 12, 99];
const MOST_WAVE_COLUMNS: usize = 6;
/// So few columns leave room for products of two waves, and for powers of logarithms.
const FEW_COLUMNS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Recipe {
    FewMonomials,
    ManyMonomials,
    Waves,
    /// Of any size, and with pieces of a known net.
    Random,
    /// A few monomials times a few functions, all suggested by a known net.
    Learned,
    /// See [`products`](super::products).
    Product,
    /// See [`mixtures`](super::mixtures).
    Mixture,
    /// See [`roots`](super::roots).
    Root,
}

impl Recipe {
    /// Whether it does without known nets.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::FewMonomials | Self::ManyMonomials | Self::Waves)
    }
}

impl Vocabulary<'_> {
    /// The constant first, then monomials, then monomials times functions.
    pub fn seed_atoms(
        &mut self,
        recipe: Recipe,
        columns: &[usize],
        pieces: Vec<Term>,
        known: Option<&Net>,
    ) -> Vec<Term> {
        let size = match recipe {
            Recipe::FewMonomials => FEW,
            Recipe::ManyMonomials => MANY,
            Recipe::Waves => WITH_WAVES,
            Recipe::Learned => 2 + self.chance.index(3 * columns.len() + 3),
            Recipe::Random | Recipe::Product | Recipe::Mixture | Recipe::Root => self.chance.pick(&RANDOM_SIZES),
        };
        let is_random = recipe == Recipe::Random;
        let may_divide = if !recipe.is_plain() {
            self.chance.happens(if size > LARGE { OFTEN } else { SELDOM })
        } else {
            size > LARGE
        };
        let mut atoms = self.simplest_monomials(columns, size, may_divide);
        // The monomials that a net has found, and their squares, count as the simplest.
        let found = known.iter().flat_map(|net| net.all_terms()).map(|term| whole_monomial(term, 1.0));
        let found = found.filter(|found| !found.is_constant()).collect_vec();
        let squares = found.iter().filter(|_| is_random).map(|found| found.clone().pow(2.0));
        atoms.splice(1..1, found.iter().cloned().chain(squares));
        let mut atoms = atoms.into_iter().unique_by(Term::key).collect_vec();

        let functions = if recipe == Recipe::Waves {
            self.functions_of(columns)
        } else if is_random && self.chance.happens(SELDOM) {
            let degree = self.chance.pick(&[1, 1, 2]);
            self.logarithms(columns, degree)
        } else if is_random && self.chance.happens(OFTEN) {
            let (all, count) = (self.functions_of(columns), self.chance.pick(&RANDOM_FUNCTIONS));
            [pieces, self.chance.some(all, count)].concat()
        } else if let (Recipe::Learned, Some(known)) = (recipe, known) {
            [self.waves_like(known), self.waves_like(known), self.chance.some(pieces, 1)].concat()
        } else {
            Vec::new()
        };
        let room = if recipe == Recipe::Learned { LEARNED } else { 2 * size };
        let plain = atoms[..(room / (functions.len() + 1)).clamp(1, atoms.len())].to_vec();
        atoms.extend(functions.into_iter().cartesian_product(plain).map(|(function, monomial)| monomial * function));
        atoms
    }

    /// The sine and cosine of an argument that `known` has found, best of one of its own waves.
    fn waves_like(&mut self, known: &Net) -> Vec<Term> {
        let waves = known.all_blocks().into_iter().filter(|block| matches!(block.activation, Sin | Cos));
        let argument = match self.chance.any(waves).filter(|_| self.chance.happens(OFTEN)) {
            Some(wave) if self.chance.happens(EVEN) => {
                Some(wave.terms.iter().cloned().sum::<Term>() * self.chance.pick(&[1.0, 1.0, 2.0]))
            }
            wave => self.root_in(wave.unwrap_or(known)).map(|root| self.sample.natural(root)),
        };
        argument.iter().flat_map(|argument| [Sin, Cos].map(|wave| argument.clone().apply(wave))).collect()
    }

    fn functions_of(&self, columns: &[usize]) -> Vec<Term> {
        let mut functions = self.plain_waves(&columns[..columns.len().min(MOST_WAVE_COLUMNS)]);
        let has_room = columns.len() <= FEW_COLUMNS;
        if has_room {
            let pairs = functions.clone().into_iter().combinations_with_replacement(2);
            functions.extend(pairs.map(|pair| pair.into_iter().product::<Term>()));
        }
        [functions, self.logarithms(columns, if has_room { 3 } else { 1 })].concat()
    }

    /// Products of up to `degree` logarithms of columns.
    fn logarithms(&self, columns: &[usize], degree: usize) -> Vec<Term> {
        let logs = columns.iter().map(|&column| self.natural_column(column).apply(Log));
        (1..=degree)
            .flat_map(|count| logs.clone().combinations_with_replacement(count))
            .map(|logs| logs.into_iter().product())
            .collect()
    }
}
