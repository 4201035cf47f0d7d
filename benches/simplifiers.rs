//! The e-graph beside the naive simplifier, in time and in the size of the result.

mod common;

use std::time::Instant;

use gradlaw::workloads::{Unsimplified, Workers};
use gradlaw::{LayeredOptions, Penalty};

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

fn layered_networks() {
    println!("| Network | Depth | Size | E-graph | ms | Naive | ms |\n|---|---|---|---|---|---|---|");
    for (name, penalty, steps) in [("dense", Penalty::None, 0), ("gated", Penalty::L0, 1000)] {
        for layers in 1..=6 {
            let network = Unsimplified::layered(
                &common::table(80, 2),
                &LayeredOptions { layers, penalty, ..<_>::default() },
                steps,
            );
            let ((e_graph, e_graph_ms), (naive, naive_ms)) =
                (timed(|| network.by_e_graph()), timed(|| network.naively()));
            let naive = naive.map_or("gives up".to_owned(), |size| size.to_string());
            println!(
                "| {name} | {layers} | {} | {e_graph} | {e_graph_ms:.0} | {naive} | {naive_ms:.0} |",
                network.size()
            );
        }
    }
}

fn sparse_equations() {
    let equations = common::searched_equations();
    let (e_graph, e_graph_ms) = timed(|| equations.iter().map(Unsimplified::by_e_graph).collect::<Vec<_>>());
    let (naive, naive_ms) =
        timed(|| equations.iter().map(|equation| equation.naively().unwrap_or(usize::MAX)).collect::<Vec<_>>());
    let count = |order| e_graph.iter().zip(&naive).filter(|(a, b)| a.cmp(b) == order).count();
    println!(
        "\n{} equations of the sparse search, {} nodes in all",
        equations.len(),
        equations.iter().map(Unsimplified::size).sum::<usize>()
    );
    println!("e-graph: {} nodes, {e_graph_ms:.1} ms", e_graph.iter().sum::<usize>());
    println!(
        "naive: {} nodes, {naive_ms:.1} ms",
        naive.iter().fold(0, |total: usize, size| total.saturating_add(*size))
    );
    println!(
        "the e-graph's is smaller for {}, larger for {}",
        count(std::cmp::Ordering::Less),
        count(std::cmp::Ordering::Greater)
    );
}

fn main() {
    Workers::new(1).unwrap().run(|| {
        layered_networks();
        sparse_equations();
    });
}
