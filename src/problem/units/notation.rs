//! Rewrites a unit as people write it, such as `kg·m s⁻²`, in the syntax of expressions.

use itertools::Itertools;

const TIMES: &str = "*·⋅∙•×.";
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺";
const LOWERED: &str = "0123456789-+";
const SPELLINGS: [(&str, &str); 9] = [
    ("**", "^"),
    ("−", "-"),
    ("–", "-"),
    ("{", "("),
    ("}", ")"),
    ("℃", " degC"),
    ("℉", " degF"),
    ("°", " deg"),
    ("%", "1"),
];

/// `None` if the text is ambiguous. `is_known` tells which symbols may have their power written as in `m3`.
pub fn as_expression(text: &str, is_known: impl Fn(&str) -> bool) -> Option<String> {
    let text = SPELLINGS.iter().fold(lower_superscripts(text), |text, (from, to)| text.replace(from, to));
    let (mut rest, mut written) = (text.trim(), String::new());
    while let Some(first) = rest.trim_start().chars().next() {
        let (is_spaced, last) = (rest.starts_with(char::is_whitespace), written.chars().next_back());
        let follows_operand = last.is_some_and(|last| last.is_alphanumeric() || last == ')');
        rest = rest.trim_start();
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        let opens_factor = first == '(' && (is_spaced || last == Some(')')) && !written.ends_with("sqrt");
        if follows_operand && (first.is_alphabetic() || opens_factor) {
            written.push('*');
        }
        written += &match token {
            "-" if follows_operand && !is_spaced => "^-".to_owned(),
            _ if token.chars().all(|c| TIMES.contains(c)) => "*".to_owned(),
            _ if first.is_alphabetic() => with_powers(token, &is_known).unwrap_or_else(|| token.to_owned()),
            // The space keeps a number from joining the word before it.
            _ if first.is_ascii_digit() => format!(" {token}"),
            _ => token.to_owned(),
        };
    }
    (!has_product_after_slash(&written)).then_some(written)
}

fn lower_superscripts(text: &str) -> String {
    let lowered = |c: char| SUPERSCRIPTS.chars().zip(LOWERED.chars()).find(|pair| pair.0 == c).map(|pair| pair.1);
    let runs = text.chars().chunk_by(|&c| lowered(c).is_some());
    let write = |(is_raised, run): (bool, _)| {
        let run: String = Iterator::map(run, |c| lowered(c).unwrap_or(c)).collect();
        if is_raised { format!("^({run})") } else { run }
    };
    runs.into_iter().map(write).collect()
}

/// Of the word, the number or the single character that `text` opens with.
fn token_length(text: &str) -> usize {
    if text.starts_with(char::is_alphabetic) {
        return text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    }
    // A point between two factors, as in `m^2.s`, is no decimal point.
    let number = fast_float2::parse_partial::<f64, _>(text).ok().filter(|_| !text.starts_with(['+', '-']));
    number.map_or(text.ceil_char_boundary(1), |(_, length)| text[..length].trim_end_matches('.').len())
}

/// `m2K` as `(m^2)*(K)`, if each of its symbols is known. A word such as `CO2` is a symbol of its own.
fn with_powers(word: &str, is_known: impl Fn(&str) -> bool) -> Option<String> {
    let runs = word.chars().chunk_by(char::is_ascii_digit);
    let runs = runs.into_iter().map(|(_, run)| run.collect::<String>()).collect_vec();
    let powers = runs.chunks(2).map(|power| is_known(&power[0]).then(|| format!("({})", power.join("^"))));
    Some(powers.collect::<Option<Vec<_>>>()?.join("*"))
}

/// Some read `J/kg*K` as `J/(kg*K)`, and others as `J*K/kg`.
fn has_product_after_slash(expression: &str) -> bool {
    let (mut is_divisor, mut outer) = (false, Vec::new());
    expression.chars().any(|c| {
        match c {
            '/' => is_divisor = true,
            '(' => outer.push(std::mem::take(&mut is_divisor)),
            ')' => is_divisor = outer.pop().unwrap_or(is_divisor),
            _ => {}
        }
        c == '*' && is_divisor
    })
}
