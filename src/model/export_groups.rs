//! Writes the expression of an export that picks a group's equation by its label.

use itertools::Itertools;

use super::Equation;
use crate::expr::{Syntax, quoted_symbol};

impl Equation {
    /// The label is in the input with this index among the `symbols`. In code, an unknown one gives NaN.
    pub(super) fn by_label(&self, syntax: Syntax, symbols: &[String], column: usize) -> String {
        let column = &symbols[column];
        let cases = |case: &dyn Fn(String, String) -> String, gap: &str| {
            self.groups().map(|(label, own)| case(literal(syntax, label), own.expr.print(syntax, symbols))).join(gap)
        };
        match syntax {
            Syntax::Sympy => {
                format!("Piecewise({})", cases(&|label, own| format!("({own}, Eq({column}, {label}))"), ", "))
            }
            Syntax::Latex => self.expr.print(syntax, symbols),
            Syntax::Numpy => format!(
                "np.select(\n        [np.asarray({column}, dtype=str) == _label for _label in [{}]],\n        [\n{}        ],\n        np.nan,\n    )",
                cases(&|label, _| label, ", "),
                cases(&|_, own| format!("            {own},\n"), "")
            ),
            Syntax::Rust => {
                format!(
                    "match {column} {{\n{}        _ => f64::NAN,\n    }}",
                    cases(&|label, own| format!("        {label} => {own},\n"), "")
                )
            }
            Syntax::C => cases(&|label, own| format!("strcmp({column}, {label}) == 0 ? {own}\n        : "), "") + "NAN",
        }
    }
}

/// In code, a string in which only plain letters, digits and a few marks stand for themselves.
fn literal(syntax: Syntax, text: &str) -> String {
    let escape = |letter: char| match syntax {
        _ if letter.is_ascii_alphanumeric() || " _.-+".contains(letter) => letter.to_string(),
        Syntax::Numpy => format!("\\U{:08x}", u32::from(letter)),
        Syntax::Rust => letter.escape_unicode().to_string(),
        _ => letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).join(""),
    };
    if syntax == Syntax::Sympy { quoted_symbol(text) } else { format!("\"{}\"", text.chars().map(escape).join("")) }
}
