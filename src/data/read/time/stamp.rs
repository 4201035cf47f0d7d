//! Reads one cell as a date, a time, or both.

use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::clock::{Clock, Spelling};
use super::day::{DateOrder, Day};
use super::{DAY, MINUTE, digits};

/// The lengths of `1:30`, and of a date and time with every name and decimal spelled out.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=80;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Stamp {
    pub(super) day: Option<Day>,
    pub(super) clock: Option<Clock>,
}

impl Stamp {
    pub(super) const MIDNIGHT: Self = Self { day: None, clock: Some(Clock::MIDNIGHT) };

    pub fn read(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('\'');
        if !LENGTHS.contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).nth(2).is_none() {
            return None;
        }
        if let Some(expanded) = expand_compact(text) {
            return Self::read(&expanded);
        }
        let Some(colon) = text.find(':') else { return Some(Self { day: Some(Day::read(text)?), clock: None }) };
        let before = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
        let rest = &text[before.len()..];
        // C's `ctime` and the `date` command put the year last.
        if let Some((clock, year)) = rest.rsplit_once(' ').filter(|(_, year)| digits(year, 4..=4).is_some()) {
            return Self::read(&format!("{before}{year} {clock}"));
        }
        let clock = Clock::read(rest)?;
        if before.is_empty() {
            return Some(Self { day: None, clock: Some(clock) });
        }
        if let Some(nanoseconds) = duration(before, clock) {
            return Some(Self { day: None, clock: Some(Clock { nanoseconds, spelling: Spelling::Duration, ..clock }) });
        }
        let day =
            Day::read(before.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, 'T' | ',' | '_' | '-')))?;
        clock.may_be_time_of_day().then_some(Self { day: Some(day), clock: Some(clock) })
    }

    /// Nanoseconds since 1970, or since midnight if it has no date. `None` if there is no such day in this order.
    pub(super) fn instant(self, order: DateOrder, heeds_zone: bool) -> Option<i128> {
        let date = self.day.map_or(Some(Date::constant(1970, 1, 1)), |day| day.date(order))?;
        let offset = self.offset().filter(|_| heeds_zone).map_or(0, |minutes| i64::from(minutes) * MINUTE);
        Some(date.duration_since(Date::constant(1970, 1, 1)).as_nanos() + i128::from(self.on_the_clock() - offset))
    }

    pub(super) fn on_the_clock(self) -> i64 {
        self.clock.map_or(0, |clock| clock.nanoseconds)
    }

    pub(super) fn offset(self) -> Option<i16> {
        self.clock?.offset
    }

    /// Whether its date depends on the order of day and month.
    pub(super) fn is_open(self) -> bool {
        matches!(self.day, Some(Day::Open { .. }))
    }
}

/// `20240309T104200Z` with the separators that ISO 8601 lets one leave out.
fn expand_compact(text: &str) -> Option<String> {
    let (date, time) = text.split_once('T').filter(|(date, _)| digits(date, 8..=8).is_some())?;
    let (time, rest) = time.split_at_checked(6).filter(|(time, _)| digits(time, 6..=6).is_some())?;
    Some(format!("{}-{}-{} {}:{}:{}{rest}", &date[..4], &date[4..6], &date[6..], &time[..2], &time[2..4], &time[4..]))
}

/// The nanoseconds of a clock that follows a sign, or days as Python and pandas write them: `2 days, 3:00:00`.
fn duration(before: &str, clock: Clock) -> Option<i64> {
    (clock.spelling != Spelling::TimeOfDay).then_some(())?;
    match before {
        "+" => Some(clock.nanoseconds),
        "-" | "−" => Some(-clock.nanoseconds),
        _ => {
            let days = before.trim_end_matches([' ', ',', '+']).trim_end_matches('s').strip_suffix(" day")?;
            days.parse::<i16>().ok().map(|days| i64::from(days) * DAY + clock.nanoseconds)
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.day.map(|day| day.to_string()), self.clock.map(|clock| clock.to_string())];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl From<Stamp> for String {
    fn from(stamp: Stamp) -> Self {
        stamp.to_string()
    }
}

impl TryFrom<String> for Stamp {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::read(&text).ok_or_else(|| format!("`{text}` is not a date or a time"))
    }
}
