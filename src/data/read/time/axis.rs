//! The origin and the unit by which dates or times are numbers.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::day::DateOrder;
use super::{DAY, HOUR, MINUTE, SECOND, Stamp};

/// A logger's clock jitters, so a step may fall this far short of a unit and still be counted in it.
const JITTER: f64 = 0.1;

/// What the numbers of an input stand for, if its column holds dates or times.
///
/// It displays as `minutes since 2024-03-09 10:42:00`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimeAxis {
    pub(super) origin: Stamp,
    pub(super) unit: TimeUnit,
    /// The order that the fitted table's dates had, for later tables that leave it open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) date_order: Option<DateOrder>,
    /// The column that holds the time of day, if the input's own holds only the date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) clock_column: Option<String>,
    /// Times of day before this one lie past midnight.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) next_day_before: Option<Stamp>,
}

/// The unit of a [`TimeAxis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum TimeUnit {
    Seconds,
    Minutes,
    Hours,
    Days,
}

impl TimeUnit {
    /// The largest unit that the median step between the `instants` fills.
    pub(super) fn natural(instants: &[i128]) -> Self {
        let distinct = instants.iter().sorted_unstable().dedup();
        let mut steps = distinct.tuple_windows().map(|(earlier, later)| later - earlier).collect_vec();
        let middle = steps.len().saturating_sub(1) / 2;
        let step = if steps.is_empty() { DAY as f64 } else { *steps.select_nth_unstable(middle).1 as f64 };
        let is_filled = |unit: &Self| step >= (1.0 - JITTER) * unit.nanoseconds();
        [Self::Days, Self::Hours, Self::Minutes].into_iter().find(is_filled).unwrap_or(Self::Seconds)
    }

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Seconds => "s",
            Self::Minutes => "min",
            Self::Hours => "h",
            Self::Days => "d",
        }
    }

    pub(super) fn nanoseconds(self) -> f64 {
        (match self {
            Self::Seconds => SECOND,
            Self::Minutes => MINUTE,
            Self::Hours => HOUR,
            Self::Days => DAY,
        }) as f64
    }
}

impl TimeAxis {
    pub(super) fn new(origin: Stamp, unit: TimeUnit) -> Self {
        Self { origin, unit, date_order: None, clock_column: None, next_day_before: None }
    }

    /// The date or time that counts as zero. It is in ISO 8601, unless the table left its day and month open.
    pub fn origin(&self) -> String {
        self.origin.to_string()
    }

    /// The time that counts as one.
    pub fn unit(&self) -> TimeUnit {
        self.unit
    }

    /// The column that adds the time of day to the input's dates, if there is one.
    pub fn clock_column(&self) -> Option<&str> {
        self.clock_column.as_deref()
    }

    /// The same axis as if the fitted table had not shown its order of day and month, if it did.
    pub(crate) fn without_date_order(&self) -> Option<Self> {
        self.date_order.map(|_| Self { date_order: None, ..self.clone() })
    }

    /// The same times as `values` are on this axis, on the `other` one. `None` if the origins cannot be compared.
    pub(crate) fn convert(&self, values: &[f64], other: &Self) -> Option<Vec<f64>> {
        let (own, wanted) = (self.origin, other.origin);
        (own.day.is_some() == wanted.day.is_some()).then_some(())?;
        let heeds_zone = own.offset().and(wanted.offset()).is_some();
        let orders = match self.date_order.or(other.date_order) {
            Some(order) => vec![order],
            None => DateOrder::possible(own.day.into_iter().chain(wanted.day)),
        };
        let shift = |&order| Some(own.instant(order, heeds_zone)? - wanted.instant(order, heeds_zone)?);
        let shift = orders.iter().map(shift).all_equal_value().ok()?? + i128::from(other.past_midnight(own));
        let convert =
            |value: &f64| ((value * self.unit.nanoseconds()).round() + shift as f64) / other.unit.nanoseconds();
        Some(values.iter().map(convert).collect())
    }

    /// A day for a time of day that lies past midnight, and else nothing.
    pub(super) fn past_midnight(&self, time: Stamp) -> i64 {
        if self.next_day_before.is_some_and(|end| time.on_the_clock() < end.on_the_clock()) { DAY } else { 0 }
    }
}

/// How the origin happened to be spelled does not count.
impl PartialEq for TimeAxis {
    fn eq(&self, other: &Self) -> bool {
        let meaning = |axis: &Self| (axis.to_string(), axis.date_order, axis.next_day_before.map(Stamp::on_the_clock));
        meaning(self) == meaning(other)
    }
}

impl fmt::Display for TimeAxis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} since {}", self.unit, self.origin)?;
        self.clock_column.iter().try_for_each(|column| write!(f, ", with the time of day from {column:?}"))
    }
}
