//! Converts between nets and plain expressions.

use strum::IntoEnumIterator;

use super::{Activation, Block, Exponent, Power, Term};
use crate::expr::{Expr, Function, Node, Number};

/// Fixed exponents arise from whole numbers by halving, so they are multiples of one over this.
const FINEST_EXPONENT: i64 = 64;

impl Block {
    /// The block's value in the table's own units, where the net saw column `j` divided by `units[j]`.
    pub fn extract(&self, sizes: &[f64], is_signed: &[bool]) -> Expr {
        let sum: Expr = self.terms.iter().map(|term| term.extract(sizes, is_signed)).sum();
        match (self.activation, self.activation.function()) {
            (Activation::Expm1, _) => sum.call(Function::Exp) - 1,
            (Activation::Log1p, _) => (sum + 1).call(Function::Log),
            (_, Some(function)) => sum.call(function),
            (_, None) => sum,
        }
    }
}

impl Term {
    /// The inverse of [`Block::extract`]. Decimal exponents are trained, and exact ones fixed.
    pub fn of(expr: &Expr, sizes: &[f64]) -> Option<Self> {
        let of = |operand: &Expr| Self::of(operand, sizes);
        if let Some(value) = expr.constant_value() {
            return Some(value.into());
        }
        Some(match expr.node() {
            Node::Variable(column) => Self::column(*column) * sizes[*column],
            Node::Sum(terms) => terms.iter().map(of).sum::<Option<_>>()?,
            Node::Product(factors) => factors.iter().map(of).product::<Option<_>>()?,
            Node::Power([base, exponent]) => match exponent.as_number() {
                Some(number) => of(base)?
                    .raised(Exponent { value: number.value(), is_trained: matches!(number, Number::Decimal(_)) }),
                None => (of(exponent)? * of(&base.call(Function::Log))?).apply(Activation::Exp),
            },
            Node::Call(function, [argument]) => {
                let u = of(argument)?;
                let size = u.factors.is_empty().then(|| u.clone().pow(2.0).pow(0.5));
                match function {
                    Function::Tan => u.clone().apply(Activation::Sin) * u.apply(Activation::Cos).pow(-1.0),
                    Function::Abs => size?,
                    Function::Sign => u * size?.pow(-1.0),
                    _ => u.apply(Activation::iter().find(|activation| activation.function() == Some(*function))?),
                }
            }
            Node::Number(_) | Node::Pi => unreachable!("constants were handled above"),
        })
    }

    fn extract(&self, sizes: &[f64], is_signed: &[bool]) -> Expr {
        let powers = self.powers.iter().map(|power| power.extract(sizes[power.column], is_signed[power.column]));
        let factors =
            self.factors.iter().map(|factor| factor.block.extract(sizes, is_signed).pow(factor.exponent.number()));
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
