//! Summaries of a list of numbers.

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, total) = values.into_iter().fold((0.0, 0.0), |(count, total), value| (count + 1.0, total + value));
    total / count
}

pub fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

/// The value with this share of the others below it; NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The median size of the values that are not zero, or one if all are.
pub fn typical_size(values: &[f64]) -> f64 {
    let size = median(values.iter().map(|value| value.abs()).filter(|size| size.is_normal()));
    if size.is_nan() { 1.0 } else { size }
}

/// The least and the greatest value.
pub fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
}

pub fn standard_deviation(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2))).sqrt()
}

/// `value` to this many significant digits. No digits leave the nearest power of ten.
pub fn to_digits(value: f64, digits: usize) -> f64 {
    let text = match digits.checked_sub(1) {
        Some(decimals) => format!("{value:.decimals$e}"),
        None => format!("{}e{}", value.signum(), value.abs().log10().round()),
    };
    text.parse().unwrap_or(value)
}

/// `value` to the fewest digits that leave it `within` a range.
pub fn roundest(value: f64, within: std::ops::RangeInclusive<f64>) -> Option<f64> {
    (1..=17).map(|digits| to_digits(value, digits)).find(|round| within.contains(round))
}
