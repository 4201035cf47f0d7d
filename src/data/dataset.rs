//! Named columns of finite numbers, one of which is to be explained by the others.

use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::{Labels, LeftOut, Levels, TimeAxis, spelling};
use crate::numeric::stats::{median, to_digits, typical_size};
use crate::runtime::Error;

/// Sums of weighted squares stay in range below this.
const MOST_ROOT_WEIGHT: f64 = 1e100;

/// What a fit takes: input columns and a target, all of the same length and all finite.
#[derive(Clone, Debug)]
pub struct Dataset {
    names: Vec<String>,
    columns: Vec<Vec<f64>>,
    target_name: String,
    target: Vec<f64>,
    root_weights: Option<Vec<f64>>,
    /// The root of the user's weight that a weight of one stands for.
    weight_unit: f64,
    /// One for each input.
    time_axes: Vec<Option<TimeAxis>>,
    left_out: Vec<LeftOut>,
    pub(crate) labels: Vec<Labels>,
}

impl Dataset {
    /// Checks named input columns and a named target.
    pub fn new<Name: Into<String>>(
        inputs: impl IntoIterator<Item = (Name, Vec<f64>)>,
        (target_name, target): (impl Into<String>, Vec<f64>),
    ) -> Result<Self, Error> {
        let (names, columns): (Vec<String>, Vec<_>) =
            inputs.into_iter().map(|(name, values)| (name.into(), values)).unzip();
        let (time_axes, left_out) = (vec![None; names.len()], Vec::new());
        let data = Self {
            names,
            columns,
            target_name: target_name.into(),
            target,
            root_weights: None,
            weight_unit: 1.0,
            time_axes,
            left_out,
            labels: Vec::new(),
        };
        if data.target.is_empty() {
            return Err(Error::NoRows);
        }
        if let Some(name) = data.names.iter().duplicates().next() {
            return Err(Error::DuplicateName(name.clone()));
        }
        for (name, values) in data.names.iter().zip(&data.columns).chain([(&data.target_name, &data.target)]) {
            data.check(name, values)?;
        }
        Ok(data)
    }

    /// Gives each row a weight: one of weight two counts as much as two of weight one.
    /// Rows of weight zero are dropped.
    pub fn with_weights(self, weights: &[f64]) -> Result<Self, Error> {
        self.check("weights", weights)?;
        if let Some(row) = weights.iter().position(|&weight| weight < 0.0) {
            return Err(Error::BadWeight { row: row + 1, value: weights[row] });
        }
        let typical = median(weights.iter().filter(|&&weight| weight > 0.0).map(|weight| weight.sqrt()));
        Self { weight_unit: typical, ..self }
            .with_root_weights(weights.iter().map(|weight| weight.sqrt() / typical).collect())
    }

    /// Gives each row's measurement error, which is a weight of `1/sigma**2`.
    pub fn with_sigma(self, sigma: &[f64]) -> Result<Self, Error> {
        self.check("sigma", sigma)?;
        if let Some(row) = sigma.iter().position(|&sigma| sigma <= 0.0) {
            return Err(Error::BadWeight { row: row + 1, value: sigma[row] });
        }
        let typical = median(sigma.iter().copied());
        Self { weight_unit: typical.recip(), ..self }
            .with_root_weights(sigma.iter().map(|sigma| typical / sigma).collect())
    }

    /// Only ratios matter, since the size of the noise is estimated. So the typical weight is one.
    fn with_root_weights(self, root_weights: Vec<f64>) -> Result<Self, Error> {
        let weightless = root_weights
            .iter()
            .positions(|root_weights| root_weights.is_nan() || root_weights * root_weights == 0.0)
            .collect_vec();
        if weightless.len() == self.rows() {
            return Err(Error::NoWeight);
        }
        if root_weights.iter().any(|&root_weights| root_weights > MOST_ROOT_WEIGHT) {
            return Err(Error::Conflict("a weight is over 1e200 times the typical one; are the weights right?"));
        }
        let weighted = Self { root_weights: Some(root_weights), ..self };
        Ok(if weightless.is_empty() { weighted } else { weighted.without(&weightless) })
    }

    fn check(&self, name: &str, values: &[f64]) -> Result<(), Error> {
        if values.len() != self.rows() {
            return Err(Error::UnevenColumn { column: name.to_owned(), found: values.len(), expected: self.rows() });
        }
        match values.iter().position(|value| !value.is_finite()) {
            Some(row) => Err(Error::BadCell { column: name.to_owned(), row: row + 1, text: values[row].to_string() }),
            None => Ok(()),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.target.len()
    }

    /// The names of the inputs.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The inputs, in the order of their names.
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    /// The name of the target.
    pub fn target_name(&self) -> &str {
        &self.target_name
    }

    /// The values to explain.
    pub fn target(&self) -> &[f64] {
        &self.target
    }

    /// For each input, what its numbers stand for if it was read from dates or times.
    pub fn time_axes(&self) -> &[Option<TimeAxis>] {
        &self.time_axes
    }

    /// Columns of the table that the fit does not use, row for row. A wide or long table keeps only some.
    pub(crate) fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    pub(super) fn with_context(self, time_axes: Vec<Option<TimeAxis>>, left_out: Vec<LeftOut>) -> Self {
        Self { time_axes, left_out, ..self }
    }

    /// Counts the times of an input from the origin of `axis`, and in its unit. Plain numbers stay as they are.
    pub(crate) fn move_to_axis(&mut self, input: usize, axis: &TimeAxis) -> Result<(), Error> {
        let Some(own) = self.time_axes[input].as_mut().filter(|own| *own != axis) else { return Ok(()) };
        let column = self.names[input].clone();
        let unrelated = || Error::UnrelatedTimes { column, own: own.to_string(), axis: axis.to_string() };
        self.columns[input] = own.convert(&self.columns[input], axis).ok_or_else(unrelated)?;
        *own = axis.clone();
        Ok(())
    }

    /// What each row's residual is multiplied by: the square root of its weight.
    pub(crate) fn root_weights(&self) -> Option<&[f64]> {
        self.root_weights.as_deref()
    }

    pub(crate) fn root_weight(&self, row: usize) -> f64 {
        self.root_weights.as_ref().map_or(1.0, |root_weights| root_weights[row])
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let pick = |values: &Vec<f64>| rows.iter().map(|&row| values[row]).collect();
        Self {
            names: self.names.clone(),
            columns: self.columns.iter().map(pick).collect(),
            target_name: self.target_name.clone(),
            target: pick(&self.target),
            root_weights: self.root_weights.as_ref().map(pick),
            weight_unit: self.weight_unit,
            time_axes: self.time_axes.clone(),
            labels: self.labels.iter().map(|labels| labels.select(rows)).collect(),
            left_out: (self.left_out.iter())
                .map(|LeftOut { name, is_text, values }| LeftOut {
                    name: name.clone(),
                    is_text: *is_text,
                    values: pick(values),
                })
                .collect(),
        }
    }

    /// Where it has fewer than `most` rows, or distinct inputs and only copies of them: the table in ascending order.
    ///
    /// Copies must not pass for evidence, so they become one row with the weight of all. But replicates of a coarse
    /// reading are often equal too. They stay, if others differ and the whole table was not repeated.
    pub(crate) fn without_copies(&self, most: usize) -> Option<Self> {
        let has_replicates = Levels::at_most(most - 1, &self.columns, self.rows())?.scatter(&self.target);
        let columns = self.columns.iter().chain([&self.target]).collect_vec();
        let cells = |rows: &Vec<usize>| columns.iter().map(|column| OrderedFloat(column[rows[0]])).collect_vec();
        let equal = Levels::at_most(most - 1, &columns, self.rows())?.members();
        let equal = equal.into_iter().sorted_by_cached_key(cells).collect_vec();
        if has_replicates && equal.iter().map(Vec::len).fold(0, num_integer::gcd) == 1 {
            return (self.rows() < most).then(|| self.select(&equal.concat()));
        }
        let weight = |rows: &Vec<usize>| rows.iter().map(|&row| self.root_weight(row).powi(2)).sum::<f64>();
        let (rows, weights): (Vec<_>, Vec<f64>) = equal.iter().map(|rows| (rows[0], weight(rows))).unzip();
        // Ten digits leave no trace of the order in which the weights were added.
        let typical = typical_size(&weights);
        let root_weights = weights.iter().map(|weight| to_digits(weight / typical, 10).sqrt()).collect_vec();
        Some(Self {
            root_weights: root_weights.iter().any(|&root_weights| root_weights != 1.0).then_some(root_weights),
            ..self.select(&rows)
        })
    }

    /// Whether every cell is a whole number that `f64` holds with digits to spare.
    pub(crate) fn is_whole(&self) -> bool {
        self.columns.iter().flatten().chain(&self.target).all(|value| value.fract() == 0.0 && value.abs() < 1e15)
    }

    /// Whether an input, the target or a column of labels has this name.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.names
            .iter()
            .chain([&self.target_name])
            .chain(self.labels.iter().map(|own| &own.column))
            .any(|own| own == name)
    }

    /// The first rows, or all if there are fewer.
    pub(crate) fn head(&self, rows: usize) -> Self {
        self.select(&(0..rows.min(self.rows())).collect_vec())
    }

    /// Up to `count` rows, and as many between each and the next, where functions that agree on a few distinct inputs
    /// part. The new rows have no target of their own.
    pub(crate) fn with_rows_between(&self, count: usize) -> Self {
        const SHARE: f64 = 0.382;
        let count = count.min(self.rows());
        let mut both = self.select(&(0..2 * count).map(|row| row % count).collect_vec());
        for column in &mut both.columns {
            (0..count).for_each(|row| column[count + row] += SHARE * (column[(row + 1) % count] - column[row]));
        }
        both
    }

    /// The rows of `parts`, which are of one table, one part after the other.
    pub(crate) fn stacked(parts: &[Self]) -> Self {
        let mut all = parts[0].clone();
        for part in &parts[1..] {
            all.columns.iter_mut().zip(&part.columns).for_each(|(all, own)| all.extend(own));
            all.target.extend(&part.target);
            all.root_weights.iter_mut().zip(&part.root_weights).for_each(|(all, own)| all.extend(own));
            all.left_out.iter_mut().zip(&part.left_out).for_each(|(all, own)| all.values.extend(&own.values));
            all.labels.iter_mut().zip(&part.labels).for_each(|(all, own)| all.of_row.extend(&own.of_row));
        }
        all
    }

    /// One table from several that have the same columns, each of which is a group with its label. Dates and times
    /// count from the origins of the first.
    pub fn from_groups(column: impl Into<String>, tables: Vec<(String, Self)>) -> Result<Self, Error> {
        let (labels, mut parts): (Vec<_>, Vec<_>) = tables.into_iter().unzip();
        let first = parts.first().ok_or(Error::NoRows)?.head(1);
        if let Some(twin) = labels.iter().duplicates_by(|label| spelling(label)).next() {
            return Err(Error::DuplicateLabel(twin.clone()));
        }
        for (label, part) in labels.iter().zip(&mut parts) {
            let is_alike = (&part.names, &part.target_name) == (&first.names, &first.target_name)
                && part.root_weights.is_some() == first.root_weights.is_some();
            if !is_alike {
                return Err(Error::OtherColumns { label: label.clone(), first: labels[0].clone() });
            }
            first
                .time_axes
                .iter()
                .enumerate()
                .filter_map(|(input, axis)| Some((input, axis.as_ref()?)))
                .try_for_each(|(input, axis)| part.move_to_axis(input, axis))?;
            let ratio = part.weight_unit / first.weight_unit;
            part.root_weights.iter_mut().flatten().for_each(|root| *root *= ratio);
            (part.left_out, part.labels) = (Vec::new(), Vec::new());
        }
        let of_row =
            labels.iter().zip(&parts).flat_map(|(label, part)| std::iter::repeat_n(label, part.rows())).collect_vec();
        Self::stacked(&parts).with_groups(column, &of_row)
    }

    /// The data without some rows, which are given in ascending order.
    pub(crate) fn without(&self, rows: &[usize]) -> Self {
        self.select(&(0..self.rows()).filter(|row| rows.binary_search(row).is_err()).collect_vec())
    }

    /// Multiplies the root of each row's weight by a factor.
    pub(crate) fn reweighed(self, factors: impl Iterator<Item = f64>) -> Self {
        Self {
            root_weights: Some(factors.enumerate().map(|(row, factor)| self.root_weight(row) * factor).collect()),
            ..self
        }
    }

    pub(crate) fn with_column(mut self, name: String, values: Vec<f64>) -> Self {
        self.names.push(name);
        self.columns.push(values);
        self.time_axes.push(None);
        self
    }

    pub(crate) fn with_target(self, target: Vec<f64>) -> Self {
        Self { target, ..self }
    }

    /// Divides each input by its unit, and the target by `target_unit`.
    pub(crate) fn divided_by(mut self, units: &[f64], target_unit: f64) -> Self {
        for (values, unit) in self.columns.iter_mut().zip(units).chain([(&mut self.target, &target_unit)]) {
            values.iter_mut().for_each(|value| *value /= unit);
        }
        self
    }
}
