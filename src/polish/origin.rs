//! Counts an input that lies far from zero, such as a date, from an origin inside the data.
//!
//! Seen from zero, a frequency swallows the phase and seems known to many digits, and the factor of an exponential
//! is hardly known at all.

use ordered_float::OrderedFloat;

use super::angle::Angle;
use super::fitter::{Fitted, Fitter};
use super::waves::ALIAS_LOSS;
use crate::expr::Function::{Cos, Exp, Sin, Tan};
use crate::expr::{Expr, Function, Node, Number};
use crate::numeric::stats::{range, roundest};

/// An input is far if zero lies this many times its range away.
const FAR: f64 = 3.0;
/// A wave that is known to this many radians even at zero does have its phase there.
const KNOWN_PHASE: f64 = 0.1;

impl Fitter<'_> {
    /// Over a short stretch far from zero, any power of an input is a line. Where a wave fits as well with the
    /// line, it gets that.
    pub fn straighten_waves(&self, fitted: Fitted) -> Fitted {
        let expr = fitted.expr();
        let straightened = |(wave, function, argument): (&Expr, Function, &Expr)| {
            let &[column] = &argument.variables()[..] else { return None };
            let (values, line) = (&self.objective.data.columns()[column], Expr::variable(column));
            origin_of(values).filter(|_| Angle::of(argument).terms.iter().any(|(_, part)| *part != line))?;
            let (low, high) = range(values);
            let ends = argument.evaluate(&vec![[low, high]; column + 1], 2);
            let rate = (ends[1] - ends[0]) / (high - low);
            let angle = Angle { terms: vec![(rate.into(), line)], phase: 0.into() }.shifted(ends[0] - rate * low);
            let trial = rate.is_normal().then(|| self.fit(&expr.replace(wave, &angle.expr().call(function))))?;
            (fitted.nats(trial.loss - fitted.loss) < ALIAS_LOSS).then_some(trial)
        };
        let straighter = expr.waves().find_map(straightened);
        straighter.map_or(fitted, |straighter| self.straighten_waves(straighter))
    }

    /// `None` if no wave or exponential gains by it.
    pub fn with_origins(&self, fitted: &Fitted) -> Option<Fitted> {
        let expr = fitted.expr();
        let recentred = |part: &Expr| {
            let Node::Call(function @ (Sin | Cos | Tan | Exp), [argument]) = part.node() else { return None };
            let mut angle = Angle::of(argument);
            let (term, origin) = angle.terms.iter().enumerate().find_map(|(term, (rate, part))| match part.node() {
                Node::Variable(column) if rate.has_decimals() => {
                    Some((term, origin_of(&self.objective.data.columns()[*column])?))
                }
                _ => None,
            })?;
            let (shift, had_phase) = (angle.rate(term) * origin.value(), angle.phase.has_decimals());
            angle.terms[term].1 = angle.terms[term].1.clone() + -origin;
            let moved = match function {
                Exp => with_factor(&expr, part, angle.expr().call(Exp), shift),
                _ => expr.replace(part, &angle.shifted(shift).expr().call(*function)),
            };
            let trial =
                (moved.size() <= self.allowed.max_size && !self.deadline.is_overdue()).then(|| self.fit(&moved))?;
            let distance = |index: &usize| OrderedFloat((trial.template.values[*index] - angle.rate(term)).abs());
            let rate = (0..trial.template.values.len()).min_by_key(distance)?;
            let is_known_at_zero = trial.standard_error(rate) * origin.value().abs() < KNOWN_PHASE;
            let is_new_constant = trial.template.values.len() > fitted.template.values.len();
            let gains = match function {
                Exp => !is_known_at_zero && !is_new_constant,
                _ => !is_known_at_zero || (had_phase && !self.is_exact(fitted)),
            };
            (gains && trial.nats(trial.loss - fitted.loss) < 1.0).then_some(trial)
        };
        let moved = expr.parts().find_map(recentred)?;
        self.with_origins(&moved).or_else(|| self.turn_phases(&moved)).or(Some(moved))
    }
}

/// `expr` with `new*exp(shift)` in the place of `old`. A bracket whose scale `old` sets is divided by that factor.
fn with_factor(expr: &Expr, old: &Expr, new: Expr, shift: f64) -> Expr {
    let is_scaled_by_old =
        |part: &&Expr| matches!(part.split_exponent().0.node(), Node::Sum(terms) if terms.contains(old));
    let Some(power) = expr.parts().filter(|part| matches!(part.node(), Node::Power(_))).find(is_scaled_by_old) else {
        return expr.replace(old, &(new * shift.exp()));
    };
    let (bracket, exponent) = power.split_exponent();
    let terms =
        bracket.terms().iter().map(|term| if term == old { new.clone() } else { term.clone() * (-shift).exp() });
    expr.replace(power, &(terms.sum::<Expr>().pow(exponent) * (shift * exponent.value()).exp()))
}

/// For values far from zero: the roundest number near their middle.
fn origin_of(values: &[f64]) -> Option<Number> {
    let (low, high) = range(values);
    let is_far = low < high && low.abs().min(high.abs()) > FAR * (high - low);
    Number::spelled(roundest(low / 2.0 + high / 2.0, low..=high).filter(|_| is_far)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_round_and_inside_the_data() {
        let origins = [[1950.0, 2020.0], [2_459_310.4, 2_459_371.2], [-410.0, -380.0], [0.5501, 0.5509], [5.0, 9.0]]
            .map(|ends| origin_of(&ends).map(Number::value));
        assert_eq!(origins, [Some(2000.0), Some(2_459_340.0), Some(-400.0), Some(0.5505), None]);
    }
}
