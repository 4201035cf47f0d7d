//! The names of the Greek letters.

/// In the order of Unicode's small letters, which has the final sigma before the other.
const NAMES: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma \
    sigma tau upsilon phi chi psi omega";
/// Other shapes, accented letters and the signs for micro, ohm and increment, and the letters that they are.
const VARIANTS: &str = "ϵϑϰϖϱϕάέήίόύώϊϋ\u{b5}\u{2126}\u{2206}";
const PLAIN: &str = "εθκπρφαεηιουωιυμΩΔ";

/// `alpha` for `α`, and `Delta` for `Δ`.
pub fn name_of(letter: char) -> Option<String> {
    let letter = VARIANTS.chars().zip(PLAIN.chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1);
    let after = |first: char| NAMES.split(' ').nth(u32::from(letter).checked_sub(first.into())? as usize);
    let capital = || after('Α').map(|name| name[..1].to_ascii_uppercase() + &name[1..]);
    after('α').map(str::to_owned).or_else(capital)
}
