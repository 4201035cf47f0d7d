//! A table that needs no random numbers.

use gradlaw::Dataset;

/// Well-spread columns between 1 and 3, and a target that mixes the first two.
pub fn table(rows: usize, columns: usize) -> Dataset {
    let column = |prime: &f64| (1..=rows).map(|row| 1.0 + 2.0 * (row as f64 * prime.sqrt()).fract()).collect();
    let columns: Vec<Vec<f64>> = [2.0, 3.0, 5.0, 7.0].iter().take(columns).map(column).collect();
    let target = columns[0].iter().zip(&columns[1]).map(|(a, b)| a * a * b + (2.0 * b).sin()).collect();
    Dataset::new(["a", "b", "c", "d"].into_iter().zip(columns), ("y", target)).unwrap()
}
