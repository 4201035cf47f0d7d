//! The [`Objective`] on a device.

use tch::Tensor;

use crate::engine::Device;
use crate::objective::{Objective, Scale};

pub struct Target {
    scale: Scale,
    /// `[rows]`, on the scale of the residuals.
    goal: Tensor,
    /// `[rows]`: what each residual is multiplied by.
    root_weights: Option<Tensor>,
}

impl Target {
    pub fn new(Objective { data, scale }: Objective, device: Device) -> Self {
        let goal = rescale(&device.values(data.target()), scale).0;
        Self { scale, goal, root_weights: data.root_weights().map(|roots| device.values(roots)) }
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

#[cfg(test)]
mod tests {
    use itertools::izip;

    use super::*;
    use crate::data::Dataset;
    use crate::engine::device::to_host;

    #[test]
    fn agrees_with_the_objective_on_every_scale() {
        let data = Dataset::new([("x", vec![0.0; 3])], ("y", vec![-40.0, 0.1, 7.0])).unwrap();
        let (data, predicted) = (data.with_weights(&[0.5, 2.0, 9.0]).unwrap(), [-35.0, -0.2, 7.5]);
        for objective in [Scale::Absolute { unit: 3.0 }, Scale::Relative { knee: 0.7 }].map(|scale| scale.on(&data)) {
            let (residuals, slopes) = Target::new(objective, Device::CPU).residuals(&Device::CPU.values(&predicted));
            let found = [to_host::<f64>(&residuals), to_host(&slopes)].concat();
            let wanted = [objective.residuals(&predicted), objective.slopes(&predicted)].concat();
            assert!(izip!(&found, &wanted).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?} for {wanted:?}");
        }
    }
}
