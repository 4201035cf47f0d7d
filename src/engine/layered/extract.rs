//! Writes one start of a layered network out as an expression, in which each neuron occurs once.

use std::ops::Range;

use itertools::Itertools;

use super::Activation;
use super::net::Architecture;
use crate::expr::{Expr, Function};

/// One start's numbers, with its batch normalisations frozen as `scale * unit + shift`.
pub struct Frozen {
    pub weights: Vec<f64>,
    pub scales: Vec<f64>,
    pub shifts: Vec<f64>,
    pub offset: f64,
}

/// `scale * core + shift`. A chain of normalisations stays one such map.
#[derive(Clone)]
pub struct Neuron {
    pub core: Expr,
    pub scale: f64,
    pub shift: f64,
}

impl Neuron {
    fn of(core: Expr) -> Self {
        Self { core, scale: 1.0, shift: 0.0 }
    }

    fn mapped(&self, scale: f64, shift: f64) -> Self {
        Self { core: self.core.clone(), scale: self.scale * scale, shift: self.shift * scale + shift }
    }

    fn expr(&self) -> Expr {
        self.core.clone() * self.scale + self.shift
    }

    fn activated(&self, activation: Activation) -> Self {
        match activation {
            Activation::Identity => self.clone(),
            Activation::Square => Self::of(self.expr().pow(2)),
            Activation::Sin => Self::of(self.expr().call(Function::Sin)),
            Activation::Tanh => Self::of(self.expr().call(Function::Tanh)),
            Activation::Exp => Self::of(self.expr().call(Function::Exp)),
        }
    }
}

impl Architecture {
    /// The output times `scale` plus `shift`. Neurons that no weight reaches drop out.
    pub fn extract(&self, frozen: &Frozen, inputs: &[Neuron], scale: f64, shift: f64) -> Expr {
        let normalised = |neurons: Vec<Neuron>, range: &Range<usize>| {
            neurons
                .iter()
                .zip(range.clone())
                .map(|(neuron, k)| neuron.mapped(frozen.scales[k], frozen.shifts[k]))
                .collect_vec()
        };
        let weighted = |neurons: &[Neuron], range: &Range<usize>, scale: f64, shift: f64| {
            neurons
                .iter()
                .zip(&frozen.weights[range.clone()])
                .map(|(neuron, weight)| neuron.mapped(weight * scale, shift).expr())
                .collect_vec()
        };
        let mut neurons = inputs.to_vec();
        for layer in &self.layers {
            let activated = self
                .activations
                .iter()
                .cartesian_product(&neurons)
                .map(|(&activation, neuron)| neuron.activated(activation));
            neurons = normalised(activated.collect(), &layer.activated);
            let sum = weighted(&neurons, &layer.sum, 1.0, 0.0).into_iter().sum();
            let product = weighted(&neurons, &layer.product, 1.0, 1.0).into_iter().product();
            neurons.extend(normalised(vec![Neuron::of(sum), Neuron::of(product)], &layer.combined));
        }
        weighted(&neurons, &self.output, scale, 0.0).into_iter().sum::<Expr>() + (frozen.offset * scale + shift)
    }
}
