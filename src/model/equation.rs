use crate::expr::{Expr, Syntax};
#[derive(Clone, Debug)]
pub struct Equation { pub(crate) expr: Expr, pub(crate) names: Vec<String>, pub r2: f64 }
impl Equation { pub fn sympy(&self) -> String { self.expr.print(Syntax::Sympy, &Syntax::Sympy.symbols(&self.names)) } }
