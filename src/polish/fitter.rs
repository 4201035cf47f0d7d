//! Holds each rounding of a constant against the data.
//!
//! After each rounding the other constants are fitted again, so they make up for it.

use itertools::{Itertools, izip};

use crate::data::Dataset;
use crate::engine::refit;
use crate::expr::{Expr, Role, Template};
use crate::numeric::Quadratic;
use crate::objective::{Objective, Precision};
use crate::problem::Allowed;
use crate::runtime::Deadline;
use crate::score::numbers::{TidyValue, tidy_values, untidy_price};

pub(super) const MOST_STEPS: usize = 20;
/// A fit is done when a further step could gain less than this many nats.
pub(super) const NEGLIGIBLE: f64 = 0.01;
/// The most nats that one rounding may lose, which is four standard errors.
pub(super) const LARGEST_LOSS: f64 = 8.0;
/// The relative error of a term in `f64`. Where large terms cancel, it leaves more than the target's size suggests.
const LAST_BITS: f64 = 1e-15;
/// The nats that it takes to say that one exponent is as large as another; about those of a simple fraction.
const TIE: f64 = 2.0;
/// Exact values that the linear model likes but a real fit refutes, before rounding gives up.
const MOST_REFUSALS: usize = 4;

/// Fits constants, and holds their roundings against the data.
#[derive(Clone, Copy)]
pub struct Fitter<'a> {
    pub objective: Objective<'a>,
    /// Rows that the search did not see.
    pub unseen: Option<&'a Dataset>,
    /// Differences under this variance are rounding error.
    pub least_variance: f64,
    /// From zero where the data may follow an exact law, to one where it hardly does.
    pub lawlessness: f64,
    pub allowed: &'a Allowed,
    /// Once it is overdue, constants are no longer refitted.
    pub deadline: Deadline<'a>,
}

/// An equation at its best constants.
#[derive(Clone)]
pub struct Fitted {
    pub template: Template,
    /// `None` if there are no constants, or the equation has no value on some row.
    quadratic: Option<Quadratic>,
    pub loss: f64,
    variance: f64,
    /// Without them, nothing measures the noise.
    has_spare_rows: bool,
}

impl Fitted {
    pub fn expr(&self) -> Expr {
        self.template.at_values()
    }

    pub fn standard_error(&self, index: usize) -> f64 {
        self.quadratic.as_ref().map_or(f64::INFINITY, |quadratic| quadratic.spread(index) * self.variance.sqrt())
    }

    /// A constant's row of a square root of the covariance.
    pub fn covariance_root(&self, index: usize) -> Option<Vec<f64>> {
        self.quadratic.as_ref().filter(|_| self.has_spare_rows)?.root(index, self.variance)
    }

    pub fn error_if_determined(&self, index: usize) -> Option<f64> {
        self.quadratic
            .as_ref()?
            .is_determined(index)
            .then(|| self.standard_error(index))
            .filter(|error| error.is_finite() && self.has_spare_rows)
    }

    /// The error of a `value` that a constant took when others were pinned. Should they be wrong, it is off by as much
    /// as pinning them moved it.
    pub fn error_beside(&self, index: usize, value: f64) -> Option<f64> {
        Some(self.error_if_determined(index)?.hypot(self.template.values[index] - value))
    }

    pub fn nats(&self, extra_loss: f64) -> f64 {
        extra_loss / (2.0 * self.variance)
    }

    /// The nats of fit that pinning a constant is expected to lose.
    pub(super) fn price(&self, index: usize, value: f64) -> f64 {
        self.quadratic.as_ref().map_or(0.0, |quadratic| self.nats(quadratic.price(index, value)))
    }

    /// The same if the other constants stay. `None` if the constant has no slope.
    pub(super) fn price_alone(&self, index: usize, value: f64) -> Option<f64> {
        let price = self.quadratic.as_ref()?.price_alone(index, value - self.template.values[index]);
        price.is_normal().then(|| self.nats(price))
    }

    /// The exact values of a constant that would shorten the description.
    fn offers(&self, index: usize, lawlessness: f64) -> impl Iterator<Item = Offer> {
        let (value, role) = (self.template.values[index], self.template.roles[index]);
        let untidy = untidy_price(value, self.standard_error(index), role);
        self.quadratic.iter().flat_map(move |_| tidy_values(value, role, lawlessness)).filter_map(move |tidy| {
            let (saving, lost) = (untidy - tidy.price, self.price(index, tidy.value));
            let allowance = saving.min(LARGEST_LOSS);
            (lost < allowance).then_some(Offer { index, tidy, allowance, gain: saving - lost })
        })
    }
}

impl<'a> Fitter<'a> {
    pub fn of(objective: Objective<'a>, allowed: &'a Allowed, deadline: Deadline<'a>) -> Self {
        let least_variance = objective.arithmetic_variance();
        Self { objective, unseen: None, least_variance, lawlessness: 0.0, allowed, deadline }
    }

    pub fn is_exact(&self, fitted: &Fitted) -> bool {
        let exact_variance =
            Precision::new(self.objective.data).exact_variance_of(&fitted.expr(), self.objective.scale);
        fitted.loss / self.spare_rows(&fitted.template) <= exact_variance
    }

    pub fn fit(&self, expr: &Expr) -> Fitted {
        self.fit_for(expr, MOST_STEPS)
    }

    pub fn refit(&self, template: Template) -> Fitted {
        self.fit_template(template, MOST_STEPS, NEGLIGIBLE)
    }

    pub fn fit_for(&self, expr: &Expr, steps: usize) -> Fitted {
        self.fit_template(Template::open(expr, self.objective.data.columns().len()), steps, NEGLIGIBLE)
    }

    /// Ends after `steps`, or when a step could gain fewer than `negligible` nats.
    pub fn fit_template(&self, mut template: Template, steps: usize, negligible: f64) -> Fitted {
        let spare_rows = self.spare_rows(&template);
        let variance = |loss: f64| (loss / spare_rows).max(self.least_variance);
        let is_done = |loss: f64, gain: f64| gain < 2.0 * negligible * variance(loss);
        let fit = refit(&template.expr, &template.values, self.objective, steps, self.deadline, is_done);
        let leverage: f64 = izip!(&fit.constants, &fit.sizes, &fit.curvature.diagonal())
            .map(|(value, size, curvature)| (value / size).powi(2) * curvature)
            .sum();
        let variance = variance(fit.loss).max(LAST_BITS * LAST_BITS * leverage / spare_rows);
        let is_usable = fit.loss.is_finite() && !fit.constants.is_empty();
        let quadratic =
            is_usable.then(|| Quadratic::from_curvature(fit.curvature, &fit.constants, &fit.sizes)).flatten();
        template.values = fit.constants;
        let has_spare_rows = self.objective.data.rows() > template.values.len();
        Fitted { template, quadratic, loss: fit.loss, variance, has_spare_rows }
    }

    /// Makes constants exact one by one, the likeliest first.
    pub fn make_exact(&self, mut fitted: Fitted) -> Fitted {
        let (mut open, mut refused) = ((0..fitted.template.values.len()).collect_vec(), Vec::new());
        while refused.len() < MOST_REFUSALS && !self.deadline.is_overdue() {
            let offers = open.iter().flat_map(|&index| fitted.offers(index, self.lawlessness));
            let offers = offers.filter(|offer| {
                self.allowed.permits(&offer.tidy.expr) && !refused.contains(&(offer.index, offer.tidy.expr.clone()))
            });
            let Some(Offer { index, tidy, allowance, .. }) = offers.max_by(|a, b| a.gain.total_cmp(&b.gain)) else {
                break;
            };
            let trial = self.pinned(&fitted, index, tidy.value, &tidy.expr);
            if fitted.nats(trial.loss - fitted.loss) < allowance && self.holds_on_unseen(&fitted, &trial.expr()) {
                fitted = trial;
                // A zero takes other constants away with it.
                let left = fitted.template.expr.variables();
                open.retain(|index| left.contains(&(fitted.template.columns + index)));
            } else {
                refused.push((index, tidy.expr));
            }
        }
        if open.len() == fitted.template.values.len() { fitted } else { self.fit(&fitted.expr()) }
    }

    /// Makes two exponents one, as in `(v/c)**n`, for as long as that shortens the description.
    pub fn tie_exponents(&self, fitted: Fitted) -> Fitted {
        let tied = |[a, b]: [usize; 2]| {
            let (mut values, errors) =
                (fitted.template.values.clone(), [a, b].map(|index| fitted.standard_error(index)));
            let (kept, moved, error) = if errors[0] < errors[1] { (a, b, errors[1]) } else { (b, a, errors[0]) };
            let allowance = (untidy_price(values[moved], error, Role::Exponent) - TIE).min(LARGEST_LOSS);
            let least_loss = ((values[a].abs() - values[b].abs()) / (errors[0] + errors[1])).powi(2) / 2.0;
            values[moved] = values[kept].copysign(values[moved]);
            let trial = (least_loss < allowance).then(|| self.fit(&fitted.template.with_values(&values)))?;
            let is_shorter =
                trial.template.values.len() < values.len() && fitted.nats(trial.loss - fitted.loss) < allowance;
            (is_shorter && self.holds_on_unseen(&fitted, &trial.expr())).then_some(trial)
        };
        let shorter =
            fitted.template.exponents().array_combinations().take_while(|_| !self.deadline.is_overdue()).find_map(tied);
        shorter.map_or(fitted, |shorter| self.tie_exponents(shorter))
    }

    /// Pins a constant and lets the others follow: linearly if that works as promised, else by a new fit.
    pub(super) fn pinned(&self, fitted: &Fitted, index: usize, value: f64, expr: &Expr) -> Fitted {
        let (mut template, mut quadratic) = (fitted.template.pinned(index, expr), fitted.quadratic.clone());
        template.values[index] = value;
        if let Some(quadratic) = &mut quadratic {
            quadratic.pin(index, value);
            template.values = quadratic.best().to_vec();
        }
        let linear = Fitted { loss: self.objective.loss_of(&template.at_values()), template, quadratic, ..*fitted };
        let is_as_promised = fitted.nats(linear.loss - fitted.loss) < fitted.price(index, value) + 0.5;
        if is_as_promised { linear } else { self.refit(linear.template) }
    }

    pub(super) fn holds_on_unseen(&self, fitted: &Fitted, rounded: &Expr) -> bool {
        self.unseen.is_none_or(|unseen| {
            let (before, after) =
                (self.objective.on(unseen).loss_of(&fitted.expr()), self.objective.on(unseen).loss_of(rounded));
            let variance = fitted.variance.max(before / unseen.rows() as f64);
            !before.is_finite() || (after - before) / (2.0 * variance) < LARGEST_LOSS
        })
    }

    pub(super) fn spare_rows(&self, template: &Template) -> f64 {
        self.objective.data.rows().saturating_sub(template.values.len()).max(1) as f64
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
