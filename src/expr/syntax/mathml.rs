//! Typesets an expression as MathML, which browsers show with no script and no font to fetch.

use itertools::Itertools;

use super::layout::{Fraction, ordered_terms};
use crate::expr::{Expr, Function, Node, Number};

impl Expr {
    /// The content of a `math` element, where `symbols[i]` is the markup of variable `i`.
    pub fn mathml(&self, symbols: &[String]) -> String {
        let signed = |(index, term): (usize, &Expr)| {
            let Fraction { is_negative, above, below } = Fraction::of(term);
            let sign = if is_negative {
                "<mo>−</mo>"
            } else if index > 0 {
                "<mo>+</mo>"
            } else {
                ""
            };
            let part = |factors: &[Expr]| match factors {
                [only] if only.terms().len() > 1 && !below.is_empty() => only.mathml(symbols),
                _ => format!(
                    "<mrow>{}</mrow>",
                    factors.iter().map(|factor| factor.factor_mathml(symbols)).join("<mspace width=\"0.2em\"/>")
                ),
            };
            if below.is_empty() {
                format!("{sign}{}", part(&above))
            } else {
                format!("{sign}<mfrac>{}{}</mfrac>", part(&above), part(&below))
            }
        };
        format!("<mrow>{}</mrow>", ordered_terms(self.terms()).into_iter().enumerate().map(signed).join(""))
    }

    fn factor_mathml(&self, symbols: &[String]) -> String {
        let fenced =
            |open, expr: &Expr, close| format!("<mrow><mo>{open}</mo>{}<mo>{close}</mo></mrow>", expr.mathml(symbols));
        match self.node() {
            Node::Pi => "<mi>π</mi>".to_owned(),
            Node::Variable(index) => symbols[*index].clone(),
            Node::Number(number) => match number.to_string().split_once('e') {
                Some((digits, power)) => format!("<mn>{digits}</mn><mo>×</mo><msup><mn>10</mn><mn>{power}</mn></msup>"),
                None => format!("<mn>{number}</mn>"),
            },
            Node::Power([base, exponent]) if exponent.as_number() == Some(Number::HALF) => {
                format!("<msqrt>{}</msqrt>", base.mathml(symbols))
            }
            Node::Power([base, exponent]) => {
                let base = if matches!(base.node(), Node::Variable(_) | Node::Pi) {
                    base.mathml(symbols)
                } else {
                    fenced('(', base, ')')
                };
                format!("<msup>{base}{}</msup>", exponent.mathml(symbols))
            }
            Node::Call(Function::Abs, [argument]) => fenced('|', argument, '|'),
            Node::Call(function, [argument]) => format!("<mi>{function}</mi>{}", fenced('(', argument, ')')),
            Node::Sum(_) | Node::Product(_) => fenced('(', self, ')'),
        }
    }
}
