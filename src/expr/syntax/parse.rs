//! Reads an expression in sympy's syntax.

use itertools::Itertools;
use strum::IntoEnumIterator;

use crate::expr::{Expr, Function, Node, Number, Tape};

/// Brackets, signs and powers may nest this deep. The recursive passes then fit a small stack.
pub const MAX_NESTING: usize = 100;
/// The longest text that is read, in bytes.
pub const MAX_LENGTH: usize = 1 << 20;

/// The most names in a text, beside those that it is given.
pub const MAX_NAMES: usize = 10_000;

/// Why a text is not an expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the expression at character {position}: {problem}")]
pub struct ParseError {
    position: usize,
    problem: String,
}

/// Parses `text`, in which variable `i` is called `names[i]`. Other names are appended to `names`.
pub fn parse(text: &str, names: &mut Vec<String>) -> Result<Expr, ParseError> {
    read(Parser { text, rest: text, given_names: names.len(), names, nesting: 0, holes: None })
}

/// A part of a form that is left open: `?`, or `?(x, y)` with its arguments.
pub struct Hole {
    pub variable: usize,
    pub arguments: Vec<usize>,
}

/// [`parse`], where each hole becomes a new variable.
pub fn parse_form(text: &str, names: &mut Vec<String>) -> Result<(Expr, Vec<Hole>), ParseError> {
    let mut holes = Vec::new();
    Ok((
        read(Parser { text, rest: text, given_names: names.len(), names, nesting: 0, holes: Some(&mut holes) })?,
        holes,
    ))
}

fn read(mut parser: Parser) -> Parsed {
    if parser.text.len() > MAX_LENGTH {
        return parser.fail(format!("it is longer than the limit of {MAX_LENGTH} bytes"));
    }
    let expr = parser.sum()?;
    if parser.rest.trim_start().starts_with('=') {
        return parser.fail("write only the right side of the equation");
    }
    if !parser.rest.trim().is_empty() {
        return parser.fail("expected an operator such as `*` or `+`");
    }
    let overflows = |node: &Node<usize>| matches!(node, Node::Number(number) if !number.value().is_finite());
    if Tape::of(&expr).nodes().iter().any(overflows) {
        return parser.fail("a number is too large");
    }
    Ok(expr)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    names: &'a mut Vec<String>,
    given_names: usize,
    nesting: usize,
    holes: Option<&'a mut Vec<Hole>>,
}

type Parsed<T = Expr> = Result<T, ParseError>;

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Parsed {
        let mut terms = vec![self.product()?];
        while self.rest.trim_start().starts_with(['+', '-']) {
            terms.push(self.product()?); // which reads the sign
        }
        Ok(terms.into_iter().sum())
    }

    fn product(&mut self) -> Parsed {
        let mut factors = vec![self.signed()?];
        loop {
            if self.eat("*") {
                factors.push(self.signed()?);
            } else if self.eat("/") {
                factors.push(self.signed()?.pow(-1));
            } else {
                return Ok(factors.into_iter().product());
            }
        }
    }

    fn signed(&mut self) -> Parsed {
        if self.names.len() > self.given_names + MAX_NAMES {
            return self.fail(format!("it has more names than the limit of {MAX_NAMES}"));
        }
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return self.fail(format!("it nests deeper than the limit of {MAX_NESTING}"));
        }
        let expr = if self.eat("-") {
            -self.signed()?
        } else if self.eat("+") {
            self.signed()?
        } else {
            let base = self.atom()?;
            if self.eat("**") || self.eat("^") { base.pow(self.signed()?) } else { base }
        };
        self.nesting -= 1;
        Ok(expr)
    }

    fn atom(&mut self) -> Parsed {
        if self.eat("(") {
            return self.until_closed();
        }
        if self.holes.is_some() && self.eat("?") {
            return self.hole();
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return self.number();
        }
        let word = self.take_while(|c| c.is_alphanumeric() || c == '_');
        match (word, !word.is_empty() && self.eat("(")) {
            ("", _) => self.fail("expected a number, a name or `(`"),
            ("pi", false) => Ok(Expr::pi()),
            (_, false) => Ok(self.variable(word)),
            ("Symbol", true) => {
                let name = self.string()?;
                self.expect(")")?;
                Ok(self.variable(&name))
            }
            ("sqrt", true) => Ok(self.until_closed()?.pow(Number::HALF)),
            ("log10", true) => Ok(self.until_closed()?.call(Function::Log) / Expr::from(10).call(Function::Log)),
            (_, true) => match word.parse() {
                Ok(function) => Ok(self.until_closed()?.call(function)),
                Err(_) => self.fail(format!(
                    "`{word}` is not a known function; those are sqrt, log10, {}",
                    Function::iter().join(", ")
                )),
            },
        }
    }

    fn hole(&mut self) -> Parsed {
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { "(" } else { "," }) {
            let Node::Variable(index) = *self.signed()?.node() else {
                return self.fail("expected the name of a column");
            };
            arguments.push(index);
        }
        if !arguments.is_empty() {
            self.expect(")")?;
        }
        let variable = self.names.len();
        self.names.push(String::new());
        self.holes.iter_mut().for_each(|holes| holes.push(Hole { variable, arguments: arguments.clone() }));
        Ok(Expr::variable(variable))
    }

    fn until_closed(&mut self) -> Parsed {
        let inner = self.sum()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn number(&mut self) -> Parsed {
        let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(self.rest) else {
            return self.fail("expected a number");
        };
        let is_integer = self.advance(length).bytes().all(|byte| byte.is_ascii_digit());
        Ok(if is_integer && value < 1e15 { Expr::from(value as i64) } else { Expr::from(value) })
    }

    /// A Python string literal, with the escapes that `names::sympy_symbol` writes.
    fn string(&mut self) -> Parsed<String> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return self.fail("expected a name in quotes");
        };
        let mut name = String::new();
        loop {
            name += self.take_while(|c| c != '\\' && !quote.contains(c));
            if self.eat(quote) {
                return Ok(name);
            }
            let coded = self.rest.strip_prefix("\\u").and_then(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok());
            let (character, length) = match (coded.and_then(char::from_u32), self.rest.chars().nth(1)) {
                (Some(character), _) => (character, 6),
                (_, Some(character @ ('\\' | '\'' | '"'))) => (character, 2),
                _ => return self.fail("the name in quotes is not closed, or has an unknown escape"),
            };
            name.push(character);
            self.advance(length);
        }
    }

    fn variable(&mut self, name: &str) -> Expr {
        Expr::variable(self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        }))
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.fail(format!("expected `{token}`")) }
    }

    fn fail<T>(&self, problem: impl Into<String>) -> Parsed<T> {
        let read = &self.text[..self.text.len() - self.rest.len()];
        Err(ParseError { position: read.chars().count() + 1, problem: problem.into() })
    }
}
