//! The functions of one argument that laws are made of.

use super::Vocabulary;
use crate::net::Activation::*;
use crate::net::{Exponent, Net, Term};
use crate::runtime::{EVEN, SELDOM, SOMETIMES};
use crate::search::seeds::PowerLaw;
use crate::search::tuning::shapes::*;

/// How often a shape is tried as a factor, how often as a divisor, and the shape of `u`.
type Shape = (f64, f64, fn(Term) -> Term);

const SHAPES: &[Shape] = &[
    // Waves
    (4.0, 0.7, |u| u.apply(Sin)),
    (4.0, 0.3, |u| u.apply(Cos)),
    (0.8, 0.5, |u| u.apply(Sin).pow(2.0)),
    (1.0, 0.0, |u| (u.clone().apply(Sin) * u.pow(-1.0)).pow(2.0)),
    // Decays and peaks
    (3.0, 0.3, |u| (u * -1.0).apply(Exp)),
    (1.5, 0.0, gaussian),
    (0.8, 0.0, |u| (u.raised(Exponent::trained(1.5)) * -1.0).apply(Exp)),
    (0.2, 0.6, |u| u.apply(Cosh)),
    // Onsets and saturations
    (0.7, 1.5, |u| u.apply(Expm1)),
    (0.3, 0.1, |u| u.apply(Sinh)),
    (1.8, 1.0, |u| (u * -1.0).apply(Expm1) * -1.0),
    (0.5, 0.0, |u| (u.raised(Exponent::trained(2.0)) * -1.0).apply(Expm1) * -1.0),
    (0.2, 0.7, |u| u.apply(Exp) + 1.0),
    (1.5, 0.3, |u| u.apply(Tanh)),
    (0.4, 0.0, |u| u.apply(Atan)),
    (0.4, 0.0, |u| (u * 0.3).apply(Asin)),
    (0.7, 0.3, |u| u.apply(Log)),
    (1.2, 0.3, |u| u.apply(Log1p)),
    // Corrections that start from one
    (1.0, 2.0, |u| u + 1.0),
    (0.4, 0.6, |u| u * -0.3 + 1.0),
    (0.4, 0.8, |u| u.pow(2.0) + 1.0),
    (0.5, 0.5, |u| (u + 1.0).pow(0.5)),
    (0.5, 0.5, |u| (u.pow(2.0) + 1.0).pow(0.5)),
    (0.3, 0.3, |u| (u.pow(2.0) * -0.2 + 1.0).pow(0.5)),
    (0.0, 0.6, |u| u.raised(Exponent::trained(2.0)) + 1.0),
    (0.0, 0.6, |u| u.raised(Exponent::trained(-2.0)) + 1.0),
    (0.0, 0.8, |u| (u.raised(Exponent::trained(1.5)) + 1.0).raised(Exponent::trained(0.7))),
    (0.5, 0.0, |u| u.clone().apply(Tanh) * u.pow(-1.0)),
    (0.6, 0.3, |u| (u.clone() * -1.0).apply(Expm1) * u.pow(-1.0) * -1.0),
    (0.0, 0.5, |u| u.clone().apply(Expm1) * u.pow(-1.0)),
];

pub fn gaussian(u: Term) -> Term {
    (u.pow(2.0) * -0.5).apply(Exp)
}

pub fn lorentzian(u: Term) -> Term {
    (u.pow(2.0) + 1.0).pow(-1.0)
}

pub fn logistic(u: Term) -> Term {
    (u.apply(Exp) + 1.0).pow(-1.0)
}

impl Vocabulary<'_> {
    /// A random function of `u`.
    pub fn shape(&mut self, u: Term) -> Term {
        let &(above, below, shape) = self.chance.weighted(SHAPES, |(above, below, _)| above + below);
        let shaped = shape(u).pow(if self.chance.happens(above / (above + below)) { 1.0 } else { -1.0 });
        if self.chance.happens(SELDOM) { self.bent(shaped) } else { shaped }
    }

    /// The term to a random power, which is trained.
    pub fn bent(&mut self, term: Term) -> Term {
        term.raised(Exponent::trained(self.chance.magnitude(0.25, 4.0)))
    }

    /// Every shape of one argument that `known` has found, times a free product of powers. A series
    /// gives the argument away, but no small step leads from it to the function that it stands for.
    pub fn sweep(&mut self, known: &Net, power_law: &PowerLaw) -> Vec<Net> {
        let Some(root) = (0..4).find_map(|_| self.root_in(known).filter(|root| !root.is_constant())) else {
            return Vec::new();
        };
        let u = root.with_weight(self.chance.magnitude(0.4, 2.0)).pow(self.chance.pick(&[1.0, 1.0, 0.5]));
        let forms = SHAPES.iter().flat_map(|&(above, below, shape)| [(above, 1.0, shape), (below, -1.0, shape)]);
        let is_trained = self.chance.happens(SOMETIMES);
        let factors = forms
            .filter(|&(weight, ..)| weight > 0.0)
            .map(|(_, value, shape)| levelled(shape, &u).raised(Exponent { value, is_trained }));
        let has_baseline = known.terms.iter().any(Term::is_constant) && self.chance.happens(EVEN);
        let baseline = has_baseline.then(|| Term::constant(SMALL_BASELINE));
        factors
            .map(|factor| Net::sum([power_law.product.clone() * factor].into_iter().chain(baseline.clone())))
            .collect()
    }
}

/// The shape of `u` over the power that it resembles at a typical row, where every column is one. A fitted
/// product of powers still fits when it is multiplied by that.
fn levelled(shape: fn(Term) -> Term, u: &Term) -> Term {
    const STEP: f64 = 1.2;
    let curve = Net::from(shape(Term::column(0) * u.weight)).extract(&[1.0], &[false]);
    let values = curve.evaluate(&[[1.0 / STEP, 1.0, STEP]], 3);
    let slope = (values[2] / values[0]).ln() / (2.0 * STEP.ln());
    let tangent = u.monomial().with_weight(1.0).raised(Exponent::trained(-slope)) * values[1].recip();
    if slope.is_finite() { shape(u.clone()) * tangent } else { shape(u.clone()) }
}
