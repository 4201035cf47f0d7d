//! Buckingham's theorem: a law without dimensional constants is `target = prefactor * f(groups)`,
//! in fewer variables than the table has columns.

use itertools::Itertools;

use crate::data::Dataset;
use crate::expr::{Expr, Number};
use crate::numeric::stats::typical_size;
use crate::problem::units::{Unit, Units};
use crate::search::{Task, search};

/// The share of the time that the groups get. The rest is for laws with dimensional constants.
const SHARE: f64 = 0.6;
/// Wider tables have too many groups for this to help.
const MOST_COLUMNS: usize = 24;
/// Exponents are multiples of one over this.
const FINEST: i64 = 12;

/// An exponent for each column, and last for the target.
type Powers = Vec<f64>;

impl Units {
    /// Good equations in which no constant has a unit.
    pub fn search_groups(&self, task: &Task) -> Vec<Expr> {
        let Some((prefactor, groups)) = self.groups() else { return Vec::new() };
        let data = &task.data;
        let values = |expr: &Expr| expr.evaluate(data.columns(), data.rows());
        let ratios = data.target().iter().zip(values(&prefactor)).map(|(y, prefactor)| y / prefactor).collect_vec();
        let columns = groups.iter().map(values).collect_vec();
        let usable = (0..data.rows())
            .filter(|&row| columns.iter().chain([&ratios]).all(|column| column[row].is_finite()))
            .collect_vec();
        let pick = |column: &Vec<f64>| usable.iter().map(|&row| column[row]).collect_vec();
        let inputs = columns.iter().enumerate().map(|(index, column)| (format!("group{}", index + 1), pick(column)));
        let Ok(mut reduced) = Dataset::new(inputs, ("ratio", pick(&ratios))) else { return Vec::new() };
        // An error of the target is one of the ratio over the prefactor.
        if data.root_weights().is_some() {
            let prefactors = pick(&values(&prefactor));
            let typical = typical_size(&prefactors);
            let factors =
                usable.iter().zip(prefactors).map(|(&row, own)| data.root_weight(row) * (own / typical).abs());
            reduced = reduced.reweighed(factors);
        }
        let outcome = search(&task.side_task(reduced, SHARE));
        outcome
            .finalists
            .iter()
            .chain(&outcome.front)
            .map(|expr| expr.substitute(|index| groups[index].clone()) * &prefactor)
            .collect()
    }

    /// A product with the target's unit, and a basis of the products that have none.
    fn groups(&self) -> Option<(Expr, Vec<Expr>)> {
        let dimensions = self.inputs.iter().chain([&self.target]).map(Unit::dimension).collect_vec();
        let bases = dimensions.iter().flat_map(|dimension| dimension.keys()).unique();
        let row = |base| {
            dimensions.iter().map(|dimension| dimension.get(base).map_or(0.0, |exponent| exponent.value())).collect()
        };
        let mut groups = null_space(bases.map(row).collect(), dimensions.len());
        // The last has the target, to the first power, unless no product of the columns has its unit.
        let mut with_target =
            groups.pop().filter(|last| last[self.inputs.len()] == 1.0 && self.inputs.len() <= MOST_COLUMNS)?;
        for group in &mut groups {
            let multiple = (1..=FINEST)
                .map(|k| k as f64)
                .find(|k| group.iter().all(|e| (e * k - (e * k).round()).abs() < 1e-9))?;
            group.iter_mut().for_each(|exponent| *exponent = (*exponent * multiple).round());
        }
        for index in (0..groups.len()).cycle().take(3 * groups.len()) {
            let mut group = groups.remove(index);
            shorten(&mut group, &groups);
            groups.insert(index, group);
        }
        shorten(&mut with_target, &groups);
        let product = |powers: &Powers| -> Expr {
            let power = |(column, exponent): (usize, &f64)| {
                Expr::variable(column).pow(Number::fraction((exponent * FINEST as f64).round() as i64, FINEST))
            };
            powers[..self.inputs.len()].iter().enumerate().map(power).product()
        };
        Some((product(&with_target).pow(-1), groups.iter().map(product).collect()))
    }
}

/// By Gauss-Jordan elimination: one vector for each column that depends on earlier ones, with a one there.
fn null_space(mut rows: Vec<Powers>, width: usize) -> Vec<Powers> {
    let (mut pivots, mut basis) = (Vec::new(), Vec::new());
    for column in 0..width {
        let Some(found) = (pivots.len()..rows.len()).find(|&row| rows[row][column].abs() > 1e-9) else {
            let mut vector = vec![0.0; width];
            vector[column] = 1.0;
            pivots.iter().zip(&rows).for_each(|(&pivot, row): (&usize, _)| vector[pivot] = -row[column]);
            basis.push(vector);
            continue;
        };
        let pivot = rows.remove(found);
        let pivot = pivot.iter().map(|entry| entry / pivot[column]).collect_vec();
        rows.iter_mut().for_each(|row| *row = added(row, -row[column], &pivot));
        rows.insert(pivots.len(), pivot);
        pivots.push(column);
    }
    basis
}

/// Multiplies by other groups for as long as that leaves fewer and smaller exponents.
fn shorten(powers: &mut Powers, others: &[Powers]) {
    let length = |powers: &Powers| powers.iter().filter(|e| e.abs() > 1e-9).map(|e| 1.0 + 0.5 * e.abs()).sum::<f64>();
    let shortest = |powers: &Powers| {
        let trials = others.iter().cartesian_product([1.0, -1.0]).map(|(other, sign)| added(powers, sign, other));
        trials.min_by(|a, b| length(a).total_cmp(&length(b))).filter(|trial| length(trial) < length(powers) - 1e-9)
    };
    while let Some(shorter) = shortest(powers) {
        *powers = shorter;
    }
}

fn added(powers: &Powers, multiple: f64, other: &Powers) -> Powers {
    powers.iter().zip(other).map(|(own, other)| own + multiple * other).collect()
}
