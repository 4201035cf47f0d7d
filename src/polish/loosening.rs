//! Frees the exact numbers of an equation again, to see how well the data bears them out.

use itertools::Itertools;

use super::fitter::{Fitted, Fitter, LARGEST_LOSS, NEGLIGIBLE};
use crate::data::Dataset;
use crate::expr::{Expr, Node, Number, Role, Template};
use crate::numeric::Span;
use crate::score::numbers::{price_of_exact, untidy_price};

/// The free fit starts beside its minimum.
const STEPS: usize = 4;
/// Rows that show whether a number repeats the others.
const ROWS: usize = 256;
/// An exact number that loses fewer nats of fit passes a test at the level of 1%. A rare one, of which the error
/// would admit several, has to do better.
const ALLOWED: f64 = 3.3;
/// Bounds the work on an equation that is far too long to read.
const MOST_NUMBERS: usize = 30;

/// A fit with further constants, in the places of exact numbers.
pub struct Loosened {
    pub free: Fitted,
    /// What the last constants of the free fit are in the equation.
    pub exact: Vec<Expr>,
}

impl Loosened {
    fn first(&self) -> usize {
        self.free.template.values.len() - self.exact.len()
    }

    /// By how many nats the data speaks against an exact number, beyond what its being exact is worth.
    fn doubt(&self, number: usize, spare_rows: f64) -> f64 {
        let (index, exact) = (self.first() + number, &self.exact[number]);
        let (Template { values, roles, .. }, wanted) =
            (&self.free.template, exact.constant_value().unwrap_or(f64::NAN));
        let untidy = untidy_price(values[index], self.free.standard_error(index), roles[index]);
        // The size of the noise is itself estimated.
        let lost = spare_rows / 2.0 * (2.0 * self.free.price(index, wanted) / spare_rows).ln_1p();
        let saving = untidy - price_of_exact(exact, roles[index]);
        lost - if saving < 0.0 { ALLOWED + saving } else { saving.clamp(ALLOWED, LARGEST_LOSS) }
    }
}

impl Fitter<'_> {
    /// `None` if no exact number can move on its own, or if the fit leaves no noise to measure them by.
    pub fn loosen(&self, fitted: &Fitted) -> Option<Loosened> {
        self.loosen_where(fitted, |_| true)
    }

    /// The same for only the numbers whose role `is_open`.
    pub fn loosen_where(&self, fitted: &Fitted, is_open: fn(Role) -> bool) -> Option<Loosened> {
        if self.deadline.is_overdue() || !fitted.loss.is_finite() || self.is_exact(fitted) {
            return None;
        }
        let (template, exact) = fitted.template.loosened_where(&self.objective.data.head(ROWS), is_open);
        let count = template.values.len();
        let free = (!exact.is_empty() && count < self.objective.data.rows())
            .then(|| self.fit_template(template, STEPS, NEGLIGIBLE))?;
        (0..count).all(|index| free.error_if_determined(index).is_some()).then_some(Loosened { free, exact })
    }

    /// Makes decimals of the exact numbers that the data rules out, the worst first, and loosens the others.
    /// `price` gives the nats that an equation pays for its risks.
    pub fn settle(&self, fitted: Fitted, price: &impl Fn(&Expr) -> f64) -> (Fitted, Option<Loosened>) {
        let Some(loosened) = self.loosen(&fitted) else { return (fitted, None) };
        let (Template { values, .. }, first) = (&loosened.free.template, loosened.first());
        let doubts = (0..loosened.exact.len())
            .map(|number| (loosened.doubt(number, self.spare_rows(&loosened.free.template)), number));
        let released = |(_, number): (f64, usize)| {
            let expr = loosened.free.template.close(|index| match index.checked_sub(first) {
                Some(other) if other != number => loosened.exact[other].clone(),
                _ => values[index].into(),
            });
            let is_allowed = self.allowed.permits(&expr) && expr.size() <= self.allowed.max_size;
            is_allowed.then(|| self.fit(&expr)).filter(|trial| {
                fitted.nats(fitted.loss - trial.loss) > (price(&trial.expr()) - price(&fitted.expr())).max(1.0)
            })
        };
        let looser = doubts.filter(|&(doubt, _)| doubt > 0.0).sorted_by(|a, b| b.0.total_cmp(&a.0)).find_map(released);
        looser.map_or((fitted, Some(loosened)), |looser| self.settle(looser, price))
    }
}

impl Template {
    /// With a further constant for each exact number that the others cannot make up for, and those numbers.
    pub fn loosened(&self, rows: &Dataset) -> (Self, Vec<Expr>) {
        self.loosened_where(rows, |_| true)
    }

    pub fn loosened_where(&self, rows: &Dataset, is_open: fn(Role) -> bool) -> (Self, Vec<Expr>) {
        let mut opener = Opener { template: self.clone(), exact: Vec::new(), whole: &self.expr };
        let expr = opener.sum(&self.expr);
        let (all, exact, first) = (Self { expr, ..opener.template }, opener.exact, self.values.len());
        if exact.len() > MOST_NUMBERS {
            return (self.clone(), Vec::new());
        }
        let (_, derivatives) = all.differentiate(rows.columns(), rows.rows());
        let mut span = Span::of(derivatives[..first].iter().cloned());
        // Of numbers that can stand in for each other, the one that is written is the one to list.
        let is_unwritten = |&number: &usize| exact[number].as_number().is_some_and(|own| own.abs() == Number::ONE);
        let is_defined = |&number: &usize| {
            let mut values = all.values.clone();
            values[first + number] *= 1.0 + 1e-9;
            all.with_values(&values).evaluate(rows.columns(), rows.rows()).iter().all(|value| value.is_finite())
        };
        let candidates = (0..exact.len())
            .filter(|number| is_open(all.roles[first + number]))
            .sorted_by_key(is_unwritten)
            .filter(is_defined);
        let kept = candidates.filter(|number| span.add(derivatives[first + number].clone()).is_some()).collect_vec();

        let mut loosened = self.clone();
        loosened.expr = all.close(|index| match index.checked_sub(first) {
            None => Expr::variable(self.columns + index),
            Some(number) => match kept.iter().position(|&own| own == number) {
                Some(place) => Expr::variable(self.columns + first + place),
                None => exact[number].clone(),
            },
        });
        loosened.values.extend(kept.iter().map(|number| all.values[first + number]));
        loosened.roles.extend(kept.iter().map(|number| all.roles[first + number]));
        (loosened, kept.into_iter().map(|number| exact[number].clone()).collect())
    }
}

/// Puts a constant wherever a net has a number, outer ones first.
struct Opener<'a> {
    template: Template,
    exact: Vec<Expr>,
    whole: &'a Expr,
}

impl Opener<'_> {
    fn sum(&mut self, expr: &Expr) -> Expr {
        expr.terms().iter().map(|term| self.term(term)).sum()
    }

    fn term(&mut self, term: &Expr) -> Expr {
        let (fixed, varying): (Vec<_>, Vec<_>) =
            term.factors().iter().partition(|factor| factor.variables().is_empty());
        let is_constant =
            |factor: &&Expr| matches!(factor.node(), Node::Variable(index) if *index >= self.template.columns);
        let mut coefficient: Expr = fixed.into_iter().cloned().product();
        if !varying.iter().any(is_constant) && !coefficient.has_decimals() {
            coefficient = self.constant(coefficient, if varying.is_empty() { Role::Addend } else { Role::Coefficient });
        }
        coefficient * varying.into_iter().map(|factor| self.factor(factor)).product::<Expr>()
    }

    fn factor(&mut self, factor: &Expr) -> Expr {
        match factor.node() {
            Node::Sum(_) => self.sum(factor),
            Node::Call(function, [argument]) => self.sum(argument).call(*function),
            Node::Power([base, exponent]) => {
                let exponent = match exponent.as_number() {
                    Some(number) if self.is_measured(base, number) => {
                        self.constant(number.abs().into(), Role::Exponent) * number.value().signum() as i64
                    }
                    _ => exponent.clone(),
                };
                self.factor(base).pow(exponent)
            }
            Node::Product(factors) => factors.iter().map(|factor| self.factor(factor)).product(),
            Node::Number(_) | Node::Pi | Node::Variable(_) => factor.clone(),
        }
    }

    /// A division belongs to the equation's form, and so does a degree of a polynomial.
    fn is_measured(&self, base: &Expr, exponent: Number) -> bool {
        let has_other_power = |part: &Expr| {
            let is_power = matches!(part.node(), Node::Power(_));
            let mut powers = part.node().operands().iter().filter(|_| !is_power).map(Expr::split_exponent);
            powers.any(|(other, power)| other == base && power.abs() != exponent.abs())
        };
        matches!(exponent, Number::Exact(..))
            && exponent.abs() != Number::ONE
            && !(exponent.as_integer().is_some() && self.whole.parts().any(has_other_power))
    }

    /// Equal exponents are one constant, as in [`Template::open`].
    fn constant(&mut self, exact: Expr, role: Role) -> Expr {
        let Self { template, exact: known, .. } = self;
        let first = template.values.len() - known.len();
        let twin = template
            .exponents()
            .find(|&index| role == Role::Exponent && index >= first && known[index - first] == exact);
        let index = twin.unwrap_or_else(|| {
            template.values.push(exact.constant_value().expect("it has no variables"));
            template.roles.push(role);
            known.push(exact);
            template.values.len() - 1
        });
        Expr::variable(template.columns + index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::samples::read;

    fn freed(text: &str) -> Vec<String> {
        let x = (1..=20).map(f64::from).collect_vec();
        let rows = Dataset::new([("x", x.clone())], ("target", x)).unwrap();
        Template::open(&read(text), 1).loosened(&rows).1.iter().map(|number| format!("{number:?}")).collect()
    }

    #[test]
    fn frees_written_exponents_and_unwritten_factors() {
        assert_eq!(freed("1.6*x**(5/2)"), ["5/2"]);
        assert_eq!(freed("x**0.58"), ["1"]);
        assert_eq!(freed("2*pi*sqrt(x)"), ["2*pi", "1/2"]);
        assert_eq!(freed("7.3*x**2/(x**2 + 2.9)"), ["2"]);
    }

    #[test]
    fn leaves_what_belongs_to_the_form_or_repeats_a_constant() {
        for text in ["7.3*x/(x + 2.9)", "0.3*x**2 + 1.1*x + 4.2", "2.1*exp(-0.3*(x - 9.5)**2)"] {
            assert!(freed(text).is_empty(), "{text}: {:?}", freed(text));
        }
    }
}
