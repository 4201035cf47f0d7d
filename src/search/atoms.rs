//! The terms that growth may attach to a net.

use std::f64::consts::{FRAC_PI_2, TAU};

use itertools::Itertools;

use super::palette::{Palette, whole_monomial};
use crate::network::sparse::Activation::{self, *};
use crate::network::sparse::{Exponent, Net, Term};

/// How many atoms of each kind a dictionary holds.
const PLAINEST_MONOMIALS: usize = 120;
const OTHER_MONOMIALS: usize = 160;
const SHAPED: usize = 240;
const FREQUENCIES: usize = 48;
/// Blocks of known nets up to this cost become atoms.
const DEAREST_PIECE: f64 = 12.0;

impl Palette<'_> {
    /// A fixed plain part, a random part, and pieces of the `known` nets.
    pub fn atoms(&mut self, known: &[&Net]) -> Vec<Term> {
        let (plainest, others) = self.monomials.split_at(PLAINEST_MONOMIALS.min(self.monomials.len()));
        let mut atoms = plainest.to_vec();
        atoms.extend(self.chance.indices(others.len(), OTHER_MONOMIALS).into_iter().map(|k| others[k].clone()));
        atoms.extend(self.plain_waves(&self.columns));
        atoms.extend((0..SHAPED).map(|_| self.shaped_atom()));
        atoms.extend(self.comb());
        known.iter().for_each(|net| self.add_pieces(net, &mut atoms));
        atoms
    }

    /// Sines and cosines of the plainest arguments, in the table's own units.
    pub fn plain_waves(&self, columns: &[usize]) -> Vec<Term> {
        let columns = columns.iter().map(|&column| self.natural_column(column)).collect_vec();
        let single = columns.iter().flat_map(|x| [x.clone(), x.clone() * 2.0]);
        let squares = columns.iter().take(3).map(|x| x.clone().pow(2.0));
        let pairs = columns.iter().take(7).cloned().array_combinations();
        let paired = pairs.flat_map(|[x, y]| [x.clone() + y.clone() * -1.0, x * y]);
        single.chain(squares).chain(paired).flat_map(|u| [u.clone().apply(Sin), u.apply(Cos)]).collect()
    }

    /// Waves along one column at evenly spaced frequencies: a periodogram. Gradient descent finds
    /// a frequency only from within half a turn over the column's range.
    fn comb(&mut self) -> Vec<Term> {
        let column = self.column();
        let (low, high) = self.sample.ranges[column];
        let first = self.chance.pick(&[0, 0, 0, 1, 1, 2, 3]) * FREQUENCIES;
        let offset = self.chance.between(0.5, 1.5);
        let turns = (first..first + FREQUENCIES).map(|step| (step as f64 + offset) / 2.0);
        let arguments = turns.map(|turns| Term::column(column) * (TAU * turns / (high - low)));
        let phases = arguments.cartesian_product([0.1, 0.1 + FRAC_PI_2]);
        phases.map(|(argument, phase)| (argument + phase).apply(Sin)).collect()
    }

    fn add_pieces(&self, net: &Net, atoms: &mut Vec<Term>) {
        for block in net.all_blocks().into_iter().skip(1).filter(|block| block.cost() < DEAREST_PIECE) {
            atoms.extend([1.0, -1.0].map(|exponent| Term::from(block.clone()).pow(exponent)));
        }
        for monomial in net.all_terms().into_iter().map(|term| whole_monomial(term, 1.0)).filter(|m| !m.is_constant()) {
            atoms.extend([1.0, -1.0, 2.0].map(|exponent| monomial.clone().pow(exponent)));
            atoms.extend([Sin, Cos].map(|wave| self.sample.natural(monomial.clone()).apply(wave)));
        }
    }

    /// A random function of few columns.
    pub fn shaped_atom(&mut self) -> Term {
        let (monomial, column, other) = (self.monomial(), self.column(), self.column());
        match self.chance.index(10) {
            0..=2 => self.localised_shape(),
            3 => {
                let other = self.natural_column(other) * self.chance.pick(&[1.0, -1.0]);
                (self.natural_column(column) + other).pow(self.chance.pick(&[2.0, 1.0, -1.0]))
            }
            4 => monomial * self.natural_column(column).apply(self.chance.pick(&[Sin, Cos, Log])),
            5 => Term::column(column).apply(Log),
            _ => {
                let argument = self.sized(monomial);
                self.shape(argument)
            }
        }
    }

    /// A step, peak, bend or decay somewhere in the range of one column.
    fn localised_shape(&mut self) -> Term {
        let steepness = self.chance.magnitude(2.0, 25.0) * self.chance.pick(&[1.0, -1.0]);
        let u = self.shifted_column(steepness);
        match self.chance.index(7) {
            0 => u.apply(Tanh),
            1 => (u.apply(Exp) + 1.0).pow(-1.0),
            2 => (u.pow(2.0) * -0.5).apply(Exp),
            3 => (u.pow(2.0) + 1.0).pow(-1.0),
            4 => u.pow(2.0),
            5 => u.apply(Sin),
            _ => (u * 0.5).apply(Exp),
        }
    }

    /// A random function of `u`, of the kinds that laws are made of.
    pub fn shape(&mut self, u: Term) -> Term {
        let chance = &mut self.chance;
        let u_or_square = u.clone().pow(chance.pick(&[1.0, 1.0, 2.0]));
        match chance.index(12) {
            0..=2 => u.apply(chance.pick(&[Sin, Cos])),
            3 => u.apply(chance.pick::<Activation>(&[Tanh, Tanh, Asin, Atan, Log, Log1p, Log1p])),
            4 => u.apply(chance.pick(&[Sin, Sin, Cos, Cosh, Expm1])).pow(chance.pick(&[2.0, -1.0, -1.0, -2.0])),
            5 | 6 => (u_or_square * chance.pick(&[-1.0, -0.5])).apply(Exp),
            7 => (u * chance.pick(&[1.0, -1.0, -1.0])).apply(Expm1),
            8 | 9 => (u_or_square * chance.pick(&[1.0, 1.0, -0.3]) + 1.0).pow(chance.pick(&[1.0, -1.0, -1.0, 0.5, -0.5])),
            10 => (u.raised(Exponent::trained(chance.between(-3.0, 3.0))) + 1.0).pow(-1.0),
            _ => (u.clone().apply(Sin) * u.pow(-1.0)).pow(2.0),
        }
    }
}
