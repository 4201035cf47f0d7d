//! Writes a net out as a plain expression.

use super::{Activation, Block, Exponent, Power, Term};
use crate::expr::{Expr, Function, Number};

/// Fixed exponents arise from whole numbers by halving, so they are multiples of one over this.
const FINEST_EXPONENT: i64 = 64;

impl Block {
    /// The block's value in the table's own units, where the net saw column `j` divided by `units[j]`.
    pub fn extract(&self, units: &[f64], is_signed: &[bool]) -> Expr {
        let sum: Expr = self.terms.iter().map(|term| term.extract(units, is_signed)).sum();
        match (self.activation, self.activation.function()) {
            (Activation::Expm1, _) => sum.call(Function::Exp) - 1,
            (Activation::Log1p, _) => (sum + 1).call(Function::Log),
            (_, Some(function)) => sum.call(function),
            (_, None) => sum,
        }
    }
}

impl Activation {
    /// The function that is written for it.
    pub fn function(self) -> Option<Function> {
        Some(match self {
            Self::Identity => return None,
            Self::Exp | Self::Expm1 => Function::Exp,
            Self::Log | Self::Log1p => Function::Log,
            Self::Sin => Function::Sin,
            Self::Cos => Function::Cos,
            Self::Tanh => Function::Tanh,
            Self::Cosh => Function::Cosh,
            Self::Asin => Function::Asin,
            Self::Acos => Function::Acos,
            Self::Atan => Function::Atan,
        })
    }
}

impl Term {
    fn extract(&self, units: &[f64], is_signed: &[bool]) -> Expr {
        let powers = self.powers.iter().map(|power| power.extract(units[power.column], is_signed[power.column]));
        let factors = self.factors.iter().map(|factor| factor.block.extract(units, is_signed).pow(factor.exponent.number()));
        [self.weight.into()].into_iter().chain(powers).chain(factors).product()
    }
}

impl Power {
    /// A negative unit belongs to a column that is never positive.
    fn extract(self, unit: f64, is_signed: bool) -> Expr {
        let column = Expr::variable(self.column) * unit.signum() as i64;
        let power = if !is_signed || (self.exponent.is_whole() && self.is_ordinary()) {
            column.pow(self.exponent.number())
        } else {
            let sign = column.call(Function::Sign).pow(i64::from(self.is_odd));
            sign * column.call(Function::Abs).pow(self.exponent.number())
        };
        power * unit.abs().powf(-self.exponent.value)
    }
}

impl Exponent {
    fn number(self) -> Number {
        let steps = self.value * FINEST_EXPONENT as f64;
        if self.is_trained || steps.fract() != 0.0 {
            Number::decimal(self.value)
        } else {
            Number::fraction(steps as i64, FINEST_EXPONENT)
        }
    }
}
