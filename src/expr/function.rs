//! The functions of one argument that an expression may call, as one table.

use std::f64::consts::FRAC_PI_2;

/// Hands the table to the macro `$then`. To add a function, add its entry here.
///
/// - `names`: as sympy spells it, and other spellings that are read.
/// - `code`: in LaTeX without the backslash, NumPy, Rust and C.
/// - `value`, and `slope` at `x` where the value is `y`.
/// - `course`, from which its intervals follow. Its price follows from the catalogue.
/// - `tensor`, if nets have it: its activation, how to apply that in place, and how to multiply by its slope.
macro_rules! with_functions {
    ($then:ident) => {
        $then! {
            Sign {
                names: ["sign"], code: ["mathop{\\mathrm{sign}}", "sign", "sign", "sign"],
                value: |x| if x == 0.0 { 0.0 } else { x.signum() }, slope: |_, _| 0.0,
                course: Course::OneWayEachSide,
            }
            Abs {
                names: ["Abs", "abs"], code: ["", "abs", "abs", "fabs"],
                value: f64::abs, slope: |x, _| Function::Sign.apply(x),
                course: Course::OneWayEachSide,
            }
            Exp {
                names: ["exp"], code: ["exp", "exp", "exp", "exp"],
                value: f64::exp, slope: |_, y| y,
                course: Course::Positive,
                tensor: (Exp, exp_, |product, _x, y| product *= y),
            }
            Log {
                names: ["log", "ln"], code: ["ln", "log", "ln", "log"],
                value: f64::ln, slope: |x, _| x.recip(),
                course: Course::OneWayWithin(0.0, f64::INFINITY),
                tensor: (Log, log_, |product, x, _y| product /= x),
            }
            Sin {
                names: ["sin"], code: ["sin", "sin", "sin", "sin"],
                value: f64::sin, slope: |x, _| x.cos(),
                course: Course::Wave { peak: FRAC_PI_2 },
                tensor: (Sin, sin_, |product, x, _y| product *= x.cos()),
            }
            Cos {
                names: ["cos"], code: ["cos", "cos", "cos", "cos"],
                value: f64::cos, slope: |x, _| -x.sin(),
                course: Course::Wave { peak: 0.0 },
                tensor: (Cos, cos_, |product, x, _y| product *= x.sin().neg_()),
            }
            Tan {
                names: ["tan"], code: ["tan", "tan", "tan", "tan"],
                value: f64::tan, slope: |_, y| 1.0 + y * y,
                course: Course::Poles { at: FRAC_PI_2 },
            }
            Sinh {
                names: ["sinh"], code: ["sinh", "sinh", "sinh", "sinh"],
                value: f64::sinh, slope: |x, _| x.cosh(),
                course: Course::OneWayEachSide,
                tensor: (Sinh, sinh_, |product, x, _y| product *= x.cosh()),
            }
            Cosh {
                names: ["cosh"], code: ["cosh", "cosh", "cosh", "cosh"],
                value: f64::cosh, slope: |x, _| x.sinh(),
                course: Course::OneWayEachSide,
                tensor: (Cosh, cosh_, |product, x, _y| product *= x.sinh()),
            }
            Tanh {
                names: ["tanh"], code: ["tanh", "tanh", "tanh", "tanh"],
                value: f64::tanh, slope: |_, y| 1.0 - y * y,
                course: Course::OneWayEachSide,
                tensor: (Tanh, tanh_, |product, _x, y| product *= 1.0 - y * y),
            }
            Asin {
                names: ["asin", "arcsin"], code: ["arcsin", "arcsin", "asin", "asin"],
                value: f64::asin, slope: |x, _| (1.0 - x * x).sqrt().recip(),
                course: Course::OneWayWithin(-1.0, 1.0),
                tensor: (Asin, asin_, |product, x, _y| product *= (1.0f64 - x * x).rsqrt_()),
            }
            Acos {
                names: ["acos", "arccos"], code: ["arccos", "arccos", "acos", "acos"],
                value: f64::acos, slope: |x, _| -(1.0 - x * x).sqrt().recip(),
                course: Course::OneWayWithin(-1.0, 1.0),
                tensor: (Acos, acos_, |product, x, _y| product *= (1.0f64 - x * x).rsqrt_().neg_()),
            }
            Atan {
                names: ["atan", "arctan"], code: ["arctan", "arctan", "atan", "atan"],
                value: f64::atan, slope: |x, _| (1.0 + x * x).recip(),
                course: Course::OneWayEachSide,
                tensor: (Atan, atan_, |product, x, _y| product /= x * x + 1.0),
            }
        }
    };
}
pub(crate) use with_functions;

/// How a function rises and falls.
#[derive(Clone, Copy)]
pub enum Course {
    /// It only rises or only falls on each side of zero.
    OneWayEachSide,
    /// The same, and it is above zero even where it underflows.
    Positive,
    /// The same, and it has values only between these ends.
    OneWayWithin(f64, f64),
    /// From -1 to 1 and back in each turn.
    Wave { peak: f64 },
    /// It rises between poles half a turn apart.
    Poles { at: f64 },
}

macro_rules! define {
    ($($function:ident {
        names: [$name:literal $(, $also:literal)*], code: $code:expr, value: $value:expr, slope: $slope:expr,
        course: $course:expr, $(tensor: $tensor:tt,)?
    })*) => {
        /// Displays and parses as sympy spells it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(strum::Display, strum::EnumIter, strum::EnumString, strum::IntoStaticStr)]
        pub enum Function {
            $(#[strum(to_string = $name $(, serialize = $also)*)] $function,)*
        }

        impl Function {
            /// What `--functions` takes.
            pub const CHOICES: &str = concat!("one of sqrt, pow", $(", ", $name),*);

            #[inline]
            pub fn apply(self, x: f64) -> f64 {
                match self {
                    $(Self::$function => ($value as fn(f64) -> f64)(x),)*
                }
            }

            /// The derivative at `x`, where the value is `y`.
            #[inline]
            pub fn slope(self, x: f64, y: f64) -> f64 {
                match self {
                    $(Self::$function => ($slope as fn(f64, f64) -> f64)(x, y),)*
                }
            }

            /// Its name in LaTeX, NumPy, Rust and C.
            pub fn code(self) -> [&'static str; 4] {
                match self {
                    $(Self::$function => $code,)*
                }
            }

            pub fn course(self) -> Course {
                match self {
                    $(Self::$function => $course,)*
                }
            }
        }
    };
}
with_functions!(define);

impl Function {
    pub fn is_wave(self) -> bool {
        matches!(self.course(), Course::Wave { .. } | Course::Poles { .. })
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_slope_is_that_of_its_value() {
        for (function, x) in itertools::iproduct!(Function::iter(), [0.2, 0.9]) {
            let rise = (function.apply(x + 1e-6) - function.apply(x - 1e-6)) / 2e-6;
            assert!((function.slope(x, function.apply(x)) - rise).abs() < 1e-7, "{function} at {x}");
        }
    }
}
