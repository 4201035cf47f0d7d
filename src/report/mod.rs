//! A model as people read it: text, and a page with plots.

mod groups;
mod page;
mod plot;
mod text;
