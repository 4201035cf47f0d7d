//! The columns that one restart works with, and the random pieces that it builds from them.

pub mod atoms;
pub mod shapes;

use std::f64::consts::PI;

use itertools::Itertools;

use super::sample::Sample;
use super::tuning::vocabulary::*;
use crate::net::{Exponent, Power, Term};
use crate::runtime::{Chance, EVEN, SOMETIMES};

pub struct Vocabulary<'a> {
    pub sample: &'a Sample,
    pub columns: Vec<usize>,
    /// Products of small powers, simplest first, starting with the constant.
    pub monomials: Vec<Term>,
    pub chance: Chance,
}

impl<'a> Vocabulary<'a> {
    pub fn new(sample: &'a Sample, columns: Vec<usize>, chance: Chance) -> Self {
        let mut vocabulary = Self { sample, columns, monomials: Vec::new(), chance };
        vocabulary.monomials = vocabulary.simplest_monomials(&vocabulary.columns.clone(), MONOMIALS, true);
        vocabulary
    }

    /// Products of whole powers in the table's own units, simplest first, with ties in random order.
    pub fn simplest_monomials(&mut self, columns: &[usize], count: usize, may_divide: bool) -> Vec<Term> {
        // In tenths: a column costs 10, each further power of it 6, and dividing by it 3.
        const HIGHEST_PRICE: u32 = 64;
        let divisors = columns.iter().map(|&column| may_divide && !self.sample.has_zero[column]).collect_vec();
        let choices = columns.iter().copied().zip(divisors).collect_vec();
        let mut monomials = Vec::new();
        for price in 0..=HIGHEST_PRICE {
            let mut level = Vec::new();
            monomials_of_price(price, &choices, &mut Vec::new(), &mut level);
            monomials.extend(self.chance.some(level, count - monomials.len()));
            if monomials.len() == count {
                break;
            }
        }
        monomials.into_iter().map(|powers| self.sample.natural(Term { powers, ..1.0.into() })).collect()
    }

    pub fn column(&mut self) -> usize {
        self.chance.pick(&self.columns)
    }

    /// A column in the table's own units.
    pub fn natural_column(&self, column: usize) -> Term {
        self.sample.natural(Term::column(column))
    }

    /// Any monomial but the constant, most often a simple one.
    pub fn monomial(&mut self) -> Term {
        let reach =
            2 * self.columns.len() + (self.chance.between(0.0, 1.0).powi(4) * self.monomials.len() as f64) as usize;
        self.monomials[1 + self.chance.index(reach.min(self.monomials.len() - 1))].clone()
    }

    /// The monomial at a size that suits a function's argument: a plain one in the table's own units,
    /// or near one in ours.
    pub fn sized(&mut self, monomial: Term) -> Term {
        if self.chance.happens(EVEN) {
            self.sample.natural(monomial) * self.chance.pick(&[0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, PI, 2.0 * PI])
        } else {
            monomial.with_weight(self.chance.magnitude(0.2, 4.0))
        }
    }

    /// A column that passes zero at a random row, and rises or falls over its range by between `least` and `most`.
    pub fn located(&mut self, column: usize, (least, most): (f64, f64)) -> Term {
        let steepness = self.chance.magnitude(least, most) * self.chance.pick(&[1.0, -1.0]);
        let (low, high) = self.sample.ranges[column];
        let origin = self.chance.pick(&self.sample.data.columns()[column]);
        (Term::column(column) + -origin) * (steepness / (high - low))
    }

    /// A power of a column's distance from a threshold that lies beyond one end of its range.
    pub fn power_past_threshold(&mut self, column: usize) -> Term {
        let (low, high) = self.sample.ranges[column];
        let (edge, sign) = self.chance.pick(&[(low, 1.0), (high, -1.0)]);
        let distance = (Term::column(column) + -edge) * (sign / (high - low)) + self.chance.magnitude(0.01, 1.0);
        self.bent(distance).pow(self.chance.pick(&[1.0, 1.0, -1.0]))
    }

    /// The term with trained exponents on its columns, and with absent columns at exponent zero.
    pub fn released(&mut self, mut term: Term) -> Term {
        let Sample { is_signed, has_zero, .. } = self.sample;
        // A power of a signed column is rarely fractional, so those are mostly left alone.
        let includes_signed = self.chance.happens(SOMETIMES);
        let may_vary = |column: usize| includes_signed || !is_signed[column];
        term.powers.iter_mut().for_each(|power| power.exponent.is_trained |= may_vary(power.column));
        let is_absent = |&column: &usize| term.powers.iter().all(|power| power.column != column);
        let absent = self.columns.iter().copied().filter(|&j| may_vary(j) && !has_zero[j]).filter(is_absent);
        let newcomers = self.chance.some(absent, MOST_NEWCOMERS);
        term.powers.extend(newcomers.into_iter().map(|column| Power::new(column, Exponent::trained(0.0))));
        term
    }
}

/// The term's powers of columns, each divided by `step` and rounded to a whole number.
pub fn whole_monomial(term: &Term, step: f64) -> Term {
    let rounded = term.powers.iter().map(|power| (power.column, (power.exponent.value / step).round()));
    let kept = rounded.filter(|&(_, exponent)| (1.0..7.0).contains(&exponent.abs()));
    kept.map(|(column, exponent)| Term::column(column).pow(exponent)).product()
}

/// Appends every way to spend exactly `price` on `choices`: columns, and whether each may divide.
fn monomials_of_price(price: u32, choices: &[(usize, bool)], chosen: &mut Vec<Power>, found: &mut Vec<Vec<Power>>) {
    if price == 0 {
        return found.push(chosen.clone());
    }
    for (index, &(column, may_divide)) in choices.iter().enumerate() {
        for (sign, surcharge) in [(1.0, 0), (-1.0, 3)].into_iter().take(1 + usize::from(may_divide)) {
            for (spent, degree) in (10 + surcharge..=price).step_by(6).zip(1..) {
                chosen.push(Power::new(column, Exponent::fixed(sign * f64::from(degree))));
                monomials_of_price(price - spent, &choices[index + 1..], chosen, found);
                chosen.pop();
            }
        }
    }
}
