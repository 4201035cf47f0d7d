//! Turns the dates and times among a fit's columns into numbers, and says how.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::column::Column;
use super::time::Times;
use crate::data::DateOrder;
use crate::runtime::Error;

/// A target of durations is in seconds. A last column of times of day is more likely a stamp than a target.
pub fn read_target(target: &mut Column, is_chosen: bool, notes: &mut Vec<String>) -> Result<(), Error> {
    if !target.holds_times() {
        return Ok(());
    }
    let times = target.times()?;
    if times.are_durations() || (is_chosen && !times.has_dates()) {
        notes.push(format!("column `{}` is in seconds{}", target.name, reading_of(&times)));
        target.set_numbers(times.seconds()?, None);
    }
    Ok(())
}

/// Returns the columns of times of day that have become part of the dates beside them.
pub fn read_inputs(
    columns: &mut [Column],
    inputs: &[usize],
    order: Option<DateOrder>,
    notes: &mut Vec<String>,
) -> Result<Vec<usize>, Error> {
    let with_times = inputs.iter().copied().filter(|&index| columns[index].holds_times());
    let mut all: BTreeMap<_, _> =
        with_times.map(|index| columns[index].times().map(|times| (index, times))).try_collect()?;
    let mut joined = Vec::new();
    for date in all.keys().copied().collect_vec() {
        let completes = |clock: &usize| all.get(&date).zip(all.get(clock)).is_some_and(|(a, b)| a.are_completed_by(b));
        let Some(clock) = [date + 1, date.wrapping_sub(1)].into_iter().find(completes) else { continue };
        if let (Some(dates), Some(clocks)) = (all.remove(&date), all.remove(&clock)) {
            all.insert(date, dates.at(&clocks));
            joined.push(clock);
        }
    }
    for (index, times) in all {
        let axis = times.axis(order)?;
        let values = times.on(&axis, order)?;
        notes.push(format!("column `{}` is in {axis}{}", columns[index].name, reading_of(&times)));
        columns[index].set_numbers(values, Some(axis));
    }
    Ok(joined)
}

fn reading_of(times: &Times) -> &'static str {
    if times.may_be_minutes() { ", read as hours:minutes; for minutes:seconds, put `mm:ss` in its name" } else { "" }
}
