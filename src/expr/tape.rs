//! An expression as a flat list, in which a shared part occurs once.

use rustc_hash::FxHashMap;

use super::{Expr, Node};

/// The distinct nodes of an expression, each after its operands. The last one is the root.
#[derive(Clone, Debug)]
pub struct Tape(Vec<Node<usize>>);

impl Tape {
    pub fn of(expr: &Expr) -> Self {
        let mut tape = Self(Vec::new());
        tape.place(expr, &mut FxHashMap::default());
        tape
    }

    fn place<'a>(&mut self, expr: &'a Expr, places: &mut FxHashMap<&'a Expr, usize>) -> usize {
        if let Some(&place) = places.get(expr) {
            return place;
        }
        let node = expr.node().map(|operand| self.place(operand, places));
        places.insert(expr, self.0.len());
        self.0.push(node);
        self.0.len() - 1
    }

    pub fn nodes(&self) -> &[Node<usize>] {
        &self.0
    }

    /// Computes each node's value from those of its operands, and returns the root's.
    pub fn fold<T>(&self, value: impl FnMut(Node<&T>) -> T) -> T {
        self.scan(value).pop().expect("a tape holds at least its root")
    }

    /// Like [`Self::fold`], but returns the value of every node.
    pub fn scan<T>(&self, mut value: impl FnMut(Node<&T>) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.0.len());
        for node in &self.0 {
            let next = value(node.map(|&place| &values[place]));
            values.push(next);
        }
        values
    }
}
