//! Chooses a table's target and inputs, and its complete rows.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::column::Column;
use super::counter::is_record_counter;
use super::table::count;
use super::{left_out, timing};
use crate::data::{Dataset, DateOrder, Labels, names};
use crate::runtime::Error;

/// Bounds on the tables and the columns whose text is tried as groups unasked.
const ROWS_FOR_LABELS: usize = 100_000;
const MOST_LABELLED: usize = 8;

/// Which columns of a [`Table`](crate::Table) a fit uses.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {
    /// The column to explain [default: the last].
    #[arg(long, value_name = "COL")]
    pub target: Option<String>,

    /// The only columns that the equation may use, parted by commas.
    #[arg(long, value_name = "COLS")]
    pub columns: Vec<String>,

    /// Columns that the equation must not use, parted by commas.
    #[arg(long, value_name = "COLS")]
    pub ignore: Vec<String>,

    /// A column of labels, such as subjects or treatments: find one form for all, and which constants differ.
    #[arg(long, value_name = "COL")]
    pub group: Option<String>,

    /// A column with each row's weight, of which only the ratios count. Give this or sigma.
    #[arg(long, value_name = "COL", conflicts_with = "sigma")]
    pub weights: Option<String>,

    /// A column with the measurement error of each row's target.
    #[arg(long, value_name = "COL")]
    pub sigma: Option<String>,
}

impl Selection {
    /// The columns whose cells are needed as text: that of the groups, or else those that may be.
    pub(super) fn labelled(&self, columns: &[Column], rows: usize) -> Result<Vec<usize>, Error> {
        let names = columns.iter().map(|column| column.name.clone()).collect_vec();
        if let Some(group) = &self.group {
            return Ok(vec![names::position(&names, group)?]);
        }
        let unwanted = positions(&names, &self.ignore)?;
        let is_text =
            |&index: &usize| columns[index].is_text() && !columns[index].holds_times() && !unwanted.contains(&index);
        let is_open = self.columns.is_empty() && rows <= ROWS_FOR_LABELS;
        Ok((0..columns.len()).filter(|_| is_open).filter(is_text).take(MOST_LABELLED).collect())
    }

    /// `cells` has the text of the columns that are [`Self::labelled`]. Adds to `notes` all that it leaves out.
    pub(super) fn apply(
        &self,
        mut columns: Vec<Column>,
        cells: FxHashMap<usize, Vec<Option<String>>>,
        order: Option<DateOrder>,
        notes: &mut Vec<String>,
    ) -> Result<Dataset, Error> {
        let names = columns.iter().map(|column| column.name.clone()).collect_vec();
        let find = |name: &Option<String>| name.as_deref().map(|name| names::position(&names, name)).transpose();
        let weights = find(&self.weights)?.or(find(&self.sigma)?);
        let (wanted, mut unwanted, group) =
            (positions(&names, &self.columns)?, positions(&names, &self.ignore)?, find(&self.group)?);
        unwanted.extend(group);
        let is_free =
            |&index: &usize| !unwanted.contains(&index) && Some(index) != weights && !columns[index].is_blank();
        let mut inputs = (0..columns.len()).filter(is_free).collect_vec();
        let target = find(&self.target)?.or(inputs.last().copied()).ok_or(Error::NoInputs)?;
        columns[target].check_formulas()?;
        timing::read_target(&mut columns[target], self.target.is_some(), notes)?;
        if self.target.is_none() && columns[target].is_text() {
            return Err(Error::TextTarget(names[target].clone()));
        }
        if group.is_some_and(|group| group == target || Some(group) == weights) {
            return Err(Error::Conflict("the column of the groups cannot be the target, or its weight or sigma"));
        } else if weights == Some(target) {
            return Err(Error::Conflict("the target cannot be its own weight or sigma"));
        }
        inputs.retain(|&index| index != target && (wanted.is_empty() || wanted.contains(&index)));
        inputs.retain(|&index| {
            let reason = columns[index].reason_to_leave_out(index, &columns[target]).filter(|_| wanted.is_empty());
            notes.extend(reason.map(|reason| format!("left out column `{}`, which {reason}", names[index])));
            reason.is_none()
        });
        let clocks = timing::read_inputs(&mut columns, &inputs, order, notes)?;
        inputs.retain(|index| !clocks.contains(index));
        if wanted.is_empty() {
            leave_out_counters(&columns, &mut inputs, notes);
        }
        if inputs.iter().any(|&index| names[index] == names[target]) {
            return Err(Error::DuplicateName(names[target].clone()));
        }

        let used = [target].iter().chain(&weights).chain(&inputs).map(|&index| &columns[index]).collect_vec();
        used.iter().try_for_each(|column| column.check())?;
        if inputs.is_empty() {
            return Err(Error::NoInputs);
        }
        let mut is_complete = complete_rows(&used, notes)?;
        match group {
            Some(group) => skip_unlabelled(&mut is_complete, &cells[&group], &names[group], notes)?,
            None => notes.extend(
                inputs
                    .iter()
                    .map(|&index| &columns[index])
                    .filter(|own| inputs.len() > 1 && looks_like_labels(own))
                    .map(|own| format!("column `{}` looks like labels; if it is, give it as --group", own.name)),
            ),
        }
        let is_unused = |index: &usize| {
            *index != target && Some(*index) != weights && !inputs.contains(index) && !clocks.contains(index)
        };
        let unused = (0..columns.len()).filter(is_unused).map(|index| std::mem::take(&mut columns[index])).collect();
        let left_out = left_out::gather(unused, &is_complete, order);
        let time_axes = inputs.iter().map(|&index| columns[index].axis.take()).collect();
        let mut take = |index: usize| {
            let Column { name, mut values, .. } = std::mem::take(&mut columns[index]);
            let mut keeps = is_complete.iter();
            values.retain(|_| keeps.next() == Some(&true));
            (name, values)
        };
        let (target, weights) = (take(target), weights.map(&mut take));
        let mut data = Dataset::new(inputs.into_iter().map(take), target)?.with_context(time_axes, left_out);
        for (index, cells) in cells.into_iter().sorted() {
            let labels: Option<Vec<_>> =
                cells.into_iter().zip(&is_complete).filter_map(|(cell, &is_kept)| is_kept.then_some(cell)).collect();
            data = match labels {
                Some(labels) if group.is_some() => data.with_groups(&names[index], &labels)?,
                Some(labels) if !data.has_column(&names[index]) => data.with_labels(&names[index], &labels)?,
                _ => data,
            };
        }
        for Labels { column, .. } in data.labels.iter().filter(|labels| !labels.are_groups) {
            let note = notes.iter_mut().find(|note| note.starts_with(&format!("left out column `{column}`")));
            note.into_iter().for_each(|note| {
                *note = format!(
                    "column `{column}` holds labels: a search tries them as groups, and --group insists on that"
                )
            });
        }
        let Some((_, values)) = weights else { return Ok(data) };
        let weighted = if self.weights.is_some() { data.with_weights(&values) } else { data.with_sigma(&values) };
        // The user counts the incomplete rows too.
        weighted.map_err(|mut error| {
            if let Error::BadWeight { row, .. } = &mut error {
                *row = 1 + is_complete.iter().positions(|&is_complete| is_complete).nth(*row - 1).unwrap_or(0);
            }
            error
        })
    }
}

fn skip_unlabelled(
    is_complete: &mut [bool],
    labels: &[Option<String>],
    name: &str,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let unlabelled = is_complete.iter_mut().zip(labels).filter(|(is_complete, label)| **is_complete && label.is_none());
    let skipped = unlabelled.map(|(is_complete, _)| *is_complete = false).count();
    notes.extend((skipped > 0).then(|| format!("skipped {} with a missing cell in `{name}`", count(skipped, "row"))));
    is_complete.contains(&true).then_some(()).ok_or_else(|| Error::NoCompleteRows(format!("`{name}`")))
}

/// Whether it counts up by one from block to block of rows, as the numbers of subjects or runs do.
fn looks_like_labels(column: &Column) -> bool {
    const ROWS_IN_BLOCK: usize = 4;
    let mut blocks = column.values.chunk_by(|a, b| a == b).zip(1u32..);
    column.values.first() != column.values.last()
        && blocks.all(|(block, number)| block[0] == f64::from(number) && block.len() >= ROWS_IN_BLOCK)
}

/// A counter stays if no other input varies, since it is then all that the target can depend on.
fn leave_out_counters(columns: &[Column], inputs: &mut Vec<usize>, notes: &mut Vec<String>) {
    let (counters, others): (Vec<_>, Vec<_>) = inputs.iter().partition(|&&index| is_record_counter(&columns[index]));
    if others.iter().any(|&index: &usize| !columns[index].values.iter().filter(|value| !value.is_nan()).all_equal()) {
        let note = |&index: &usize| {
            format!("left out column `{}`, which numbers the records; --columns can name it", columns[index].name)
        };
        notes.extend(counters.iter().map(note));
        *inputs = others;
    }
}

/// Each item is a name, or else names parted by commas.
fn positions(names: &[String], lists: &[String]) -> Result<Vec<usize>, Error> {
    let of_list = |list: &String| match names::position(names, list) {
        Ok(position) => vec![Ok(position)],
        Err(_) => list.split(',').map(|name| names::position(names, name)).collect(),
    };
    lists.iter().flat_map(of_list).collect()
}

/// For each row, whether all the `columns` have a number there.
fn complete_rows(columns: &[&Column], notes: &mut Vec<String>) -> Result<Vec<bool>, Error> {
    let mut is_complete = vec![true; columns[0].values.len()];
    let with_gaps = columns.iter().filter(|column| column.numbers < column.values.len()).collect_vec();
    for column in &with_gaps {
        is_complete.iter_mut().zip(&column.values).for_each(|(is_complete, value)| *is_complete &= !value.is_nan());
    }
    let gaps = with_gaps.iter().map(|column| format!("`{}`", column.name)).join(", ");
    match is_complete.iter().filter(|is_complete| !**is_complete).count() {
        0 => {}
        skipped if skipped == is_complete.len() => return Err(Error::NoCompleteRows(gaps)),
        skipped => notes.push(format!("skipped {} with a missing cell in {gaps}", count(skipped, "row"))),
    }
    Ok(is_complete)
}
