//! A date as it was written, whose day and month only its column may tell apart.

use std::fmt;

use itertools::Itertools;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::digits;

/// As in POSIX, a year of two digits is one of the hundred from this one on.
const FIRST_SHORT_YEAR: i16 = 1969;
/// Outside these years, `1001-02` is more likely a code than a month.
const YEARS_OF_MONTHS: std::ops::Range<i16> = 1600..2200;
const SEPARATORS: [char; 5] = [' ', ',', '-', '/', '.'];

/// The order of the fields in a date such as `03/09/24`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
    /// Year, month, day
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    Known(Date),
    Open { fields: [i16; 3], is_dotted: bool },
}

impl DateOrder {
    pub(super) const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    /// The orders in which all the `days` can be meant; all three if none of them is open.
    pub(super) fn possible(days: impl Iterator<Item = Day> + Clone) -> Vec<Self> {
        let open = days.filter(|day| matches!(day, Day::Open { .. })).dedup();
        if open.clone().next().is_none() {
            return Self::ALL.into();
        }
        let span = |order| {
            let dates: Vec<_> = open.clone().map(|day| day.date(order)).collect::<Option<_>>()?;
            Some(dates.iter().max()?.duration_since(*dates.iter().min()?))
        };
        let [dmy, mdy, ymd] = Self::ALL.map(span);
        // Nobody writes the month first between dots.
        let is_dotted = open.clone().all(|day| matches!(day, Day::Open { is_dotted: true, .. }));
        let mdy = mdy.filter(|_| !is_dotted || dmy.is_none());
        // A short year comes first so rarely that it is considered only if it brings the dates closer together.
        let ymd = ymd.filter(|ymd| dmy.iter().chain(&mdy).all(|other| ymd < other));
        Self::ALL.into_iter().zip([dmy, mdy, ymd]).filter_map(|(order, span)| span.and(Some(order))).collect()
    }
}

impl Day {
    /// Reads `2024-03-09`, `9.3.2024`, `03/09/24`, `2024-03`, `9-Mar-24`, `Sat, March 9th, 2024` and `Mar 2024`.
    pub fn read(text: &str) -> Option<Self> {
        // Most labels end here, before anything is allocated for them.
        text.contains(SEPARATORS).then_some(())?;
        if text.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            return with_month_name(text).map(Self::Known);
        }
        let separator = text.chars().find(|c| matches!(c, '-' | '/' | '.'))?;
        let short = |field: &str| digits(field.trim_start(), 1..=2).map(|field| field as i16);
        let long =
            |field: &str| digits(field.trim_start(), 4..=4).map(|field| field as i16).filter(|&year| year >= 1000);
        let known = |year, month: i16, day: i16| Date::new(year, month as i8, day as i8).ok().map(Self::Known);
        if let Some((first, second)) = text.split(separator).collect_tuple() {
            let (year, month) = if first.len() == 4 { (first, second) } else { (second, first) };
            return known(
                long(year).filter(|year| YEARS_OF_MONTHS.contains(year))?,
                short(month).filter(|_| month.len() == 2 && separator != '.')?,
                1,
            );
        }
        let (first, second, third) = text.split(separator).collect_tuple()?;
        if let Some(year) = long(first) {
            return known(year, short(second)?, short(third)?);
        }
        let last = long(third).or(short(third).filter(|_| third.len() == 2))?;
        let day = Self::Open { fields: [short(first)?, short(second)?, last], is_dotted: separator == '.' };
        DateOrder::ALL.iter().any(|&order| day.date(order).is_some()).then_some(day)
    }

    /// `None` if there is no such day in this order.
    pub fn date(self, order: DateOrder) -> Option<Date> {
        let [year, month, day] = match (self, order) {
            (Self::Known(date), _) => return Some(date),
            (Self::Open { fields: [day, month, year], .. }, DateOrder::Dmy)
            | (Self::Open { fields: [month, day, year], .. }, DateOrder::Mdy)
            | (Self::Open { fields: [year, month, day], .. }, DateOrder::Ymd) => [year, month, day],
        };
        let year = if year < 100 { FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR).rem_euclid(100) } else { year };
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    }
}

fn with_month_name(text: &str) -> Option<Date> {
    let is_weekday = |word: &&str| ["%a", "%A"].iter().any(|format| jiff::fmt::strtime::parse(format, word).is_ok());
    let words = text.split(SEPARATORS).filter(|word| !word.is_empty());
    let words = words.filter(|word| !matches!(*word, "at" | "of")).collect_vec();
    let words = if words.len() == 4 && is_weekday(&words[0]) { &words[1..] } else { &words[..] };
    let is_name = |word: &str| word.starts_with(char::is_alphabetic);
    let (day, month, year) = match *words {
        [month, year] if year.len() == 4 && is_name(month) => ("1", month, year),
        [year, month] if year.len() == 4 => ("1", month, year),
        [year, month, day] if year.len() == 4 && !is_name(year) => (day, month, year),
        [month, day, year] if is_name(month) => (day, month, year),
        [day, month, year] => (day, month, year),
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
    let day = digits(day, 1..=2)?;
    let year_format = if digits(year, 2..=2).is_some() { "%y" } else { digits(year, 4..=4).map(|_| "%Y")? };
    let month = if month.eq_ignore_ascii_case("sept") { "sep" } else { month };
    let month_format = if month.len() == 3 { "%b" } else { "%B" };
    Date::strptime(format!("%d {month_format} {year_format}"), format!("{day} {month} {year}")).ok()
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(date) => write!(f, "{date}"),
            Self::Open { fields: [first, second, third], .. } => write!(f, "{first:02}/{second:02}/{third:02}"),
        }
    }
}
