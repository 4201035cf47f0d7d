//! What a fit returns: a front of equations, one of them chosen.

mod equation;
mod finish;

pub use equation::Equation;
pub(crate) use finish::Finisher;

use crate::monitor::Stop;

/// The result of a fit.
#[derive(Clone, Debug)]
pub struct Model {
    pub front: Vec<Equation>,
    pub chosen: usize,
    pub stop: Stop,
    pub seconds: f64,
    pub nets: u64,
}
