//! A unit as a product of powers of symbols.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use super::notation::as_expression;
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
    ("arcmin", "1"),
    ("arcsec", "1"),
    ("lm", "cd"),
    ("lx", "cd/m^2"),
    ("Gy", "m^2/s^2"),
    ("Sv", "m^2/s^2"),
    ("kat", "mol/s"),
    ("Hz", "1/s"),
    ("Bq", "1/s"),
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
    ("Ah", "A*s"),
    ("V", "g*m^2/s^3/A"),
    ("ohm", "g*m^2/s^3/A^2"),
    ("Ω", "g*m^2/s^3/A^2"),
    ("\u{2126}", "g*m^2/s^3/A^2"), // the ohm sign, which looks like omega
    ("Ohm", "g*m^2/s^3/A^2"),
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
    ("Da", "g"),
];
/// Those that take no prefix: `yd` is no tiny day, and `pt` no tiny tonne.
const UNPREFIXED: &[(&str, &str)] = &[
    ("min", "s"),
    ("h", "s"),
    ("d", "s"),
    ("Å", "m"),
    ("ha", "m^2"),
    ("t", "g"),
    ("kt", "g"),
    ("Mt", "g"),
    ("Gt", "g"),
];
const PREFIXES: &str = "q r y z a f p n u µ μ m c d da h k M G T P E Z Y R Q";

/// Symbols with their exponents, none of them zero. Any word is a symbol.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit(BTreeMap<String, Number>);

impl Unit {
    /// Reads `m/s^2`, `kg*m**2`, `N m`, `m3`, `m s-1`, `m·s⁻¹` or `1`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut symbols = Vec::new();
        let expr = parse(&as_expression(text, |symbol| definition(symbol).is_some())?, &mut symbols).ok()?;
        Self::of(&expr, &symbols)
    }

    fn of(expr: &Expr, symbols: &[String]) -> Option<Self> {
        match expr.node() {
            Node::Number(_) => Some(Self::default()),
            Node::Variable(index) => Some(Self([(symbols[*index].clone(), Number::ONE)].into())),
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
    let among =
        |units: &[(&str, &'static str)], symbol: &str| units.iter().find(|unit| unit.0 == symbol).map(|unit| unit.1);
    let prefixed = || PREFIXES.split(' ').find_map(|prefix| among(DERIVED, symbol.strip_prefix(prefix)?));
    among(DERIVED, symbol).or_else(|| among(UNPREFIXED, symbol)).or_else(prefixed)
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
    use proptest::prelude::*;

    use super::*;
    use crate::expr::samples::seeded;

    fn unit(text: &str) -> Unit {
        Unit::parse(text).unwrap_or_else(|| panic!("`{text}` is refused"))
    }

    #[test]
    fn derived_and_prefixed_units_reduce_to_base_units() {
        assert!(unit("kN m").over(&unit("kg*cm²/h^2")).is_dimensionless());
        assert!(!unit("apples").over(&unit("pears")).is_dimensionless());
        assert_eq!(unit("N").times(&unit("m/kg").pow(Number::integer(2))).to_string(), "N*m**2/kg**2");
        assert!(unit("J/(kg °C)").over(&unit("m2/s2/K")).is_dimensionless() && !unit("cd/s").is_dimensionless());
    }

    #[test]
    fn every_si_unit_takes_every_si_prefix() {
        let definitions = "m=m s=s g=kg A=A K=K mol=mol cd=cd rad=m/m sr=m2/m2 Hz=1/s N=kg*m/s2 Pa=N/m2 J=N*m W=J/s \
            C=A*s V=W/A F=C/V Ω=V/A S=A/V Wb=V*s T=Wb/m2 H=Wb/A degC=K lm=cd*sr lx=lm/m2 Bq=1/s Gy=J/kg Sv=J/kg kat=mol/s";
        for (symbol, meaning) in definitions.split(' ').filter_map(|definition| definition.split_once('=')) {
            for prefix in " q r y z a f p n µ m c d da h k M G T P E Z Y R Q".split(' ') {
                let prefixed = format!("{prefix}{symbol}");
                assert_eq!(unit(&prefixed).dimension(), unit(meaning).dimension(), "{prefixed}");
            }
        }
        assert!(["yd", "pt", "CO2"].iter().all(|word| unit(word).dimension().keys().eq([word])));
    }

    #[test]
    fn reads_each_way_to_write_products_and_powers() {
        for (plain, spellings) in [
            ("m/s", &["m s-1", "m·s⁻¹", "m.s-1", "m s^-1", "m⋅s−1", "s⁻¹m", "m × s**-1", "m s^{-1}", "(s/m)-1"][..]),
            ("W/m^2/K^4", &["W m-2 K-4", "W·m⁻²·K⁻⁴", "W/(m² K⁴)", "W/(m2K4)", "W (m^2.K^4)^-1", "W / m2 / K4"]),
            ("mol/m^3", &["mol m3-1", "mol m3^-1", "mol·m⁻³"]),
            ("V/Hz^(1/2)", &["V/sqrt(Hz)", "V Hz^(-1/2)"]),
            ("J/degC/kg", &["J/(kg°C)", "(J/kg) ℃-1", "1e-3 J kg-1 °C-1"]),
            ("apples/s^12", &["apples s⁻¹²", "(s12 apples-1)⁻¹"]),
        ] {
            spellings.iter().for_each(|spelling| assert_eq!(unit(spelling), unit(plain), "{spelling}"));
        }
    }

    #[test]
    fn refuses_a_product_after_a_slash_however_it_is_written() {
        let ambiguous =
            ["J/kg K", "J/kg·K", "J/kg*K", "J/kg.K", "W/m²K", "W/m2K", "J/(kg) K", "J/kg (K)", "(J/kg·K)^2", "J/kg°C"];
        for text in ambiguous.into_iter().chain(["W/m^(2) K", "m + s", "N-m", "m 2", "m⁻", ""]) {
            assert_eq!(Unit::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_unit_that_is_read_prints_as_one_that_reads_the_same(text in "(kg|[msKΩ°%e123 ./*·^()²⁻-]){1,8}") {
            if let Some(read) = Unit::parse(&text) {
                prop_assert_eq!(unit(&read.to_string()).dimension(), read.dimension());
            }
        }
    }
}
