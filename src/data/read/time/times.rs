//! Turns a column of dates or times into numbers.

use itertools::Itertools;

use super::clock::{Clock, Spelling};
use super::day::{DateOrder, Day};
use super::{DAY, HOUR, Stamp, TimeAxis, TimeUnit};
use crate::data::names::words;
use crate::runtime::Error;

/// A column with one of these words in its name holds durations, even if they could be times of day.
const DURATION_WORDS: [&str; 10] =
    ["elapsed", "duration", "runtime", "lap", "pace", "split", "interval", "period", "delay", "dauer"];
/// A column whose name opens with one of these holds the time of day of the dates beside it.
const CLOCK_WORDS: [&str; 10] = ["time", "clock", "hour", "utc", "zeit", "uhrzeit", "heure", "hora", "ora", "tijd"];
/// With one of these in its column's name, `12:30` is minutes and seconds.
const MINUTE_PATTERNS: [&str; 2] = ["m:s", "min:s"];
const HOUR_PATTERNS: [&str; 2] = ["h:m", "hr:m"];

/// The cells of a column that are not missing: all with a date or all without, and likewise with a zone.
pub struct Times {
    name: String,
    /// The length of the column.
    length: usize,
    rows: Vec<usize>,
    stamps: Vec<Stamp>,
    clock_column: Option<String>,
}

impl Times {
    pub fn new(name: &str, length: usize, cells: &[(u32, Stamp)]) -> Result<Self, Error> {
        let (rows, mut stamps): (Vec<_>, Vec<_>) = cells.iter().map(|&(row, stamp)| (row as usize, stamp)).unzip();
        let kind = |stamp: &Stamp| (stamp.day.is_some(), stamp.offset().is_some());
        if let Some((first, second)) = stamps.iter().tuple_windows().find(|(a, b)| kind(a) != kind(b)) {
            return Err(Error::MixedTimes {
                column: name.to_owned(),
                first: first.to_string(),
                second: second.to_string(),
            });
        }
        let has = |patterns: [&str; 2]| patterns.iter().any(|pattern| name.to_lowercase().contains(pattern));
        if has(MINUTE_PATTERNS) && !has(HOUR_PATTERNS) {
            let clocks = stamps.iter_mut().filter(|stamp| stamp.day.is_none()).flat_map(|stamp| &mut stamp.clock);
            for clock in clocks.filter(|clock| clock.spelling == Spelling::TwoFields) {
                *clock = Clock { nanoseconds: clock.nanoseconds / 60, spelling: Spelling::Duration, ..*clock };
            }
        }
        Ok(Self { name: name.to_owned(), length, rows, stamps, clock_column: None })
    }

    pub fn has_dates(&self) -> bool {
        self.stamps.first().is_some_and(|stamp| stamp.day.is_some())
    }

    pub fn has_clocks(&self) -> bool {
        self.clocks().next().is_some()
    }

    fn clocks(&self) -> impl Iterator<Item = Clock> {
        self.stamps.iter().filter_map(|stamp| stamp.clock)
    }

    fn are_spelled(&self, spelling: Spelling) -> bool {
        self.clocks().any(|clock| clock.spelling == spelling)
    }

    /// Whether these are durations by their spelling, their size or the column's name.
    pub fn are_durations(&self) -> bool {
        let is_named_so = words(&self.name).iter().any(|word| DURATION_WORDS.contains(&word.as_str()));
        !self.has_dates()
            && !self.are_spelled(Spelling::TimeOfDay)
            && (is_named_so || !self.clocks().all(Clock::may_be_time_of_day))
    }

    /// Whether `12:30` was taken for hours and minutes, where minutes and seconds are as likely.
    pub fn may_be_minutes(&self) -> bool {
        !self.has_dates() && self.are_spelled(Spelling::TwoFields)
    }

    /// Whether `clocks` are the times of day of these dates: by their name, or since the dates alone repeat.
    pub fn are_completed_by(&self, clocks: &Self) -> bool {
        let is_named_so = words(&clocks.name).first().is_some_and(|word| CLOCK_WORDS.contains(&word.as_str()));
        let repeat = || 2 * self.stamps.iter().dedup().count() <= self.stamps.len();
        self.has_dates()
            && !self.has_clocks()
            && !clocks.has_dates()
            && !clocks.are_durations()
            && (is_named_so || repeat())
    }

    /// These dates at the times of day of `clocks`. A row that lacks either is missing.
    pub fn at(self, clocks: &Self) -> Self {
        let complete = |(&row, date): (&usize, &Stamp)| {
            Some((row, Stamp { day: date.day, clock: clocks.stamps[clocks.rows.binary_search(&row).ok()?].clock }))
        };
        let (rows, stamps) = self.rows.iter().zip(&self.stamps).filter_map(complete).unzip();
        Self { rows, stamps, clock_column: Some(clocks.name.clone()), ..self }
    }

    /// The seconds of each row since 0:00:00.
    pub fn seconds(&self) -> Result<Vec<f64>, Error> {
        self.on(&TimeAxis::new(Stamp::MIDNIGHT, TimeUnit::Seconds), None)
    }

    /// The axis that suits these times.
    pub fn axis(&self, order: Option<DateOrder>) -> Result<TimeAxis, Error> {
        match self.has_dates() {
            true => self.axis_of_dates(order),
            false if self.is_log_of_days() => Err(Error::LogWithoutDates(self.name.clone())),
            false => Ok(self.axis_of_clocks()),
        }
    }

    /// Whether the times run on through midnight for a day or more. They may then mean the time of day or the time
    /// that has passed.
    fn is_log_of_days(&self) -> bool {
        let steps = || self.clocks().tuple_windows().map(|(a, b)| b.nanoseconds - a.nanoseconds);
        let falls = steps().filter(|&step| step < 0).collect_vec();
        let runs_on = falls.iter().all(|&fall| fall < -DAY / 4 * 3) && steps().all(|step| step < DAY / 4);
        runs_on && !falls.is_empty() && !self.are_durations() && self.as_log().is_none()
    }

    fn axis_of_dates(&self, order: Option<DateOrder>) -> Result<TimeAxis, Error> {
        let orders = self.orders(order)?;
        let instants = self.stamps.iter().filter_map(|stamp| stamp.instant(orders[0], true)).collect_vec();
        let earliest = self.stamps[instants.iter().position_min().unwrap_or(0)];
        // Within one day, the order makes no difference to the fit, and the origin stays as it was written.
        let date = orders.iter().map(|&order| earliest.day?.date(order)).all_equal_value().ok().flatten();
        let origin = Stamp { day: date.map(Day::Known).or(earliest.day), ..earliest };
        Ok(TimeAxis {
            date_order: orders.into_iter().exactly_one().ok().filter(|_| self.first_open().is_some()),
            clock_column: self.clock_column.clone(),
            ..TimeAxis::new(origin, TimeUnit::natural(&instants))
        })
    }

    /// A log that starts in the course of a day counts from its start, and all else from 0:00:00.
    fn axis_of_clocks(&self) -> TimeAxis {
        let times = self.clocks().map(|clock| i128::from(clock.nanoseconds)).collect_vec();
        let unit = TimeUnit::natural(&times);
        match self.as_log().filter(|(start, _)| start.on_the_clock() >= HOUR) {
            _ if self.are_durations() => TimeAxis::new(Stamp::MIDNIGHT, TimeUnit::Seconds),
            Some((start, next_day_before)) => TimeAxis { next_day_before, ..TimeAxis::new(start, unit) },
            None if self.are_spelled(Spelling::ThreeFields) => TimeAxis::new(Stamp::MIDNIGHT, TimeUnit::Seconds),
            None => TimeAxis::new(Stamp::MIDNIGHT, unit),
        }
    }

    /// If the times run one way for less than a day: their start, and, if they pass midnight, a time between
    /// their end and their start.
    fn as_log(&self) -> Option<(Stamp, Option<Stamp>)> {
        let (&first, &last) = (self.stamps.first()?, self.stamps.last()?);
        [(first, last, 1), (last, first, -1)].into_iter().find_map(|(start, end, direction)| {
            let steps = self.clocks().tuple_windows().map(|(a, b)| direction * (b.nanoseconds - a.nanoseconds));
            let (start_time, end_time) = (start.on_the_clock(), end.on_the_clock());
            match steps.filter(|&step| step < 0).collect_vec()[..] {
                [] => Some((start, None)),
                [fall] if fall < -DAY / 2 && end_time < start_time => {
                    Some((start, Some(Stamp { day: None, clock: Some(Clock::at(start_time.midpoint(end_time))) })))
                }
                _ => None,
            }
        })
    }

    fn first_open(&self) -> Option<Stamp> {
        self.stamps.iter().copied().find(|stamp| stamp.is_open())
    }

    /// The orders in which these dates can be read, of which there is at least one.
    fn orders(&self, given: Option<DateOrder>) -> Result<Vec<DateOrder>, Error> {
        let days = self.stamps.iter().filter_map(|stamp| stamp.day);
        let orders = given.map_or_else(|| DateOrder::possible(days.clone()), |order| vec![order]);
        let misfit = |order| days.clone().find(|day| day.date(order).is_none()).map(|day| day.to_string());
        let column = self.name.clone();
        match (given.and_then(misfit), misfit(DateOrder::Mdy), misfit(DateOrder::Dmy)) {
            (Some(text), ..) => Err(Error::WrongDateOrder { column, text }),
            (_, first, second) if orders.is_empty() => {
                Err(Error::MixedTimes { column, first: first.unwrap_or_default(), second: second.unwrap_or_default() })
            }
            _ => Ok(orders),
        }
    }

    /// Each row's place on `axis`, NaN where it is missing.
    pub fn on(&self, axis: &TimeAxis, given: Option<DateOrder>) -> Result<Vec<f64>, Error> {
        let Some(&first) = self.stamps.first() else { return Ok(vec![f64::NAN; self.length]) };
        let origin = axis.origin;
        if self.has_dates() != origin.day.is_some() {
            return Err(Error::OtherTimes {
                column: self.name.clone(),
                text: first.to_string(),
                axis: axis.to_string(),
            });
        }
        let mut axis = axis.clone();
        if !self.has_dates() && origin.on_the_clock() > 0 && axis.next_day_before.is_none() {
            axis.next_day_before = self.as_log().and_then(|(_, next_day_before)| next_day_before);
        }
        let heeds_zone = first.offset().and(origin.offset()).is_some();
        let elapsed = |(order, of_origin)| -> Option<Vec<i128>> {
            let zero = origin.instant(of_origin, heeds_zone)?;
            let since =
                |&stamp: &Stamp| Some(stamp.instant(order, heeds_zone)? + i128::from(axis.past_midnight(stamp)) - zero);
            self.stamps.iter().map(since).collect()
        };
        let Ok(elapsed) = self.readings(&axis, given)?.into_iter().filter_map(elapsed).all_equal_value() else {
            let column = self.name.clone();
            return Err(match self.first_open().and_then(|stamp| stamp.day) {
                Some(day) if !origin.is_open() || self.orders(given)?.len() > 1 => {
                    Error::AmbiguousDate { column, text: day.to_string() }
                }
                _ => Error::AmbiguousOrigin { column, origin: origin.to_string() },
            });
        };
        let mut values = vec![f64::NAN; self.length];
        self.rows.iter().zip(elapsed).for_each(|(&row, time)| values[row] = time as f64 / axis.unit.nanoseconds());
        Ok(values)
    }

    /// The pairs of orders in which these dates and the origin of `axis` can be read.
    fn readings(&self, axis: &TimeAxis, given: Option<DateOrder>) -> Result<Vec<(DateOrder, DateOrder)>, Error> {
        let mut orders = self.orders(given)?;
        if let Some(saved) = axis.date_order.filter(|saved| orders.contains(saved)) {
            orders = vec![saved];
        }
        if self.first_open().is_none() {
            orders.truncate(1);
        }
        // Only dates that are spelled like an open origin say how it was meant.
        let is_like_origin =
            matches!(self.first_open().and_then(|stamp| stamp.day), Some(Day::Open { is_dotted: false, .. }));
        Ok(if given.is_some() || is_like_origin || !axis.origin.is_open() {
            orders.into_iter().map(|order| (order, order)).collect()
        } else {
            orders.into_iter().cartesian_product(DateOrder::possible(axis.origin.day.into_iter())).collect()
        })
    }
}
