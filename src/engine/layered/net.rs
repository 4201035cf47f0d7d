//! The layered network's parameters and its forward pass.

use std::ops::Range;

use itertools::Itertools;
use tch::{Kind, Tensor};

use super::{Activation, LayeredOptions};

/// Keeps the batch normalisation of a constant unit finite.
const EPSILON: f64 = 1e-5;
/// What a weight's penalty rises by for each activation in the unit that it reads, so that
/// `sin(sin(x))` does not stand in for `x`.
const PRICE_OF_ACTIVATION: f64 = 0.5;

/// Where each part of the network finds its parameters.
pub struct Architecture {
    pub activations: Vec<Activation>,
    pub layers: Vec<Layer>,
    /// The last weighted sum, among the weights.
    pub output: Range<usize>,
    /// For each weight, what its being used costs.
    pub prices: Vec<f64>,
    /// The number of batch-normalised units, each with a gain and a bias.
    pub units: usize,
}

pub struct Layer {
    /// Among the weights.
    pub sum: Range<usize>,
    pub product: Range<usize>,
    /// Among the units: the activations of the inputs, and then the sum and the product.
    pub activated: Range<usize>,
    pub combined: Range<usize>,
}

/// All `[count, starts]`.
pub struct Parameters {
    /// Already multiplied by their gates.
    pub weights: Tensor,
    pub gains: Tensor,
    pub biases: Tensor,
    pub offset: Tensor,
}

/// Normalises `[units, starts, rows]`, given those units' gains and biases.
pub type Normalise<'a> = &'a mut dyn FnMut(&Tensor, Tensor, Tensor) -> Tensor;

impl Architecture {
    pub fn new(inputs: usize, options: &LayeredOptions) -> Self {
        let (mut layers, mut prices, mut units) = (Vec::new(), Vec::new(), 0);
        let mut unit_prices = vec![1.0; inputs];
        let mut add_weights = |unit_prices: &[f64]| {
            prices.extend_from_slice(unit_prices);
            prices.len() - unit_prices.len()..prices.len()
        };
        for _ in 0..options.layers {
            let surcharges = options
                .activations
                .iter()
                .map(|&activation| PRICE_OF_ACTIVATION * f64::from(activation != Activation::Identity));
            unit_prices =
                surcharges.cartesian_product(&unit_prices).map(|(surcharge, price)| price + surcharge).collect();
            let activated = units..units + unit_prices.len();
            units = activated.end + 2;
            layers.push(Layer {
                sum: add_weights(&unit_prices),
                product: add_weights(&unit_prices),
                combined: activated.end..units,
                activated,
            });
            unit_prices.extend([1.0; 2]);
        }
        Self { activations: options.activations.clone(), layers, output: add_weights(&unit_prices), prices, units }
    }

    /// From `inputs` `[columns, starts, rows]` to `[starts, rows]`.
    pub fn forward(&self, inputs: &Tensor, parameters: &Parameters, normalise: Normalise) -> Tensor {
        let part = |all: &Tensor, range: &Range<usize>| all.narrow(0, range.start as i64, range.len() as i64);
        let weighted = |units: &Tensor, range| units * part(&parameters.weights, range).unsqueeze(2);
        let mut normalised =
            |units: Tensor, range| normalise(&units, part(&parameters.gains, range), part(&parameters.biases, range));
        let mut units = inputs.shallow_clone();
        for layer in &self.layers {
            let activated = self.activations.iter().map(|activation| activation.apply(&units)).collect_vec();
            let activated = normalised(Tensor::cat(&activated, 0), &layer.activated);
            let sum = weighted(&activated, &layer.sum).sum_dim_intlist(0, true, Kind::Double);
            // A weight of zero gives the factor one, and still has a gradient.
            let product = (weighted(&activated, &layer.product) + 1.0).prod_dim_int(0, true, Kind::Double);
            units = Tensor::cat(&[activated, normalised(Tensor::cat(&[sum, product], 0), &layer.combined)], 0);
        }
        weighted(&units, &self.output).sum_dim_intlist(0, false, Kind::Double) + parameters.offset.view([-1, 1])
    }
}

/// Batch normalisation by libtorch's fused kernel, with each start's units as channels of their own.
pub fn batch_norm(units: &Tensor, gains: Tensor, biases: Tensor) -> Tensor {
    let (shape, flat) = (units.size(), |tensor: Tensor| Some(tensor.reshape([-1])));
    units
        .view([1, -1, shape[2]])
        .batch_norm(flat(gains), flat(biases), None, None, true, 0.0, EPSILON, false)
        .view(shape.as_slice())
}

/// The same normalisation as `scale * units + shift`, both `[units, starts]`.
pub fn as_affine(units: &Tensor, gains: Tensor, biases: Tensor) -> (Tensor, Tensor) {
    let (variance, mean) = units.var_mean_dim(2, false, false);
    let scale = gains * (variance + EPSILON).rsqrt();
    let shift = biases - mean * &scale;
    (scale, shift)
}

impl Activation {
    fn apply(self, x: &Tensor) -> Tensor {
        match self {
            Self::Identity => x.shallow_clone(),
            Self::Square => x * x,
            Self::Sin => x.sin(),
            Self::Tanh => x.tanh(),
            Self::Exp => x.exp(),
        }
    }
}
