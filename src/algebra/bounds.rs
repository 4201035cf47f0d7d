//! Interval arithmetic: where an expression lies, given where its variables lie.

use std::cell::RefCell;
use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashMap;

use crate::expr::{Course, Expr, Function, Node};

/// A closed interval. Its ends are not rounded outwards, since only their signs decide anything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ANYWHERE: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// The least interval that holds all the values; everything if one is NaN.
    pub fn around(values: &[f64]) -> Self {
        let (low, high) = crate::numeric::stats::range(values);
        if values.iter().any(|value| value.is_nan()) { Self::ANYWHERE } else { Self { low, high } }
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    fn corners(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let pairs = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        Self::around(&pairs.map(|(a, b)| operation(a, b)))
    }

    fn clamp(self, low: f64, high: f64) -> Self {
        Self { low: self.low.clamp(low, high), high: self.high.clamp(low, high) }
    }

    /// For a function that is monotonic on each side of zero.
    fn image(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around(&[self.low, self.high, 0f64.clamp(self.low, self.high)].map(function))
    }

    fn pow(self, exponent: Self) -> Self {
        let is_whole = exponent.low == exponent.high && exponent.low.fract() == 0.0;
        match (is_whole, self.low < 0.0) {
            (true, _) if exponent.low < 0.0 && exponent.low % 2.0 != 0.0 && self.low < 0.0 && self.high >= 0.0 => {
                Self::ANYWHERE
            }
            (true, _) => self.image(|base| base.powf(exponent.low)),
            (false, true) if exponent.low < exponent.high => Self::ANYWHERE,
            (false, _) => self.clamp(0.0, f64::INFINITY).corners(exponent, f64::powf),
        }
    }

    /// Whether the interval holds `point` plus some whole number of periods.
    fn passes(self, point: f64, period: f64) -> bool {
        ((self.low - point) / period).ceil() <= ((self.high - point) / period).floor()
    }

    fn call(self, function: Function) -> Self {
        let apply = |x| function.apply(x);
        let wave = |peak: f64| {
            let ends = Self::around(&[apply(self.low), apply(self.high)]);
            let low = if self.passes(peak + PI, TAU) { -1.0 } else { ends.low };
            Self { low, high: if self.passes(peak, TAU) { 1.0 } else { ends.high } }
        };
        match function.course() {
            Course::Wave { peak } => wave(peak),
            Course::Poles { at } if self.passes(at, PI) => Self::ANYWHERE,
            Course::Poles { .. } => Self::around(&[apply(self.low), apply(self.high)]),
            Course::OneWayEachSide => self.image(apply),
            Course::OneWayWithin(low, high) => self.clamp(low, high).image(apply),
            Course::Positive => self.image(apply).clamp(f64::MIN_POSITIVE, f64::INFINITY),
        }
    }
}

/// Bounds expressions wherever they have a value. Variables without a range may lie anywhere.
#[derive(Default)]
pub struct Bounds {
    ranges: Vec<Interval>,
    known: RefCell<FxHashMap<Expr, Interval>>,
}

impl Bounds {
    pub fn new(ranges: &[Interval]) -> Self {
        Self { ranges: ranges.to_vec(), known: RefCell::default() }
    }

    pub fn of(&self, expr: &Expr) -> Interval {
        if let Some(&interval) = self.known.borrow().get(expr) {
            return interval;
        }
        let combine = |parts: Vec<Interval>, operation: fn(f64, f64) -> f64| {
            parts.into_iter().reduce(|a, b| a.corners(b, operation)).unwrap_or(Interval::ANYWHERE)
        };
        let interval = match expr.node().map(|operand| self.of(operand)) {
            Node::Number(number) => Interval::around(&[number.value()]),
            Node::Pi => Interval::around(&[PI]),
            Node::Variable(index) => self.ranges.get(index).copied().unwrap_or(Interval::ANYWHERE),
            Node::Sum(terms) => combine(terms, |a, b| a + b),
            Node::Product(factors) => combine(factors, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
            Node::Power([base, exponent]) => base.pow(exponent),
            Node::Call(function, [argument]) => argument.call(function),
        };
        self.known.borrow_mut().insert(expr.clone(), interval);
        interval
    }

    pub fn is_positive(&self, expr: &Expr) -> bool {
        self.of(expr).low > 0.0
    }

    pub fn is_never_negative(&self, expr: &Expr) -> bool {
        self.of(expr).low >= 0.0
    }

    pub fn is_never_zero(&self, expr: &Expr) -> bool {
        !self.of(expr).contains(0.0)
    }
}
