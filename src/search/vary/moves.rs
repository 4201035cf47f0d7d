//! Changes of structure that the gradient cannot see.

use itertools::Itertools;

use crate::net::Activation::*;
use crate::net::{Block, Exponent, Factor, Net, Power, Term};
use crate::runtime::{EVEN, OFTEN, SOMETIMES};
use crate::search::tuning::moves::*;
use crate::search::vocabulary::{Vocabulary, whole_monomial};

/// Makes a child of the first net, perhaps with pieces of the second. `None` if it does not apply.
type Move = fn(&mut Vocabulary, &Net, &Net) -> Option<Net>;

const MOVES: &[(Move, f64)] = &[
    (reshape, RESHAPE),
    (swap_activation, SWAP_ACTIVATION),
    (swap_envelope, SWAP_ENVELOPE),
    (swap_power, SWAP_POWER),
    (swap_column, SWAP_COLUMN),
    (widen_column, WIDEN_COLUMN),
    (lift_sum, LIFT_SUM),
    (split_term, SPLIT_TERM),
    (borrow, BORROW),
    (echo, ECHO),
];

pub fn mutated(vocabulary: &mut Vocabulary, net: &Net, donor: &Net) -> Option<Net> {
    const ATTEMPTS: usize = 4;
    (0..ATTEMPTS).find_map(|_| vocabulary.chance.weighted(MOVES, |&(_, weight)| weight).0(vocabulary, net, donor))
}

/// The net with a random one of its `suitable` terms changed.
fn edit_term(
    vocabulary: &mut Vocabulary,
    net: &Net,
    suitable: impl Fn(&Term) -> bool,
    change: impl FnOnce(&mut Vocabulary, Term) -> Option<Term>,
) -> Option<Net> {
    let (index, term) =
        vocabulary.chance.any(net.all_terms().into_iter().enumerate().filter(|(_, term)| suitable(term)))?;
    Some(net.with_term(index, change(vocabulary, term.clone())?))
}

/// The net with the terms of a random one of its sums, shuffled, changed.
fn edit_sum(
    vocabulary: &mut Vocabulary,
    net: &Net,
    change: impl FnOnce(&mut Vocabulary, Vec<Term>) -> Option<Vec<Term>>,
) -> Option<Net> {
    let sums = net.all_blocks().into_iter().enumerate().filter(|(_, block)| block.terms.len() > 1);
    let (index, block) = vocabulary.chance.any(sums)?;
    let terms = vocabulary.chance.some(block.terms.clone(), usize::MAX);
    Some(net.with_block(index, Block { activation: block.activation, terms: change(vocabulary, terms)? }))
}

/// A monomial of the donor's, or a random one.
fn monomial_from(vocabulary: &mut Vocabulary, donor: &Net) -> Term {
    let borrowed = whole_monomial(vocabulary.chance.pick(&donor.all_terms()), 1.0);
    if borrowed.is_constant() || vocabulary.chance.happens(EVEN) { vocabulary.monomial() } else { borrowed }
}

fn varies(term: &Term) -> bool {
    !term.is_constant()
}

/// Keeps an argument that the net has found, and tries another function of it.
fn reshape(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    let chance = &mut vocabulary.chance;
    let terms = net.all_terms();
    let is_outer = |term: &Term| net.terms.iter().any(|outer| std::ptr::eq(outer, term));
    let wants_outer = chance.happens(OFTEN);
    let hosts = terms.into_iter().enumerate().filter(|(_, term)| varies(term) && (is_outer(term) || !wants_outer));
    let (index, host) = chance.any(hosts)?;
    let mut rest = host.clone();
    // A block is three times as likely as a column to hide the argument.
    let choice = chance.index(rest.powers.len() + 3 * rest.factors.len());
    let argument = match choice.checked_sub(rest.powers.len()) {
        None => vocabulary.sized(Term::column(rest.powers.remove(choice).column)),
        Some(choice) => vocabulary.argument_in(&rest.factors.remove(choice / 3).block)?,
    };
    if vocabulary.chance.happens(OFTEN) {
        rest.factors.retain(|factor| !factor.block.columns().iter().all(|&column| argument.uses(column)));
    }
    let reshaped =
        if vocabulary.chance.happens(EVEN) { vocabulary.released(rest) } else { rest } * vocabulary.shape(argument);
    // The other outer terms may have been mere corrections.
    if !is_outer(host) || vocabulary.chance.happens(EVEN) {
        return Some(net.with_term(index, reshaped));
    }
    let offset = net.terms.iter().find(|term| term.is_constant()).filter(|_| vocabulary.chance.happens(OFTEN));
    Some(Net::sum([reshaped].into_iter().chain(offset.cloned())))
}

fn swap_activation(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    let (index, block) = vocabulary.chance.any(net.all_blocks().into_iter().enumerate().skip(1))?;
    let activation = vocabulary.chance.pick(&[Identity, Sin, Cos, Exp, Log, Tanh, Expm1, Log1p]);
    Some(net.with_block(index, Block { activation, ..block.clone() }))
}

/// `exp(u)`, `1 + u` and `(1 + u/n)**n` agree for small `u`, so one may stand for another.
fn swap_envelope(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    let whole = Net::from(Term::from(net.clone()));
    let is_envelope = |factor: &Factor| match factor.block.activation {
        Identity => factor.block.terms.len() > 1 && factor.block.terms.iter().any(Term::is_constant),
        activation => activation == Exp,
    };
    edit_term(
        vocabulary,
        &whole,
        |term| term.factors.iter().any(is_envelope),
        |vocabulary, mut term| {
            let Factor { block, exponent } =
                term.factors.remove(vocabulary.chance.any(term.factors.iter().positions(is_envelope))?);
            let (constants, rest): (Vec<_>, Vec<_>) = block.terms.into_iter().partition(Term::is_constant);
            let level = constants.first().map_or(1.0, |constant| constant.weight);
            let u = rest.into_iter().sum::<Term>() * (exponent.value / level);
            let n = vocabulary.chance.pick(&[1.0, 1.0, -1.0, -1.0, 0.5, -0.5, 2.0, 5.0, -5.0]);
            let power = (u.clone() * f64::recip(n) + 1.0).raised(Exponent { value: n, is_trained: n.abs() > 2.0 });
            let envelope =
                if block.activation != Exp && vocabulary.chance.happens(SOMETIMES) { u.apply(Exp) } else { power };
            Some(term * Term::constant(level).pow(exponent.value) * envelope)
        },
    )
}

/// A power of a column becomes another function with the same value and slope at a typical row.
fn swap_power(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    edit_term(
        vocabulary,
        net,
        |term| !term.powers.is_empty(),
        |vocabulary, mut term| {
            let Power { column, exponent, .. } = term.powers.remove(vocabulary.chance.index(term.powers.len()));
            let inner = vocabulary.chance.pick(&[1.0, 1.0, 1.0, -1.0, -1.0, 2.0]);
            let (u, slope) = (Term::column(column).pow(inner), exponent.value / inner);
            let replacement = match vocabulary.chance.index(4) {
                0 | 1 => ((u + -1.0) * slope).apply(Exp),
                2 => Term::column(column).apply(Log) * exponent.value + 1.0,
                _ => {
                    let outer = (slope.abs().floor() + 1.0).copysign(slope);
                    (u * (slope / outer) + (1.0 - slope / outer)).pow(outer)
                }
            };
            Some(term * replacement)
        },
    )
}

fn swap_column(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    edit_term(vocabulary, net, varies, |vocabulary, mut term| {
        let column = vocabulary.column();
        let old = vocabulary.chance.any(&mut term.powers)?;
        let whole = old.exponent.value.round();
        *old = Power::new(column, Exponent::fixed(if whole == 0.0 { 1.0 } else { whole }));
        Some(term)
    })
}

/// A column becomes a sum: `x` turns into `x + c` or `sqrt(x**2 + c*y**2)`, for example.
fn widen_column(vocabulary: &mut Vocabulary, net: &Net, donor: &Net) -> Option<Net> {
    edit_term(vocabulary, net, varies, |vocabulary, mut term| {
        let Power { column, exponent, .. } = term.powers.remove(vocabulary.chance.any(0..term.powers.len())?);
        let partners = [Term::constant(1.0), Term::column(vocabulary.column()), monomial_from(vocabulary, donor)];
        let chance = &mut vocabulary.chance;
        let (weight, lift) = (chance.pick(&[-0.1, 0.1, 0.3, 1.0]), chance.pick(&[1.0, 1.0, 2.0]));
        let sum = Term::column(column).pow(lift) + chance.pick(&partners).pow(lift).with_weight(weight);
        let value = exponent.value / lift * chance.pick(&[1.0, 1.0, 2.0]);
        Some(term * (sum * (1.0 + weight).recip()).raised(Exponent { value, ..exponent }))
    })
}

/// A sum becomes the root, or the reciprocal, of another.
fn lift_sum(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    edit_sum(vocabulary, net, |vocabulary, terms| {
        let exponent = vocabulary.chance.pick(&[0.5, 0.5, -1.0]);
        let lift = |term: Term| {
            let lifted = term.clone().pow(1.0 / exponent);
            Term { weight: lifted.weight.copysign(term.weight), ..lifted }
        };
        Some(vec![terms.into_iter().map(lift).sum::<Term>().pow(exponent)])
    })
}

/// A term becomes a power of the sum of two, each tilted at random.
fn split_term(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    edit_term(vocabulary, net, varies, |vocabulary, term| {
        let exponent = vocabulary.chance.pick(&[1.0, 1.0, -1.0, -1.0, 0.5, -0.5]);
        let mut tilt = vocabulary.released(Term::constant(1.0));
        tilt.exponents_mut().for_each(|exponent| exponent.value = vocabulary.chance.between(-1.2, 1.2));
        let outer = vocabulary.released(term) * tilt.clone().pow(-exponent / 2.0);
        Some(outer * ((tilt + 1.0) * 0.5).pow(exponent))
    })
}

/// Takes a term of another net, as a factor or as a small addend.
fn borrow(vocabulary: &mut Vocabulary, net: &Net, donor: &Net) -> Option<Net> {
    let piece = vocabulary.chance.any(donor.all_terms().into_iter().filter(|term| varies(term)))?.clone();
    edit_term(
        vocabulary,
        net,
        |_| true,
        |vocabulary, mut term| {
            if piece.factors.is_empty() || vocabulary.chance.happens(SOMETIMES) {
                return Some(term + piece * 0.1);
            }
            term.factors.extend(piece.factors);
            Some(term)
        },
    )
}

/// Repeats a term for other columns, as laws do for each coordinate or component.
fn echo(vocabulary: &mut Vocabulary, net: &Net, _: &Net) -> Option<Net> {
    edit_term(
        vocabulary,
        net,
        |term| !term.factors.is_empty(),
        |vocabulary, term| {
            let mut copy = Net::from(term.clone());
            let own = copy.columns();
            let others = vocabulary.columns.iter().copied().filter(|column| !own.contains(column));
            let renaming = own.iter().copied().zip(vocabulary.chance.some(others, own.len())).collect_vec();
            copy.for_each_term(&mut |term| {
                let weight = vocabulary.sample.natural(term.monomial()).weight;
                for power in &mut term.powers {
                    power.column =
                        renaming.iter().find(|(old, _)| *old == power.column).map_or(power.column, |&(_, new)| new);
                }
                term.weight *= vocabulary.sample.natural(term.monomial()).weight / weight;
                // With no columns to spare, the copy differs in its numbers, as in a sum of decays.
                if renaming.is_empty() {
                    term.weight *= vocabulary.chance.magnitude(0.3, 3.0);
                }
            });
            Some(term + Term::from(copy) * vocabulary.chance.pick(&[1.0, 0.3, -0.3]))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;
    use crate::search::samples::{reach_law, sample, vocabulary};

    /// Asserts that training does not lead from `parent` to the law, and that it does after the move.
    fn assert_leads(change: Move, [parent, donor]: [&str; 2], law: &str) {
        let sample = sample(law);
        let [parent, donor] = [parent, donor].map(|text| sample.net_of(&read(text)).unwrap());
        let mut vocabulary = vocabulary(&sample, 0);
        let children = (0..400).filter_map(|_| change(&mut vocabulary, &parent, &donor)).collect();
        assert!(!reach_law(vec![parent], &sample) && reach_law(children, &sample), "{law}");
    }

    #[test]
    fn reshaping_keeps_an_argument_and_changes_its_function() {
        assert_leads(reshape, ["1/(1 + x/y)", "1"], "exp(-0.8*x/y)");
    }

    #[test]
    fn an_activation_is_swapped() {
        assert_leads(swap_activation, ["sin(0.5*x)", "1"], "tanh(0.6*x)");
    }

    #[test]
    fn an_exponential_becomes_the_power_that_it_resembles() {
        assert_leads(swap_envelope, ["exp(-0.3*x)", "1"], "1/(1 + 0.5*x)");
    }

    #[test]
    fn a_power_becomes_a_function_of_the_same_slope() {
        assert_leads(swap_power, ["x**1.5", "1"], "exp(-2/x)");
    }

    #[test]
    fn a_column_is_swapped() {
        assert_leads(swap_column, ["x*y", "1"], "x*z");
    }

    #[test]
    fn a_column_widens_into_a_sum() {
        assert_leads(widen_column, ["1/x", "1"], "1/sqrt(x**2 + 0.4*y**2)");
    }

    #[test]
    fn a_sum_is_lifted_under_a_root() {
        assert_leads(lift_sum, ["x + y", "1"], "sqrt(x**2 + 2*y**2)");
    }

    #[test]
    fn a_term_splits_into_two_that_it_lies_between() {
        assert_leads(split_term, ["sqrt(x*y)", "1"], "x*y/(x + y)");
    }

    #[test]
    fn a_factor_is_borrowed_from_another_net() {
        assert_leads(borrow, ["x", "sin(2.9*y)"], "x*sin(3*y)");
    }

    #[test]
    fn a_term_is_echoed_for_another_column() {
        assert_leads(echo, ["exp(-x)", "1"], "exp(-x) + 0.7*exp(-1.2*y)");
    }
}
