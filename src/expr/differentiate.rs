//! Differentiates an expression by its constants on every row, in one backward pass over its tape.

use std::ops::Range;

use itertools::izip;

use super::evaluate::evaluate_node;
use super::{Node, Tape};

impl Tape {
    /// The values on `rows`, where the variables that follow the `columns` are these `constants`.
    pub fn values(&self, columns: &[Vec<f64>], constants: &[f64], rows: Range<usize>) -> Vec<f64> {
        self.values_of_nodes(columns, constants, rows).pop().expect("a tape holds at least its root")
    }

    fn values_of_nodes(&self, columns: &[Vec<f64>], constants: &[f64], rows: Range<usize>) -> Vec<Vec<f64>> {
        self.scan(|node| match node {
            Node::Variable(index) if let Some(own) = index.checked_sub(columns.len()) => {
                vec![constants[own]; rows.len()]
            }
            node => evaluate_node(node, columns, rows.clone()),
        })
    }

    /// The values on `rows`, and the derivatives there by each of the `constants`, which are the
    /// variables that follow the `columns`.
    pub fn differentiate(
        &self,
        columns: &[Vec<f64>],
        constants: &[f64],
        rows: Range<usize>,
    ) -> (Vec<f64>, Vec<Vec<f64>>) {
        let constant_of = |index: usize| index.checked_sub(columns.len());
        let mut values = self.values_of_nodes(columns, constants, rows.clone());
        let has_constant = self.scan(|node: Node<&bool>| match node {
            Node::Variable(index) => constant_of(index).is_some(),
            node => node.operands().iter().any(|&&has_constant| has_constant),
        });

        let mut derivatives = vec![vec![0.0; rows.len()]; constants.len()];
        // The derivative of the root by each node; empty until something has reached it.
        let mut adjoints = vec![Vec::new(); values.len() - 1];
        adjoints.push(vec![1.0; rows.len()]);
        for (place, node) in self.nodes().iter().enumerate().rev().filter(|&(place, _)| has_constant[place]) {
            let adjoint = std::mem::take(&mut adjoints[place]);
            for (position, &operand) in
                node.operands().iter().enumerate().filter(|&(_, &operand)| has_constant[operand])
            {
                let mut share = adjoint.clone();
                multiply_by_slope(&mut share, node, position, &values, &values[place]);
                share.iter_mut().zip(&adjoints[operand]).for_each(|(share, earlier)| *share += earlier);
                adjoints[operand] = share;
            }
            if let &Node::Variable(index) = node {
                derivatives[index - columns.len()] = adjoint;
            }
        }
        (values.pop().expect("a tape holds at least its root"), derivatives)
    }
}

/// By the derivative of `node`, whose value is `own`, with respect to its operand at `position`.
fn multiply_by_slope(product: &mut [f64], node: &Node<usize>, position: usize, values: &[Vec<f64>], own: &[f64]) {
    match node {
        Node::Product(factors) => {
            for (_, &other) in factors.iter().enumerate().filter(|&(other, _)| other != position) {
                product.iter_mut().zip(&values[other]).for_each(|(product, other)| *product *= other);
            }
        }
        &Node::Power([base, exponent]) => {
            for (product, &base, &exponent, &own) in izip!(product, &values[base], &values[exponent], own) {
                *product *= match position {
                    0 if base == 0.0 => exponent * base.powf(exponent - 1.0),
                    0 => exponent * own / base,
                    _ => own * base.ln(),
                };
            }
        }
        &Node::Call(function, [argument]) => {
            izip!(product, &values[argument], own).for_each(|(product, &x, &y)| *product *= function.slope(x, y));
        }
        _ => {}
    }
}
