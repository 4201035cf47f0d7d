//! What an equation pays for its length where there is no law to find: a matter of taste.

// Measured on sixteen regression tables.
/// On a large table every term would pay for itself by a hair. So each row past the first thousand costs
/// this much, times the squares of the size and of the unexplained share.
const CLUTTER: f64 = 4e-4;
const FREE_ROWS: usize = 1000;
/// From this unexplained share on, an equation pays this much times the square of its nodes past a line.
const OVERLONG_SHARE: f64 = 0.01;
const OVERLONG: f64 = 0.4;
const LINE: f64 = 17.0;

/// The nats for an equation of this size on this many rows, where the best leaves `unexplained` of the variance.
pub fn price(size: f64, rows: usize, unexplained: f64) -> f64 {
    let overlong = if unexplained > OVERLONG_SHARE { OVERLONG * (size - LINE).max(0.0).powi(2) } else { 0.0 };
    overlong + CLUTTER * rows.saturating_sub(FREE_ROWS) as f64 * (unexplained.min(0.5) * (size - 1.0)).powi(2)
}
