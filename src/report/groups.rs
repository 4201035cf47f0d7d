//! The constants of each group as a table, and how sure it is that they differ.

use std::f64::consts::LN_10;

use itertools::Itertools;

use crate::expr::readable_symbol;
use crate::model::{Difference, Equation, Model};
use crate::numeric::stats::to_digits;

/// The model file has all of them.
const MOST_GROUPS: usize = 40;

impl Model {
    /// Under a heading, each group's label and its own constants. Empty if none differ.
    pub(super) fn group_table(&self) -> Vec<Vec<String>> {
        let (chosen, names) =
            (self.equation(), self.equation().differences().iter().map(|own| own.name.clone()).collect_vec());
        let Some(column) = self.inputs().last().filter(|_| !names.is_empty()) else { return Vec::new() };
        let row = |(label, own): (&str, &Equation)| {
            let constants = own.constants().iter().filter(|constant| names.contains(&constant.name));
            [label.replace(char::is_control, " ")].into_iter().chain(constants.map(ToString::to_string)).collect()
        };
        let rest =
            chosen.groups().count().checked_sub(MOST_GROUPS + 1).map(|rest| vec![format!("and {} more", rest + 1)]);
        let heading = [readable_symbol(&column.name)].into_iter().chain(names.iter().cloned()).collect();
        [heading].into_iter().chain(chosen.groups().take(MOST_GROUPS).map(row)).chain(rest).collect()
    }

    pub(super) fn group_remarks(&self) -> Vec<String> {
        let Some(column) = self.inputs().last().filter(|_| self.has_groups()).map(|own| readable_symbol(&own.name))
        else {
            return Vec::new();
        };
        let remark = |Difference { name, nats }: &Difference| match *nats {
            None => format!("Whether {name} differs by {column} could not be tested."),
            Some(nats @ 0.0..) => format!("The odds that {name} differs by {column} are {} to 1.", odds(nats)),
            Some(nats) => format!("The odds are {} to 1 that {name} does not differ by {column}.", odds(-nats)),
        };
        match self.equation().differences() {
            [] => vec![format!("No constant clearly differs by {column}.")],
            differences => differences.iter().map(remark).collect(),
        }
    }
}

fn odds(nats: f64) -> String {
    if nats > 6.0 * LN_10 { "over a million".to_owned() } else { to_digits(nats.exp(), 2).to_string() }
}
