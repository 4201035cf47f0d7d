//! Finds the rows of grouped data that lie grossly far off.

use itertools::{Itertools, izip};

use crate::data::Dataset;
use crate::methods::grouped::{Findings, Joint};
use crate::objective::Misfit;

/// Those of `joint`, counted through all the `parts`, in ascending order.
pub fn outliers_of(joint: &Joint, findings: &Findings, parts: &[Dataset]) -> Vec<usize> {
    let residuals = |(group, (part, root)): (usize, (&Dataset, &f64))| {
        findings
            .scale
            .on(part)
            .residuals_of(&joint.expr(group))
            .into_iter()
            .map(|residual| residual * root)
            .collect_vec()
    };
    let all = Dataset::stacked(parts);
    let misfit = Misfit::of(
        &izip!(parts, &findings.root_weights).enumerate().flat_map(residuals).collect_vec(),
        0,
        findings.scale.on(&all).arithmetic_variance(),
    );
    misfit.outliers
}

/// `None` if a group would have no rows left.
pub fn without(parts: &[Dataset], outliers: &[usize]) -> Option<Vec<Dataset>> {
    let rest = |first: &mut usize, part: &Dataset| {
        let own = outliers
            .iter()
            .filter_map(|row| row.checked_sub(*first))
            .take_while(|&row| row < part.rows())
            .collect_vec();
        *first += part.rows();
        Some((own.len() < part.rows()).then(|| part.without(&own)))
    };
    parts.iter().scan(0, rest).collect()
}
