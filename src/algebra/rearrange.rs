//! The rules that range over all the operands of a sum or product.

use std::f64::consts::PI;

use itertools::Itertools;
use num_integer::Integer;

use super::bounds::Bounds;
use crate::expr::{Expr, Function, Node, Number};

/// An expansion with more terms than this never collapses into something short.
const MOST_EXPANDED_TERMS: usize = 64;
/// A multiplication of terms with more factors than this counts as several.
const FACTORS_PER_WORK: usize = 16;

/// Multiplies out the brackets of every term, and of each term alone.
pub fn expand(expr: &Expr, _: &Bounds) -> Vec<Expr> {
    let terms = expr.terms();
    let multiplied = |term| multiply_out(term, MOST_EXPANDED_TERMS, &mut (4 * MOST_EXPANDED_TERMS));
    let expanded = terms.iter().map(|term| multiplied(term).unwrap_or_else(|| term.clone())).collect_vec();
    let changed = (0..terms.len()).filter(|&k| expanded[k] != terms[k]);
    let singly = changed.map(|k| others(terms, &[k]).chain([expanded[k].clone()]).sum());
    singly.chain([expanded.iter().cloned().sum()]).dedup().collect()
}

/// The product as a sum, unless a step would make more than `most` terms or a number that is too large.
/// Each multiplication of two terms is taken from `work`, and it gives up as soon as that cannot last.
pub fn multiply_out(product: &Expr, most: usize, work: &mut usize) -> Option<Expr> {
    let (mut brackets, mut rest) = (Vec::new(), Vec::new());
    for factor in product.factors() {
        let (base, exponent) = factor.split_exponent();
        match exponent.as_integer().and_then(|whole| usize::try_from(whole).ok()) {
            Some(power) if base.terms().len() > 1 => brackets.push((base, power)),
            _ => rest.push(factor.clone()),
        }
    }
    let mut steps =
        brackets.into_iter().flat_map(|(bracket, power)| (1..=power).rev().map(move |left| (bracket, left)));
    steps.try_fold(rest.into_iter().product(), |total: Expr, (bracket, steps_left)| {
        let count = total.terms().len() * bracket.terms().len();
        let widest = total.terms().iter().chain(bracket.terms()).map(|term| term.factors().len()).max().unwrap_or(0);
        let cost = count * widest.div_ceil(FACTORS_PER_WORK);
        // The further steps of a power have more terms still.
        if count > most || cost.saturating_mul(steps_left) > *work {
            return None;
        }
        *work -= cost;
        total.terms().iter().cartesian_product(bracket.terms()).map(|(a, b)| faithful_product(a, b)).sum()
    })
}

/// `None` if the coefficient overflows, or exact ones give a decimal: a sum would then cancel wrongly.
fn faithful_product(a: &Expr, b: &Expr) -> Option<Expr> {
    let ((left, _), (right, _)) = (a.split_coefficient(), b.split_coefficient());
    let is_exact = |number| matches!(number, Number::Exact(..));
    let product = left * right;
    let is_faithful = if is_exact(left) && is_exact(right) { is_exact(product) } else { product.value().is_normal() };
    is_faithful.then(|| a.clone() * b)
}

/// Brackets the terms that share a factor or a coefficient, and pulls out all that they share.
pub fn factor(expr: &Expr, _: &Bounds) -> Vec<Expr> {
    let Node::Sum(terms) = expr.node() else { return Vec::new() };
    let marks = |term: &Expr| {
        let (coefficient, factors) = term.split_coefficient();
        let powers =
            factors.iter().map(Expr::split_exponent).map(|(base, exponent)| (base.clone(), exponent.is_negative()));
        powers.chain((coefficient.abs() != Number::ONE).then(|| (coefficient.abs().into(), false))).collect_vec()
    };
    let holders = terms.iter().enumerate().flat_map(|(k, term)| marks(term).into_iter().map(move |mark| (mark, k)));
    let holders = holders.sorted().chunk_by(|(mark, _)| mark.clone());
    let groups = holders.into_iter().map(|(_, group)| group.map(|(_, k)| k).collect_vec());
    let groups = groups.chain([(0..terms.len()).collect()]).filter(|group| group.len() > 1).unique();
    let bracketed = |group: Vec<usize>| {
        let shared = shared_factor(&group.iter().map(|&k| &terms[k]).collect_vec());
        let bracket: Expr = group.iter().map(|&k| quotient(&terms[k], &shared)).sum();
        others(terms, &group).chain([shared * bracket]).sum()
    };
    groups.map(bracketed).collect()
}

/// The greatest product that divides every term.
fn shared_factor(terms: &[&Expr]) -> Expr {
    let common = |a: Number, b: Number| match (a.abs(), b.abs()) {
        (Number::Exact(a, under_a), Number::Exact(b, under_b)) => Number::fraction(a.gcd(&b), under_a.max(under_b)),
        (a, b) if a == b => a,
        _ => Number::ONE,
    };
    let coefficients = terms.iter().map(|term| term.split_coefficient().0);
    let sign = if coefficients.clone().all(Number::is_negative) { -1 } else { 1 };
    let least_power = |factor: &Expr| {
        let (base, first) = factor.split_exponent();
        let exponents: Vec<_> = terms.iter().map(|term| exponent_of(base, term)).collect::<Option<_>>()?;
        let least = exponents.iter().min_by(|a, b| a.abs().value().total_cmp(&b.abs().value()))?;
        exponents.iter().all(|exponent| exponent.is_negative() == first.is_negative()).then(|| base.pow(*least))
    };
    let powers: Expr = terms[0].split_coefficient().1.iter().filter_map(least_power).product();
    powers * coefficients.reduce(common).unwrap_or(Number::ONE) * sign
}

/// Moves a factor across a bracket: `(a + b)**n` is `d**n * (a/d + b/d)**n`.
pub fn rescale_bracket(expr: &Expr, bounds: &Bounds) -> Vec<Expr> {
    let factors = expr.factors();
    let mut forms = Vec::new();
    for (index, (bracket, exponent)) in factors.iter().map(Expr::split_exponent).enumerate() {
        let (Node::Sum(terms), Some(inverse)) = (bracket.node(), exponent.pow(Number::MINUS_ONE)) else { continue };
        if factors.len() == 1 && exponent == Number::ONE {
            continue;
        }
        let outside: Expr = others(factors, &[index]).product();
        let is_whole = exponent.as_integer().is_some();
        let is_divisor = |base: &Expr| {
            terms.iter().chain([&outside]).any(|term| exponent_of(base, term).is_some_and(Number::is_negative))
        };
        // Each factor's power must have a value, and must not bring a new pole.
        let may_move = |factor: &Expr, is_whole: bool| {
            let base = factor.split_exponent().0;
            bounds.is_positive(base) || (is_whole && (bounds.is_never_zero(base) || is_divisor(base)))
        };
        let outward = terms
            .iter()
            .flat_map(parts)
            .chain([(-1).into()])
            .filter(|part| part.factors().iter().all(|f| may_move(f, is_whole)));
        let outward = outward.map(|divisor| (outside.clone() * power_of_each(&divisor, exponent), divisor));
        let may_enter = |part: &Expr| {
            exponent == Number::ONE || part.factors().iter().all(|f| may_move(f, exponent.abs() == Number::ONE))
        };
        let inward = parts(&outside)
            .into_iter()
            .filter(may_enter)
            .map(|part| (quotient(&outside, &part), power_of_each(&part, -inverse)));
        for (outside, divisor) in outward.chain(inward).unique() {
            forms.push(outside * terms.iter().map(|term| quotient(term, &divisor)).sum::<Expr>().pow(exponent));
        }
    }
    forms
}

/// A product without its sign, its coefficient, its other factors together, and each of those alone.
fn parts(product: &Expr) -> Vec<Expr> {
    let (coefficient, factors) = product.split_coefficient();
    let symbolic: Expr = factors.iter().cloned().product();
    let together = [symbolic.clone() * coefficient.abs(), coefficient.abs().into(), symbolic];
    together.into_iter().chain(factors.iter().cloned()).filter(|part| part.as_number() != Some(Number::ONE)).collect()
}

/// For a product whose bases are all positive, or a whole exponent.
fn power_of_each(product: &Expr, exponent: Number) -> Expr {
    let raise = |(base, own): (&Expr, Number)| {
        base.pow(own.over(exponent.pow(Number::MINUS_ONE).unwrap_or(exponent)).unwrap_or(own))
    };
    product.factors().iter().map(Expr::split_exponent).map(raise).product()
}

/// `a*x**2 + b*x` is `a*(x + b/(2*a))**2 - b**2/(4*a)`, whose last term may cancel another.
pub fn complete_square(expr: &Expr, _: &Bounds) -> Vec<Expr> {
    let terms = expr.terms();
    let mut forms = Vec::new();
    for ((i, square), (j, linear)) in terms.iter().enumerate().cartesian_product(terms.iter().enumerate()) {
        for (x, exponent) in square.factors().iter().map(Expr::split_exponent) {
            if exponent != Number::integer(2) || exponent_of(x, linear) != Some(Number::ONE) {
                continue;
            }
            let (scale, shift) = (square.clone() / x.pow(2), linear.clone() * x / square / 2);
            if !shift.factors().iter().any(|factor| factor.split_exponent().1.is_negative()) {
                let completed = [scale.clone() * (x.clone() + &shift).pow(2), -scale * shift.pow(2)];
                forms.push(others(terms, &[i, j]).chain(completed).sum());
            }
        }
    }
    forms
}

/// `sqrt(a)/sqrt(b)` is `sqrt(a/b)`, and so for any fractional power.
pub fn merge_roots(expr: &Expr, _: &Bounds) -> Vec<Expr> {
    let degree = |factor: &Expr| factor.split_exponent().1.abs();
    let merged = |power: Number| {
        let (roots, rest): (Vec<_>, Vec<_>) = expr.factors().iter().partition(|factor| degree(factor) == power);
        let roots = roots.into_iter().map(Expr::split_exponent).collect_vec();
        let is_divisor = roots.iter().all(|(_, exponent)| exponent.is_negative());
        let placed =
            |(base, exponent): (&Expr, Number)| base.pow(if exponent.is_negative() == is_divisor { 1 } else { -1 });
        let radicand: Expr = roots.into_iter().map(placed).product();
        rest.into_iter().cloned().product::<Expr>() * radicand.pow(if is_divisor { -power } else { power })
    };
    expr.factors().iter().map(degree).filter(|power| power.value().fract() != 0.0).duplicates().map(merged).collect()
}

/// `(a*b)**n` is `a**n * b**n` where `a` is positive.
pub fn split_root(expr: &Expr, bounds: &Bounds) -> Vec<Expr> {
    let split = |factor: &Expr| {
        let (radicand, exponent) = factor.split_exponent();
        let (positive, rest): (Vec<_>, Vec<_>) =
            radicand.factors().iter().cloned().partition(|f| bounds.is_positive(f.split_exponent().0));
        power_of_each(&positive.into_iter().product(), exponent) * rest.into_iter().product::<Expr>().pow(exponent)
    };
    let has_root = expr.factors().iter().any(|factor| factor.split_exponent().0.factors().len() > 1);
    Vec::from_iter(has_root.then(|| expr.factors().iter().map(split).product()))
}

/// Takes whole quarter turns out of an exact phase, and whole half turns out of a decimal one.
pub fn shift_phase(expr: &Expr, _: &Bounds) -> Vec<Expr> {
    let shifted = |wave: &Expr| {
        let Node::Call(function @ (Function::Sin | Function::Cos), [argument]) = wave.node() else { return None };
        let (quarters, shift) = argument.terms().iter().find_map(|term| match term.as_number() {
            Some(Number::Decimal(phase)) => {
                Some((2 * (phase.0 / PI).round() as i32 as i64, Expr::from((phase.0 / PI).round() * PI)))
            }
            _ => Some(((term.clone() * 2 / Expr::pi()).as_number()?.as_integer()?, term.clone())),
        })?;
        let turned = (quarters + i64::from(*function == Function::Cos)).rem_euclid(4);
        let function = if turned % 2 == 0 { Function::Sin } else { Function::Cos };
        (quarters.abs() < 1 << 20).then(|| (argument.clone() - shift).call(function) * if turned < 2 { 1 } else { -1 })
    };
    let factor = |factor: &Expr| {
        shifted(factor.split_exponent().0).map_or(factor.clone(), |wave| wave.pow(factor.split_exponent().1))
    };
    let has_wave = expr.factors().iter().any(|factor| matches!(factor.split_exponent().0.node(), Node::Call(..)));
    Vec::from_iter(has_wave.then(|| expr.factors().iter().map(factor).product()))
}

/// A decimal absorbs the exact constants beside it.
pub fn fold_decimal(expr: &Expr, bounds: &Bounds) -> Vec<Expr> {
    let (Node::Sum(operands) | Node::Product(operands)) = expr.node() else { return Vec::new() };
    let value = |operand: &Expr| {
        let range = bounds.of(operand);
        (range.low == range.high && range.low.is_normal()).then(|| operand.constant_value()).flatten()
    };
    let has_decimal = matches!(operands[0].as_number(), Some(Number::Decimal(_)));
    Vec::from_iter(
        has_decimal.then(|| expr.node().map(|operand| value(operand).map_or(operand.clone(), Expr::from)).into()),
    )
}

fn others<'a>(operands: &'a [Expr], left_out: &[usize]) -> impl Iterator<Item = Expr> + use<'a> {
    let left_out = left_out.to_vec();
    operands.iter().enumerate().filter(move |(k, _)| !left_out.contains(k)).map(|(_, operand)| operand.clone())
}

fn exponent_of(base: &Expr, product: &Expr) -> Option<Number> {
    product.factors().iter().map(Expr::split_exponent).find(|(found, _)| *found == base).map(|(_, exponent)| exponent)
}

/// `a / b`, in which equal decimals cancel exactly.
fn quotient(a: &Expr, b: &Expr) -> Expr {
    let ((above, numerator), (below, denominator)) = (a.split_coefficient(), b.split_coefficient());
    let coefficient = above.over(below).map_or_else(|| Expr::from(above) / below, Expr::from);
    numerator.iter().cloned().chain(denominator.iter().map(|factor| factor.pow(-1))).chain([coefficient]).product()
}
