//! The named laws: those of `laws.toml`, and the user's own.

use std::fs;
use std::io::Read;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use crate::expr::{Expr, Node, Number, Tape, parse};
use crate::runtime::Error;

/// Every order of the columns is tried, and every law is fitted from many starts.
pub const MOST_INPUTS: usize = 4;
const MOST_CONSTANTS: usize = 12;
const LARGEST_SIZE: usize = 200;
const MOST_LAWS: usize = 2000;
const MOST_BYTES: usize = 4 << 20;
/// A fixed exponent with a denominator up to this is a fraction, however it is written.
const LARGEST_DENOMINATOR: i64 = 6;

/// A name is suggested if it shares this much of its pairs of letters with the one that was typed.
const ALIKE: f64 = 0.6;
const SUGGESTIONS: usize = 5;
/// With this popularity, the few dozen laws that every fitting program offers are about as likely as all the others.
const COMMON: f64 = 8.0;

static BUILT_IN: LazyLock<Vec<Law>> = LazyLock::new(|| read(include_str!("laws.toml")).expect("a test reads it"));

#[derive(Clone, Debug)]
pub struct Law {
    pub name: String,
    pub field: Option<String>,
    /// Whether most fitting programs offer it.
    pub is_common: bool,
    /// As the file has it.
    pub form: String,
    pub input_names: Vec<String>,
    /// Over its inputs, and then its constants.
    pub expr: Expr,
    pub inputs: usize,
    pub constants: Vec<String>,
    /// For each constant 1 or -1, if its sign is fixed.
    pub signs: Vec<Option<f64>>,
}

impl Law {
    /// How many times as often it is fitted as a specialist's law.
    pub fn popularity(&self) -> f64 {
        if self.is_common { COMMON } else { 1.0 }
    }

    /// Whether a constant says where an input starts, as in `t - t0`.
    pub fn has_origin(&self, input: usize) -> bool {
        let bare = |term: &Expr| {
            if let [only] = term.split_coefficient().1
                && let Node::Variable(index) = only.node()
            {
                Some(*index)
            } else {
                None
            }
        };
        let is_shifted = |part: &Expr| {
            let terms = part.terms().iter().filter_map(bare).collect_vec();
            terms.contains(&input)
                && terms.iter().any(|&index| index >= self.inputs && self.signs[index - self.inputs].is_none())
        };
        self.expr.parts().any(is_shifted)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.field.iter().chain([&self.name]).any(|text| spelling(text).contains(&spelling(word)))
    }
}

#[derive(Default)]
pub struct Catalogue {
    own: Vec<Law>,
    has_built_in: bool,
}

impl Catalogue {
    /// `choice` is `none`, or a file of further laws.
    pub fn new(choice: Option<&str>) -> Result<Self, Error> {
        let Some(path) = choice else { return Ok(Self { own: Vec::new(), has_built_in: true }) };
        if path.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::default());
        }
        let mut text = String::new();
        let length = fs::File::open(path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_string(&mut text));
        let length = length.map_err(|reason| Error::Read { path: path.into(), reason })?;
        Error::limit("bytes in the catalogue", length, MOST_BYTES)?;
        Ok(Self { own: read(&text)?, has_built_in: true })
    }

    pub fn built_in() -> &'static [Law] {
        &BUILT_IN
    }

    /// The user's laws and the built-in ones. Of laws that are one function, the first gives the name.
    pub fn shelves(&self) -> [&[Law]; 2] {
        [&self.own, if self.has_built_in { Self::built_in() } else { &[] }]
    }

    /// Case, spaces and punctuation do not matter. A built-in law is found even where they do not compete.
    pub fn find(&self, name: &str) -> Option<&Law> {
        let wanted = spelling(name);
        self.own.iter().chain(Self::built_in()).find(|law| spelling(&law.name) == wanted)
    }

    /// The few names that are most like `text`.
    pub fn names_like(&self, text: &str) -> Vec<String> {
        let (wanted, laws) = (spelling(text), self.own.iter().chain(Self::built_in()));
        let likeness = |law: &Law| match spelling(&law.name) {
            own if own.contains(&wanted) || wanted.contains(&own) => 1.0,
            own => strsim::sorensen_dice(&own, &wanted),
        };
        let alike = laws.filter(|law| likeness(law) > ALIKE).sorted_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        alike.take(SUGGESTIONS).map(|law| law.name.clone()).collect()
    }
}

fn spelling(name: &str) -> String {
    deunicode::deunicode(name).to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    law: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    field: Option<String>,
    #[serde(default)]
    common: bool,
    form: String,
    inputs: Vec<String>,
    #[serde(default)]
    positive: Vec<String>,
    #[serde(default)]
    negative: Vec<String>,
}

fn read(text: &str) -> Result<Vec<Law>, Error> {
    let File { law: entries } = toml::from_str(text).map_err(|error| Error::BadCatalogue(error.to_string()))?;
    Error::limit("laws in the catalogue", entries.len(), MOST_LAWS)?;
    if let Some(twin) = entries.iter().duplicates_by(|entry| spelling(&entry.name)).next() {
        return Err(Error::BadCatalogue(format!("two laws are called `{}`", twin.name)));
    }
    let law = |entry: &Entry| entry.law().map_err(|fault| Error::BadCatalogue(format!("`{}`: {fault}", entry.name)));
    entries.iter().map(law).collect()
}

impl Entry {
    fn law(&self) -> Result<Law, String> {
        let (mut names, inputs) = (self.inputs.clone(), self.inputs.len());
        let expr = with_exact_exponents(&parse(&self.form, &mut names).map_err(|error| error.to_string())?);
        let (used, constants) = (expr.variables(), &names[inputs..]);
        let mut signed = self.positive.iter().chain(&self.negative);
        if !(1..=MOST_INPUTS).contains(&inputs) || constants.len() > MOST_CONSTANTS || expr.size() > LARGEST_SIZE {
            return Err(format!(
                "a law has 1 to {MOST_INPUTS} inputs, at most {MOST_CONSTANTS} constants and at most {LARGEST_SIZE} nodes"
            ));
        } else if spelling(&self.name).is_empty() {
            return Err("a name needs a letter or a digit".to_owned());
        } else if let Some(unused) = (0..names.len()).find(|index| !used.contains(index)) {
            return Err(format!("`{}` has no effect on the form", names[unused]));
        } else if let Some(twice) = signed.clone().duplicates().next() {
            return Err(format!("`{twice}` has two signs"));
        } else if let Some(stranger) = signed.find(|name| !constants.contains(name)) {
            return Err(format!("`{stranger}` has a sign, but is no constant of the form"));
        }
        let sign = |name| self.positive.contains(name).then_some(1.0).or(self.negative.contains(name).then_some(-1.0));
        // A name goes to the terminal.
        let one_line = |text: &str| text.split(|letter: char| letter.is_control() || letter == ' ').join(" ");
        Ok(Law {
            name: one_line(&self.name),
            field: self.field.as_deref().map(one_line),
            is_common: self.common,
            form: one_line(&self.form),
            input_names: self.inputs.clone(),
            signs: constants.iter().map(sign).collect(),
            constants: constants.to_vec(),
            expr,
            inputs,
        })
    }
}

/// `T**1.5` has no fitted exponent.
fn with_exact_exponents(expr: &Expr) -> Expr {
    Tape::of(expr).fold(|node: Node<&Expr>| match node {
        Node::Power([base, exponent])
            if let Some(Number::Decimal(value)) = exponent.as_number()
                && let Some(exact @ Number::Exact(_, ..=LARGEST_DENOMINATOR)) = Number::spelled(value.0) =>
        {
            base.pow(exact)
        }
        _ => node.map(|&operand| operand.clone()).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_hundreds_of_laws_each_with_its_field() {
        let laws = Catalogue::built_in();
        assert!(laws.len() >= 300 && laws.iter().all(|law| law.field.is_some()));
    }

    #[test]
    fn finds_a_name_however_it_is_typed() {
        let catalogue = Catalogue::default();
        let found = ["michaelis menten", "MICHAELIS–MENTEN", "Michaelis"].map(|name| catalogue.find(name));
        assert_eq!(
            found.map(|law| law.map(|law| law.constants.join(" "))),
            [Some("Vmax Km".into()), Some("Vmax Km".into()), None]
        );
    }

    #[test]
    fn a_faulty_entry_is_named_with_its_fault() {
        let fault = |rest: &str| read(&format!("[[law]]\nname = 'Mine'\n{rest}")).unwrap_err().to_string();
        assert!(fault("form = 'a*x'\ninputs = ['t']").contains("`Mine`: `t` has no effect"));
        assert!(fault("form = 'a*x'\ninputs = ['x']\npositive = ['b']").contains("`b` has a sign"));
        assert!(fault("form = 'a*'\ninputs = ['x']").contains("cannot read the expression"));
        assert!(fault("formula = 'a*x'").contains("unknown field `formula`"));
    }
}
