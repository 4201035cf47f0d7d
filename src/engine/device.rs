//! Where tensors live.

use tch::{Kind, Tensor};

/// A processor that holds tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(pub(super) tch::Device);

impl Device {
    /// The host's own processor.
    pub const CPU: Self = Self(tch::Device::Cpu);

    pub(super) fn values(self, values: &[f64]) -> Tensor {
        self.upload(Tensor::from_slice(values))
    }

    pub(super) fn indices(self, indices: impl IntoIterator<Item = usize>) -> Tensor {
        let indices: Vec<_> = indices.into_iter().map(|index| index as i64).collect();
        self.upload(Tensor::from_slice(&indices))
    }

    /// Does not wait for the kernels of other threads. CUDA has read pageable memory when its call returns.
    fn upload(self, tensor: Tensor) -> Tensor {
        if self == Self::CPU { tensor } else { tensor.to_device_(self.0, tensor.kind(), true, false) }
    }

    pub(super) fn empty(self, shape: &[i64]) -> Tensor {
        Tensor::empty(shape, (Kind::Double, self.0))
    }

    pub(super) fn zeros(self, shape: &[i64]) -> Tensor {
        Tensor::zeros(shape, (Kind::Double, self.0))
    }
}

/// A tensor's elements, in row-major order.
pub(super) fn to_host<T: tch::kind::Element + Copy>(tensor: &Tensor) -> Vec<T> {
    let mut values = vec![T::ZERO; tensor.numel()];
    tensor.copy_data(&mut values, tensor.numel());
    values
}
