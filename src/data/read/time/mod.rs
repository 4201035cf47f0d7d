//! Dates, times of day and durations, which become numbers as time since an origin.

mod axis;
mod clock;
mod day;
mod stamp;
#[cfg(test)]
mod tests;
mod times;

pub use axis::{TimeAxis, TimeUnit};
pub use day::DateOrder;
pub use stamp::Stamp;
pub use times::Times;

/// Times are counted in whole nanoseconds, so that a difference between two dates is exact.
const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A number of plain digits, of which there are as many as `lengths` allows.
fn digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Option<i64> {
    (lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}
