//! Lays nets out side by side with no padding: all their blocks at one depth form one layer.

use std::cmp::Reverse;

use itertools::Itertools;
use ordered_float::OrderedFloat;
use tch::Tensor;

use super::Rows;
use crate::net::{Activation, Block, Exponent, Net, Power};

/// Index tensors that wire a batch. Terms are numbered layer by layer, and so are blocks.
pub struct Wiring {
    /// The roots come first.
    pub layers: Vec<Layer>,
    /// `[nets, width]`: each net's trained numbers, padded with zeros. A slot indexes them flat.
    pub numbers: Tensor,
    /// `[nets, width]`
    pub is_exponent: Tensor,
    /// `[nets, width, width]`: one for a weight and an exponent of its term, or a weight of its exponential.
    pub exponential_pairs: Tensor,
    /// `[terms]`
    pub weight_slots: Tensor,
    /// `[terms, columns in use]`, zero where trained.
    pub fixed_exponents: Tensor,
    /// `[terms, columns in use]`
    pub is_odd: Tensor,
    pub columns_in_use: Tensor,
    pub loose: LoosePowers,
    /// For each trained exponent, those of columns first: the term that it is part of.
    pub exponent_terms: Tensor,
    /// `[nets * (width + 1)]`: where each net's Jacobian and residuals lie in a table that holds
    /// a row for each weight, each trained exponent, each net's residuals, and padding.
    pub table_rows: Tensor,
    /// The number of each term, net by net in the order of [`Block::all_terms`].
    pub term_numbers: Vec<usize>,
    /// The number of each block, net by net in the order of [`Block::all_blocks`].
    pub block_numbers: Vec<usize>,
}

pub struct Layer {
    /// The blocks of the next layer: each term's first, each term's second, and so on. Terms with
    /// more blocks come first, so each of these lists serves the first so many terms.
    pub factors: Vec<Tensor>,
    /// `[terms]`: the block that sums each.
    pub block_of_term: Tensor,
    /// `[blocks]`: the term of the layer above that each is a factor of.
    pub parents: Tensor,
    /// `[blocks, 1]`, one where trained.
    pub fixed_exponents: Tensor,
    pub activations: Vec<Run<Activation>>,
    pub raises: Vec<Run<Raise>>,
}

impl Layer {
    pub fn blocks(&self) -> i64 {
        self.parents.size()[0]
    }
}

/// Adjacent blocks that one operation serves.
pub struct Run<Operation> {
    pub blocks: i64,
    pub operation: Operation,
}

pub enum Raise {
    Fixed(f64),
    /// `[blocks, 1]`: the slots of the exponents.
    Trained(Tensor),
}

/// The trained exponents of columns. Terms without one need their powers computed only once.
pub struct LoosePowers {
    pub terms: Tensor,
    /// For each exponent: its slot, its column, and its flat place in `[loose terms, columns in use]`.
    pub slots: Tensor,
    pub columns: Tensor,
    pub places: Tensor,
}

/// A number's net, and its index among that net's.
type Slot = (usize, usize);

struct TermRecord<'a> {
    depth: usize,
    block: usize,
    weight: Slot,
    /// The trained exponents of these follow the weight.
    powers: &'a [Power],
    /// Its blocks have consecutive records.
    factors: std::ops::Range<usize>,
}

struct BlockRecord {
    depth: usize,
    activation: Activation,
    exponent: Exponent,
    /// The term above; for a root, any.
    parent: usize,
    /// The slot of a trained exponent.
    trained: Option<Slot>,
}

impl BlockRecord {
    fn fixed_exponent(&self) -> Option<OrderedFloat<f64>> {
        (!self.exponent.is_trained).then_some(self.exponent.value.into())
    }
}

/// Every term, block and trained number, in the order of a walk through the nets.
#[derive(Default)]
struct Records<'a> {
    terms: Vec<TermRecord<'a>>,
    blocks: Vec<BlockRecord>,
    /// For each net: its numbers, and whether each is an exponent.
    numbers: Vec<Vec<(f64, bool)>>,
}

impl<'a> Records<'a> {
    fn of(nets: &'a [Net]) -> Self {
        let mut records = Self::default();
        for net in nets {
            let root = BlockRecord {
                depth: 0,
                activation: net.activation,
                exponent: Exponent::fixed(1.0),
                parent: 0,
                trained: None,
            };
            records.numbers.push(Vec::with_capacity(16));
            records.blocks.push(root);
            records.walk(net, records.blocks.len() - 1);
        }
        records
    }

    fn walk(&mut self, block: &'a Block, id: usize) {
        let depth = self.blocks[id].depth;
        for term in &block.terms {
            let weight = self.number(term.weight, false);
            for power in term.powers.iter().filter(|power| power.exponent.is_trained) {
                self.number(power.exponent.value, true);
            }
            let factors = self.blocks.len()..self.blocks.len() + term.factors.len();
            for factor in &term.factors {
                let (activation, exponent) = (factor.block.activation, factor.exponent);
                let trained = exponent.is_trained.then(|| self.number(exponent.value, true));
                self.blocks.push(BlockRecord {
                    depth: depth + 1,
                    activation,
                    exponent,
                    parent: self.terms.len(),
                    trained,
                });
            }
            self.terms.push(TermRecord { depth, block: id, weight, powers: &term.powers, factors: factors.clone() });
            term.factors.iter().zip(factors).for_each(|(factor, id)| self.walk(&factor.block, id));
        }
    }

    fn number(&mut self, value: f64, is_exponent: bool) -> Slot {
        let net = self.numbers.len() - 1;
        self.numbers[net].push((value, is_exponent));
        (net, self.numbers[net].len() - 1)
    }
}

/// Puts trained numbers back into a net, in the order in which a [`Wiring`] holds them.
pub fn set_numbers(net: &mut Net, numbers: &[f64]) {
    let mut numbers = numbers.iter().copied();
    let mut next = || numbers.next().expect("the batch is as wide as its widest net");
    net.for_each_term(&mut |term| {
        term.weight = next();
        term.exponents_mut().filter(|exponent| exponent.is_trained).for_each(|exponent| exponent.value = next());
    });
}

impl Wiring {
    pub fn new(nets: &[Net], rows: &Rows) -> Self {
        let device = rows.device;
        let Records { terms, blocks, numbers } = Records::of(nets);
        let width = numbers.iter().map(Vec::len).max().unwrap_or(0);
        let flat = |(net, index): Slot| net * width + index;
        let padded = |part: fn(&(f64, bool)) -> f64| {
            let values = numbers.iter().flat_map(|own| own.iter().map(part).pad_using(width, |_| 0.0));
            device.values(&values.collect_vec()).view([nets.len() as i64, width as i64])
        };

        let (term_order, term_numbers) = arrange(&terms, |term| (term.depth, Reverse(term.factors.len())));
        let (block_order, block_numbers) =
            arrange(&blocks, |block| (block.depth, block.activation, block.fixed_exponent()));
        let (mut layers, mut first_block) = (Vec::new(), 0);
        let terms_by_depth = term_order.chunk_by(|a, b| a.depth == b.depth);
        for (terms, blocks) in terms_by_depth.zip(block_order.chunk_by(|a, b| a.depth == b.depth)) {
            let next_block = first_block + blocks.len();
            let first_above = term_order.partition_point(|term| term.depth + 1 < blocks[0].depth);
            let at_rank = |rank| {
                let ids = terms.iter().map_while(|term| term.factors.clone().nth(rank));
                device.indices(ids.map(|id| block_numbers[id] - next_block))
            };
            let activation = |run: &[&BlockRecord]| Run { blocks: run.len() as i64, operation: run[0].activation };
            let raise = |run: &[&BlockRecord]| Run {
                blocks: run.len() as i64,
                operation: match run[0].fixed_exponent() {
                    Some(exponent) => Raise::Fixed(exponent.0),
                    None => Raise::Trained(
                        device.indices(run.iter().flat_map(|block| block.trained).map(flat)).unsqueeze(1),
                    ),
                },
            };
            let exponents = blocks.iter().map(|block| block.fixed_exponent().map_or(1.0, f64::from)).collect_vec();
            layers.push(Layer {
                factors: (0..terms[0].factors.len()).map(at_rank).collect(),
                block_of_term: device.indices(terms.iter().map(|term| block_numbers[term.block] - first_block)),
                parents: device.indices(blocks.iter().map(|block| term_numbers[block.parent] - first_above)),
                fixed_exponents: device.values(&exponents).unsqueeze(1),
                activations: blocks.chunk_by(|a, b| a.activation == b.activation).map(activation).collect(),
                raises: blocks.chunk_by(|a, b| a.fixed_exponent() == b.fixed_exponent()).map(raise).collect(),
            });
            first_block = next_block;
        }

        let in_use = terms.iter().flat_map(|term| term.powers).map(|power| power.column).sorted().dedup().collect_vec();
        let place = |row: usize, power: &Power| row * in_use.len() + in_use.partition_point(|&j| j < power.column);
        let by_column = |part: fn(&Power) -> f64| {
            let mut matrix = vec![0.0; terms.len() * in_use.len()];
            for (row, term) in term_order.iter().enumerate() {
                term.powers.iter().for_each(|power| matrix[place(row, power)] += part(power));
            }
            device.values(&matrix).view([terms.len() as i64, in_use.len() as i64])
        };

        let is_loose = |&number: &usize| term_order[number].powers.iter().any(|power| power.exponent.is_trained);
        let loose_terms = (0..terms.len()).filter(is_loose).collect_vec();
        let (mut exponents, mut loose_powers) = (Vec::new(), Vec::new());
        for (row, &number) in loose_terms.iter().enumerate() {
            let TermRecord { powers, weight: (net, first), .. } = *term_order[number];
            for (power, index) in powers.iter().filter(|power| power.exponent.is_trained).zip(first + 1..) {
                exponents.push((number, (net, index)));
                loose_powers.push((place(row, power), power.column));
            }
        }
        let loose = LoosePowers {
            terms: device.indices(loose_terms),
            slots: device.indices(exponents.iter().map(|&(_, slot)| flat(slot))),
            columns: device.indices(loose_powers.iter().map(|&(_, column)| column)),
            places: device.indices(loose_powers.iter().map(|&(place, _)| place)),
        };
        // The forward pass meets the deepest blocks first.
        let deepest_first = block_order.iter().sorted_by_key(|block| Reverse(block.depth));
        exponents.extend(deepest_first.filter_map(|block| Some((term_numbers[block.parent], block.trained?))));

        let mut table_rows = vec![terms.len() + exponents.len() + nets.len(); nets.len() * (width + 1)];
        let slots = term_order.iter().map(|term| term.weight).chain(exponents.iter().map(|&(_, slot)| slot));
        for (row, (net, index)) in slots.chain((0..nets.len()).map(|net| (net, width))).enumerate() {
            table_rows[net * (width + 1) + index] = row;
        }

        let mut pairs = vec![0.0; nets.len() * width * width];
        let exponentials = terms.iter().filter(|term| blocks[term.block].activation == Activation::Exp);
        let in_exponentials = exponentials.map(|term| (term_numbers[blocks[term.block].parent], term.weight));
        for (term, (_, index)) in exponents.iter().copied().chain(in_exponentials) {
            pairs[flat(term_order[term].weight) * width + index] = 1.0;
        }

        Self {
            layers,
            exponential_pairs: device.values(&pairs).view([nets.len() as i64, width as i64, width as i64]),
            numbers: padded(|&(value, _)| value),
            is_exponent: padded(|&(_, is_exponent)| f64::from(is_exponent)),
            weight_slots: device.indices(term_order.iter().map(|term| flat(term.weight))),
            fixed_exponents: by_column(|power| if power.exponent.is_trained { 0.0 } else { power.exponent.value }),
            is_odd: by_column(|power| f64::from(power.is_odd)),
            columns_in_use: device.indices(in_use.iter().copied()),
            loose,
            exponent_terms: device.indices(exponents.iter().map(|&(term, _)| term)),
            table_rows: device.indices(table_rows),
            term_numbers,
            block_numbers,
        }
    }
}

/// The records in the stable order of their keys, and where each record went.
fn arrange<Record, Key: Ord>(records: &[Record], key: impl Fn(&Record) -> Key) -> (Vec<&Record>, Vec<usize>) {
    let order = (0..records.len()).sorted_by_cached_key(|&id| key(&records[id])).collect_vec();
    let mut numbers = vec![0; records.len()];
    order.iter().enumerate().for_each(|(number, &id)| numbers[id] = number);
    (order.into_iter().map(|id| &records[id]).collect(), numbers)
}
