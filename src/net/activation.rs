//! What a block applies to its sum: a function of the table that has a tensor form, or one of three of the nets' own.

use crate::expr::{Function, with_functions};

macro_rules! define {
    ($($function:ident {
        names: $names:tt, code: $code:expr, value: $value:expr, slope: $slope:expr,
        course: $course:expr, $(tensor: ($activation:ident, $($tensor:tt)*),)?
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::EnumIter)]
        pub enum Activation {
            Identity,
            $($($activation,)?)*
            /// `exp(x) - 1`
            Expm1,
            /// `log(1 + x)`
            Log1p,
        }

        impl Activation {
            /// The function that is written for it.
            pub fn function(self) -> Option<Function> {
                match self {
                    Self::Identity => None,
                    $($(Self::$activation => Some(Function::$function),)?)*
                    Self::Expm1 => Some(Function::Exp),
                    Self::Log1p => Some(Function::Log),
                }
            }
        }
    };
}
with_functions!(define);
