//! Writes a structure as a series of choices, each in its context.

use itertools::Itertools;

use super::skeleton::{Base, Coefficient, Sum, Term};
use crate::expr::{Function, Number};

type Word = &'static str;

const EXPONENTS: [(Number, Word); 10] = [
    (Number::ONE, "1"),
    (Number::MINUS_ONE, "-1"),
    (Number::integer(2), "2"),
    (Number::integer(-2), "-2"),
    (Number::integer(3), "3"),
    (Number::integer(-3), "-3"),
    (Number::integer(4), "4"),
    (Number::HALF, "1/2"),
    (Number::Exact(-1, 2), "-1/2"),
    (Number::Exact(3, 2), "3/2"),
];
/// How many outcomes there are for a factor, and for an exponent.
const FACTORS: usize = 16;
const ALL_EXPONENTS: usize = EXPONENTS.len() + 4;

/// One step in writing an equation.
pub struct Choice<'a> {
    /// What is chosen, and then the circumstances, the weightiest first.
    pub context: &'a [Word],
    pub outcome: Word,
    /// How many outcomes there are.
    pub options: usize,
}

/// A factor without what is inside it.
type Head = (Word, Word);
const NO_HEAD: Head = ("none", "none");

/// How far the writing has come. Its methods give the context of each kind of choice.
struct Progress {
    columns: usize,
    seen: Vec<usize>,
}

impl Progress {
    fn new(columns: usize) -> Self {
        Self { columns, seen: Vec::new() }
    }

    fn unused(&self) -> Word {
        count(self.columns - self.seen.len(), 2)
    }

    /// Whether a sum has a constant term.
    fn constant(&self, place: Word) -> [Word; 3] {
        ["constant", place, count(self.columns, 3)]
    }

    /// Whether another term follows those that were `written`.
    fn another(&self, place: Word, written: usize, has_constant: bool, last: Head) -> [Word; 7] {
        ["another", self.unused(), place, count(written, 2), yes_no(has_constant), last.0, last.1]
    }

    /// The kind of the next factor, beside the last one of its own term and of the term before.
    fn factor(&self, place: Word, previous: Head, neighbour: Head) -> [Word; 7] {
        ["factor", previous.0, place, self.unused(), neighbour.0, previous.1, count(self.columns, 3)]
    }

    fn exponent(&self, kind: Word, place: Word, previous: Head, neighbour: Head) -> [Word; 7] {
        ["exponent", kind, place, self.unused(), previous.1, neighbour.1, count(self.columns, 2)]
    }

    /// A coefficient that `is_pure` has no dimension, and so is often one.
    fn coefficient(&self, place: Word, kind: Word, is_pure: bool) -> [Word; 5] {
        ["coefficient", yes_no(is_pure), count(self.columns, 2), place, kind]
    }

    /// `None` for the sign of a whole target, of a bracket, and of a wave or its phase, which is a convention.
    fn sign(place: Word, kind: Word, index: usize, is_pure: bool) -> Option<[Word; 5]> {
        let is_conventional = kind == "wave" || place == "wave" || (index == 0 && place != "exp");
        (!is_conventional).then(|| ["sign", place, kind, yes_no(index == 0), yes_no(is_pure)])
    }

    /// Whether a column is one that has not occurred yet, if it could be either.
    fn is_new(&self) -> Option<[Word; 3]> {
        (1..self.columns).contains(&self.seen.len()).then(|| ["new", self.unused(), count(self.seen.len(), 3)])
    }
}

/// Where the sum inside a factor stands.
fn place_in(kind: Word, exponent: Number) -> Word {
    match (kind, exponent.as_integer()) {
        ("bracket", Some(1)) | ("exp" | "log" | "wave", _) => kind,
        ("bracket", Some(2..)) => "square",
        ("bracket", Some(_)) => "divisor",
        ("bracket", None) => "root",
        _ => "function",
    }
}

pub struct Derivation<Listener> {
    listener: Listener,
    progress: Progress,
    measured_exponents: Vec<Number>,
    /// The nats of the choices that are even, less those saved where columns could change places.
    even_nats: f64,
}

impl<Listener: FnMut(Choice)> Derivation<Listener> {
    /// Tells `listener` the choices that make a structure in this many `columns`, and returns the nats of the even ones.
    pub fn run(sum: &Sum, columns: usize, listener: Listener) -> f64 {
        let mut own =
            Self { listener, progress: Progress::new(columns), measured_exponents: Vec::new(), even_nats: 0.0 };
        if columns > 0 {
            own.sum(sum, "top");
        }
        own.even_nats
    }

    fn choose(&mut self, context: &[Word], outcome: Word, options: usize) {
        (self.listener)(Choice { context, outcome, options });
    }

    fn sum(&mut self, sum: &Sum, place: Word) {
        let has_constant = sum.has_constant();
        self.choose(&self.progress.constant(place), yes_no(has_constant), 2);
        let (mut previous, mut twins) = (NO_HEAD, 1.0);
        for (index, term) in sum.0.iter().enumerate() {
            let seen = self.progress.seen.len();
            if !term.factors.is_empty() {
                let head = self.product(term, place, previous);
                let is_twin = head == previous && term.factors.len() == 1 && self.progress.seen.len() > seen;
                (previous, twins) = (head, if is_twin { twins + 1.0 } else { 1.0f64 });
                self.even_nats -= twins.ln();
                let context = self.progress.another(place, index + 1 - usize::from(has_constant), has_constant, head);
                self.choose(&context, yes_no(index + 1 < sum.0.len()), 2);
            }
            self.coefficient(sum, index, place);
        }
    }

    fn coefficient(&mut self, Sum(terms): &Sum, index: usize, place: Word) {
        let (term, gauge) = (&terms[index], terms.iter().find(|other| other.coefficient == Coefficient::Gauge));
        let kind = term.factors.last().map_or("constant", |last| word_for(&last.base));
        let is_pure = term.monomial().eq(gauge.into_iter().flat_map(Term::monomial));
        let context = self.progress.coefficient(place, kind, is_pure);
        match term.coefficient {
            Coefficient::Gauge => {}
            Coefficient::One => self.choose(&context, "one", 3),
            Coefficient::Exact => self.choose(&context, "exact", 3),
            Coefficient::Measured => self.choose(&context, "measured", 3),
        }
        if let Some(context) = Progress::sign(place, kind, index, is_pure) {
            self.choose(&context, if term.is_negative { "-" } else { "+" }, 2);
        }
    }

    /// Returns the head of its last factor.
    fn product(&mut self, term: &Term, place: Word, neighbour: Head) -> Head {
        let (mut previous, mut twins) = (NO_HEAD, 1.0);
        for factor in &term.factors {
            let (kind, seen) = (word_for(&factor.base), self.progress.seen.len());
            self.choose(&self.progress.factor(place, previous, neighbour), kind, FACTORS);
            let exponent = self.word_for_exponent(factor.exponent);
            self.choose(&self.progress.exponent(kind, place, previous, neighbour), exponent, ALL_EXPONENTS);
            self.inside(&factor.base, place_in(kind, factor.exponent));
            let is_twin = (kind, exponent) == previous && self.progress.seen.len() > seen && kind == "column";
            (previous, twins) = ((kind, exponent), if is_twin { twins + 1.0 } else { 1.0f64 });
            self.even_nats -= twins.ln();
        }
        self.choose(&self.progress.factor(place, previous, neighbour), "end", FACTORS);
        previous
    }

    fn inside(&mut self, base: &Base, place: Word) {
        // Sine and cosine share their word.
        self.even_nats += if place == "wave" { 2f64.ln() } else { 0.0 };
        match base {
            Base::Column(column) => self.column(*column),
            Base::Bracket(sum) | Base::Call(_, sum) => self.sum(sum, place),
            Base::Raised(base, exponent) => [base, exponent].into_iter().for_each(|sum| self.sum(sum, place)),
        }
    }

    fn column(&mut self, column: usize) {
        let (seen, is_new) = (self.progress.seen.len(), !self.progress.seen.contains(&column));
        if let Some(context) = self.progress.is_new() {
            self.choose(&context, yes_no(is_new), 2);
        }
        self.even_nats += (if is_new { self.progress.columns - seen } else { seen } as f64).ln();
        self.progress.seen.extend(is_new.then_some(column));
    }

    fn word_for_exponent(&mut self, exponent: Number) -> Word {
        match exponent {
            _ if let Some((_, word)) = EXPONENTS.iter().find(|(known, _)| *known == exponent) => word,
            Number::Exact(..) => "exact",
            _ if self.measured_exponents.iter().contains(&exponent.abs()) => "tied",
            _ => {
                self.measured_exponents.push(exponent.abs());
                if exponent.is_negative() { "-measured" } else { "measured" }
            }
        }
    }
}

fn word_for(base: &Base) -> Word {
    match base {
        Base::Column(_) => "column",
        Base::Bracket(_) => "bracket",
        Base::Call(Function::Sin | Function::Cos, _) => "wave",
        Base::Call(function, _) => function.into(),
        Base::Raised(..) => "raised",
    }
}

fn count(count: usize, most: usize) -> Word {
    ["0", "1", "2", "3"][count.min(most)]
}

fn yes_no(answer: bool) -> Word {
    if answer { "yes" } else { "no" }
}
