//! A sample of the data on a device, in the form that nets read.

use tch::Tensor;

use super::target::Target;
use crate::engine::Device;
use crate::objective::Objective;

/// Stands in for zero, whose logarithm is infinite. Its square is still a normal number.
const NEARLY_ZERO: f64 = 1e-150;
/// Nets times rows in one batch. On a Zen 3 core, fewer spend their time on libtorch's overhead for
/// each call, and more gain nothing and leave idle threads nothing to take.
const BATCH_AREA: usize = 10_240;

pub struct Rows {
    pub(super) device: Device,
    /// `[columns, rows]`: log|x|.
    pub(super) logs: Tensor,
    /// `[columns, rows]`: one where x is negative, else zero. Absent if it never is.
    pub(super) negative: Option<Tensor>,
    pub(super) target: Target,
    count: usize,
    /// The loss of the best constant.
    pub(super) spread: f64,
}

// SAFETY: the tensors are never written after `new`, and libtorch lets threads read one at once.
unsafe impl Sync for Rows {}

impl Rows {
    pub fn new(objective: Objective) -> Self {
        Self::on(Device::CPU, objective)
    }

    pub fn on(device: Device, objective: Objective) -> Self {
        let data = objective.data;
        let shape = [data.columns().len() as i64, data.rows() as i64];
        let values = data.columns().concat();
        let is_signed = values.iter().any(|&value| value < 0.0);
        let values = device.values(&values).view(shape);
        Self {
            device,
            logs: values.abs().clamp_min_(NEARLY_ZERO).log_(),
            negative: is_signed.then(|| values.lt(0.0).to_kind(values.kind())),
            target: Target::new(objective, device),
            count: data.rows(),
            spread: objective.spread(),
        }
    }

    /// How many nets one core should run at a time.
    pub fn nets_per_batch(&self) -> usize {
        (BATCH_AREA / self.count).max(1)
    }

    pub fn count(&self) -> usize {
        self.count
    }
}
