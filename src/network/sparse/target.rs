//! The values that a network should predict, and its residuals from them.

use tch::Tensor;

use crate::network::Device;
use crate::noise::Scale;

pub struct Target {
    scale: Scale,
    /// `[rows]`, on the scale of the residuals.
    goal: Tensor,
    /// `[rows]`: what each residual is multiplied by.
    trust: Option<Tensor>,
}

impl Target {
    pub fn new(values: &[f64], trust: Option<&[f64]>, scale: Scale, device: Device) -> Self {
        let goal = rescale(&device.values(values), scale).0;
        Self { scale, goal, trust: trust.map(|trust| device.values(trust)) }
    }

    /// The residuals of `predicted` `[nets, rows]`, and how fast each falls as its prediction rises.
    pub fn residuals(&self, predicted: &Tensor) -> (Tensor, Tensor) {
        let (rescaled, slope) = rescale(predicted, self.scale);
        let residuals = &self.goal - rescaled;
        match &self.trust {
            Some(trust) => (residuals * trust, slope * trust),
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
