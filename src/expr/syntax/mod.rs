//! Reads expressions from text, and writes them in each notation.

mod accent;
mod greek;
mod helpers;
mod latex;
pub(super) mod layout;
mod mathml;
mod names;
pub(super) mod parse;
mod print;

pub use names::{quoted_symbol, readable_symbol};
pub use parse::{Hole, ParseError, parse, parse_form};
pub use print::Syntax;
