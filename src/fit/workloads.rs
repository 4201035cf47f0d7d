//! What the benches and the CUDA tests need from inside the crate. Not part of the API.

use crate::algebra::{NAIVE_BUDGET, expand_fully, simplify_or_expand};
use crate::data::Dataset;
use crate::engine::Hardware;
use crate::engine::layered::Trainer;
pub use crate::engine::{BATCHES, Device, Workers};
use crate::expr::{Expr, parse};
use crate::model::Model;
use crate::problem::{Allowed, DeviceChoice, LayeredOptions, Options};
use crate::runtime::{Chance, Error, Monitor};
pub use crate::score::learn_prior;
pub use crate::search::workloads::Workload;

/// The first GPU, or why it cannot be used.
pub fn gpu() -> Result<Device, Error> {
    Ok(Hardware::new(DeviceChoice::Cuda)?.accelerator().expect("CUDA has started").device)
}

/// A fit whose wide batches go to `accelerator`, which may be the CPU, and its steps of training times their rows.
pub fn fit_with(accelerator: Option<Device>, data: &Dataset, options: &Options) -> Result<(Model, u64), Error> {
    let (hardware, monitor) = (
        || accelerator.map_or(Hardware::new(DeviceChoice::Cpu), |device| Ok(Hardware::with(device))),
        Monitor::default(),
    );
    Ok((crate::fit::fit_on(hardware, data, options, &monitor)?, monitor.row_steps()))
}

/// Trains a batch of layered networks for `steps`, and returns their losses.
pub fn train_layered(device: Device, data: &Dataset, options: &LayeredOptions, steps: usize) -> Vec<f64> {
    trained(device, data, options, options.starts, steps).survivors().iter().map(|survivor| survivor.loss).collect()
}

fn trained<'a>(
    device: Device,
    data: &Dataset,
    options: &'a LayeredOptions,
    starts: usize,
    steps: usize,
) -> Trainer<'a> {
    let columns: Vec<_> = (0..data.columns().len()).collect();
    let mut trainer = Trainer::new(data, &columns, options, starts, device, Chance::new(0, 0));
    (0..steps).for_each(|_| trainer.step());
    trainer
}

/// An expression before simplification. A deep network's has no text of a sane length.
pub struct Unsimplified(Expr);

impl Unsimplified {
    /// From sympy's syntax.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Ok(Self(parse(text, &mut Vec::new())?))
    }

    /// A layered network after this many steps of training.
    pub fn layered(data: &Dataset, options: &LayeredOptions, steps: usize) -> Self {
        Self(trained(Device::CPU, data, options, 1, steps).survivors().remove(0).expr)
    }

    /// Its size as a tree.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// The size of the e-graph's result.
    pub fn by_e_graph(&self) -> usize {
        simplify_or_expand(&self.0, &Allowed::default()).size()
    }

    /// The size of the naive simplifier's result, unless it gives up.
    pub fn naively(&self) -> Option<usize> {
        expand_fully(&self.0, NAIVE_BUDGET).map(|expr| expr.size())
    }
}
