//! The terms that growth may attach to a net.

use itertools::Itertools;

use super::shapes::{gaussian, logistic, lorentzian};
use super::{Vocabulary, whole_monomial};
use crate::net::Activation::*;
use crate::net::{Block, Exponent, Net, Power, Term};
use crate::runtime::{EVEN, SELDOM, SOMETIMES};
use crate::search::tuning::atoms::*;

impl Vocabulary<'_> {
    /// A fixed plain part, a random part, and pieces of the `known` nets.
    pub fn atoms(&mut self, known: &[&Net]) -> Vec<Term> {
        let (plainest, others) = self.monomials.split_at(PLAINEST_MONOMIALS.min(self.monomials.len()));
        let mut atoms = plainest.to_vec();
        atoms.extend(self.chance.indices(others.len(), OTHER_MONOMIALS).into_iter().map(|k| others[k].clone()));
        atoms.extend(self.plain_waves(&self.columns));
        atoms.extend(self.shaped_atoms(known, SHAPED));
        for x in self.columns.iter().map(|&column| self.natural_column(column)) {
            let (sin, cos) = (x.clone().apply(Sin), x.apply(Cos));
            let tan = sin.clone() * cos.clone().pow(-1.0);
            atoms.extend([sin.clone().pow(2.0), sin.pow(-1.0), cos.pow(-1.0), tan.clone().pow(-1.0), tan]);
        }
        known.iter().for_each(|net| self.add_pieces(net, &mut atoms));
        atoms
    }

    /// Sines and cosines of the plainest arguments, in the table's own units.
    pub fn plain_waves(&self, columns: &[usize]) -> Vec<Term> {
        let columns = columns.iter().map(|&column| self.natural_column(column)).collect_vec();
        let single = columns.iter().flat_map(|x| [x.clone(), x.clone() * 2.0]);
        let pairs = columns.iter().take(7).cloned().array_combinations();
        let paired = pairs.flat_map(|[x, y]| [x.clone() + y.clone() * -1.0, x * y]);
        single.chain(paired).flat_map(|u| [u.clone().apply(Sin), u.apply(Cos)]).collect()
    }

    /// What a periodogram looks along: simple monomials, and sums and differences of two columns.
    pub fn wave_arguments(&mut self) -> Vec<Term> {
        let columns = self.columns.iter().map(|&column| self.natural_column(column)).collect_vec();
        let sums = columns
            .into_iter()
            .array_combinations()
            .flat_map(|[x, y]| [1.0, -1.0].map(|sign| x.clone() + y.clone() * sign));
        let mut arguments = self.chance.some(sums, WAVE_ARGUMENTS / 4);
        arguments.extend(self.monomials.iter().skip(1).take(WAVE_ARGUMENTS).cloned());
        arguments
    }

    fn add_pieces(&self, net: &Net, atoms: &mut Vec<Term>) {
        atoms.extend(pieces_of(net).flat_map(|piece| [piece.clone(), piece.pow(-1.0)]));
        for monomial in net.all_terms().into_iter().map(|term| whole_monomial(term, 1.0)).filter(|m| !m.is_constant()) {
            atoms.extend([1.0, -1.0, 2.0].map(|exponent| monomial.clone().pow(exponent)));
            atoms.extend([Sin, Cos].map(|wave| self.sample.natural(monomial.clone()).apply(wave)));
        }
    }

    /// Random functions: half of arguments that the `known` nets have found, half of few columns.
    pub fn shaped_atoms(&mut self, known: &[&Net], count: usize) -> Vec<Term> {
        let mut atom = || {
            let net = self.chance.any(known).filter(|_| self.chance.happens(EVEN));
            match net.and_then(|net| self.argument_in(net)) {
                Some(argument) => self.shape(argument),
                None => self.shaped_atom(),
            }
        };
        (0..count).map(|_| atom()).collect()
    }

    /// Something that a block is a function of, as it was trained or in a plain form.
    pub fn argument_in(&mut self, block: &Block) -> Option<Term> {
        if self.chance.happens(SOMETIMES) {
            return Some(self.part_of(block)? * self.chance.pick(&[1.0, 1.0, 1.0, 0.5, 2.0]));
        }
        let root = self.root_in(block)?;
        let root = if self.chance.happens(SELDOM) { root.pow(0.5) } else { root };
        Some(self.sized(root))
    }

    /// One of the block's sums, one term of that, or the ratio of two: `x + y` is a function of `y/x`.
    fn part_of(&mut self, block: &Block) -> Option<Term> {
        let terms = &self.chance.pick(&block.all_blocks()).terms;
        if terms.len() > 1 && self.chance.happens(SOMETIMES) {
            return Some(terms.iter().cloned().sum());
        }
        match self.chance.some(terms.iter().filter(|term| !term.is_constant()), 2)[..] {
            [above, below] if self.chance.happens(EVEN) => {
                Net::from(above.clone() * below.clone().pow(-1.0)).tidy(&self.sample.is_signed).terms.pop()
            }
            ref varying => varying.first().map(|&term| term.clone()),
        }
    }

    /// A part of the block with its least exponent made one: a series in x**2, or in 1/x, stands
    /// for a function of x.
    pub fn root_in(&mut self, block: &Block) -> Option<Term> {
        let mut argument = self.part_of(block)?;
        argument.factors.retain(|factor| factor.block.activation == Identity);
        let sizes = argument.exponents_mut().map(|exponent| exponent.value.abs());
        let step = sizes.filter(|&size| size > 0.3).reduce(f64::min)? * self.chance.pick(&[1.0, 1.0, 1.0, -1.0]);
        let brackets = argument
            .factors
            .iter()
            .map(|factor| Term::from(factor.block.clone()).pow((factor.exponent.value / step).round()));
        Some(whole_monomial(&argument, step) * brackets.product::<Term>())
    }

    fn shaped_atom(&mut self) -> Term {
        let (monomial, column, other) = (self.monomial(), self.column(), self.column());
        match self.chance.index(10) {
            0..=2 => self.localised_shape(),
            3 => {
                let other = self.natural_column(other) * self.chance.pick(&[1.0, -1.0]);
                (self.natural_column(column) + other).pow(self.chance.pick(&[2.0, 1.0, -1.0]))
            }
            4 => monomial * self.natural_column(column).apply(self.chance.pick(&[Sin, Cos, Log])),
            5 if self.chance.happens(SOMETIMES) => {
                let size = Power { column, exponent: Exponent::fixed(1.0), is_odd: false };
                self.sample.natural(size.into()).apply(Log)
            }
            _ => {
                let argument = self.sized(monomial);
                self.shape(argument)
            }
        }
    }

    /// A step, peak, bend, decay or onset somewhere in the range of one column.
    fn localised_shape(&mut self) -> Term {
        let column = self.column();
        let u = self.located(column, (2.0, 25.0));
        match self.chance.index(10) {
            0 => u.apply(Tanh),
            1 => logistic(u),
            2 => gaussian(u),
            3 => lorentzian(u),
            4 => u.pow(2.0),
            5 => u.apply(Sin),
            6 => ((u * 0.5).apply(Exp) * -1.0).apply(Exp),
            7 => (u * 0.5).apply(Exp),
            _ => self.power_past_threshold(column),
        }
    }
}

/// The small blocks that a net has found.
pub fn pieces_of(net: &Net) -> impl Iterator<Item = Term> {
    net.all_blocks().into_iter().skip(1).filter(|block| block.cost() < DEAREST_PIECE).cloned().map(Term::from)
}
