//! Grows nets where the gradient points.

use itertools::Itertools;

use crate::engine::sparse::{Attachment, Dictionary, Rows, Site};
use crate::net::Activation::Exp;
use crate::net::{Block, Exponent, Net, Term};
use crate::runtime::{EVEN, OFTEN, SELDOM, SOMETIMES};
use crate::search::tuning::growth::*;
use crate::search::vocabulary::Vocabulary;

/// What an attachment is meant to do.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Correct a trained net a little.
    Correct,
    /// Fill the gap that [`hollowed`] left.
    Refill,
}

/// Up to `count` children of each parent.
pub fn grow(
    vocabulary: &mut Vocabulary,
    parents: &[Net],
    dictionary: &Dictionary,
    rows: &Rows,
    count: usize,
    purpose: Purpose,
) -> Vec<Net> {
    if parents.is_empty() {
        return Vec::new();
    }
    let sites = parents.iter().map(|parent| vocabulary.chance.some(sites_of(parent), SITES)).collect_vec();
    let thrift = vocabulary.chance.magnitude(0.3, 4.0);
    let mut children = Vec::new();
    for (parent, mut attachments) in parents.iter().zip(dictionary.attachments(parents, &sites, thrift, rows)) {
        attachments.iter_mut().for_each(|attachment| attachment.merit *= vocabulary.chance.between(0.5, 1.0));
        attachments.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        // A first-order gain says where an atom goes but not how, so each is tried in two ways.
        let distinct =
            attachments.iter().unique_by(|attachment| (attachment.site, dictionary.atoms[attachment.atom].key()));
        for attachment in distinct.take(count / 2).flat_map(|attachment| [attachment; 2]) {
            children.push(attach(vocabulary, parent, attachment, dictionary.atoms[attachment.atom].clone(), purpose));
        }
    }
    children
}

fn attach(
    vocabulary: &mut Vocabulary,
    parent: &Net,
    &Attachment { site, step, .. }: &Attachment,
    atom: Term,
    purpose: Purpose,
) -> Net {
    let is_loose = vocabulary.chance.happens(EVEN);
    let atom =
        if is_loose && atom.factors.is_empty() && !atom.is_constant() { vocabulary.released(atom) } else { atom };
    match site {
        Site::PlusSum(index) => {
            let mut block = parent.all_blocks()[index].clone();
            let caution = if purpose == Purpose::Refill { 1.0 } else { vocabulary.chance.pick(&[1.0, 1.0, 0.1, 0.01]) };
            block.terms.push(atom * (step * caution));
            parent.with_block(index, block)
        }
        Site::TimesTerm(index) => {
            let term = parent.all_terms()[index].clone();
            parent.with_term(index, multiplied(vocabulary, term, atom, step, is_loose, purpose))
        }
        Site::TimesSum(index) => {
            let Block { activation, terms } = parent.all_blocks()[index].clone();
            let product = multiplied(vocabulary, terms.into_iter().sum(), atom, step, is_loose, purpose);
            parent.with_block(index, Block { activation, terms: vec![product] })
        }
    }
}

/// One of the forms that begin as `term * (1 + step*atom)`, or in which the atom dominates.
fn multiplied(
    vocabulary: &mut Vocabulary,
    term: Term,
    atom: Term,
    step: f64,
    is_loose: bool,
    purpose: Purpose,
) -> Term {
    let is_monomial = atom.factors.is_empty();
    if purpose == Purpose::Refill && (!is_monomial || vocabulary.chance.happens(OFTEN)) {
        return term * atom * vocabulary.chance.pick(&[step, 1.0]);
    }
    let longest = vocabulary.chance.pick(&[0.05, 0.3]);
    let small = step.clamp(-longest, longest);
    let outer = if is_loose { vocabulary.released(term.clone()) } else { term.clone() };
    match vocabulary.chance.index(20) {
        0..4 => term.clone() + term * atom * small,
        4..7 => outer * (atom * small).apply(Exp),
        7..11 if !is_monomial => outer * atom * step.signum(),
        _ => {
            let value = vocabulary.chance.pick(&[1.0, 1.0, -1.0, -1.0, -1.0, -1.0, 2.0, -2.0, 0.5, -0.5]);
            let exponent = Exponent { value, is_trained: vocabulary.chance.happens(SELDOM) };
            let weight =
                if vocabulary.chance.happens(OFTEN) { small / value } else { vocabulary.chance.pick(&[0.5, 1.0, 2.0]) };
            outer * (atom * weight + 1.0).raised(exponent) * (1.0 + weight.max(0.0)).powf(-value)
        }
    }
}

/// The net without one term, or without some of what one column gives to a term.
pub fn hollowed(vocabulary: &mut Vocabulary, net: &Net) -> Option<Net> {
    let index = if vocabulary.chance.happens(EVEN) { 0 } else { vocabulary.chance.index(net.all_blocks().len()) };
    let mut block = net.all_blocks()[index].clone();
    let mut term = block.terms.swap_remove(vocabulary.chance.index(block.terms.len()));
    if block.terms.is_empty() || !(term.is_constant() || vocabulary.chance.happens(SOMETIMES)) {
        let column = vocabulary.chance.any(Net::from(term.clone()).columns())?;
        let [drops_power, drops_blocks] = [EVEN, OFTEN].map(|odds| vocabulary.chance.happens(odds));
        term.powers.retain(|power| power.column != column || (drops_blocks && !drops_power));
        term.factors.retain(|factor| !(drops_blocks && factor.block.uses(column)));
        block.terms.push(term);
    }
    Some(net.with_block(index, block))
}

fn sites_of(net: &Net) -> Vec<Site> {
    let blocks = net.all_blocks();
    let sums = (0..blocks.len()).filter(|&index| blocks[index].terms.len() > 1).map(Site::TimesSum);
    (0..net.all_terms().len()).map(Site::TimesTerm).chain((0..blocks.len()).map(Site::PlusSum)).chain(sums).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;
    use crate::search::samples::{SCALE, reach_law, sample, vocabulary};

    #[test]
    fn growth_attaches_the_term_that_is_missing() {
        let sample = sample("x*y + 0.2*z**2/x");
        let (mut vocabulary, rows) = (vocabulary(&sample, 0), Rows::new(SCALE.on(&sample.data)));
        let (parent, dictionary) =
            (sample.net_of(&read("x*y")).unwrap(), Dictionary::new(vocabulary.atoms(&[]), &rows));
        assert!(reach_law(grow(&mut vocabulary, &[parent], &dictionary, &rows, 12, Purpose::Correct), &sample));
    }
}
