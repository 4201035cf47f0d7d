//! Reads the marks, as in `Vmax[state]`, of a form's constants that differ by group.

use itertools::Itertools;

use crate::runtime::Error;

pub struct ByGroup {
    /// The form with spaces in the places of the marks, so that a message counts characters as the user does.
    pub text: String,
    pub constants: Vec<String>,
    pub column: Option<String>,
}

impl ByGroup {
    pub fn read(form: &str) -> Result<Self, Error> {
        let (mut text, mut constants, mut columns, mut rest) = (String::new(), Vec::new(), Vec::new(), form);
        while let Some((before, after)) = rest.split_once('[') {
            text += before;
            let name = text.trim_end().rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
            match after.split_once(']').zip(name.filter(|name| !name.is_empty() && !ends_in_quotes(&text))) {
                Some(((column, after), name)) => {
                    constants.push(name.to_owned());
                    columns.push(column.trim().to_owned());
                    (text, rest) = (text + &" ".repeat(column.chars().count() + 2), after);
                }
                None => (text, rest) = (text + "[", after),
            }
        }
        let many =
            |_| Error::Conflict("the form's constants differ by several columns, but only one can hold the groups");
        let column = columns.into_iter().unique_by(|name| name.to_lowercase()).at_most_one().map_err(many)?;
        Ok(Self { text: text + rest, constants, column })
    }
}

/// A column's own name may have brackets.
fn ends_in_quotes(text: &str) -> bool {
    let step = |(quote, is_escaped): (Option<char>, bool), letter: char| match letter {
        _ if is_escaped => (quote, false),
        '\\' => (quote, true),
        '\'' | '"' if quote.is_none_or(|open| open == letter) => (quote.xor(Some(letter)), false),
        _ => (quote, false),
    };
    text.chars().fold((None, false), step).0.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_marks_out_and_leaves_quoted_brackets() {
        let ByGroup { text, constants, column } =
            ByGroup::read(r"top[run no]*Symbol('c\' [mM]') + b_1 [run no]").unwrap();
        assert_eq!(
            (text.replace(' ', ""), constants, column),
            (r"top*Symbol('c\'[mM]')+b_1".into(), vec!["top".into(), "b_1".into()], Some("run no".into()))
        );
        assert!(ByGroup::read("a[run]*x + b[day]").is_err());
    }
}
