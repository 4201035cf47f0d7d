//! A least-squares fit near its minimum, where pinning one number shifts the others linearly.

use nalgebra::{DMatrix, DVector};

/// Keeps a redundant number from making the curvature singular. Its spread becomes huge instead.
const RIDGE: f64 = 1e-14;

/// The best numbers, and a square root of their covariance for residuals of variance one.
///
/// Updating the root loses half as many digits as updating the covariance would.
#[derive(Clone)]
pub struct Quadratic {
    best: DVector<f64>,
    root: DMatrix<f64>,
    /// The length of each number's derivative.
    lengths: Vec<f64>,
    /// The unit in which the root and the lengths count each number.
    sizes: Vec<f64>,
}

impl Quadratic {
    /// For the loss `|triangle * numbers - goal|²`, with an upper triangle.
    pub fn from_triangle(triangle: &DMatrix<f64>, goal: &DVector<f64>) -> Option<Self> {
        let root = triangle.solve_upper_triangular(&DMatrix::identity(goal.len(), goal.len()))?;
        let lengths = triangle.column_iter().map(|column| column.norm()).collect();
        Some(Self { best: &root * goal, root, lengths, sizes: vec![1.0; goal.len()] })
    }

    /// For a minimum at `best`, where `curvature` is JᵀJ for numbers that are counted in their `sizes`.
    pub fn from_curvature(mut curvature: DMatrix<f64>, best: &[f64], sizes: &[f64]) -> Option<Self> {
        curvature.set_diagonal(&curvature.diagonal().map(|entry| entry * (1.0 + RIDGE) + f64::MIN_POSITIVE));
        let triangle = curvature.cholesky()?.unpack().transpose();
        Some(Self {
            best: DVector::from_column_slice(best),
            sizes: sizes.to_vec(),
            ..Self::from_triangle(&triangle, &DVector::zeros(best.len()))?
        })
    }

    pub fn best(&self) -> &[f64] {
        self.best.as_slice()
    }

    /// The standard error of a number, for residuals of variance one.
    pub fn spread(&self, index: usize) -> f64 {
        self.root.row(index).norm() * self.sizes[index]
    }

    /// A number's row of a square root of the covariance, for residuals of this variance, if it is finite.
    pub fn root(&self, index: usize, variance: f64) -> Option<Vec<f64>> {
        let root = self.root.row(index) * self.sizes[index] * variance.sqrt();
        root.iter().map(|&entry| entry.is_finite().then_some(entry)).collect()
    }

    /// Whether the data, and not the ridge, bounds a number.
    pub fn is_determined(&self, index: usize) -> bool {
        let length = self.lengths[index];
        length * length > 2.0 * f64::MIN_POSITIVE && (self.root.row(index).norm() * length).powi(2) * RIDGE < 0.05
    }

    /// How much the loss rises if a number is pinned and the others follow.
    pub fn price(&self, index: usize, value: f64) -> f64 {
        ((self.best[index] - value) / self.spread(index)).powi(2)
    }

    /// How much it rises if a number moves by `step` and the others stay.
    pub fn price_alone(&self, index: usize, step: f64) -> f64 {
        (step / self.sizes[index] * self.lengths[index]).powi(2)
    }

    pub fn pin(&mut self, index: usize, value: f64) {
        let spread = self.spread(index);
        if spread == 0.0 {
            return;
        }
        let direction = self.root.row(index).transpose() / (spread / self.sizes[index]);
        let response = &self.root * &direction;
        let moves = response.component_mul(&DVector::from_column_slice(&self.sizes));
        self.best.axpy((value - self.best[index]) / spread, &moves, 1.0);
        self.root.ger(-1.0, &response, &direction, 1.0);
        self.root.row_mut(index).fill(0.0);
        self.best[index] = value;
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::dmatrix;

    use super::*;

    #[test]
    fn pinning_the_slope_of_a_line_moves_its_intercept_to_the_mean() {
        // y = 1 + 2x at x = 0, 1, 2, so that y is 1, 3, 5.
        let mut line = Quadratic::from_curvature(dmatrix![3.0, 3.0; 3.0, 5.0], &[1.0, 2.0], &[1.0; 2]).unwrap();
        assert!((line.price(1, 0.0) - 8.0).abs() < 1e-9);
        line.pin(1, 0.0);
        assert!((line.best()[0] - 3.0).abs() < 1e-9);
    }
}
