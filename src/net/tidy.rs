//! Brings a net into one normal form, so that the search meets each structure under one key.

use itertools::Itertools;

use super::{Activation, Block, Exponent, Factor, Power, Term};

/// An exponential whose constant is larger has overflowed already.
const LARGEST_LOGARITHM: f64 = 300.0;

impl Block {
    /// Merges like terms and factors, dissolves trivial blocks, and fixes each inner sum's free scale.
    ///
    /// `is_signed[j]` says whether column `j` has negative values.
    pub fn tidy(self, is_signed: &[bool]) -> Block {
        let mut terms: Vec<Term> = Vec::with_capacity(self.terms.len());
        let mut add = |term: Term| {
            match terms.iter_mut().find(|known| known.powers == term.powers && known.factors == term.factors) {
                Some(like) => like.weight += term.weight,
                None => terms.push(term),
            };
        };
        for term in self.terms {
            let mut term = term.tidy(is_signed);
            match take_only_block(&mut term, Activation::Identity) {
                Some(sum) => sum.terms.into_iter().for_each(|inner| add(inner * term.weight)),
                None => add(term),
            }
        }
        terms.retain(|term| term.weight != 0.0);
        terms.sort_by_cached_key(Term::key);
        Block { activation: self.activation, terms }
    }
}

/// Takes the block out of a term that is nothing but `weight * activation(sum)`.
fn take_only_block(term: &mut Term, activation: Activation) -> Option<Block> {
    let is_alone = term.powers.is_empty() && term.factors.len() == 1;
    let only = term.factors.pop_if(|only| is_alone && only.exponent.is(1.0) && only.block.activation == activation);
    only.map(|factor| factor.block)
}

impl Term {
    fn tidy(mut self, is_signed: &[bool]) -> Term {
        let mut pending = std::mem::take(&mut self.factors);
        let mut logarithm = Vec::new();
        while let Some(Factor { block, exponent }) = pending.pop() {
            let mut block = block.tidy(is_signed);
            let mut dissolved = Term::constant(1.0);
            if block.activation == Activation::Exp {
                for mut term in block.terms.into_iter().map(|term| term * exponent.value) {
                    if term.is_constant() {
                        dissolved.weight *= term.weight.min(LARGEST_LOGARITHM).exp();
                    } else if let Some(log) = take_only_block(&mut term, Activation::Log) {
                        dissolved =
                            dissolved * Term::from(Block::sum(log.terms)).raised(Exponent::trained(term.weight));
                    } else {
                        logarithm.push(term);
                    }
                }
            } else if block.activation == Activation::Identity && block.terms.len() == 1 {
                dissolved = block.terms.remove(0).raised(exponent);
            } else if !block.terms.iter().all(Term::is_constant) {
                dissolved.weight = normalise(&mut block).powf(exponent.value);
                self.multiply_by(Factor { block, exponent });
            }
            pending.append(&mut dissolved.factors);
            self = self * dissolved;
        }
        if !logarithm.is_empty() {
            let block = Block { activation: Activation::Exp, terms: logarithm }.tidy(is_signed);
            self.factors.extend((!block.terms.is_empty()).then_some(Factor { block, exponent: Exponent::fixed(1.0) }));
        }
        self.factors.retain(|factor| !factor.exponent.is(0.0));
        merge_powers(&mut self.powers, is_signed);
        for factor in &mut self.factors {
            move_shared_powers(factor, &mut self.powers, is_signed);
        }
        self.factors.sort_by_cached_key(|factor| factor.block.key());
        self
    }

    fn multiply_by(&mut self, factor: Factor) {
        match self.factors.iter_mut().find(|known| known.block == factor.block) {
            Some(like) => like.exponent = like.exponent.plus(factor.exponent),
            None => self.factors.push(factor),
        }
    }
}

/// Divides a plain sum by its largest weight, and returns that.
fn normalise(block: &mut Block) -> f64 {
    if block.activation != Activation::Identity {
        return 1.0;
    }
    let largest = block.terms.iter().map(|term| term.weight.abs()).fold(0.0, f64::max);
    block.terms.iter_mut().for_each(|term| term.weight /= largest);
    largest
}

fn merge_powers(powers: &mut Vec<Power>, is_signed: &[bool]) {
    powers.sort_by_key(|power| power.column);
    powers.dedup_by(|next, kept| {
        let is_like = next.column == kept.column;
        if is_like {
            kept.exponent = kept.exponent.plus(next.exponent);
            kept.is_odd ^= next.is_odd;
        }
        is_like
    });
    for power in powers.iter_mut().filter(|power| !is_signed[power.column]) {
        *power = Power::new(power.column, power.exponent);
    }
    powers.retain(|power| power.is_odd || !power.exponent.is(0.0));
}

/// Turns `x*(1 + y/x)` into `(x + y)`: each column sits where it is written least.
fn move_shared_powers(factor: &mut Factor, outside: &mut Vec<Power>, is_signed: &[bool]) {
    let Factor { block, exponent } = factor;
    if block.activation != Activation::Identity || exponent.is_trained {
        return;
    }
    let columns = block.terms.iter().flat_map(|term| &term.powers).map(|power| power.column).sorted().dedup();
    for column in columns.filter(|&column| exponent.is_whole() || !is_signed[column]) {
        let fixed_exponent = |powers: &[Power]| match powers.iter().find(|power| power.column == column) {
            Some(power) => (!power.exponent.is_trained && power.is_ordinary()).then_some(power.exponent.value),
            None => Some(0.0),
        };
        let inside: Option<Vec<f64>> = block.terms.iter().map(|term| fixed_exponent(&term.powers)).collect();
        let Some((inside, outer)) = inside.zip(fixed_exponent(outside)) else { continue };
        let writing = |shift: f64| -> f64 {
            inside.iter().map(|inner| inner - shift).chain([outer + shift * exponent.value]).map(effort).sum()
        };
        let shift = [0.0].iter().chain(&inside).copied().min_by(|&a, &b| writing(a).total_cmp(&writing(b)));
        if let Some(shift) = shift.filter(|&shift| shift != 0.0 && (shift.fract() == 0.0 || !is_signed[column])) {
            let shifted = block.terms.iter_mut().map(|term| (&mut term.powers, -shift));
            for (powers, by) in shifted.chain([(&mut *outside, shift * exponent.value)]) {
                powers.push(Power::new(column, Exponent::fixed(by)));
                merge_powers(powers, is_signed);
            }
        }
    }
}

/// How much it takes to write a column with this exponent. The small parts break ties.
fn effort(exponent: f64) -> f64 {
    let is_fraction = exponent.fract() != 0.0;
    f64::from(exponent != 0.0) + f64::from(is_fraction) + 0.1 * f64::from(exponent < 0.0) + 0.01 * exponent.abs()
}
