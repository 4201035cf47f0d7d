//! Lets the catalogue's laws compete with what the search found, and names the equations that are laws.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Candidate, FEW_ROWS, Finisher};
use crate::algebra::to_digits_everywhere;
use crate::data::Dataset;
use crate::expr::{Expr, Role, Template};
use crate::methods::survey::{Listing, Match, Survey};
use crate::model::Name;
use crate::polish::{Fitted, Fitter, Rounded};
use crate::problem::Method;
use crate::score::Risks;
use crate::score::numbers::price_of_exact_exponents;

/// The most laws that are finished, and those whose exponents and coefficients may also become exact.
const MOST_MATCHES: usize = 24;
const MOST_TIDIED: usize = 3;
/// A law that is this many nats behind another, or fits so much worse than the search's best, has no chance.
const HOPELESS: f64 = 12.0;
/// The nats of fit that cutting a law's numbers short may lose.
const ROUNDING_LOSS: f64 = 0.1;
/// A constant of fixed sign whose error is this many times its size has run off towards zero or infinity. What is left
/// is a simpler law.
const UNBOUNDED: f64 = 10.0;
const MOST_SYNONYMS: usize = 8;

/// What a candidate has from the catalogue.
#[derive(Clone)]
pub struct Known {
    pub name: Name,
    pub constants: Vec<String>,
    /// Its chance among the catalogue's laws on its columns, under all its names.
    pub share: f64,
    pub is_common: bool,
}

impl<'a> Finisher<'a> {
    /// The laws that fit about as well as `best`, the search's likeliest equation.
    pub(super) fn matches(&self, best: &Candidate, risks: &Risks) -> Vec<Match<'a>> {
        if self.options.method != Method::Sparse {
            return Vec::new();
        }
        let (inliers, is_exact) = (self.sample.without(&best.misfit.outliers), self.is_exact(best));
        let survey = Survey {
            objective: self.scale.on(&inliers),
            allowed: self.allowed,
            seed: self.options.seed,
            deadline: self.deadline,
        };
        let varying = (0..self.ranges.len()).filter(|&column| !self.sample.columns()[column].iter().all_equal());
        let matches = match is_exact {
            true => survey.laws_like(self.catalogue, &best.expr, self.freedom(best)),
            false => survey
                .laws(self.catalogue, &[best.expr.variables(), varying.collect()].into_iter().unique().collect_vec()),
        };

        let few = inliers.head(FEW_ROWS);
        let least = few.rows() as f64 * self.precision.exact_variance_of(&best.expr, self.scale);
        let nats = |expr: &Expr| few.rows() as f64 / 2.0 * self.scale.on(&few).loss_of(expr).max(least).ln();
        let (bar, lead) = (nats(&best.expr) + HOPELESS, matches.first().map_or(0.0, |first| first.nats));
        let fits = |expr: Expr| nats(&expr) < bar && risks.flat_functions(&expr) == 0;
        let is_hopeful = |own: &Match| (is_exact || own.nats < lead + HOPELESS) && fits(own.template.at_values());
        matches.into_iter().filter(is_hopeful).take(MOST_MATCHES).collect()
    }

    pub(super) fn finished_laws(&self, matches: &[&Match], fitter: Fitter) -> Vec<Candidate> {
        let in_time = || matches.par_iter().filter(|_| !self.deadline.is_overdue());
        let as_law = |Match { template, listings, .. }: &&Match| {
            let fitted = fitter.refit(template.clone());
            let matters = |(index, sign): (usize, Option<f64>)| {
                let most = if sign.is_some() { UNBOUNDED * fitted.template.values[index].abs() } else { f64::INFINITY };
                fitted.error_if_determined(index).is_some_and(|error| error < most)
            };
            listings[0]
                .signs()
                .into_iter()
                .enumerate()
                .all(matters)
                .then(|| self.of_law(&fitted, Known::of(listings, &self.sample), fitter))
        };
        let as_laws = in_time().filter_map(as_law);
        let tidied = matches[..matches.len().min(MOST_TIDIED)].par_iter().filter(|_| !self.deadline.is_overdue());
        as_laws.chain(tidied.map(|own| self.special_case(own, fitter))).collect()
    }

    /// A law as the search would have finished it. If only exponents become exact, it keeps a part of the law's chance.
    fn special_case(&self, Match { template, listings, .. }: &Match, fitter: Fitter) -> Candidate {
        let mut candidate = self.polished(&template.at_values(), fitter, false);
        let counts = |own: &Template| (own.exponents().count(), own.values.len() - own.exponents().count());
        let ((exponents, coefficients), (left, kept)) = (counts(template), counts(&candidate.unrounded));
        if left < exponents && kept == coefficients && candidate.expr.variables() == template.columns_in_use() {
            let share: f64 = listings.iter().map(|listing| listing.share).sum();
            let price = price_of_exact_exponents(&candidate.expr, exponents - left);
            candidate.score.prior = candidate.score.prior.min(price - share.ln());
        }
        candidate
    }

    /// A law keeps its textbook's form, in which constants may be multiplied together.
    pub(super) fn of_law(&self, fitted: &Fitted, known: Known, fitter: Fitter) -> Candidate {
        let (law, numbers) = (&fitted.template, Template::open(&fitted.expr(), self.ranges.len()));
        let untied = (numbers.values.len() == law.values.len()).then(|| fitter.refit(numbers));
        let Some(untied) = untied.filter(|own| fitted.nats(fitted.loss - own.loss) < ROUNDING_LOSS) else {
            return self.named(
                self.judged(self.with_equal_digits(fitted, fitter), law.clone()),
                fitted,
                &law.values,
                known,
                fitter,
            );
        };
        let Rounded { written, listed } = fitter.shorten(&untied, self.max_digits());
        let candidate = self.judged(untied.template.with_values(&written), law.clone());
        // The other numbers follow the rounding of an exponent, and the law's constants must agree with them.
        let as_listed = Candidate { unrounded: Template { values: listed, ..untied.template }, ..candidate.clone() };
        let agreeing = self.reproduced(&as_listed, law.clone());
        self.named(candidate, fitted, &agreeing.as_ref().unwrap_or(law).values, known, fitter)
    }

    /// Where a law ties numbers of the equation, this keeps equal ones equal.
    fn with_equal_digits(&self, fitted: &Fitted, fitter: Fitter) -> Expr {
        let (whole, most) = (fitted.expr(), self.max_digits());
        let holds = |short: &Expr| fitted.nats(fitter.objective.loss_of(short) - fitted.loss) < ROUNDING_LOSS;
        let short = (2..most).map(|digits| to_digits_everywhere(&whole, digits)).find(holds);
        short.unwrap_or_else(|| to_digits_everywhere(&whole, most))
    }

    /// `candidate` in the constants of a `fitted` law, at these `values`. The data chose the law, so their errors allow
    /// for other exponents than its own.
    fn named(&self, candidate: Candidate, fitted: &Fitted, values: &[f64], known: Known, fitter: Fitter) -> Candidate {
        let (rounded, order) =
            (Rounded { written: values.to_vec(), listed: values.to_vec() }, (0..values.len()).collect_vec());
        let loosened = fitter.loosen_where(fitted, |role| role == Role::Exponent);
        let Candidate { constants, named, covariance_root, .. } =
            self.candidate(fitted, loosened, &rounded, &order, &known.constants);
        Candidate { constants, named, covariance_root, known: Some(known), ..candidate }
    }

    /// In the name and the constants of the simplest law that is this function, if only its coefficients make it special.
    pub(super) fn recognised(&self, candidate: Candidate, matches: &[Match]) -> Candidate {
        let (least, columns) = (candidate.unrounded.values.len(), candidate.expr.variables());
        let is_alike = |own: &&Match| own.template.columns_in_use() == columns && own.template.values.len() >= least;
        let alike =
            matches.iter().filter(|_| candidate.known.is_none() && !self.deadline.is_overdue()).filter(is_alike);
        let freedom = std::cell::LazyCell::new(|| self.freedom(&candidate));
        let found = alike
            .filter(|own| own.template.values.len() <= *freedom)
            .sorted_by_key(|own| (own.template.values.len(), own.listings[0].rank()))
            .find_map(|own| Some((own, self.reproduced(&candidate, own.template.clone())?)));
        let Some((own, at_equation)) = found else { return candidate };
        let inliers = self.sample.without(&candidate.misfit.outliers);
        let fitter = self.fitter(&inliers);
        self.named(
            candidate,
            &fitter.refit(at_equation.clone()),
            &at_equation.values,
            Known::of(&own.listings, &self.sample),
            fitter,
        )
    }

    /// Its fitted numbers, and the exact coefficients that could be fitted too.
    pub(super) fn freedom(&self, Candidate { unrounded, .. }: &Candidate) -> usize {
        unrounded.loosened_where(&self.sample.head(FEW_ROWS), |role| role != Role::Exponent).0.values.len()
    }
}

impl Known {
    pub fn of(listings: &[Listing], data: &Dataset) -> Self {
        let first = listings[0];
        let others = listings.iter().filter(|other| !other.has_baseline && other.law.name != first.law.name);
        let synonyms = others.map(|other| other.law.name.clone()).unique().take(MOST_SYNONYMS).collect();
        let name = format!("{}{}", first.law.name, if first.has_baseline { " with a baseline" } else { "" });
        Self {
            name: Name { name, form: first.law.form.clone(), field: first.law.field.clone(), synonyms },
            is_common: first.law.is_common && !first.has_baseline,
            constants: first.names(data),
            share: listings.iter().map(|listing| listing.share).sum(),
        }
    }
}
