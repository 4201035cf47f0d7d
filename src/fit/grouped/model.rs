//! Turns the fits to all the groups into a model: each form once, and its equation in every group.

use std::sync::Arc;

use itertools::{Itertools, izip};

use super::outliers::outliers_of;
use crate::algebra::to_digits_everywhere;
use crate::data::Dataset;
use crate::expr::{Expr, Template};
use crate::fit::finish::{Known, LEAST_PROBABILITY, RIVAL_ODDS, names_after, score};
use crate::methods::grouped::{Findings, Joint};
use crate::model::{Columns, Constant, Difference, Equation, Input, Likelihood, Model, Run, Scores, Spread};
use crate::numeric::Quadratic;
use crate::numeric::stats::to_digits;
use crate::objective::{Precision, residuals};
use crate::problem::Options;
use crate::runtime::{Chance, Stop};
use crate::score::probabilities;
use crate::verdict::{Flaw, Quality, Verdict};

/// The nats of fit that cutting the numbers short may lose in each group.
const ROUNDING_LOSS: f64 = 0.1;
const LEAST_DIGITS: usize = 3;
/// On fewer spare rows, no test of the residuals has power.
const ENOUGH_SPARE: usize = 12;

pub struct Table<'a> {
    pub data: &'a Dataset,
    pub column: &'a str,
    pub labels: Vec<String>,
    pub parts: &'a [Dataset],
    /// The parts without their outliers, as they were fitted.
    pub inliers: &'a [Dataset],
    pub options: &'a Options,
}

impl Table<'_> {
    /// The user's form has these names of `constants`. `None` if the likeliest equation has no value on some row.
    pub fn model(&self, findings: &Findings, constants: Option<&[String]>, stop: Stop) -> Option<Model> {
        let mut columns = Columns::of(self.data);
        columns.inputs.push(Input::of_labels(self.column, self.labels.clone()));
        let (columns, chances) =
            (Arc::new(columns), probabilities(&findings.joints.iter().map(Joint::nats).collect_vec()));
        let size = |rank: usize| findings.joints[rank].expr(0).size();
        let is_shortest = |rank: usize| (0..rank).all(|likelier| size(likelier) > size(rank));
        let listed =
            chances.iter().enumerate().filter(|&(rank, &chance)| chance >= LEAST_PROBABILITY || is_shortest(rank));
        let equation = |(rank, &chance): (usize, &f64)| {
            let mut equation = self.equation(findings, rank, constants, &columns)?;
            equation.scores.is_rival = rank > 0 && chance > RIVAL_ODDS * chances[0];
            equation.groups.iter_mut().for_each(|own| own.scores.probability = Some(chance));
            equation.scores.probability = Some(chance);
            Some((rank, equation))
        };
        let front = listed.filter_map(equation).sorted_by_key(|(_, equation)| equation.size()).collect_vec();
        let chosen = front.iter().position(|(rank, _)| *rank == 0)?;
        let run = Run {
            rows_used: self.data.rows(),
            rows_held_out: 0,
            outliers: self.data.rows() - self.inliers.iter().map(Dataset::rows).sum::<usize>(),
            noise: Some(findings.scale.into()),
            weighed_by_rounding: false,
            gpu_failure: None,
            stop: if front[chosen].1.quality() == Quality::Exact { Stop::Exact } else { stop },
            seconds: 0.0,
            nets: 0,
            options: self.options.clone(),
        };
        Some(Model::new(front.into_iter().map(|(_, equation)| equation).collect(), chosen, run))
    }

    fn equation(
        &self,
        findings: &Findings,
        rank: usize,
        given: Option<&[String]>,
        columns: &Arc<Columns>,
    ) -> Option<Equation> {
        let (joint, count, inputs) =
            (&findings.joints[rank], findings.joints[rank].differs.len(), columns.inputs.len());
        let (template, known) = (
            &joint.shape.template,
            (!joint.shape.listings.is_empty()).then(|| Known::of(&joint.shape.listings, self.data)),
        );
        let given_names = given.or(known.as_ref().map(|known| &known.constants[..])).unwrap_or_default();
        let names = names_after(given_names, self.data).take(count).collect_vec();
        let digits = if given.is_some() { self.options.max_digits } else { self.digits(joint, findings) };
        let exprs = (0..self.parts.len()).map(|group| to_digits_everywhere(&joint.expr(group), digits)).collect_vec();
        let values_on = |parts: &[Dataset]| {
            izip!(&exprs, parts).map(|(expr, part)| expr.evaluate(part.columns(), part.rows())).collect_vec()
        };
        let (predicted, fitted) = (values_on(self.parts), values_on(self.inliers));
        let Verdict { quality, flaw } = self.verdict(joint, findings, &fitted, given.is_none());
        let scores = |predicted: &[f64], data: &Dataset| {
            let (r2, rmse) = score(predicted, data)?;
            Some(Scores { quality, flaw: flaw.clone(), ..Scores::new(r2, rmse) })
        };

        let (quadratics, named) = (joint.quadratics(), over_constants(template, Expr::variable, count));
        let of_group = |(group, expr): (usize, &Expr)| {
            let quadratic = quadratics.as_ref().map(|all| &all[group]).filter(|_| joint.spare_rows > 0);
            let (constants, covariance_root) =
                constants_of(&names, &joint.groups[group].values, quadratic, joint.variance);
            let noise_variance = joint.variance / findings.root_weights[group].powi(2);
            let spread = covariance_root.map(|covariance_root| Spread {
                covariance_root,
                noise_variance,
                spare_rows: joint.spare_rows,
            });
            let scores = Scores { constants, spread, ..scores(&predicted[group], &self.parts[group])? };
            Some(Equation {
                expr: expr.clone(),
                named: Some(named.clone()),
                columns: columns.clone(),
                scores,
                groups: Vec::new(),
            })
        };
        let groups: Vec<_> = exprs.iter().enumerate().map(of_group).collect::<Option<_>>()?;

        let (own, shared): (Vec<_>, Vec<_>) = (0..count).partition(|&index| joint.differs[index]);
        let place = |list: &[usize], index| list.iter().position(|&other| other == index);
        let number = |index: usize| to_digits(joint.groups[0].values[index], digits).into();
        let expr = template
            .close(|index| place(&own, index).map_or_else(|| number(index), |own| Expr::variable(inputs + own)));
        let variable = |index| {
            place(&shared, index).unwrap_or_else(|| shared.len() + inputs + place(&own, index).expect("it differs"))
        };
        let difference = |(&index, &nats): (&usize, &f64)| Difference {
            name: names[index].clone(),
            nats: nats.is_finite().then_some(nats),
        };
        let scores = Scores {
            law: known.map(|known| known.name),
            likelihood: self.likelihood(joint, findings, &fitted),
            constants: shared.iter().map(|&index| groups[0].constants()[index].clone()).collect(),
            differences: izip!(&own, &findings.evidence[rank]).map(difference).collect(),
            ..scores(&predicted.concat(), &Dataset::stacked(self.parts))?
        };
        let named = Some(over_constants(template, |index| Expr::variable(variable(index)), shared.len()));
        Some(Equation { expr: to_digits_everywhere(&expr, digits), named, columns: columns.clone(), scores, groups })
    }

    /// The fewest that all the numbers can be cut to.
    fn digits(&self, joint: &Joint, findings: &Findings) -> usize {
        let holds = |&digits: &usize| {
            let loss = |(group, part): (usize, &Dataset)| {
                findings.root_weights[group].powi(2)
                    * findings.scale.on(part).loss_of(&to_digits_everywhere(&joint.expr(group), digits))
            };
            let lost = (self.inliers.iter().enumerate().map(loss).sum::<f64>() - joint.loss()) / (2.0 * joint.variance);
            lost < ROUNDING_LOSS * self.parts.len() as f64
        };
        (LEAST_DIGITS..self.options.max_digits).find(holds).unwrap_or(self.options.max_digits)
    }

    fn likelihood(&self, joint: &Joint, findings: &Findings, predicted: &[Vec<f64>]) -> Option<Likelihood> {
        let all = self.weighed(findings);
        let (objective, has_own_noise) =
            (findings.scale.on(&all), findings.root_weights.iter().any(|&root| root != 1.0));
        let constants = all.rows() - joint.spare_rows + usize::from(has_own_noise) * (self.parts.len() - 1);
        Likelihood::new(objective.log_likelihood(&predicted.concat(), objective.stretch()), constants, all.rows())
    }

    /// The fitted rows, group after group, each with its group's weight.
    fn weighed(&self, findings: &Findings) -> Dataset {
        let roots = izip!(self.inliers, &findings.root_weights)
            .flat_map(|(part, &root)| std::iter::repeat_n(root, part.rows()));
        Dataset::stacked(self.inliers).reweighed(roots)
    }

    /// The residuals of all the groups are tested together, with the prediction as one more input.
    fn verdict(&self, joint: &Joint, findings: &Findings, predicted: &[Vec<f64>], is_searched: bool) -> Verdict {
        let is_exact = |(group, part): (usize, &Dataset)| {
            let variance = joint.groups[group].loss / findings.root_weights[group].powi(2) / part.rows() as f64;
            variance
                <= Precision::new(&part.head(residuals::ROWS)).exact_variance_of(&joint.expr(group), findings.scale)
        };
        if joint.spare_rows <= 2 {
            return Quality::Undecided.into();
        } else if !outliers_of(joint, findings, self.inliers).is_empty() {
            return Flaw::Pattern.into();
        } else if self.inliers.iter().enumerate().all(is_exact) {
            return Quality::Exact.into();
        }
        let (inputs, all) =
            (self.data.columns().len(), self.weighed(findings).with_column(String::new(), predicted.concat()));
        let sample = all.select(&Chance::new(self.options.seed, 0).indices(all.rows(), residuals::ROWS));
        match Verdict::of(&Template::open(&Expr::variable(inputs), inputs + 1), is_searched, &sample) {
            Verdict { flaw: Some(Flaw::Input(index)), .. } if index == inputs => Flaw::Pattern.into(),
            Verdict { flaw: Some(Flaw::LeftOut(name)), .. } if name == self.column => Flaw::Pattern.into(),
            Verdict { flaw: None, .. } if joint.spare_rows < ENOUGH_SPARE => Quality::Undecided.into(),
            verdict => verdict,
        }
    }
}

/// The form with a `constant` for each of its own, and its columns from variable `first_column` on.
fn over_constants(template: &Template, constant: impl Fn(usize) -> Expr, first_column: usize) -> Expr {
    template.expr.substitute(|index| {
        index.checked_sub(template.columns).map_or_else(|| Expr::variable(first_column + index), &constant)
    })
}

/// With a square root of their covariance.
fn constants_of(
    names: &[String],
    values: &[f64],
    quadratic: Option<&Quadratic>,
    variance: f64,
) -> (Vec<Constant>, Option<Vec<Vec<f64>>>) {
    let constant = |(index, name): (usize, &String)| {
        let error = quadratic.filter(|own| own.is_determined(index)).map(|own| own.spread(index) * variance.sqrt());
        Constant {
            name: name.clone(),
            value: values[index],
            standard_error: error.filter(|own| own.is_finite()),
            unit: None,
            exact: None,
        }
    };
    (
        names.iter().enumerate().map(constant).collect(),
        (0..names.len()).map(|index| quadratic?.root(index, variance)).collect(),
    )
}
