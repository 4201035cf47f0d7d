//! A net as a tree, with arithmetic for building one. It holds no tensors.

mod activation;
mod extract;
mod tidy;

use std::hash::BuildHasher;
use std::iter::{Product, Sum};
use std::ops::{Add, Mul};

use rustc_hash::FxBuildHasher;

pub use activation::Activation;

/// A block whose activation is the identity, and whose value is the prediction.
pub type Net = Block;

/// `activation(sum of terms)`
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub activation: Activation,
    pub terms: Vec<Term>,
}

/// `weight * powers of columns * powers of blocks`. The weight is always trained.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub weight: f64,
    pub powers: Vec<Power>,
    pub factors: Vec<Factor>,
}

/// `|column|**exponent`, times the column's sign if `is_odd`.
///
/// With the sign tracked apart, the exponent of a column of both signs can be trained too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Power {
    pub column: usize,
    pub exponent: Exponent,
    pub is_odd: bool,
}

/// `block**exponent`
#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    pub block: Block,
    pub exponent: Exponent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponent {
    pub value: f64,
    pub is_trained: bool,
}

impl Exponent {
    pub fn fixed(value: f64) -> Self {
        Self { value, is_trained: false }
    }

    pub fn trained(value: f64) -> Self {
        Self { value, is_trained: true }
    }

    pub fn is(self, value: f64) -> bool {
        self == Self::fixed(value)
    }

    pub fn is_whole(self) -> bool {
        !self.is_trained && self.value.fract() == 0.0
    }

    pub fn is_odd(self) -> bool {
        self.is_whole() && (self.value / 2.0).fract() != 0.0
    }

    pub fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, is_trained: self.is_trained || other.is_trained }
    }

    fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, is_trained: self.is_trained || other.is_trained }
    }

    /// In nodes: the commoner in known laws, the cheaper.
    fn cost(self) -> f64 {
        match self.value {
            _ if self.is_trained => 2.0,
            1.0 => 0.0,
            -1.0 | 2.0 => 0.25,
            -2.0 | 0.5 | -0.5 => 0.5,
            -3.0 | 3.0 | -4.0 | 4.0 | 1.5 | -1.5 => 1.0,
            _ if self.is_whole() && self.value.abs() < 10.0 => 1.5,
            _ => 2.5,
        }
    }

    fn key(self) -> Option<u64> {
        (!self.is_trained).then_some((self.value + 0.0).to_bits())
    }
}

impl Power {
    /// The ordinary power, which keeps the sign if the exponent is odd.
    pub fn new(column: usize, exponent: Exponent) -> Self {
        Self { column, exponent, is_odd: exponent.is_odd() }
    }

    pub fn is_ordinary(self) -> bool {
        self.is_odd == self.exponent.is_odd()
    }
}

impl Term {
    pub fn constant(weight: f64) -> Self {
        Self { weight, powers: Vec::new(), factors: Vec::new() }
    }

    pub fn column(column: usize) -> Self {
        Power::new(column, Exponent::fixed(1.0)).into()
    }

    pub fn is_constant(&self) -> bool {
        self.powers.is_empty() && self.factors.is_empty()
    }

    pub fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// The term without its blocks.
    pub fn monomial(&self) -> Self {
        Self { weight: self.weight, powers: self.powers.clone(), factors: Vec::new() }
    }

    pub fn apply(self, activation: Activation) -> Self {
        Block { activation, terms: vec![self] }.into()
    }

    pub fn pow(self, exponent: f64) -> Self {
        self.raised(Exponent::fixed(exponent))
    }

    /// A fractional power is taken of the magnitude of the weight and of each column.
    pub fn raised(mut self, exponent: Exponent) -> Self {
        let base = if exponent.is_whole() { self.weight } else { self.weight.abs() };
        self.weight = base.powf(exponent.value);
        for power in &mut self.powers {
            power.exponent = power.exponent.times(exponent);
            power.is_odd &= exponent.is_odd();
        }
        self.factors.iter_mut().for_each(|factor| factor.exponent = factor.exponent.times(exponent));
        self
    }

    pub fn exponents_mut(&mut self) -> impl Iterator<Item = &mut Exponent> {
        let of_powers = self.powers.iter_mut().map(|power| &mut power.exponent);
        of_powers.chain(self.factors.iter_mut().map(|factor| &mut factor.exponent))
    }

    /// About one for each weight, column and function.
    pub fn cost(&self) -> f64 {
        let abs_or_sign = |power: &Power| if power.is_ordinary() { 0.0 } else { 1.5 };
        let powers = self.powers.iter().map(|power| 1.0 + power.exponent.cost() + abs_or_sign(power));
        let factors = self.factors.iter().map(|factor| factor.block.cost() + factor.exponent.cost());
        1.0 + powers.chain(factors).sum::<f64>()
    }

    /// Equal for tidy terms that differ only in their trained numbers.
    pub fn key(&self) -> u64 {
        let powers = self.powers.iter().map(|power| mix((power.column, power.exponent.key(), power.is_odd)));
        let factors = self.factors.iter().map(|factor| mix((factor.block.key(), factor.exponent.key())));
        mix(powers.chain(factors).fold(1, u64::wrapping_add))
    }

    pub fn uses(&self, column: usize) -> bool {
        self.powers.iter().any(|power| power.column == column)
            || self.factors.iter().any(|factor| factor.block.uses(column))
    }
}

/// A hash whose sums do not collide, as those of a plain multiplicative hash would.
fn mix(value: impl std::hash::Hash) -> u64 {
    let hash = FxBuildHasher.hash_one((1, value));
    FxBuildHasher.hash_one(hash ^ (hash >> 29))
}

impl Block {
    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Self {
        Self { activation: Activation::Identity, terms: terms.into_iter().collect() }
    }

    pub fn cost(&self) -> f64 {
        f64::from(self.activation != Activation::Identity) + self.terms.iter().map(Term::cost).sum::<f64>()
    }

    /// Equal for tidy blocks that differ only in their trained numbers.
    pub fn key(&self) -> u64 {
        mix((self.activation, self.terms.iter().map(Term::key).fold(0, u64::wrapping_add)))
    }

    pub fn depth(&self) -> usize {
        1 + self.inner().map(Self::depth).max().unwrap_or(0)
    }

    pub fn uses(&self, column: usize) -> bool {
        self.terms.iter().any(|term| term.uses(column))
    }

    /// The columns that occur, in ascending order.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns: Vec<_> =
            self.all_terms().iter().flat_map(|term| &term.powers).map(|power| power.column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn inner(&self) -> impl Iterator<Item = &Block> {
        self.terms.iter().flat_map(|term| &term.factors).map(|factor| &factor.block)
    }

    /// This block and all under it, each before its parts.
    pub fn all_blocks(&self) -> Vec<&Block> {
        let under = self.all_terms().into_iter().flat_map(|term| &term.factors).map(|factor| &factor.block);
        [self].into_iter().chain(under).collect()
    }

    /// The terms at every depth, each before its parts.
    pub fn all_terms(&self) -> Vec<&Term> {
        fn collect<'a>(block: &'a Block, found: &mut Vec<&'a Term>) {
            for term in &block.terms {
                found.push(term);
                term.factors.iter().for_each(|factor| collect(&factor.block, found));
            }
        }
        let mut found = Vec::with_capacity(16);
        collect(self, &mut found);
        found
    }

    /// Visits the terms in the order of [`Self::all_terms`].
    pub fn for_each_term(&mut self, visit: &mut impl FnMut(&mut Term)) {
        for term in &mut self.terms {
            visit(term);
            term.factors.iter_mut().for_each(|factor| factor.block.for_each_term(visit));
        }
    }

    /// A copy in which the term with this index in [`Self::all_terms`] is replaced.
    pub fn with_term(&self, index: usize, replacement: Term) -> Self {
        let (mut copy, mut replacement, mut seen) = (self.clone(), Some(replacement), 0);
        copy.for_each_term(&mut |term| {
            if let Some(replacement) = replacement.take_if(|_| seen == index) {
                *term = replacement;
            }
            seen += 1;
        });
        copy
    }

    /// A copy in which the block with this index in [`Self::all_blocks`] is replaced.
    pub fn with_block(&self, index: usize, replacement: Block) -> Self {
        if index == 0 {
            return replacement;
        }
        let (mut copy, mut replacement, mut seen) = (self.clone(), Some(replacement), 1);
        copy.for_each_term(&mut |term| {
            for factor in &mut term.factors {
                if let Some(replacement) = replacement.take_if(|_| seen == index) {
                    factor.block = replacement;
                }
                seen += 1;
            }
        });
        copy
    }

    /// Fixes every exponent at the nearest multiple of `step`.
    pub fn fix_exponents(&mut self, step: f64) {
        self.for_each_term(&mut |term| {
            term.exponents_mut().for_each(|e| *e = Exponent::fixed((e.value / step).round() * step))
        });
    }

    pub fn trained_exponents(&self) -> usize {
        let of_term = |term: &Term| {
            let exponents = term.powers.iter().map(|power| power.exponent);
            exponents.chain(term.factors.iter().map(|factor| factor.exponent)).filter(|e| e.is_trained).count()
        };
        self.all_terms().into_iter().map(of_term).sum()
    }

    /// How many numbers training changes.
    pub fn width(&self) -> usize {
        self.all_terms().len() + self.trained_exponents()
    }
}

impl From<Power> for Term {
    fn from(power: Power) -> Self {
        Self { weight: 1.0, powers: vec![power], factors: Vec::new() }
    }
}

impl From<Factor> for Term {
    fn from(factor: Factor) -> Self {
        Self { weight: 1.0, powers: Vec::new(), factors: vec![factor] }
    }
}

impl From<Block> for Term {
    fn from(block: Block) -> Self {
        Factor { block, exponent: Exponent::fixed(1.0) }.into()
    }
}

impl From<f64> for Term {
    fn from(weight: f64) -> Self {
        Self::constant(weight)
    }
}

impl From<Term> for Block {
    fn from(term: Term) -> Self {
        Self::sum([term])
    }
}

impl<T: Into<Term>> Mul<T> for Term {
    type Output = Term;

    fn mul(mut self, other: T) -> Term {
        let other = other.into();
        self.weight *= other.weight;
        self.powers.extend(other.powers);
        self.factors.extend(other.factors);
        self
    }
}

impl<T: Into<Term>> Add<T> for Term {
    type Output = Term;

    fn add(self, other: T) -> Term {
        [self, other.into()].into_iter().sum()
    }
}

impl Sum for Term {
    fn sum<I: Iterator<Item = Term>>(terms: I) -> Term {
        Block::sum(terms).into()
    }
}

impl Product for Term {
    fn product<I: Iterator<Item = Term>>(terms: I) -> Term {
        terms.fold(Term::constant(1.0), Mul::mul)
    }
}
