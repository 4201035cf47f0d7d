//! Typesets a column's name for math mode, with nothing that pdflatex would need a package for.

use deunicode::deunicode_char;
use itertools::Itertools;

use super::{accent, greek};

/// The Greek letters that TeX has a command for, other than pi, whose name has other uses. The rest look like Latin ones.
const COMMANDS: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon \
    phi chi psi omega Gamma Delta Theta Lambda Xi Sigma Upsilon Phi Psi Omega";
const LOOK_ALIKES: (&str, &str) = ("ΑΒΕΖΗΙΚΜΝΟΡΤΧοό", "ABEZHIKMNOPTXoo");
const SIGNS: [(char, &str); 20] = [
    ('π', r"\pi"),
    ('Π', r"\Pi"),
    ('ϖ', r"\varpi"),
    ('°', r"{}^{\circ}"),
    ('′', r"{}'"),
    ('·', r"{\cdot}"),
    ('⋅', r"{\cdot}"),
    ('×', r"{\times}"),
    ('±', r"{\pm}"),
    ('≤', r"{\leq}"),
    ('≥', r"{\geq}"),
    ('∞', r"\infty"),
    ('∂', r"\partial"),
    ('∇', r"\nabla"),
    ('√', r"\surd"),
    ('ℏ', r"\hbar"),
    ('ħ', r"\hbar"),
    ('ℓ', r"\ell"),
    ('⊥', r"{\perp}"),
    ('☉', r"{\odot}"),
];
const RAISED: (&str, &str) = ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n");
const LOWERED: (&str, &str) = ("₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₒₓᵢₙ", "0123456789+-aeoxin");
/// The letters from `À` to `ž` that pdflatex's default fonts lack, as tried with TeX Live 2022.
const MISSING_LATIN: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų÷";

/// One symbol for each name. Where two would look the same, the later gets primes.
pub fn symbols(names: &[String]) -> Vec<String> {
    let mut taken: Vec<String> = Vec::new();
    for plain in names.iter().map(|name| symbol(name)) {
        let primed = (1..).map(|primes| format!("{{{{{plain}}}{}}}", "'".repeat(primes)));
        taken.extend([plain.clone()].into_iter().chain(primed).find(|spelling| !taken.contains(spelling)));
    }
    taken
}

fn symbol(name: &str) -> String {
    let subscripted = || {
        let (head, tail) = name.split_once('_')?;
        let subscript = match letter(tail) {
            _ if !tail.is_empty() && tail.chars().all(|c| c.is_ascii_alphanumeric()) => format!("\\mathrm{{{tail}}}"),
            greek => greek?,
        };
        Some(format!("{}_{{{subscript}}}", letter(head)?))
    };
    letter(name).or_else(subscripted).unwrap_or_else(|| mixed(name))
}

/// For a single letter with or without an accent, or the name of a Greek one.
fn letter(word: &str) -> Option<String> {
    if let Some((bare, accent)) = accent::split(word) {
        return Some(format!("\\{accent}{{{}}}", letter(&bare.to_string())?));
    }
    match word.chars().exactly_one() {
        Ok(latin) if latin.is_ascii_alphabetic() => Some(word.to_owned()),
        Ok(other) => command(other).filter(|_| other.is_alphabetic()),
        Err(_) => named_command(word),
    }
}

fn named_command(name: &str) -> Option<String> {
    COMMANDS.split(' ').contains(name).then(|| format!("\\{name}"))
}

fn command(character: char) -> Option<String> {
    let sign = SIGNS.iter().find(|sign| sign.0 == character).map(|sign| sign.1.to_owned());
    sign.or_else(|| named_command(&greek::name_of(character)?))
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Text,
    Math,
    Raised,
    Lowered,
}

/// Runs of text and of mathematics, in one group, so that a power applies to the whole name.
fn mixed(name: &str) -> String {
    let runs = name.chars().map(piece).chunk_by(|piece| piece.0);
    let runs = runs.into_iter().map(|(mode, run)| (mode, run.map(|piece| piece.1).join(""))).collect_vec();
    let written = runs.iter().map(|(mode, run)| match mode {
        Mode::Text => format!("\\textrm{{{run}}}"),
        Mode::Math => run.clone(),
        Mode::Raised => format!("{{}}^{{{run}}}"),
        Mode::Lowered => format!("{{}}_{{{run}}}"),
    });
    let written: String = written.collect();
    if matches!(runs[..], [(Mode::Text, _)]) { written } else { format!("{{{written}}}") }
}

fn piece(character: char) -> (Mode, String) {
    let translated = |(from, to): (&str, &str), mode| {
        from.chars().zip(to.chars()).find(|pair| pair.0 == character).map(|pair| (mode, pair.1.to_string()))
    };
    let is_in_font = character.is_ascii() || (('À'..='ž').contains(&character) && !MISSING_LATIN.contains(character));
    let text = || match deunicode_char(character) {
        _ if is_in_font => escape(character),
        latin => latin.unwrap_or("?").trim_end().chars().map(escape).collect(),
    };
    (command(character).map(|command| (Mode::Math, command)))
        .or_else(|| translated(RAISED, Mode::Raised))
        .or_else(|| translated(LOWERED, Mode::Lowered))
        .or_else(|| translated(LOOK_ALIKES, Mode::Text))
        .unwrap_or_else(|| (Mode::Text, text()))
}

fn escape(character: char) -> String {
    match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    }
}
