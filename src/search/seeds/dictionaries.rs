//! The dictionaries that seeds are picked from. Small ones succeed where large ones are too collinear.

use itertools::Itertools;

use crate::net::Activation::{Cos, Log, Sin};
use crate::net::{Net, Term};
use crate::runtime::{EVEN, OFTEN, SELDOM};
use crate::search::tuning::dictionaries::*;
use crate::search::vocabulary::{Vocabulary, whole_monomial};

/// What a dictionary for linked seeds is filled with.
#[derive(Clone, Copy, PartialEq)]
pub enum Atoms {
    FewMonomials,
    ManyMonomials,
    Waves,
    /// Of any size, and with pieces of a known net.
    Random,
    /// A few monomials times a few functions, all suggested by a known net.
    Learned,
}

impl Atoms {
    /// Whether they take nothing from chance or from other nets.
    pub fn are_plain(self) -> bool {
        matches!(self, Self::FewMonomials | Self::ManyMonomials | Self::Waves)
    }
}

/// The constant first, then monomials, then monomials times functions.
pub fn seed_atoms(
    vocabulary: &mut Vocabulary,
    kind: Atoms,
    columns: &[usize],
    pieces: Vec<Term>,
    known: Option<&Net>,
) -> Vec<Term> {
    let size = match kind {
        Atoms::FewMonomials => FEW,
        Atoms::ManyMonomials => MANY,
        Atoms::Waves => WITH_WAVES,
        Atoms::Learned => 2 + vocabulary.chance.index(3 * columns.len() + 3),
        Atoms::Random => vocabulary.chance.pick(&RANDOM_SIZES),
    };
    let is_random = kind == Atoms::Random;
    let may_divide = if !kind.are_plain() {
        vocabulary.chance.happens(if size > LARGE { OFTEN } else { SELDOM })
    } else {
        size > LARGE
    };
    let mut atoms = vocabulary.simplest_monomials(columns, size, may_divide);
    // The monomials that a net has found, and their squares, count as the simplest.
    let found = known.iter().flat_map(|net| net.all_terms()).map(|term| whole_monomial(term, 1.0));
    let found = found.filter(|found| !found.is_constant()).collect_vec();
    let squares = found.iter().filter(|_| is_random).map(|found| found.clone().pow(2.0));
    atoms.splice(1..1, found.iter().cloned().chain(squares));
    let mut atoms = atoms.into_iter().unique_by(Term::key).collect_vec();

    let functions = if kind == Atoms::Waves {
        functions_of(vocabulary, columns)
    } else if is_random && vocabulary.chance.happens(SELDOM) {
        let degree = vocabulary.chance.pick(&[1, 1, 2]);
        logarithms(vocabulary, columns, degree)
    } else if is_random && vocabulary.chance.happens(OFTEN) {
        let (all, count) = (functions_of(vocabulary, columns), vocabulary.chance.pick(&RANDOM_FUNCTIONS));
        [pieces, vocabulary.chance.some(all, count)].concat()
    } else if let (Atoms::Learned, Some(known)) = (kind, known) {
        [waves_like(vocabulary, known), waves_like(vocabulary, known), vocabulary.chance.some(pieces, 1)].concat()
    } else {
        Vec::new()
    };
    let room = if kind == Atoms::Learned { LEARNED } else { 2 * size };
    let plain = atoms[..(room / (functions.len() + 1)).clamp(1, atoms.len())].to_vec();
    atoms.extend(functions.into_iter().cartesian_product(plain).map(|(function, monomial)| monomial * function));
    atoms
}

/// The sine and cosine of an argument that `known` has found, best of one of its own waves.
fn waves_like(vocabulary: &mut Vocabulary, known: &Net) -> Vec<Term> {
    let waves = known.all_blocks().into_iter().filter(|block| matches!(block.activation, Sin | Cos));
    let argument = match vocabulary.chance.any(waves).filter(|_| vocabulary.chance.happens(OFTEN)) {
        Some(wave) if vocabulary.chance.happens(EVEN) => {
            Some(wave.terms.iter().cloned().sum::<Term>() * vocabulary.chance.pick(&[1.0, 1.0, 2.0]))
        }
        wave => vocabulary.root_in(wave.unwrap_or(known)).map(|root| vocabulary.sample.natural(root)),
    };
    argument.iter().flat_map(|argument| [Sin, Cos].map(|wave| argument.clone().apply(wave))).collect()
}

fn functions_of(vocabulary: &Vocabulary, columns: &[usize]) -> Vec<Term> {
    let waves = vocabulary.plain_waves(&columns[..columns.len().min(MOST_WAVE_COLUMNS)]);
    [waves, logarithms(vocabulary, columns, 1)].concat()
}

/// Products of up to `degree` logarithms of columns.
fn logarithms(vocabulary: &Vocabulary, columns: &[usize], degree: usize) -> Vec<Term> {
    let logs = columns.iter().map(|&column| vocabulary.natural_column(column).apply(Log));
    (1..=degree)
        .flat_map(|count| logs.clone().combinations_with_replacement(count))
        .map(|logs| logs.into_iter().product())
        .collect()
}
