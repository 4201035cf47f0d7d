//! An expression with its decimals opened up as variables, so that they can be fitted.

use nalgebra::DVector;

use super::{Expr, Node, Number, Tape};

/// What a constant does in its equation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Coefficient,
    /// A whole term of a sum.
    Addend,
    Exponent,
}

#[derive(Clone)]
pub struct Template {
    /// Over the data's columns, followed by one variable for each constant.
    pub expr: Expr,
    pub columns: usize,
    pub values: Vec<f64>,
    pub roles: Vec<Role>,
}

impl Template {
    /// Opens each occurrence of a decimal separately, but exponents of the same size as one.
    pub fn open(expr: &Expr, columns: usize) -> Self {
        let mut template = Self { expr: expr.clone(), columns, values: Vec::new(), roles: Vec::new() };
        template.expr = template.opened(expr, Role::Coefficient);
        template
    }

    /// `part` with its decimals added to the constants, in the order in which it alone would open them.
    pub fn adopt(&mut self, part: &Expr) -> Expr {
        let (own, first) = (Self::open(part, self.columns), self.columns + self.values.len());
        self.values.extend(&own.values);
        self.roles.extend(&own.roles);
        own.close(|k| Expr::variable(first + k))
    }

    fn opened(&mut self, expr: &Expr, role: Role) -> Expr {
        match expr.node() {
            Node::Number(Number::Decimal(value))
                if role == Role::Exponent
                    && let Some(twin) = self.twin_of(value.0) =>
            {
                Expr::variable(self.columns + twin) * (value.0 * self.values[twin]).signum() as i64
            }
            Node::Number(Number::Decimal(value)) => {
                self.values.push(value.0);
                self.roles.push(role);
                Expr::variable(self.columns + self.values.len() - 1)
            }
            Node::Power([base, exponent]) => {
                self.opened(base, Role::Coefficient).pow(self.opened(exponent, Role::Exponent))
            }
            Node::Sum(terms) => terms.iter().map(|term| self.opened(term, Role::Addend)).sum(),
            node => node.map(|operand| self.opened(operand, Role::Coefficient)).into(),
        }
    }

    fn twin_of(&self, exponent: f64) -> Option<usize> {
        self.exponents().find(|&index| self.values[index].abs() == exponent.abs())
    }

    /// The indices of the constants that are exponents.
    pub fn exponents(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.roles.len()).filter(|&index| self.roles[index] == Role::Exponent)
    }

    /// The columns that occur in it.
    pub fn columns_in_use(&self) -> Vec<usize> {
        self.expr.variables().into_iter().filter(|&index| index < self.columns).collect()
    }

    /// The indices of the constants that occur in it.
    pub fn constants_in_use(&self) -> Vec<usize> {
        self.expr.variables().into_iter().filter_map(|index| index.checked_sub(self.columns)).collect()
    }

    pub fn close(&self, constant: impl Fn(usize) -> Expr) -> Expr {
        self.expr.substitute(|index| index.checked_sub(self.columns).map_or_else(|| Expr::variable(index), &constant))
    }

    /// The template in which one constant is no longer a variable. All keep their indices.
    pub fn pinned(&self, index: usize, value: &Expr) -> Self {
        let expr = self.close(|k| if k == index { value.clone() } else { Expr::variable(self.columns + k) });
        Self { expr, ..self.clone() }
    }

    /// The values on the rows, and the derivatives by each constant. A root of zero has no slope, and gets zero.
    pub fn differentiate(&self, columns: &[Vec<f64>], rows: usize) -> (Vec<f64>, Vec<DVector<f64>>) {
        let (values, derivatives) = Tape::of(&self.expr).differentiate(columns, &self.values, 0..rows);
        let finite = |slopes: Vec<f64>| DVector::from(slopes).map(|slope| if slope.is_finite() { slope } else { 0.0 });
        (values, derivatives.into_iter().map(finite).collect())
    }

    /// The equation at the constants' present values.
    pub fn at_values(&self) -> Expr {
        self.with_values(&self.values)
    }

    pub fn with_values(&self, values: &[f64]) -> Expr {
        self.close(|k| values[k].into())
    }
}
