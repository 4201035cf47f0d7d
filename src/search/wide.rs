//! Spends an accelerator on what costs the host little: several starts of each net, on more rows.

use itertools::Itertools;

use super::trainer::Trainee;
use super::tuning::plan::ROWS;
use super::tuning::restart::STEPS;
use super::tuning::wide::*;
use super::workloads::Workload;
use crate::data::Dataset;
use crate::engine::sparse::{Rows, Trained, batch_bytes, train};
use crate::engine::{Accelerator, Device, seconds_for};
use crate::net::Net;
use crate::objective::Scale;
use crate::runtime::{Chance, Deadline, EVEN};

pub struct WideTrainer<'a> {
    pub accelerator: &'a Accelerator,
    pub data: Dataset,
    pub scale: Scale,
}

impl WideTrainer<'_> {
    /// The best start of each net that was trained before the deadline, or `None` if the accelerator was dropped.
    pub fn train(
        &self,
        trainees: &[Trainee],
        steps: usize,
        chance: &mut Chance,
        deadline: Deadline,
    ) -> Option<Vec<Trained>> {
        let with_starts = |first: &Trainee| {
            let others = (1..STARTS).map(|_| Trainee::fresh(scattered(&first.net, chance))).collect_vec();
            [first.clone()].into_iter().chain(others).collect_vec()
        };
        let groups = trainees.iter().sorted_by_cached_key(|trainee| trainee.net.width()).map(with_starts).collect_vec();
        let widest = |groups: &[Vec<Trainee>]| groups.last().map_or(0, |group| group[0].net.width());
        let bytes = |groups: &[Vec<Trainee>]| batch_bytes(groups.len() * STARTS, widest(groups), self.data.rows());
        self.accelerator.in_batches(&groups, &bytes, &|groups, device| {
            if groups.is_empty() || deadline.reached().is_some() {
                return Vec::new();
            }
            let (nets, dampings): (Vec<_>, Vec<_>) =
                groups.iter().flatten().map(|start| (start.net.clone(), start.damping)).unzip();
            let trained = train(nets, &dampings, &Rows::on(device, self.scale.on(&self.data)), steps);
            deadline.monitor.count_training(trained.len(), steps, self.data.rows());
            let starts = trained.into_iter().chunks(STARTS);
            starts.into_iter().filter_map(|starts| starts.min_by(|a, b| a.loss.total_cmp(&b.loss))).collect()
        })
    }
}

/// Whether `device` trains a wide batch sooner than a core trains each of its nets once, on fewer rows.
pub fn pays(device: Device, data: &Dataset) -> bool {
    let seconds = |device, nets, rows| {
        let workload = Workload::new(data.head(rows), nets).on(device);
        seconds_for(|| _ = workload.train(STEPS))
    };
    seconds(device, USUAL_NETS * MORE_NETS * STARTS, ROWS * MORE_ROWS)
        < seconds(Device::CPU, USUAL_NETS, ROWS) * MORE_NETS as f64
}

/// The same structure from another start. The outer weights stay, since one step finds them anyway.
fn scattered(net: &Net, chance: &mut Chance) -> Net {
    let mut other = net.clone();
    other.for_each_term(&mut |term| {
        for exponent in term.exponents_mut().filter(|exponent| exponent.is_trained) {
            exponent.value += chance.between(-EXPONENT_SPREAD, EXPONENT_SPREAD);
        }
        for inner in term.factors.iter_mut().flat_map(|factor| &mut factor.block.terms) {
            if chance.happens(EVEN) {
                inner.weight *= chance.magnitude(WEIGHT_SPREAD.recip(), WEIGHT_SPREAD);
            }
        }
    });
    other
}
