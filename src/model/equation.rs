//! One finished equation, with its scores.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Columns;
use crate::expr::{Expr, Syntax, readable_symbol};
use crate::runtime::Error;
use crate::verdict::{Flaw, Quality};

/// An equation in the table's own units. It displays as `m*v**2/2`.
///
/// What is printed is the model: predictions and scores evaluate it with ordinary arithmetic.
#[derive(Clone, Debug)]
pub struct Equation {
    pub(crate) expr: Expr,
    /// With a variable for each of its constants, and then those of the columns.
    pub(crate) named: Option<Expr>,
    pub(crate) columns: Arc<Columns>,
    pub(crate) scores: Scores,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub r2: f64,
    pub rmse: f64,
    pub held_out_r2: Option<f64>,
    pub quality: Quality,
    pub flaw: Option<Flaw>,
    pub is_rival: bool,
    pub constants: Vec<Constant>,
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

    /// The equation with the names of its [constants](Self::constants) in their places, such as `c1*x**c2`.
    pub fn named(&self) -> Option<String> {
        Some(
            self.named
                .as_ref()?
                .print(Syntax::Sympy, &self.all_names().iter().map(|name| readable_symbol(name)).collect::<Vec<_>>()),
        )
    }

    pub(super) fn all_names(&self) -> Vec<String> {
        self.constants().iter().map(|constant| constant.name.clone()).chain(self.columns.names()).collect()
    }

    /// Its fitted constants and, under noise, its exact numbers.
    pub fn constants(&self) -> &[Constant] {
        &self.scores.constants
    }

    /// Its value on each row, given one column for each of [`Model::inputs`](super::Model::inputs).
    pub fn predict<Column: AsRef<[f64]> + Sync>(&self, columns: &[Column]) -> Result<Vec<f64>, Error> {
        let inputs = &self.columns.inputs;
        if columns.len() != inputs.len() {
            return Err(Error::WrongColumnCount { found: columns.len(), expected: inputs.len() });
        }
        let rows = columns.iter().map(|column| column.as_ref().len()).max().unwrap_or(0);
        match self.uses().into_iter().find(|&index| columns[index].as_ref().len() != rows) {
            Some(index) => Err(Error::UnevenColumn {
                column: inputs[index].name.clone(),
                found: columns[index].as_ref().len(),
                expected: rows,
            }),
            None => Ok(self.values(columns, rows)),
        }
    }

    pub(crate) fn values<Column: AsRef<[f64]> + Sync>(&self, columns: &[Column], rows: usize) -> Vec<f64> {
        self.expr.evaluate(columns, rows)
    }

    /// The indices of the inputs that occur in it. [`Equation::predict`] lets the others be empty.
    pub fn uses(&self) -> Vec<usize> {
        self.expr.variables()
    }
}

impl fmt::Display for Equation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbols: Vec<_> = self.columns.inputs.iter().map(|input| readable_symbol(&input.name)).collect();
        f.write_str(&self.expr.print(Syntax::Sympy, &symbols))
    }
}
