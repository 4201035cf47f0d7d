//! The inputs of the benches.

use gradlaw::Dataset;
use gradlaw::workloads::Unsimplified;

/// Well-spread columns between 1 and 3, and a target that mixes the first two.
pub fn table(rows: usize, columns: usize) -> Dataset {
    let column = |prime: &f64| (1..=rows).map(|row| 1.0 + 2.0 * (row as f64 * prime.sqrt()).fract()).collect();
    let columns: Vec<Vec<f64>> = [2.0, 3.0, 5.0, 7.0].iter().take(columns).map(column).collect();
    let target = columns[0].iter().zip(&columns[1]).map(|(a, b)| a * a * b + (2.0 * b).sin()).collect();
    Dataset::new(["a", "b", "c", "d"].into_iter().zip(columns), ("y", target)).unwrap()
}

/// The best net of a one-second sparse search on each tuning law, clean and at 1% noise, as extracted.
pub fn searched_equations() -> Vec<Unsimplified> {
    include_str!("equations.txt").lines().map(|line| Unsimplified::parse(line).unwrap()).collect()
}
