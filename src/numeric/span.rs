//! The directions in which a fit can move, as an orthonormal basis over the rows.

use nalgebra::DVector;

/// A direction with less than this share of its length left repeats the others.
const LEAST_NEW: f64 = 1e-7;

#[derive(Clone, Default)]
pub struct Span {
    basis: Vec<DVector<f64>>,
    /// The logarithm of the volume between the directions as they were given.
    log_volume: f64,
}

impl Span {
    pub fn of(directions: impl IntoIterator<Item = DVector<f64>>) -> Self {
        let mut span = Self::default();
        directions.into_iter().for_each(|direction| _ = span.add(direction));
        span
    }

    /// Returns what the direction adds, at length one, unless that is nothing.
    pub fn add(&mut self, direction: DVector<f64>) -> Option<&DVector<f64>> {
        // Squares of a derivative's own entries may be out of range.
        let size = direction.amax();
        let direction = direction / size;
        let (whole, new) = (direction.norm(), self.remainder(direction));
        (new.norm() > LEAST_NEW * whole).then_some(())?;
        self.log_volume += size.ln() + new.norm().ln();
        self.basis.push(new.normalize());
        self.basis.last()
    }

    /// What least squares would leave of `values`.
    pub fn remainder(&self, mut values: DVector<f64>) -> DVector<f64> {
        self.basis.iter().for_each(|known| values.axpy(-known.dot(&values), known, 1.0));
        values
    }

    pub fn rank(&self) -> usize {
        self.basis.len()
    }

    pub fn log_volume(&self) -> f64 {
        self.log_volume
    }

    /// The share of its own fitted value that a row decides.
    pub fn leverage(&self, row: usize) -> f64 {
        self.basis.iter().map(|known| known[row].powi(2)).sum()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::dvector;

    use super::*;

    #[test]
    fn a_line_leaves_the_bend_of_a_parabola_at_any_scale() {
        let line = Span::of([dvector![1e-200, 1e-200, 1e-200], dvector![0.0, 1e200, 2e200], dvector![3.0, 4.0, 5.0]]);
        assert_eq!(line.rank(), 2);
        assert!((line.remainder(dvector![0.0, 3.0, 12.0]) - dvector![1.0, -2.0, 1.0]).norm() < 1e-12);
    }
}
