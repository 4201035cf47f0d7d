//! Writes an equation for other programs.

use itertools::Itertools;

use super::Equation;
use crate::expr::{Expr, Syntax};

/// What an equation can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    /// One line that `sympy.sympify` reads, in symbols named exactly as the columns.
    Sympy,
    /// `target = ...`, for math mode.
    Latex,
    /// A function `predict` of the columns that it uses, for numbers or NumPy arrays.
    Python,
    /// A function `predict` of the columns that it uses.
    Rust,
    /// A function `predict` of the columns that it uses, in C99.
    C,
}

impl Equation {
    /// The equation in another language. Whatever a column is called, its name stays text.
    pub fn export(&self, language: Language) -> String {
        let (names, uses) = (self.names(), self.uses());
        let group = self.columns.groups().map(|(index, _)| index).filter(|index| uses.contains(index));
        let syntax = match language {
            Language::Sympy => Syntax::Sympy,
            Language::Latex => Syntax::Latex,
            Language::Python => Syntax::Numpy,
            Language::Rust => Syntax::Rust,
            Language::C => Syntax::C,
        };
        // No column may look like another, like the target, or like the equation's own π.
        let pi = (language == Language::Latex && self.expr.parts().contains(&Expr::pi())).then(|| "π".to_owned());
        let all = pi.iter().chain(&names).chain([&self.columns.target]).cloned().collect_vec();
        let symbols = syntax.symbols(&all).split_off(pi.iter().len());
        let helpers = |gap: &str| self.expr.helpers(syntax).iter().map(|helper| format!("{helper}{gap}")).join("");
        let shared = self.groups.first().unwrap_or(self);
        let body =
            group.map_or_else(|| shared.expr.print(syntax, &symbols), |index| self.by_label(syntax, &symbols, index));
        let parameters = |number: fn(&str) -> String, label: fn(&str) -> String| {
            uses.iter().map(|&index| if Some(index) == group { label } else { number }(&symbols[index])).join(", ")
        };
        let legend = |comment: &str| {
            let renamed = uses.iter().filter(|&&index| symbols[index] != names[index]);
            let lines =
                renamed.map(|&index| format!("{comment} {} is {}.\n", symbols[index], in_comment(&names[index])));
            let axis = |&index: &usize| {
                Some(format!("{comment} {} is in {}.\n", symbols[index], self.columns.inputs[index].time.as_ref()?))
            };
            let lines = lines.chain(uses.iter().filter_map(axis));
            format!("{comment} Predicts {}.\n{}", in_comment(&self.columns.target), lines.format(""))
        };
        match language {
            Language::Sympy => body,
            Language::Latex => format!("{} = {body}", symbols[names.len()]),
            Language::Python => {
                // Integers would overflow, and refuse negative powers. A masked cell has no value.
                let floats = uses
                    .iter()
                    .filter(|&&index| Some(index) != group)
                    .map(|&index| format!("    {0} = np.ma.asarray({0}, dtype=float).filled(np.nan)\n", symbols[index]))
                    .join("");
                format!(
                    "import numpy as np\n\n\n{}{}def predict({}):\n{floats}    return {body}",
                    helpers("\n\n\n"),
                    legend("#"),
                    parameters(str::to_owned, str::to_owned)
                )
            }
            Language::Rust => format!(
                "{}{}pub fn predict({}) -> f64 {{\n    {body}\n}}",
                helpers("\n\n"),
                legend("//"),
                parameters(|name| format!("{name}: f64"), |name| format!("{name}: &str"))
            ),
            Language::C => {
                let parameters = if uses.is_empty() {
                    "void".to_owned()
                } else {
                    parameters(|name| format!("double {name}"), |name| format!("const char *{name}"))
                };
                format!(
                    "#include <math.h>\n{}\n{}{}double predict({parameters}) {{\n    return {body};\n}}",
                    if group.is_some() { "#include <string.h>\n" } else { "" },
                    helpers("\n\n"),
                    legend("//")
                )
            }
        }
    }
}

/// In quotes, with line ends and other invisible characters escaped.
fn in_comment(name: &str) -> String {
    format!("{name:?}")
}
