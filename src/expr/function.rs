//! The functions of one argument that an expression may call.

use strum::{Display, EnumIter, EnumString};

/// Displays and parses as sympy spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Function {
    Sign,
    #[strum(to_string = "Abs", serialize = "abs")]
    Abs,
    Exp,
    #[strum(to_string = "log", serialize = "ln")]
    Log,
    Sin,
    Cos,
    Tan,
    Sinh,
    Cosh,
    Tanh,
    #[strum(to_string = "asin", serialize = "arcsin")]
    Asin,
    #[strum(to_string = "acos", serialize = "arccos")]
    Acos,
    #[strum(to_string = "atan", serialize = "arctan")]
    Atan,
}

impl Function {
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Sign if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
            Self::Abs => x.abs(),
            Self::Exp => x.exp(),
            Self::Log => x.ln(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
        }
    }

    pub fn is_wave(self) -> bool {
        matches!(self, Self::Sin | Self::Cos | Self::Tan)
    }

    /// The derivative at `x`, where the value is `y`.
    pub fn slope(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Sign => 0.0,
            Self::Abs => Self::Sign.apply(x),
            Self::Exp => y,
            Self::Log => x.recip(),
            Self::Sin => x.cos(),
            Self::Cos => -x.sin(),
            Self::Tan => 1.0 + y * y,
            Self::Sinh => x.cosh(),
            Self::Cosh => x.sinh(),
            Self::Tanh => 1.0 - y * y,
            Self::Asin => (1.0 - x * x).sqrt().recip(),
            Self::Acos => -(1.0 - x * x).sqrt().recip(),
            Self::Atan => (1.0 + x * x).recip(),
        }
    }
}
