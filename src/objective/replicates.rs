//! Counts the evidence for an equation by distinct inputs, where the rows that repeat them share an error.

use super::Objective;
use crate::data::Levels;
use crate::numeric::stats::sum_of_squares;

/// An error that replicates share is at most this part of the target's variance. More would let a constant pass
/// any curve off as error.
const MOST_SHARED: f64 = 0.05;
/// Fewer distinct inputs cannot show whether their errors are shared.
const FEWEST_LEVELS: usize = 6;

/// Rows with the same inputs. They may share an error, as readings of one sample do.
pub struct Replicates {
    levels: Levels,
    root_weights: Vec<f64>,
    /// The target's squared deviations from its mean.
    spread: f64,
}

impl Replicates {
    pub fn of(objective: Objective) -> Option<Self> {
        let data = objective.data;
        let levels = Levels::of(data.columns(), data.rows());
        let root_weights = (0..data.rows()).map(|row| data.root_weight(row)).collect();
        (levels.count() >= FEWEST_LEVELS && levels.scatter(data.target())).then(|| Self {
            levels,
            root_weights,
            spread: objective.spread(),
        })
    }

    /// If `residuals` are likelier with a shared error, after this many fitted `numbers`: by how many nats, and the
    /// variance that then bounds how well the numbers are known.
    pub fn shared_error(&self, residuals: &[f64], numbers: usize) -> Option<(f64, f64)> {
        let (count, repeats) = (self.levels.count() as f64, self.levels.repeats() as f64);
        let (all, between) = (sum_of_squares(residuals), self.levels.squares_between(residuals, &self.root_weights));
        let (spare, pure) = (count - numbers as f64, (all - between) / repeats);
        let shared = (between / spare).min(pure + MOST_SHARED * self.spread / count).max(pure);
        let independent = (repeats + spare) / 2.0 * (all / (repeats + spare)).ln();
        let nested = repeats / 2.0 * pure.ln() + spare / 2.0 * (shared.ln() - 1.0) + between / shared / 2.0;
        // The size of the shared error is one more fitted number.
        let gain = independent - nested - (count + repeats).ln() / 2.0;
        (spare > 0.0 && gain > 0.0 && gain.is_finite()).then_some((gain, between / spare))
    }
}

#[cfg(test)]
pub mod tests {
    use itertools::{Itertools, izip};

    use super::*;
    use crate::data::Dataset;
    use crate::expr::samples::read;
    use crate::objective::Scale;
    use crate::runtime::Chance;

    /// Twelve values ten times each, with an error of this size that each ten share, and a tiny one of their own.
    pub fn table(law: &str, shared: f64) -> Dataset {
        let (mut chance, x) = (Chance::new(0, 0), (0..120).map(|row| f64::from(row / 10 + 1)).collect_vec());
        let errors = (0..12).flat_map(|_| [shared * chance.between(-1.0, 1.0); 10]).collect_vec();
        let y = izip!(read(law).evaluate(&[&x], 120), errors).map(|(y, error)| y + error + chance.between(-0.01, 0.01));
        Dataset::new([("x", x.clone())], ("y", y.collect())).unwrap()
    }

    #[test]
    fn an_error_is_shared_only_if_replicates_agree_better_than_the_equation_fits() {
        let scale = Scale::Absolute { unit: 1.0 };
        let is_shared = |shared| {
            let data = table("2*x", shared);
            Replicates::of(scale.on(&data))
                .unwrap()
                .shared_error(&scale.on(&data).residuals_of(&read("2*x")), 1)
                .is_some()
        };
        assert_eq!([0.0, 0.3].map(is_shared), [false, true]);
    }
}
