//! Reads one cell as a number, in the spellings that people and spreadsheets use.

/// What people and programs write for a value that is not there.
const MISSING: &[&str] = &[
    "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "missing", "-", "--", "–",
    "—", "?", ".",
];
/// How spreadsheets save true and false, in the languages that have words of their own.
const TRUE: [&str; 7] = ["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"];
const FALSE: [&str; 5] = ["false", "falsch", "faux", "falso", "onwaar"];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
/// These part thousands whatever the decimal mark is.
const THIN_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Number(f64),
    Missing,
    Text,
}

/// The character before the decimals. The other of the two may part thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

pub(crate) fn truth(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_among(&TRUE) { Some(true) } else { is_among(&FALSE).then_some(false) }
}

impl DecimalMark {
    pub(crate) fn read(self, text: &str) -> Cell {
        let text = text.trim();
        let plain = (self == Self::Point).then(|| fast_float2::parse::<f64, _>(text).ok()).flatten();
        match plain.or_else(|| self.read_formatted(text)) {
            Some(value) if value.is_finite() => Cell::Number(value),
            _ if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) => Cell::Missing,
            _ => truth(text).map_or(Cell::Text, |truth| Cell::Number(f64::from(truth))),
        }
    }

    /// Reads `(1,200.50)`, `−3,5`, `€ 12`, `15%` and `1.0D+03`.
    fn read_formatted(self, text: &str) -> Option<f64> {
        if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let is_padding = |c: char| c.is_whitespace() || CURRENCIES.contains(&c);
        let text = text.trim_start_matches('\'').trim_matches(is_padding);
        let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        let negated = bracketed.or(text.strip_prefix(['-', '−', '–'])).or(text.strip_suffix('-'));
        let text = negated.unwrap_or(text.trim_start_matches('+'));
        let percent = text.strip_suffix('%');
        let text = percent.unwrap_or(text).trim_matches(is_padding);

        let (digits, power) = text.split_once(['e', 'E', 'D']).unwrap_or((text, "0"));
        let power = power.replace('−', "-").parse::<i32>().ok()?.saturating_sub(if percent.is_some() { 2 } else { 0 });
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, decimals) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split(|c| c == other || THIN_SEPARATORS.contains(&c)).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !whole.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let are_digits = groups.iter().chain([&decimals]).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
        let sign = if negated.is_some() { "-" } else { "" };
        (are_digits && (groups.len() == 1 || is_grouped))
            .then(|| format!("{sign}{}.{decimals}e{power}", groups.concat()).parse().ok())?
    }
}
