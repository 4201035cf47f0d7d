//! Changes that make a net simpler.

use std::f64::consts::FRAC_PI_2;

use itertools::Itertools;

use crate::net::Activation::*;
use crate::net::{Block, Exponent, Factor, Net, Power, Term};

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
        if changed != *term && simpler.last() != Some(&changed) {
            simpler.push(changed);
        }
    };
    let fix = |exponent: &mut Exponent| {
        if exponent.is_trained {
            *exponent = Exponent::fixed((2.0 * exponent.value).round() / 2.0);
        }
    };
    for k in 0..term.powers.len() {
        edit(&|term| _ = term.powers.remove(k));
        // A function of the column may take over its power.
        edit(&|term| {
            let column = term.powers.remove(k).column;
            term.factors.iter_mut().for_each(|factor| factor.exponent.is_trained |= factor.block.columns() == [column]);
        });
        edit(&|term| fix(&mut term.powers[k].exponent));
        // Over a narrow range, any power of a column passes for the column itself.
        edit(&|term| term.powers[k] = Power::new(term.powers[k].column, Exponent::fixed(1.0)));
    }
    for k in 0..term.factors.len() {
        edit(&|term| _ = term.factors.remove(k));
        edit(&|term| fix(&mut term.factors[k].exponent));
        edit(&|term| merge_with_twin(term, k));
        edit(&|term| take_root(&mut term.factors[k]));
        edit(&|term| straighten(&mut term.factors[k].block));
        edit(&|term| {
            term.weight *= drop_phase(&mut term.factors[k].block).powf(term.factors[k].exponent.value.round())
        });
    }
    simpler
}

/// Lets an earlier factor of the same structure stand for factor `k` too.
fn merge_with_twin(term: &mut Term, k: usize) {
    let key = term.factors[k].block.key();
    if let Some(twin) = term.factors[..k].iter().position(|factor| factor.block.key() == key) {
        let Factor { exponent, .. } = term.factors.remove(k);
        term.factors[twin].exponent = term.factors[twin].exponent.plus(exponent);
    }
}

/// Takes a sum with cross terms, such as `x**2 + 2*x*y + y**2`, for the square of a shorter one.
fn take_root(Factor { block, exponent }: &mut Factor) {
    if block.activation != Identity || block.terms.iter().any(|term| !term.factors.is_empty()) {
        return;
    }
    let roots = block.terms.iter().map(|term| term.clone().pow(0.5)).collect_vec();
    let degree = |term: &Term, column| {
        term.powers.iter().filter(|power| power.column == column).map(|power| power.exponent.value).sum::<f64>()
    };
    let columns = block.columns();
    let cross_term = |a: &Term, b: &Term| {
        let is_cross = |term: &Term| columns.iter().all(|&j| degree(term, j) == degree(a, j) + degree(b, j));
        block.terms.iter().position(is_cross)
    };
    let crosses = roots.iter().array_combinations().filter_map(|[a, b]| cross_term(a, b)).collect_vec();
    let kept = (0..roots.len()).filter(|k| !crosses.contains(k)).map(|k| &roots[k]).collect_vec();
    if !crosses.is_empty() && !kept.is_empty() {
        let signed =
            |&root: &&Term| root.clone() * cross_term(kept[0], root).map_or(1.0, |k| block.terms[k].weight.signum());
        (block.terms, exponent.value) = (kept.iter().map(signed).collect(), 2.0 * exponent.value);
    }
}

/// Drops an activation that is nearly the identity for small arguments.
fn straighten(block: &mut Block) {
    if matches!(block.activation, Sin | Sinh | Tanh | Atan | Asin | Expm1 | Log1p) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;
    use crate::numeric::stats::to_digits;

    /// The values at (3, 1) of the prunings that have the structure of `simpler`.
    fn pruned_to(text: &str, simpler: &str) -> Vec<f64> {
        let net = |text| Net::from(Term::of(&read(text), &[1.0; 2]).unwrap()).tidy(&[false; 2]);
        let pruned = prunings(&net(text)).into_iter().map(|pruned| pruned.tidy(&[false; 2]));
        let value = |net: Net| to_digits(net.extract(&[1.0; 2], &[false; 2]).evaluate(&[[3.0], [1.0]], 1)[0], 6);
        pruned.filter(|pruned| pruned.key() == net(simpler).key()).map(value).collect()
    }

    #[test]
    fn a_square_that_was_multiplied_out_is_taken_back() {
        assert_eq!(pruned_to("1/(x**2 - 2*x*y + y**2)", "1/(x - y)**2"), [0.25]);
    }

    #[test]
    fn twin_factors_become_one() {
        assert_eq!(pruned_to("1/((x + 1)*sqrt(x + 0.9999999))", "(x + 1)**(-3/2)"), [0.125]);
    }
}
