//! The values that a network should predict, and its residuals from them.

use tch::Tensor;

use crate::engine::Device;
use crate::objective::Scale;

pub struct Target {
    scale: Scale,
    /// `[rows]`, on the scale of the residuals.
    goal: Tensor,
    /// `[rows]`: what each residual is multiplied by.
    root_weights: Option<Tensor>,
}

impl Target {
    pub fn new(values: &[f64], root_weights: Option<&[f64]>, scale: Scale, device: Device) -> Self {
        let goal = rescale(&device.values(values), scale).0;
        Self { scale, goal, root_weights: root_weights.map(|root_weights| device.values(root_weights)) }
    }

    /// The residuals of `predicted` `[nets, rows]`, and how fast each falls as its prediction rises.
    pub fn residuals(&self, predicted: &Tensor) -> (Tensor, Tensor) {
        let (rescaled, slope) = rescale(predicted, self.scale);
        let residuals = &self.goal - rescaled;
        match &self.root_weights {
            Some(root_weights) => (residuals * root_weights, slope * root_weights),
            None => (residuals, slope),
        }
    }
}

/// [`Scale::apply`] and its derivative. libtorch's own `asinh` is three times slower than this.
fn rescale(values: &Tensor, scale: Scale) -> (Tensor, Tensor) {
    match scale {
        Scale::Absolute { unit } => (values / unit, values.full_like(1.0 / unit)),
        Scale::Relative { knee } => {
            let ratio = values * (1.0 / knee);
            let square = &ratio * &ratio + 1.0;
            let mut slope = square.rsqrt();
            let asinh = ratio.abs().addcmul_(&square, &slope).log_().copysign_(&ratio);
            slope *= 1.0 / knee;
            (asinh, slope)
        }
    }
}
