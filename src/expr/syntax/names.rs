//! Spells column names in each syntax, so that no name is ever read as code.

use deunicode::deunicode;
use itertools::Itertools;

use super::{accent, greek, latex};
use crate::expr::Syntax;

/// The words that `sympy.sympify` (1.14) does not read as a symbol, Python's keywords included.
const SYMPY_WORDS: &str = include_str!("sympy_names.txt");
/// The keywords of Python, Rust and C, and the names that exported code uses itself.
const CODE_WORDS: &str = "abstract acos and as asin asm assert async atan auto await become bool box break case char \
    class const constexpr continue cos cosh crate def default del do double dyn elif else enum except exp extern f64 \
    fabs false final finally float fn for from gen global goto if impl import in inline int is lambda let linux log \
    long loop macro match mod move mut nonlocal not np nullptr or override pass pow priv pub raise ref register \
    restrict return self short signed sin sinh sizeof sqrt static struct super switch tan tanh trait true try type \
    typedef typeof union unix unsafe unsigned unsized use virtual void volatile where while with yield alignas \
    alignof static_assert thread_local typeof_unqual math_errhandling predict_pow predict_sign str strcmp";
/// More Greek letters in a row than this are a word, which is written by its sound and not letter by letter.
const MOST_SPELT_LETTERS: usize = 3;

impl Syntax {
    /// One distinct symbol for each name.
    pub fn symbols(self, names: &[String]) -> Vec<String> {
        match self {
            Self::Sympy => names.iter().map(|name| sympy_symbol(name)).collect(),
            Self::Latex => latex::symbols(names),
            Self::Numpy | Self::Rust | Self::C => identifiers(names),
        }
    }
}

fn is_among(words: &str, name: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The name itself where it is one word, else `Symbol('name')`. Our own parser reads both.
pub fn readable_symbol(name: &str) -> String {
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word && name != "pi" { name.to_owned() } else { quoted_symbol(name) }
}

fn sympy_symbol(name: &str) -> String {
    if is_identifier(name) && !is_among(SYMPY_WORDS, name) { name.to_owned() } else { quoted_symbol(name) }
}

pub fn quoted_symbol(name: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if c.is_control() || (c.is_whitespace() && c != ' ') => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("Symbol('{}')", name.chars().map(escape).join(""))
}

/// `Δt` as `Delta t`, `ẋ` as `x dot`, and `Größe` as `Grosse`.
fn in_ascii(name: &str) -> String {
    if let Some((letter, accent)) = accent::split(name) {
        return format!("{} {accent}", in_ascii(&letter.to_string()));
    }
    let runs = name.chars().chunk_by(|&c| greek::name_of(c).is_some());
    let spell = |(is_greek, run): (bool, String)| match is_greek && run.chars().count() <= MOST_SPELT_LETTERS {
        true => format!(" {} ", run.chars().filter_map(greek::name_of).join(" ")),
        false => deunicode(&run),
    };
    runs.into_iter().map(|(is_greek, run)| (is_greek, run.collect())).map(spell).collect()
}

/// Identifiers in snake case, which can clash with no macro, constant or type.
fn identifiers(names: &[String]) -> Vec<String> {
    let mut taken: Vec<String> = Vec::new();
    for name in names {
        let words =
            in_ascii(name).split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).join("_");
        let stem = if is_identifier(&words) { words } else { format!("x{words}") }.to_ascii_lowercase();
        let is_free = |spelling: &String| !is_among(CODE_WORDS, spelling) && !taken.contains(spelling);
        let numbered = (2..).map(|count| format!("{stem}_{count}"));
        taken.extend([stem.clone()].into_iter().chain(numbered).find(is_free));
    }
    taken
}
