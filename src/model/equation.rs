//! One finished equation, with its scores.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Columns, Difference};
use crate::algebra::to_digits_everywhere;
use crate::expr::{Expr, Syntax, readable_symbol};
use crate::problem::MOST_DIGITS;
use crate::runtime::Error;
use crate::verdict::{Flaw, Quality};

/// An equation in the table's own units. It displays as `m*v**2/2`.
///
/// What is printed is the model: predictions and scores evaluate it with ordinary arithmetic.
#[derive(Clone, Debug)]
pub struct Equation {
    /// Over the columns, and then the constants that differ by group.
    pub(crate) expr: Expr,
    /// With a variable for each of its constants, and then those of `expr`.
    pub(crate) named: Option<Expr>,
    pub(crate) columns: Arc<Columns>,
    pub(crate) scores: Scores,
    /// One for each label, if there are groups.
    pub(crate) groups: Vec<Equation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub r2: f64,
    pub rmse: f64,
    pub held_out_r2: Option<f64>,
    pub quality: Quality,
    pub flaw: Option<Flaw>,
    pub is_rival: bool,
    pub probability: Option<f64>,
    #[serde(flatten)]
    pub law: Option<Name>,
    #[serde(flatten)]
    pub likelihood: Option<Likelihood>,
    pub constants: Vec<Constant>,
    pub spread: Option<Spread>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
}

impl Scores {
    /// With nothing else known yet.
    pub fn new(r2: f64, rmse: f64) -> Self {
        Self {
            r2,
            rmse,
            held_out_r2: None,
            quality: Quality::Undecided,
            flaw: None,
            is_rival: false,
            probability: None,
            law: None,
            likelihood: None,
            constants: Vec::new(),
            spread: None,
            differences: Vec::new(),
        }
    }
}

/// The law of the catalogue that an equation is. It says what form the equation has, and claims no mechanism.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Name {
    /// Such as `Michaelis-Menten`.
    pub name: String,
    /// As the catalogue writes it.
    #[serde(rename = "textbook_form")]
    pub form: String,
    /// Where it goes by that name.
    pub field: Option<String>,
    /// Other laws that are the same function.
    pub synonyms: Vec<String>,
}

/// How well an equation explains the table, under the fit's noise model. The noise's size counts as a constant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Likelihood {
    /// Of the target as the table has it, so that fits under other noise models compare.
    pub log_likelihood: f64,
    /// Akaike's criterion.
    pub aic: f64,
    /// Schwarz's criterion.
    pub bic: f64,
}

impl Likelihood {
    pub(crate) fn new(log_likelihood: f64, constants: usize, rows: usize) -> Option<Self> {
        let criterion = |each: f64| each * (constants + 1) as f64 - 2.0 * log_likelihood;
        log_likelihood.is_finite().then(|| Self {
            log_likelihood,
            aic: criterion(2.0),
            bic: criterion((rows as f64).ln()),
        })
    }
}

/// What intervals need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spread {
    /// A row for each constant. Where constants nearly cancel, the covariance itself would have no digits left.
    pub covariance_root: Vec<Vec<f64>>,
    /// On the scale of the noise.
    pub noise_variance: f64,
    pub spare_rows: usize,
}

/// A number of an equation, as the data measures it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Constant {
    /// Its name in the user's form, or else `c1`, `c2` and so on.
    pub name: String,
    /// Its best value, of which the equation shows the digits that matter.
    pub value: f64,
    /// `None` if the data does not determine it; zero for an exact number that only carries a unit.
    pub standard_error: Option<f64>,
    /// Its unit, if the columns have units and it needs one.
    pub unit: Option<String>,
    /// The exact number that the equation has in its place, such as `5/2`. The value is then its free estimate.
    pub exact: Option<String>,
}

impl Equation {
    /// Its operators, constants and variables: `x + sin(3*y)` has 6.
    pub fn size(&self) -> usize {
        self.expr.size()
    }

    /// The share of the target's variance that it explains, on all the rows.
    pub fn r2(&self) -> f64 {
        self.scores.r2
    }

    /// The root mean square of its errors, on all the rows.
    pub fn rmse(&self) -> f64 {
        self.scores.rmse
    }

    /// R² on the rows that were held out from the search, if the table had rows to spare.
    pub fn held_out_r2(&self) -> Option<f64> {
        self.scores.held_out_r2
    }

    /// Whether it is exact, at the noise floor or an approximation, if the rows can tell.
    pub fn quality(&self) -> Quality {
        self.scores.quality
    }

    /// What shows that it is an approximation.
    pub fn flaw(&self) -> Option<&Flaw> {
        self.scores.flaw.as_ref()
    }

    /// Whether it lost to the fit's choice by less than the data can tell.
    pub fn is_rival(&self) -> bool {
        self.scores.is_rival
    }

    /// Its probability among the equations that the fit considered. Models of 0.1.0 have none.
    pub fn probability(&self) -> Option<f64> {
        self.scores.probability
    }

    /// The named law that it is, if it is one.
    pub fn law(&self) -> Option<&Name> {
        self.scores.law.as_ref()
    }

    /// `None` if it leaves no error at all.
    pub fn likelihood(&self) -> Option<Likelihood> {
        self.scores.likelihood
    }

    /// Of its [constants](Self::constants), if the data determines them all.
    pub fn covariance(&self) -> Option<Vec<Vec<f64>>> {
        let root = &self.scores.spread.as_ref()?.covariance_root;
        let row = |own: &Vec<f64>| root.iter().map(|other| own.iter().zip(other).map(|(a, b)| a * b).sum()).collect();
        self.constants()
            .iter()
            .all(|constant| constant.standard_error.is_some())
            .then(|| root.iter().map(row).collect())
    }

    /// The equation with the names of its [constants](Self::constants) in their places, such as `c1*x**c2`.
    pub fn named(&self) -> Option<String> {
        let symbols = self.constants().iter().map(|constant| readable_symbol(&constant.name)).chain(self.symbols());
        Some(to_digits_everywhere(self.named.as_ref()?, MOST_DIGITS).print(Syntax::Sympy, &symbols.collect::<Vec<_>>()))
    }

    /// Of the variables of `expr`.
    pub(crate) fn names(&self) -> Vec<String> {
        self.columns.names().into_iter().chain(self.differences().iter().map(|own| own.name.clone())).collect()
    }

    /// The same for people, with `a[group]` for a constant that differs.
    fn symbols(&self) -> impl Iterator<Item = String> {
        let inputs = &self.columns.inputs;
        let marked = |own: &Difference| {
            format!("{}[{}]", readable_symbol(&own.name), inputs[inputs.len() - 1].name.replace(char::is_control, " "))
        };
        inputs.iter().map(|input| readable_symbol(&input.name)).chain(self.differences().iter().map(marked))
    }

    pub(super) fn all_names(&self) -> Vec<String> {
        self.constants().iter().map(|constant| constant.name.clone()).chain(self.names()).collect()
    }

    pub(super) fn in_columns(&self, columns: &Arc<Columns>) -> Self {
        let groups = self.groups.iter().map(|own| own.in_columns(columns)).collect();
        Self { columns: columns.clone(), groups, ..self.clone() }
    }

    /// Its fitted constants and, under noise, its exact numbers.
    pub fn constants(&self) -> &[Constant] {
        &self.scores.constants
    }

    /// Its value on each row, given one column for each of [`Model::inputs`](super::Model::inputs).
    /// [`Input::numbers_of`](super::Input::numbers_of) makes that of the groups.
    pub fn predict<Column: AsRef<[f64]> + Sync>(&self, columns: &[Column]) -> Result<Vec<f64>, Error> {
        Ok(self.values(columns, self.columns.rows_of(columns, &self.uses())?))
    }

    pub(crate) fn values<Column: AsRef<[f64]> + Sync>(&self, columns: &[Column], rows: usize) -> Vec<f64> {
        if self.differences().is_empty() {
            return self.groups.first().unwrap_or(self).expr.evaluate(columns, rows);
        }
        let of_group =
            |group: usize, rows: &[usize], columns: Vec<_>| Ok(self.groups[group].values(&columns, rows.len()));
        self.columns.by_group(columns, f64::NAN, of_group).expect("no group fails")
    }

    /// The indices of the inputs that occur in it. [`Equation::predict`] lets the others be empty.
    pub fn uses(&self) -> Vec<usize> {
        let group = self.columns.groups().filter(|_| !self.differences().is_empty()).map(|(index, _)| index);
        self.expr.variables().into_iter().filter(|&index| index < self.columns.inputs.len()).chain(group).collect()
    }
}

impl fmt::Display for Equation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.expr.print(Syntax::Sympy, &self.symbols().collect::<Vec<_>>()))
    }
}
