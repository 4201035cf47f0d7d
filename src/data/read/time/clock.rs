//! A time of day or a duration as it was written.

use std::fmt;

use super::{DAY, HOUR, MINUTE, SECOND, digits};

/// Hours ahead of UTC. Names that stand for several zones, such as `CST`, `IST` and `BST`, are not among them.
const ZONES: [(&str, i16); 15] = [
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("JST", 9),
    ("EST", -5),
    ("EDT", -4),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
    ("", 0),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    pub nanoseconds: i64,
    /// Minutes ahead of UTC.
    pub offset: Option<i16>,
    pub spelling: Spelling,
}

/// What the way in which a clock is written says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `10:42`
    TwoFields,
    /// `10:42:00`
    ThreeFields,
    /// `10:42 AM`, `10:42Z`
    TimeOfDay,
    /// `-0:05:00`, `0 days 10:42:00`, `10:42.5`
    Duration,
}

impl Clock {
    pub const MIDNIGHT: Self = Self::at(0);

    pub const fn at(nanoseconds: i64) -> Self {
        Self { nanoseconds, offset: None, spelling: Spelling::ThreeFields }
    }

    /// Reads `10:42`, `110:42:07.25`, `3:07 PM`, `10:42:00+01:00`, and `42:07.5` as minutes and seconds.
    pub fn read(text: &str) -> Option<Self> {
        let end = text.find(|c: char| !c.is_ascii_digit() && !matches!(c, ':' | '.' | ',')).unwrap_or(text.len());
        let (whole, decimals) = text[..end].split_once(['.', ',']).unwrap_or((&text[..end], ""));
        let sixtieths = |field| digits(field, 2..=2).filter(|&value| value < 60);
        let (first, rest) = whole.split_once(':')?;
        let first = digits(first, 1..=6)?;
        let (nanoseconds, spelling) = match rest.split_once(':') {
            Some((minutes, seconds)) => {
                (first * HOUR + sixtieths(minutes)? * MINUTE + sixtieths(seconds)? * SECOND, Spelling::ThreeFields)
            }
            None if decimals.is_empty() => (first * HOUR + sixtieths(rest)? * MINUTE, Spelling::TwoFields),
            None => (first * MINUTE + sixtieths(rest)? * SECOND, Spelling::Duration),
        };
        let mut nanoseconds = nanoseconds + fraction(decimals)?;
        if end == text.len() {
            return Some(Self { nanoseconds, offset: None, spelling });
        }

        let suffix = text[end..].replace(|c: char| c == '.' || c.is_whitespace(), "").to_ascii_uppercase();
        let after_half = suffix.strip_prefix("AM").or(suffix.strip_prefix("PM"));
        if after_half.is_some() {
            (first <= 12).then_some(())?;
            nanoseconds = nanoseconds % (DAY / 2) + if suffix.starts_with('P') { DAY / 2 } else { 0 };
        }
        let zone = after_half.unwrap_or(&suffix);
        let offset = if zone.is_empty() { None } else { Some(offset_of(zone)?) };
        let is_time_of_day = nanoseconds <= DAY && spelling != Spelling::Duration;
        is_time_of_day.then_some(Self { nanoseconds, offset, spelling: Spelling::TimeOfDay })
    }

    pub fn may_be_time_of_day(self) -> bool {
        self.spelling != Spelling::Duration && self.nanoseconds <= DAY
    }
}

/// The nanoseconds in the decimals of a second.
fn fraction(decimals: &str) -> Option<i64> {
    const PLACES: usize = 9;
    let kept = &decimals[..decimals.len().min(PLACES)];
    if kept.is_empty() { Some(0) } else { Some(digits(kept, 1..=PLACES)? * 10i64.pow((PLACES - kept.len()) as u32)) }
}

/// The minutes by which `Z`, `CET`, `+01`, `-0330`, `GMT+1` or `+01:00[EUROPE/PARIS]` is ahead of UTC.
fn offset_of(zone: &str) -> Option<i16> {
    let zone = zone.split(['[', '(']).next().filter(|zone| !zone.is_empty())?;
    let (name, shift) = zone.split_at(zone.find(['+', '-']).unwrap_or(zone.len()));
    let named = 60 * ZONES.iter().find(|(known, _)| *known == name)?.1;
    let Some(size) = shift.get(1..) else { return Some(named) };
    let (hours, minutes) =
        size.split_once(':').or(size.split_at_checked(2).filter(|_| size.len() == 4)).unwrap_or((size, "00"));
    let minutes = 60 * digits(hours, 1..=2).filter(|&hours| hours < 24)?
        + digits(minutes, 2..=2).filter(|&minutes| minutes < 60)?;
    (named == 0).then_some(if shift.starts_with('-') { -minutes } else { minutes } as i16)
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.nanoseconds < 0 { "-" } else { "" }, self.nanoseconds.abs());
        write!(f, "{sign}{:02}:{:02}:{:02}", size / HOUR, size % HOUR / MINUTE, size % MINUTE / SECOND)?;
        f.write_str(format!(".{:09}", size % SECOND).trim_end_matches('0').trim_end_matches('.'))?;
        match self.offset {
            None => Ok(()),
            Some(0) => f.write_str("Z"),
            Some(offset) => {
                write!(f, "{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60)
            }
        }
    }
}
