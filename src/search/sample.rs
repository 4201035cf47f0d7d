//! The data as the search sees it: scaled so that every column is near one.
//!
//! Columns are not centred, since that would destroy products.

use itertools::Itertools;

use crate::data::Dataset;
use crate::expr::Expr;
use crate::net::{Activation, Net, Term};
use crate::numeric::stats::{mean, range, typical_size};
use crate::objective::{Precision, Scale};

pub struct Sample {
    pub data: Dataset,
    /// In the table's own units.
    pub precision: Precision,
    /// What each column was divided by; negative if the column is never positive.
    pub sizes: Vec<f64>,
    pub target_size: f64,
    pub is_signed: Vec<bool>,
    pub has_zero: Vec<bool>,
    pub ranges: Vec<(f64, f64)>,
    /// The columns that vary, and are not another column in other units.
    pub informative: Vec<usize>,
}

impl Sample {
    pub fn new(data: Dataset) -> Self {
        let sizes = data.columns().iter().map(|column| size_of_column(column)).collect_vec();
        let target_size = typical_size(data.target());
        let precision = Precision::new(&data);
        let data = data.divided_by(&sizes, target_size);
        let columns = data.columns();
        let ranges = columns.iter().map(|column| range(column)).collect_vec();
        let mut informative: Vec<usize> = Vec::new();
        for (index, column) in columns.iter().enumerate().filter(|&(index, _)| ranges[index].0 < ranges[index].1) {
            let is_copy =
                |&other: &usize| column.iter().zip(&columns[other]).all(|(a, b)| (a - b).abs() <= 1e-12 * a.abs());
            if !informative.iter().any(is_copy) {
                informative.push(index);
            }
        }
        let is_signed = ranges.iter().map(|&(low, _)| low < 0.0).collect();
        let has_zero = columns.iter().map(|column| column.contains(&0.0)).collect();
        Self { data, precision, sizes, target_size, is_signed, has_zero, ranges, informative }
    }

    /// Under this variance on `scale`, a net is exact to the digits of the table.
    pub fn exact_variance(&self, scale: Scale) -> f64 {
        self.precision.goal_variance(None, scale.times(self.target_size))
    }

    /// The term with the weights that are ±1 in the table's own units, as in `sin(x*y)` or `x - y`.
    pub fn natural(&self, mut term: Term) -> Term {
        let sums = term.factors.iter_mut().filter(|factor| factor.block.activation == Activation::Identity);
        for inner in sums.flat_map(|factor| &mut factor.block.terms) {
            *inner = self.natural(inner.clone()) * inner.weight.signum();
        }
        let weight =
            term.powers.iter().map(|power| self.sizes[power.column].abs().powf(power.exponent.value)).product();
        term.with_weight(weight)
    }

    /// The net for an equation in the table's own units, if nets can express it.
    pub fn net_of(&self, expr: &Expr) -> Option<Net> {
        Some(Net::from(Term::of(expr, &self.sizes)? * self.target_size.recip()).tidy(&self.is_signed))
    }

    /// The net's prediction of the target, in the table's own units.
    pub fn extract(&self, net: &Net) -> Expr {
        let scaled = Net::sum(net.terms.iter().map(|term| term.clone() * self.target_size));
        scaled.extract(&self.sizes, &self.is_signed)
    }
}

/// The geometric mean, under which powers of the column stay near one; the plain mean size for
/// a column that comes near zero anyway.
fn size_of_column(column: &[f64]) -> f64 {
    let (low, high) = range(column);
    let unit = if low > 0.0 || high < 0.0 {
        mean(column.iter().map(|value| value.abs().ln())).exp()
    } else {
        column.iter().map(|value| value.abs() / column.len() as f64).sum()
    };
    match unit.is_normal() {
        true if high <= 0.0 => -unit,
        true => unit,
        false => 1.0,
    }
}
