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
    Asin,
    Acos,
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
}
