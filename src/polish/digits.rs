//! Writes each constant with as few of its digits as the data allows.
//!
//! An exponent is often a short decimal, so the other constants follow its rounding. They themselves are only cut
//! short, so the equation shows the same numbers as the list of constants.

use std::f64::consts::LN_10;

use itertools::{Itertools, izip};
use ordered_float::OrderedFloat;

use super::fitter::{Fitted, Fitter, LARGEST_LOSS};
use crate::expr::Role;
use crate::numeric::stats::to_digits;
use crate::score::numbers::{short_decimal_price, untidy_price};

/// What dropping a digit of a coefficient is worth, in nats. Exponents are round more often, and
/// pay a digit's full price.
const COEFFICIENT_DIGIT: f64 = 0.5;
/// A single digit is rarely worth its error.
const SECOND_DIGIT: f64 = 0.05;
/// The nats that all the roundings together may lose, beyond what each would if the other constants followed it.
const JOINT_LOSS: f64 = 1.0;
/// The nats that a rounding may lose where there is no time to look at the data.
const HURRIED_LOSS: f64 = 0.1;
/// The nats that rounding may cost an equation that is only the target's mean.
const MEAN_LOSS: f64 = 0.01;

pub struct Rounded {
    /// As the equation has them.
    pub written: Vec<f64>,
    /// The values that those were cut from.
    pub listed: Vec<f64>,
}

impl Fitter<'_> {
    /// The constants, with at most `max_digits` each.
    pub fn shorten(&self, free: &Fitted, max_digits: usize) -> Rounded {
        let (mut fitted, mut exponents) = (free.clone(), Vec::new());
        for index in free.template.exponents().take_while(|_| !self.deadline.is_overdue()) {
            let (value, (digits, price)) = (free.template.values[index], free.digits_alone(index, max_digits));
            let short = to_digits(value, digits);
            let price = if digits == max_digits { f64::INFINITY } else { price };
            let trial = self.pinned(&fitted, index, short, &short.into());
            if fitted.nats(trial.loss - fitted.loss) < price + JOINT_LOSS
                && self.holds_on_unseen(&fitted, &trial.expr())
            {
                exponents.push((index, value, short));
                fitted = trial;
            }
        }
        let is_pinned = |index: usize| exponents.iter().any(|&(own, ..)| own == index);
        let mut rounded =
            Rounded { written: self.cut_short(&fitted, is_pinned, max_digits), listed: fitted.template.values };
        for &(index, value, short) in &exponents {
            (rounded.written[index], rounded.listed[index]) = (short, value);
        }
        rounded
    }

    /// Starts from the digits that each constant needs alone, and adds one wherever it helps most until the fit holds.
    fn cut_short(&self, fitted: &Fitted, is_pinned: impl Fn(usize) -> bool, max_digits: usize) -> Vec<f64> {
        let values = &fitted.template.values;
        let written =
            |digits: &[usize]| izip!(values, digits).map(|(&value, &digits)| to_digits(value, digits)).collect_vec();
        let alone = |index| if is_pinned(index) { (max_digits, 0.0) } else { fitted.digits_alone(index, max_digits) };
        let (mut digits, prices): (Vec<_>, Vec<_>) = (0..values.len()).map(alone).unzip();
        let allowance = JOINT_LOSS + prices.iter().sum::<f64>();
        loop {
            let short = written(&digits);
            // A constant without a slope, as in `sign(x - c)`, may be the one at fault.
            let harm = |index: usize| fitted.price_alone(index, short[index]).unwrap_or(f64::MIN_POSITIVE);
            let open = (0..values.len()).filter(|&index| digits[index] < max_digits && short[index] != values[index]);
            let Some(worst) = open.max_by_key(|&index| OrderedFloat(harm(index))) else { return short };
            let holds = match self.deadline.is_overdue() {
                true => harm(worst) < HURRIED_LOSS && fitted.price_alone(worst, short[worst]).is_some(),
                false => {
                    let expr = fitted.template.with_values(&short);
                    fitted.nats(self.objective.loss_of(&expr) - fitted.loss) < allowance
                        && self.holds_on_unseen(fitted, &expr)
                }
            };
            if holds {
                return short;
            }
            let is_longer = |&more: &usize| to_digits(values[worst], more) != short[worst];
            digits[worst] = (digits[worst] + 1..max_digits).find(is_longer).unwrap_or(max_digits);
        }
    }
}

impl Fitted {
    /// The digits that describe a constant most briefly if the others follow it, and the nats of fit that they lose.
    fn digits_alone(&self, index: usize, max_digits: usize) -> (usize, f64) {
        let (value, role) = (self.template.values[index], self.template.roles[index]);
        // Where many more digits are known, a short decimal is seldom that close by chance.
        let untidy = untidy_price(value, self.standard_error(index), role);
        let saving = |digits| (untidy - short_decimal_price(digits)).clamp(0.0, LARGEST_LOSS);
        let choices =
            (max_digits.min(1)..=max_digits).map(|digits| (digits, self.price(index, to_digits(value, digits))));
        let length =
            |&(digits, lost): &(usize, f64)| OrderedFloat(lost + price_of_digits(digits, role) - saving(digits));
        // A mean that is moved at all has a negative R², which on few rows is a large one.
        let is_mean = self.expr().variables().is_empty();
        choices
            .filter(|&(digits, lost)| !is_mean || lost < MEAN_LOSS || digits == max_digits)
            .min_by_key(length)
            .expect("there is always a choice")
    }
}

fn price_of_digits(digits: usize, role: Role) -> f64 {
    match role {
        Role::Exponent => LN_10 * digits as f64,
        Role::Coefficient | Role::Addend => {
            COEFFICIENT_DIGIT * digits.saturating_sub(2) as f64 + SECOND_DIGIT * digits.min(2) as f64
        }
    }
}
