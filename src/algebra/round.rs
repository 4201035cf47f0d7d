//! Rounds fitted constants, as far as the data cannot tell the difference.
//!
//! After each rounding the other constants are fitted again, so they make up for it.

use std::f64::consts::LN_10;

use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::template::Template;
use super::tidy_values::{Role, TidyValue, tidy_values, to_digits, untidy_price};
use crate::allowed::Allowed;
use crate::data::Dataset;
use crate::expr::Expr;
use crate::monitor::{Deadline, Stop};
use crate::network::refit;
use crate::noise::Scale;
use crate::quadratic::Quadratic;

const MOST_STEPS: usize = 20;
/// A fit is done when a further step could gain less than this many nats.
const NEGLIGIBLE: f64 = 0.01;
/// The most nats that one rounding may lose, which is four standard errors.
const LARGEST_LOSS: f64 = 8.0;
/// What dropping a digit of a coefficient is worth, in nats. Exponents are round more often, and
/// pay a digit's full price.
const COEFFICIENT_DIGIT: f64 = 0.5;
/// Exact values that the linear model likes but a real fit refutes, before rounding gives up.
const MOST_REFUSALS: usize = 4;

/// The data that roundings are held against.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub data: &'a Dataset,
    /// Rows that the search did not see.
    pub unseen: Option<&'a Dataset>,
    pub scale: Scale,
    /// Differences under this variance are rounding error.
    pub least_variance: f64,
    pub allowed: &'a Allowed,
    /// Past it, constants are left as they are.
    pub deadline: Deadline<'a>,
}

/// An equation at its best constants.
pub struct Fitted {
    pub template: Template,
    /// `None` if there are no constants, or the equation has no value on some row.
    quadratic: Option<Quadratic>,
    pub loss: f64,
    variance: f64,
}

impl Fitted {
    pub fn expr(&self) -> Expr {
        self.template.with_values(&self.template.values)
    }

    pub fn standard_error(&self, index: usize) -> f64 {
        self.quadratic.as_ref().map_or(f64::INFINITY, |quadratic| quadratic.spread(index) * self.variance.sqrt())
    }

    fn nats(&self, extra_loss: f64) -> f64 {
        extra_loss / (2.0 * self.variance)
    }
}

impl<'a> Evidence<'a> {
    pub fn of(data: &'a Dataset, scale: Scale, allowed: &'a Allowed, deadline: Deadline<'a>) -> Self {
        Self { data, unseen: None, scale, least_variance: scale.arithmetic_variance(data), allowed, deadline }
    }

    pub fn is_exact(&self, fitted: &Fitted) -> bool {
        fitted.variance <= self.scale.exact_variance(self.data).max(self.least_variance)
    }

    pub fn fit(&self, expr: &Expr) -> Fitted {
        self.fit_for(expr, MOST_STEPS)
    }

    pub fn fit_for(&self, expr: &Expr, steps: usize) -> Fitted {
        self.fit_template(Template::open(expr, self.data.columns().len()), steps, NEGLIGIBLE)
    }

    /// Ends after `steps`, or when a step could gain fewer than `negligible` nats.
    pub fn fit_template(&self, mut template: Template, steps: usize, negligible: f64) -> Fitted {
        let spare_rows = self.data.rows().saturating_sub(template.values.len()).max(1) as f64;
        let variance = |loss: f64| (loss / spare_rows).max(self.least_variance);
        let is_done = |loss: f64, gain: f64| gain < 2.0 * negligible * variance(loss) || self.deadline.reached() == Some(Stop::OutOfTime);
        let fit = refit(&template.expr, &template.values, (self.data, self.scale), steps, is_done);
        let is_usable = fit.loss.is_finite() && !fit.constants.is_empty();
        let quadratic = is_usable.then(|| Quadratic::from_curvature(fit.curvature, &fit.constants)).flatten();
        template.values = fit.constants;
        Fitted { template, quadratic, loss: fit.loss, variance: variance(fit.loss) }
    }

    /// Makes constants exact one by one, the likeliest first.
    pub fn make_exact(&self, mut fitted: Fitted) -> Fitted {
        let mut refused = Vec::new();
        while refused.len() < MOST_REFUSALS && self.deadline.reached() != Some(Stop::OutOfTime) {
            let Some(mut quadratic) = fitted.quadratic.clone() else { break };
            let offers = (0..quadratic.best().len()).flat_map(|index| offers(&fitted, &quadratic, index));
            let open = offers.filter(|offer| self.allowed.permits(&offer.tidy.expr) && !refused.contains(&(offer.index, offer.tidy.expr.clone())));
            let Some(Offer { index, tidy, allowance, .. }) = open.max_by(|a, b| a.gain.total_cmp(&b.gain)) else { break };
            quadratic.pin(index, tidy.value);
            let constant = |k: usize| if k == index { tidy.expr.clone() } else { quadratic.best()[k].into() };
            let trial = self.fit(&fitted.template.close(constant));
            if fitted.nats(trial.loss - fitted.loss) < allowance && self.holds_on_unseen(&fitted, &trial.expr()) {
                fitted = trial;
            } else {
                refused.push((index, tidy.expr));
            }
        }
        fitted
    }

    /// The constants with the fewest digits that the data supports, and at most `max_digits`.
    pub fn shorten(&self, fitted: &Fitted, max_digits: usize) -> Vec<f64> {
        let (mut template, roles) = (fitted.template.clone(), &fitted.template.roles);
        let longest = template.values.iter().map(|&value| to_digits(value, max_digits)).collect();
        let Some(mut quadratic) = fitted.quadratic.clone() else { return longest };
        let precision = |&index: &usize| OrderedFloat(template.values[index].abs() / quadratic.spread(index));
        let order = (0..roles.len()).sorted_by_key(|index| (roles[*index] != Role::Exponent, precision(index)));
        let mut loss = fitted.loss;
        for index in order {
            let digit = if roles[index] == Role::Exponent { LN_10 } else { COEFFICIENT_DIGIT };
            let length = |&(value, digits): &(f64, usize)| fitted.nats(quadratic.price(index, value)) + digit * digits as f64;
            let choices = (max_digits.min(1)..=max_digits).map(|digits| (to_digits(quadratic.best()[index], digits), digits));
            for (value, digits) in choices.sorted_by(|a, b| length(a).total_cmp(&length(b)).then(a.1.cmp(&b.1))).collect_vec() {
                let promised = loss + quadratic.price(index, value);
                let (trial, followed, found) = self.pinned(&template, &quadratic, (index, value), promised + fitted.variance);
                if fitted.nats(found - promised) < 1.0 || digits == max_digits {
                    (template, quadratic, loss) = (trial, followed, found);
                    break;
                }
            }
        }
        if self.holds_on_unseen(fitted, &template.with_values(&template.values)) { template.values } else { longest }
    }

    /// Pins a constant and lets the others follow: linearly if that reaches the `wanted` loss, else
    /// by a new fit. Returns the loss, too.
    fn pinned(&self, template: &Template, quadratic: &Quadratic, (index, value): (usize, f64), wanted: f64) -> (Template, Quadratic, f64) {
        let mut quadratic = quadratic.clone();
        quadratic.pin(index, value);
        let template = Template { values: quadratic.best().to_vec(), ..template.pinned(index, value) };
        let loss = self.loss_on(self.data, &template.with_values(&template.values));
        if loss <= wanted {
            return (template, quadratic, loss);
        }
        let refitted = self.fit_template(template, MOST_STEPS, NEGLIGIBLE);
        (refitted.template, refitted.quadratic.unwrap_or(quadratic), refitted.loss)
    }

    fn holds_on_unseen(&self, fitted: &Fitted, rounded: &Expr) -> bool {
        self.unseen.is_none_or(|unseen| {
            let (before, after) = (self.loss_on(unseen, &fitted.expr()), self.loss_on(unseen, rounded));
            let variance = fitted.variance.max(before / unseen.rows() as f64);
            !before.is_finite() || (after - before) / (2.0 * variance) < LARGEST_LOSS
        })
    }

    fn loss_on(&self, data: &Dataset, expr: &Expr) -> f64 {
        self.scale.residuals(data, &expr.evaluate(data.columns(), data.rows())).iter().map(|residual| residual * residual).sum()
    }
}

/// An exact value for one constant.
struct Offer {
    index: usize,
    tidy: TidyValue,
    /// The nats of fit that it may lose and still shorten the description.
    allowance: f64,
    gain: f64,
}

fn offers<'a>(fitted: &'a Fitted, quadratic: &'a Quadratic, index: usize) -> impl Iterator<Item = Offer> + 'a {
    let (value, role) = (quadratic.best()[index], fitted.template.roles[index]);
    let untidy = untidy_price(value, fitted.standard_error(index), role);
    tidy_values(value, role).into_iter().filter_map(move |tidy| {
        let (saving, lost) = (untidy - tidy.price, fitted.nats(quadratic.price(index, tidy.value)));
        let allowance = saving.min(LARGEST_LOSS);
        (lost < allowance).then_some(Offer { index, tidy, allowance, gain: saving - lost })
    })
}
