//! Changes that make a net simpler.

use std::f64::consts::FRAC_PI_2;

use crate::network::sparse::Activation::*;
use crate::network::sparse::{Block, Exponent, Net, Power, Term};

/// The net with its trained exponents fixed: all at whole numbers, all at halves, and only those
/// that are already close to a half.
pub fn snaps(net: &Net) -> Vec<Net> {
    let snap = |(grid, reach): (f64, f64)| {
        let mut snapped = net.clone();
        snapped.for_each_term(&mut |term| {
            for exponent in term.exponents_mut().filter(|exponent| exponent.is_trained) {
                let nearest = (exponent.value / grid).round() * grid;
                if (exponent.value - nearest).abs() < reach {
                    *exponent = Exponent::fixed(nearest);
                }
            }
        });
        snapped
    };
    let mut snapped = Vec::from([(1.0, 1.0), (0.5, 1.0), (0.5, 0.08)].map(snap));
    snapped.retain(|other| other != net);
    snapped.dedup();
    snapped
}

/// Every net that is one step simpler.
pub fn prunings(net: &Net) -> Vec<Net> {
    let mut pruned = Vec::new();
    for (index, block) in net.all_blocks().into_iter().enumerate().filter(|(_, block)| block.terms.len() > 1) {
        for dropped in 0..block.terms.len() {
            let mut block = block.clone();
            block.terms.remove(dropped);
            pruned.push(net.with_block(index, block));
        }
    }
    for (index, term) in net.all_terms().into_iter().enumerate() {
        pruned.extend(simpler_terms(term).into_iter().map(|simpler| net.with_term(index, simpler)));
    }
    pruned
}

fn simpler_terms(term: &Term) -> Vec<Term> {
    let mut simpler = Vec::new();
    let mut edit = |change: &dyn Fn(&mut Term)| {
        let mut changed = term.clone();
        change(&mut changed);
        simpler.extend((changed != *term).then_some(changed));
    };
    let fix = |exponent: &mut Exponent| {
        if exponent.is_trained {
            *exponent = Exponent::fixed((2.0 * exponent.value).round() / 2.0);
        }
    };
    for k in 0..term.powers.len() {
        edit(&|term| _ = term.powers.remove(k));
        edit(&|term| fix(&mut term.powers[k].exponent));
        // Over a narrow range, any power of a column passes for the column itself.
        edit(&|term| term.powers[k] = Power::new(term.powers[k].column, Exponent::fixed(1.0)));
    }
    for k in 0..term.factors.len() {
        edit(&|term| _ = term.factors.remove(k));
        edit(&|term| fix(&mut term.factors[k].exponent));
        edit(&|term| straighten(&mut term.factors[k].block));
        edit(&|term| {
            term.weight *= drop_phase(&mut term.factors[k].block).powf(term.factors[k].exponent.value.round())
        });
    }
    simpler
}

/// Drops an activation that is nearly the identity for small arguments.
fn straighten(block: &mut Block) {
    if matches!(block.activation, Sin | Tanh | Atan | Asin | Expm1 | Log1p) {
        block.activation = Identity;
    }
}

/// Turns a wave with a phase into the nearest plain sine or cosine, and returns the sign that is left.
fn drop_phase(block: &mut Block) -> f64 {
    let phase = block.terms.iter().position(Term::is_constant);
    let (Sin | Cos, Some(phase)) = (block.activation, phase) else { return 1.0 };
    let quarters = (block.terms.remove(phase).weight / FRAC_PI_2).round() + f64::from(block.activation == Cos);
    let (activation, sign) = [(Sin, 1.0), (Cos, 1.0), (Sin, -1.0), (Cos, -1.0)][quarters.rem_euclid(4.0) as usize % 4];
    block.activation = activation;
    sign
}
