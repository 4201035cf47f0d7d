//! What an equation may contain.

use strum::IntoEnumIterator;

use crate::expr::{Expr, Function, Node, Number, Tape};
use crate::runtime::Error;

#[derive(Clone, Debug)]
pub struct Allowed {
    functions: Vec<Function>,
    /// Every exponent is a multiple of this: 1, 1/2, or 0 for any exponent.
    pub exponent_step: f64,
    pub max_size: usize,
}

impl Default for Allowed {
    fn default() -> Self {
        Self { functions: Function::iter().collect(), exponent_step: 0.0, max_size: usize::MAX }
    }
}

impl Allowed {
    pub fn new(functions: Option<&[String]>, max_size: Option<usize>) -> Result<Self, Error> {
        let mut allowed = Self { max_size: max_size.unwrap_or(usize::MAX), ..Self::default() };
        let Some(names) = functions else { return Ok(allowed) };
        (allowed.functions, allowed.exponent_step) = (Vec::new(), 1.0);
        for name in names {
            match name.trim().to_lowercase().as_str() {
                "" | "none" => {}
                "sqrt" => allowed.exponent_step = allowed.exponent_step.min(0.5),
                "pow" => allowed.exponent_step = 0.0,
                other => allowed.functions.push(other.parse().map_err(|_| Error::BadOption {
                    option: "a function",
                    value: format!("`{name}`"),
                    wanted: Function::CHOICES,
                })?),
            }
        }
        Ok(allowed)
    }

    pub fn is_everything(&self) -> bool {
        self.exponent_step == 0.0 && Function::iter().all(|function| self.has(function))
    }

    pub fn has(&self, function: Function) -> bool {
        self.functions.contains(&function)
    }

    /// Whether `expr` has only allowed functions and exponents, whatever its size.
    pub fn permits(&self, expr: &Expr) -> bool {
        if self.is_everything() {
            return true;
        }
        let tape = Tape::of(expr);
        tape.nodes().iter().all(|node| match *node {
            Node::Call(function, _) => self.has(function),
            Node::Power([_, exponent]) if self.exponent_step > 0.0 => {
                matches!(tape.nodes()[exponent], Node::Number(Number::Exact(_, below)) if below as f64 * self.exponent_step <= 1.0)
            }
            _ => true,
        })
    }
}
