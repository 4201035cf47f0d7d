//! Saturates an e-graph with the rules, and extracts the cheapest form.
//!
//! Sums and products are sorted n-ary nodes, so the graph is not swamped by associativity and
//! commutativity. The limits count work and not time, so results repeat.

use std::mem::{Discriminant, discriminant};

use egg::{Analysis, DidMerge, EGraph, Id, Language};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::Bounds;
use super::cost::Costs;
use super::rules::RULES;
use crate::expr::{Expr, Node};
use crate::problem::Allowed;

const MOST_ITERATIONS: usize = 16;
/// Iterations in a row that may pass without a cheaper form.
const PATIENCE: usize = 3;
/// Nodes that the rules may add.
const MOST_NEW_NODES: usize = 4_000;
/// The forms of one class that are rewritten in an iteration, cheapest first.
const BEAM: usize = 6;
/// Rules are quadratic or worse in a node's operands, and gain little on a very wide one.
const WIDEST_REWRITTEN: usize = 40;

impl Language for Node<Id> {
    type Discriminant = Discriminant<Self>;

    fn discriminant(&self) -> Self::Discriminant {
        discriminant(self)
    }

    fn matches(&self, other: &Self) -> bool {
        self.map(|_| ()) == other.map(|_| ())
    }

    fn children(&self) -> &[Id] {
        self.operands()
    }

    fn children_mut(&mut self) -> &mut [Id] {
        self.operands_mut()
    }
}

/// One way to write a class.
#[derive(Clone, Debug)]
struct Priced {
    expr: Expr,
    cost: f64,
}

/// Keeps each class's cheapest form. Building it normalises it, which folds constants too.
#[derive(Default)]
struct Cheapest(Costs);

impl Analysis<Node<Id>> for Cheapest {
    type Data = Priced;

    fn make(egraph: &mut EGraph<Node<Id>, Self>, node: &Node<Id>, _: Id) -> Priced {
        let expr = node.map(|&operand| egraph[operand].data.expr.clone()).into();
        Priced { cost: egraph.analysis.0.of(&expr), expr }
    }

    fn merge(&mut self, kept: &mut Priced, other: Priced) -> DidMerge {
        let is_cheaper = other.cost < kept.cost;
        let differs = other.expr != kept.expr;
        if is_cheaper {
            *kept = other;
        }
        DidMerge(is_cheaper, differs && !is_cheaper)
    }
}

#[derive(Default)]
struct Graph {
    egraph: EGraph<Node<Id>, Cheapest>,
    classes: FxHashMap<Expr, Id>,
    rewritten: FxHashSet<Expr>,
}

/// The cheapest form of `forms`, which are all equal, that the rules reach.
pub fn cheapest(forms: &[Expr], bounds: &Bounds, allowed: &Allowed) -> Expr {
    let mut graph = Graph::default();
    let root = graph.add(&forms[0]);
    forms.iter().for_each(|form| graph.equate(root, form));
    graph.egraph.rebuild();
    let most_nodes = graph.egraph.total_size() + MOST_NEW_NODES;
    let mut idle = 0;
    for _ in 0..MOST_ITERATIONS {
        let before = graph.egraph[root].data.cost;
        let mut promising = Vec::new();
        graph.collect_promising(root, &mut FxHashSet::default(), &mut promising);
        for (class, form) in &promising {
            graph.equate(*class, form);
            if graph.egraph.total_size() < most_nodes && form.node().operands().len() <= WIDEST_REWRITTEN {
                let equals = RULES.iter().flat_map(|rule| rule.apply(form, bounds));
                // Exact numbers that grow too large become decimals, which would then cancel wrongly.
                let stays_exact = |equal: &Expr| form.has_decimals() || !equal.has_decimals();
                for equal in equals.filter(|equal| allowed.permits(equal) && stays_exact(equal)) {
                    // An overflow makes the cost infinite, and the form untrue.
                    if graph.egraph.analysis.0.of(&equal).is_finite() {
                        graph.equate(*class, &equal);
                    }
                }
            }
        }
        graph.egraph.rebuild();
        idle = if graph.egraph[root].data.cost < before { 0 } else { idle + 1 };
        if promising.is_empty() || idle == PATIENCE || graph.egraph.total_size() >= most_nodes {
            break;
        }
    }
    graph.egraph[root].data.expr.clone()
}

impl Graph {
    /// Adds node by node, so a shared part is stored once.
    fn add(&mut self, expr: &Expr) -> Id {
        if let Some(&class) = self.classes.get(expr) {
            return class;
        }
        let node = expr.node().map(|operand| self.add(operand));
        let class = self.egraph.add(node);
        self.classes.insert(expr.clone(), class);
        class
    }

    fn equate(&mut self, class: Id, expr: &Expr) {
        let other = self.add(expr);
        self.egraph.union(class, other);
        // A form may be cheap as a whole though its parts have cheaper forms of their own.
        let cost = self.egraph.analysis.0.of(expr);
        if cost < self.egraph[class].data.cost {
            self.egraph.set_analysis_data(class, Priced { expr: expr.clone(), cost });
        }
    }

    /// The cheapest forms of a class that have not been rewritten, after those of their operands.
    fn collect_promising(&mut self, class: Id, visited: &mut FxHashSet<Id>, found: &mut Vec<(Id, Expr)>) {
        let class = self.egraph.find(class);
        let best = self.egraph[class].data.clone();
        if best.expr.node().operands().is_empty() || !visited.insert(class) {
            return;
        }
        let nodes = self.egraph[class].nodes.clone();
        let forms = nodes.iter().map(|node| Cheapest::make(&mut self.egraph, node, class)).chain([best.clone()]);
        let within_reach =
            forms.filter(|form| form.cost <= 1.5 * best.cost + 6.0).sorted_by(|a, b| a.cost.total_cmp(&b.cost));
        let fresh = within_reach
            .map(|form| form.expr)
            .filter(|expr| self.rewritten.insert(expr.clone()))
            .take(BEAM)
            .collect_vec();
        for operand in fresh.iter().chain([&best.expr]).flat_map(|form| form.node().operands()) {
            let operand = self.add(operand);
            self.collect_promising(operand, visited, found);
        }
        found.extend(fresh.into_iter().map(|form| (class, form)));
    }
}
