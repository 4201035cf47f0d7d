//! Finds a column by the name that the user typed.

use itertools::Itertools;

use super::Dataset;
use crate::runtime::Error;

/// Letter case matters only where it tells two columns apart.
pub fn position(names: &[String], name: &str) -> Result<usize, Error> {
    let exact = names.iter().positions(|own| own == name.trim()).collect_vec();
    let alike = names.iter().positions(|own| own.to_lowercase() == name.trim().to_lowercase()).collect_vec();
    match (&exact[..], &alike[..]) {
        ([position], _) | ([], [position]) => Ok(*position),
        ([], _) => Err(Error::UnknownColumn { name: name.to_owned(), known: names.to_vec() }),
        _ => Err(Error::DuplicateName(name.to_owned())),
    }
}

/// Refuses a constant of the user's equation that is surely a column, in the wrong case or left out. Single
/// letters pass, since `G` and `g`, or `K` and `k`, are commonly two things.
pub fn check_constants(data: &Dataset, constants: &[String]) -> Result<(), Error> {
    let (columns, mut words) = (data.names(), constants.iter().filter(|name| name.chars().count() > 1));
    if let Some(name) = words.clone().find(|&name| data.left_out().iter().any(|column| column.name == *name)) {
        return Err(Error::LeftOutColumn(name.clone()));
    }
    match words.find_map(|name| Some((name, position(columns, name).ok()?))) {
        Some((name, column)) => Err(Error::MisspeltColumn { name: name.clone(), column: columns[column].clone() }),
        None => Ok(()),
    }
}

/// The words of a name, in lower case: `SampleID (new)` has `sample`, `id` and `new`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).tuple_windows() {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
