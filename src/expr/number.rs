//! The constants of an expression.

use std::fmt;
use std::ops::{Add, Mul, Neg};

use num_rational::Rational64;
use num_traits::{CheckedAdd, CheckedMul, Signed, checked_pow};
use ordered_float::OrderedFloat;

/// Integers up to this size convert to `f64` without loss.
const LARGEST_EXACT: u64 = 1 << 53;

/// A constant that is either known exactly or measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Number {
    /// A numerator and a positive denominator, in lowest terms.
    Exact(i64, i64),
    Decimal(OrderedFloat<f64>),
}

impl Number {
    pub const ZERO: Self = Self::integer(0);
    pub const ONE: Self = Self::integer(1);
    pub const MINUS_ONE: Self = Self::integer(-1);
    pub const HALF: Self = Self::Exact(1, 2);

    pub const fn integer(value: i64) -> Self {
        Self::Exact(value, 1)
    }

    pub fn fraction(numerator: i64, denominator: i64) -> Self {
        let (above, below) = Rational64::new(numerator, denominator).into_raw();
        Self::Exact(above, below)
    }

    pub fn decimal(value: f64) -> Self {
        if value == 0.0 { Self::ZERO } else { Self::Decimal(value.into()) }
    }

    /// The exact number that the shortest decimal of `value` spells, if its terms fit.
    pub fn spelled(value: f64) -> Option<Self> {
        let places = (0..=18).find(|&places| format!("{value:.places$}").parse() == Ok(value))?;
        let above = format!("{value:.places$}").replace('.', "").parse().ok()?;
        Some(Self::fraction(above, 10i64.pow(places as u32)))
    }

    pub fn value(self) -> f64 {
        match self {
            Self::Exact(above, below) => above as f64 / below as f64,
            Self::Decimal(value) => value.0,
        }
    }

    fn exact(self) -> Option<Rational64> {
        match self {
            Self::Exact(above, below) => Some(Rational64::new_raw(above, below)),
            Self::Decimal(_) => None,
        }
    }

    pub fn as_integer(self) -> Option<i64> {
        if let Self::Exact(whole, 1) = self { Some(whole) } else { None }
    }

    pub fn is_negative(self) -> bool {
        self.value() < 0.0
    }

    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// `self / divisor`, exactly ±1 where the two differ by no more than rounding error.
    pub fn over(self, divisor: Self) -> Option<Self> {
        let quotient = self * divisor.pow(Self::MINUS_ONE)?;
        let is_unit = (quotient.value().abs() - 1.0).abs() < 4.0 * f64::EPSILON;
        Some(if is_unit { Self::integer(quotient.value().round() as i64) } else { quotient })
    }

    /// `None` where the power has no real value, is out of range, or is an exact irrational such as `sqrt(2)`.
    pub fn pow(self, exponent: Self) -> Option<Self> {
        let value = self.value().powf(exponent.value());
        let approximate = (value.is_normal() || (value == 0.0 && self == Self::ZERO)).then(|| Self::decimal(value))?;
        let (Some(base), Some(exponent)) = (self.exact(), exponent.exact()) else {
            return Some(approximate);
        };
        let root = exact_root(base, *exponent.denom())?;
        let root = if exponent.is_negative() { root.recip() } else { root };
        let power = checked_pow(root, exponent.numer().unsigned_abs() as usize);
        Some(Self::small(power).unwrap_or(approximate))
    }

    /// How many significant digits it takes to write the number.
    pub fn digits(self) -> usize {
        let mantissa = format!("{:e}", self.value());
        mantissa.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count()
    }

    fn small(ratio: Option<Rational64>) -> Option<Self> {
        let (above, below) = ratio?.into_raw();
        (above.unsigned_abs().max(below.unsigned_abs()) <= LARGEST_EXACT).then_some(Self::Exact(above, below))
    }
}

fn exact_root(base: Rational64, degree: i64) -> Option<Rational64> {
    if degree == 1 {
        return Some(base);
    }
    let root = |whole: i64| {
        let root = (whole as f64).powf(1.0 / degree as f64).round() as i64;
        (checked_pow(root, degree as usize) == Some(whole)).then_some(root)
    };
    Some(Rational64::new(root(*base.numer())?, root(*base.denom())?))
}

impl Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let exact = self.exact().zip(other.exact()).and_then(|(a, b)| a.checked_add(&b));
        Self::small(exact).unwrap_or_else(|| Self::decimal(self.value() + other.value()))
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let exact = self.exact().zip(other.exact()).and_then(|(a, b)| a.checked_mul(&b));
        Self::small(exact).unwrap_or_else(|| Self::decimal(self.value() * other.value()))
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Exact(above, below) => Self::Exact(-above, below),
            Self::Decimal(value) => Self::Decimal(-value),
        }
    }
}

impl fmt::Display for Number {
    /// The shortest text that reads back as the same number. A decimal never looks like an integer.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact(above, below) => write!(f, "{}", Rational64::new_raw(above, below)),
            Self::Decimal(OrderedFloat(value)) => {
                let (plain, scientific) = (format!("{value:?}"), format!("{value:e}"));
                let is_familiar = (1e-4..1e6).contains(&value.abs());
                f.write_str(if is_familiar || plain.len() <= scientific.len() { &plain } else { &scientific })
            }
        }
    }
}
