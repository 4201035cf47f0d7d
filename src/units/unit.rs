//! A unit as a product of powers of symbols.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use crate::expr::{Expr, Node, Number, Syntax, parse};

/// Units that are defined by others. Their sizes do not matter, since constants absorb them.
const DERIVED: &[(&str, &str)] = &[
    ("kg", "g"),
    ("m", "m"),
    ("s", "s"),
    ("g", "g"),
    ("A", "A"),
    ("K", "K"),
    ("mol", "mol"),
    ("cd", "cd"),
    ("degC", "K"),
    ("degF", "K"),
    ("rad", "1"),
    ("sr", "1"),
    ("deg", "1"),
    ("Hz", "1/s"),
    ("Bq", "1/s"),
    ("min", "s"),
    ("h", "s"),
    ("d", "s"),
    ("yr", "s"),
    ("N", "g*m/s^2"),
    ("Pa", "g/m/s^2"),
    ("bar", "g/m/s^2"),
    ("atm", "g/m/s^2"),
    ("psi", "g/m/s^2"),
    ("J", "g*m^2/s^2"),
    ("eV", "g*m^2/s^2"),
    ("cal", "g*m^2/s^2"),
    ("Wh", "g*m^2/s^2"),
    ("W", "g*m^2/s^3"),
    ("C", "A*s"),
    ("V", "g*m^2/s^3/A"),
    ("ohm", "g*m^2/s^3/A^2"),
    ("Ω", "g*m^2/s^3/A^2"),
    ("S", "s^3*A^2/g/m^2"),
    ("F", "s^4*A^2/g/m^2"),
    ("H", "g*m^2/s^2/A^2"),
    ("Wb", "g*m^2/s^2/A"),
    ("T", "g/s^2/A"),
    ("L", "m^3"),
    ("l", "m^3"),
    ("M", "mol/m^3"),
    ("ft", "m"),
    ("in", "m"),
    ("au", "m"),
    ("pc", "m"),
    ("lb", "g"),
];
const PREFIXES: &str = "fpnuµμmcdhkMGT";

/// Symbols with their exponents, none of them zero. Any word is a symbol.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit(BTreeMap<String, Number>);

impl Unit {
    /// Reads `m/s^2`, `kg*m**2`, `N m`, `m3` or `1`.
    pub fn parse(text: &str) -> Option<Self> {
        let are_factors = |left: &str, right: &str| {
            left.ends_with(|c: char| c.is_alphanumeric() || c == ')') && right.starts_with(char::is_alphabetic)
        };
        let text =
            text.replace(['·', '⋅'], "*").replace('²', "^2").replace('³', "^3").replace('°', "deg").replace('%', "1");
        // Some read `J/kg K` as `J/(kg*K)`, and others as `J*K/kg`.
        let is_ambiguous = |divisor: &str| {
            !divisor.contains('(') && divisor.split_whitespace().tuple_windows().any(|(a, b)| are_factors(a, b))
        };
        if text.split('/').skip(1).any(is_ambiguous) {
            return None;
        }
        let joined = text.split_whitespace().fold(String::new(), |left, right| {
            let times = if are_factors(&left, right) { "*" } else { "" };
            left + times + right
        });
        let mut symbols = Vec::new();
        let expr = parse(&joined, &mut symbols).ok()?;
        Self::of(&expr, &symbols)
    }

    fn of(expr: &Expr, symbols: &[String]) -> Option<Self> {
        match expr.node() {
            Node::Number(_) => Some(Self::default()),
            Node::Variable(index) => {
                let stem = symbols[*index].trim_end_matches(|c: char| c.is_ascii_digit());
                let power = symbols[*index][stem.len()..].parse::<u8>().ok().filter(|_| definition(stem).is_some());
                let (symbol, power) = power.map_or((&symbols[*index][..], 1), |power| (stem, power));
                Some(Self([(symbol.to_owned(), Number::integer(power.into()))].into()))
            }
            Node::Product(factors) => {
                factors.iter().try_fold(Self::default(), |unit, factor| Some(unit.times(&Self::of(factor, symbols)?)))
            }
            Node::Power([base, exponent]) => Some(Self::of(base, symbols)?.pow(exponent.as_number()?)),
            _ => None,
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut powers = self.0.clone();
        for (symbol, &exponent) in &other.0 {
            powers.entry(symbol.clone()).and_modify(|own| *own = *own + exponent).or_insert(exponent);
        }
        powers.retain(|_, exponent| exponent.value().abs() > 1e-9);
        Self(powers)
    }

    pub fn over(&self, other: &Self) -> Self {
        self.times(&other.pow(Number::MINUS_ONE))
    }

    pub fn pow(&self, exponent: Number) -> Self {
        Self::default().times(&Self(self.0.iter().map(|(symbol, &own)| (symbol.clone(), own * exponent)).collect()))
    }

    /// The exponents of the base units. A symbol that is not known is a base unit of its own.
    pub fn dimension(&self) -> BTreeMap<String, Number> {
        let in_base_units = |(symbol, &exponent): (&String, &Number)| {
            let known = definition(symbol).and_then(Self::parse);
            known.unwrap_or_else(|| Self([(symbol.clone(), Number::ONE)].into())).pow(exponent)
        };
        self.0.iter().map(in_base_units).fold(Self::default(), |total, part| total.times(&part)).0
    }

    pub fn is_dimensionless(&self) -> bool {
        self.dimension().is_empty()
    }
}

/// A known symbol, with or without a prefix, in base units.
fn definition(symbol: &str) -> Option<&'static str> {
    let plain = |symbol: &str| DERIVED.iter().find(|(name, _)| *name == symbol).map(|(_, text)| *text);
    plain(symbol).or_else(|| plain(symbol.strip_prefix(|c| PREFIXES.contains(c))?))
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |exponent: Number| {
            if let Number::Decimal(value) = exponent {
                Number::decimal((value.0 * 1e6).round() / 1e6)
            } else {
                exponent
            }
        };
        let product: Expr =
            self.0.values().enumerate().map(|(index, &exponent)| Expr::variable(index).pow(short(exponent))).product();
        f.write_str(&product.print(Syntax::Sympy, &self.0.keys().cloned().collect_vec()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_and_prefixed_units_reduce_to_base_units() {
        let unit = |text| Unit::parse(text).unwrap();
        assert!(unit("kN m").over(&unit("kg*cm²/h^2")).is_dimensionless());
        assert!(!unit("apples").over(&unit("pears")).is_dimensionless());
        assert_eq!(unit("N").times(&unit("m/kg").pow(Number::integer(2))).to_string(), "N*m**2/kg**2");
        assert!(unit("J/(kg °C)").over(&unit("m2/s2/K")).is_dimensionless() && !unit("cd/s").is_dimensionless());
        assert_eq!(["m + s", "J/kg K"].map(Unit::parse), [None, None]);
    }
}
