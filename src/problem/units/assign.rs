//! Gives each constant of an equation the unit that makes the equation consistent.

use super::{Unit, Units};
use crate::expr::{Expr, Function, Node, Number, Role, Template};

impl Units {
    /// The unit of each constant. Where an exact number, or none, would need a unit, a constant of
    /// that value is added to the template.
    pub fn assign(&self, template: &mut Template) -> Vec<Option<Unit>> {
        let expr = template.expr.clone();
        let mut assignment = Assignment { units: self, found: vec![None; template.values.len()], template };
        assignment.template.expr = assignment.impose(&expr, &self.target);
        assignment.found.into_iter().map(|unit| unit.filter(|unit| !unit.is_dimensionless())).collect()
    }
}

struct Assignment<'a> {
    units: &'a Units,
    template: &'a mut Template,
    found: Vec<Option<Unit>>,
}

impl Assignment<'_> {
    fn constant(&self, expr: &Expr) -> Option<usize> {
        if let Node::Variable(index) = expr.node() { index.checked_sub(self.template.columns) } else { None }
    }

    fn exponent(&self, exponent: &Expr) -> Option<Number> {
        exponent
            .substitute(|index| {
                index
                    .checked_sub(self.template.columns)
                    .map_or(Expr::variable(index), |k| self.template.values[k].into())
            })
            .as_number()
    }

    /// The unit of `expr` if its constants have none, and whether they could give it any other.
    fn natural(&self, expr: &Expr) -> (Unit, bool) {
        match expr.node() {
            Node::Variable(index) => match self.constant(expr) {
                Some(k) => (self.found[k].clone().unwrap_or_default(), self.found[k].is_none()),
                None => (self.units.inputs[*index].clone(), false),
            },
            Node::Sum(terms) => {
                let units = terms.iter().rev().map(|term| self.natural(term));
                units.min_by_key(|(_, is_free)| *is_free).expect("a sum has terms")
            }
            Node::Product(factors) => (factors.iter().map(|factor| self.natural(factor)))
                .fold((Unit::default(), false), |(unit, is_free), (other, frees)| {
                    (unit.times(&other), is_free || frees)
                }),
            Node::Power([base, exponent]) if let Some(exponent) = self.exponent(exponent) => {
                let (unit, is_free) = self.natural(base);
                (unit.pow(exponent), is_free)
            }
            Node::Call(Function::Abs, [argument]) => self.natural(argument),
            _ => (Unit::default(), false),
        }
    }

    fn impose(&mut self, expr: &Expr, wanted: &Unit) -> Expr {
        let (own, is_free) = self.natural(expr);
        if !is_free && !wanted.over(&own).is_dimensionless() && expr.terms().len() == 1 {
            let (number, factors) = expr.split_coefficient();
            self.template.values.push(number.value());
            self.template.roles.push(Role::Coefficient);
            self.found.push(Some(wanted.over(&own)));
            let constant = Expr::variable(self.template.columns + self.found.len() - 1);
            return constant * self.impose(&factors.iter().cloned().product(), &own);
        }
        match expr.node() {
            Node::Variable(_) if let Some(k) = self.constant(expr) => {
                self.found[k].get_or_insert_with(|| wanted.clone());
                expr.clone()
            }
            Node::Sum(terms) => terms.iter().map(|term| self.impose(term, wanted)).sum(),
            Node::Product(factors) => {
                let bare = factors.iter().position(|factor| self.constant(factor).is_some() && self.natural(factor).1);
                let absorber = bare.or_else(|| factors.iter().position(|factor| self.natural(factor).1));
                let mut units: Vec<_> = factors.iter().map(|factor| self.natural(factor).0).collect();
                if let Some(absorber) = absorber {
                    units[absorber] = units[absorber].times(&wanted.over(&own));
                }
                factors.iter().zip(&units).map(|(factor, unit)| self.impose(factor, unit)).product()
            }
            Node::Power([base, exponent]) => {
                let inverse = self.exponent(exponent).and_then(|exponent| exponent.pow(Number::MINUS_ONE));
                let of_base = inverse.map(|inverse| self.natural(base).0.times(&wanted.over(&own).pow(inverse)));
                self.impose(base, &of_base.unwrap_or_default()).pow(self.impose(exponent, &Unit::default()))
            }
            Node::Call(function, [argument]) => {
                let unit = match function {
                    Function::Abs => wanted.clone(),
                    Function::Sign => self.natural(argument).0,
                    _ => Unit::default(),
                };
                self.impose(argument, &unit).call(*function)
            }
            _ => expr.clone(),
        }
    }
}
