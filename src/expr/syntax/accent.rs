//! The accents that mathematics puts on a single letter, as in `ẋ`.

use itertools::Itertools;

const MARKS: [(char, &str); 6] = [
    ('\u{302}', "hat"),
    ('\u{303}', "tilde"),
    ('\u{304}', "bar"),
    ('\u{307}', "dot"),
    ('\u{308}', "ddot"),
    ('\u{20d7}', "vec"),
];
/// The common ones that Unicode has as one character.
const COMPOSED: [(char, char, &str); 7] = [
    ('ẋ', 'x', "dot"),
    ('ẏ', 'y', "dot"),
    ('ż', 'z', "dot"),
    ('ṁ', 'm', "dot"),
    ('ṙ', 'r', "dot"),
    ('ẍ', 'x', "ddot"),
    ('ÿ', 'y', "ddot"),
];

/// The letter and TeX's name for its accent, if that is all of `name`.
pub fn split(name: &str) -> Option<(char, &'static str)> {
    match name.chars().collect_vec()[..] {
        [only] => COMPOSED.iter().find(|known| known.0 == only).map(|&(_, letter, accent)| (letter, accent)),
        [letter, mark] => MARKS.iter().find(|known| known.0 == mark).map(|&(_, accent)| (letter, accent)),
        _ => None,
    }
}
