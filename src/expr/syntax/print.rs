//! Prints an expression in the syntax of a language.

use itertools::Itertools;

use super::helpers::{Helper, POWER, SIGN};
use super::layout::{Fraction, ordered_terms};
use crate::expr::{Expr, Function, Node, Number};

/// A notation for expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Sympy,
    Latex,
    Numpy,
    Rust,
    C,
}

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Atom,
}

impl Expr {
    /// The expression's text, where `symbols[i]` is variable `i` as that syntax spells it.
    pub fn print(&self, syntax: Syntax, symbols: &[String]) -> String {
        Printer { syntax, symbols }.operand(self, Binding::Sum)
    }

    /// The definitions of the functions that the expression's text calls, and that the language lacks.
    pub fn helpers(&self, syntax: Syntax) -> Vec<&'static str> {
        let needed = |part: &Expr| match part.node() {
            Node::Call(Function::Sign, _) => SIGN.definition(syntax),
            Node::Power([base, exponent]) if may_hide_nan(base, exponent) => POWER.definition(syntax),
            _ => None,
        };
        self.parts().filter_map(needed).sorted().dedup().collect()
    }
}

/// Every language makes one of `NaN**0` and `1**NaN`. Other powers of NaN, and to NaN, are NaN.
fn may_hide_nan(base: &Expr, exponent: &Expr) -> bool {
    let may_be = |expr: &Expr, value: f64| expr.constant_value().is_none_or(|constant| constant == value);
    exponent.as_number().is_none() && may_be(exponent, 0.0) && may_be(base, 1.0)
}

struct Printer<'a> {
    syntax: Syntax,
    symbols: &'a [String],
}

impl Printer<'_> {
    /// The text of `expr`, in brackets if it binds less tightly than its place needs.
    fn operand(&self, expr: &Expr, needed: Binding) -> String {
        let (text, binding) = self.text(expr);
        if binding < needed { self.brackets(&text) } else { text }
    }

    fn brackets(&self, text: &str) -> String {
        if self.syntax == Syntax::Latex { format!("\\left({text}\\right)") } else { format!("({text})") }
    }

    fn text(&self, expr: &Expr) -> (String, Binding) {
        match expr.node() {
            Node::Variable(index) => (self.symbols[*index].clone(), Binding::Atom),
            Node::Pi => (self.pi().to_owned(), Binding::Atom),
            Node::Sum(terms) => (self.sum(terms), Binding::Sum),
            Node::Call(function, [argument]) => self.call(*function, argument),
            Node::Power([base, exponent]) if !expr.split_exponent().1.is_negative() => self.power(base, exponent),
            Node::Number(number @ (Number::Exact(_, 1) | Number::Decimal(_))) if !number.is_negative() => {
                self.number(*number)
            }
            _ => match Fraction::of(expr) {
                fraction if fraction.is_negative => (format!("-{}", self.fraction(&fraction)), Binding::Sum),
                fraction => (self.fraction(&fraction), Binding::Product),
            },
        }
    }

    fn pi(&self) -> &'static str {
        match self.syntax {
            Syntax::Sympy => "pi",
            Syntax::Latex => "\\pi",
            Syntax::Numpy => "np.pi",
            Syntax::Rust => "std::f64::consts::PI",
            Syntax::C => "3.141592653589793", // M_PI is not standard C
        }
    }

    fn number(&self, number: Number) -> (String, Binding) {
        let text = number.to_string();
        match (self.syntax, number, text.split_once('e')) {
            (Syntax::Rust | Syntax::C, Number::Exact(..), _) => (text + ".0", Binding::Atom),
            (Syntax::Latex, _, Some((digits, power))) => (format!("{digits} \\cdot 10^{{{power}}}"), Binding::Product),
            _ => (text, Binding::Atom),
        }
    }

    fn sum(&self, terms: &[Expr]) -> String {
        let mut text = String::new();
        for term in ordered_terms(terms) {
            let fraction = Fraction::of(term);
            text += match (text.is_empty(), fraction.is_negative) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &self.fraction(&fraction);
        }
        text
    }

    /// The fraction without its sign.
    fn fraction(&self, Fraction { above, below, .. }: &Fraction) -> String {
        let grouped = |factors: &[Expr]| match factors {
            [only] => self.operand(only, Binding::Sum),
            _ => self.product(factors),
        };
        match (self.syntax, below.as_slice()) {
            (_, []) => self.product(above),
            (Syntax::Latex, _) => format!("\\frac{{{}}}{{{}}}", grouped(above), grouped(below)),
            (_, [only]) => format!("{}/{}", self.product(above), self.operand(only, Binding::Power)),
            _ => format!("{}/({})", self.product(above), self.product(below)),
        }
    }

    fn product(&self, factors: &[Expr]) -> String {
        let texts = factors.iter().map(|factor| self.operand(factor, Binding::Product));
        let joined = texts.reduce(|left, right| match self.syntax {
            Syntax::Latex if right.starts_with(|c: char| c.is_ascii_digit()) => format!("{left} \\cdot {right}"),
            Syntax::Latex => format!("{left} \\, {right}"),
            _ => format!("{left}*{right}"),
        });
        joined.unwrap_or_default()
    }

    fn power(&self, base: &Expr, exponent: &Expr) -> (String, Binding) {
        if may_hide_nan(base, exponent)
            && let Some(call) = self.helper_call(&POWER, &[base, exponent])
        {
            return call;
        }
        // Predictions take a root for `**0.5` too, which unlike a power has no value at minus infinity.
        let is_code = !matches!(self.syntax, Syntax::Sympy | Syntax::Latex);
        if exponent.as_number().is_some_and(|number| number == Number::HALF || (is_code && number.value() == 0.5)) {
            return match self.syntax {
                Syntax::Latex => (format!("\\sqrt{{{}}}", self.operand(base, Binding::Sum)), Binding::Power),
                _ => self.named_call("sqrt", &[base]),
            };
        }
        let tight = |expr| self.operand(expr, Binding::Atom);
        match self.syntax {
            Syntax::Sympy | Syntax::Numpy => (format!("{}**{}", tight(base), tight(exponent)), Binding::Power),
            Syntax::Latex => (format!("{}^{{{}}}", tight(base), self.operand(exponent, Binding::Sum)), Binding::Power),
            Syntax::Rust => self.named_call("powf", &[base, exponent]),
            Syntax::C => self.named_call("pow", &[base, exponent]),
        }
    }

    fn call(&self, function: Function, argument: &Expr) -> (String, Binding) {
        let ([latex, numpy, rust, c], sympy) = (function.code(), function.to_string());
        if function == Function::Sign
            && let Some(call) = self.helper_call(&SIGN, &[argument])
        {
            return call;
        }
        let name = match self.syntax {
            Syntax::Latex if function == Function::Abs => {
                return (format!("\\left|{}\\right|", self.operand(argument, Binding::Sum)), Binding::Atom);
            }
            Syntax::Latex => latex,
            Syntax::Sympy => &sympy,
            Syntax::Numpy => numpy,
            Syntax::Rust => rust,
            Syntax::C => c,
        };
        self.named_call(name, &[argument])
    }

    fn helper_call(&self, helper: &Helper, arguments: &[&Expr]) -> Option<(String, Binding)> {
        helper.definition(self.syntax).map(|_| (format!("{}{}", helper.name, self.arguments(arguments)), Binding::Atom))
    }

    fn arguments(&self, arguments: &[&Expr]) -> String {
        self.brackets(&arguments.iter().map(|argument| self.operand(argument, Binding::Sum)).join(", "))
    }

    fn named_call(&self, name: &str, arguments: &[&Expr]) -> (String, Binding) {
        let (prefix, binding) = match self.syntax {
            Syntax::Sympy | Syntax::C => ("", Binding::Atom),
            Syntax::Latex => ("\\", Binding::Power),
            Syntax::Numpy => ("np.", Binding::Atom),
            Syntax::Rust => ("f64::", Binding::Atom),
        };
        (format!("{prefix}{name}{}", self.arguments(arguments)), binding)
    }
}
