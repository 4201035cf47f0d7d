//! A GPU beside its own host's CPU.

use std::time::Instant;

use gradlaw::workloads::{Device, Workers, Workload, fit_with, train_layered};
use gradlaw::{LayeredOptions, Options};

use crate::table::table;
use crate::unsolvable;

const ROWS: usize = 384;
const STEPS: usize = 6;
const LAYERED_STEPS: usize = 200;

pub fn run(device: Device) {
    let step = |device, nets| {
        let workload = Workload::new(table(ROWS, 4), nets).on(device);
        rate(nets * STEPS * ROWS, move || _ = workload.train(STEPS))
    };
    compare("training, in net-steps times rows, against one core", step(device, 8192), step(Device::CPU, 48));

    let search = |accelerator, threads| {
        let options = Options { threads, seconds: 10.0, ..Options::default() };
        let (model, row_steps) = fit_with(accelerator, &unsolvable(), &options).unwrap();
        row_steps as f64 / model.run().seconds
    };
    let wide = search(Some(device), 0);
    compare("whole search, in the same, against one core", wide, search(None, 1));
    compare("whole search, against all cores", wide, search(None, 0));

    let layered = |device, starts| {
        let options = LayeredOptions { starts, ..LayeredOptions::default() };
        rate(starts * LAYERED_STEPS, || _ = train_layered(device, &table(80, 2), &options, LAYERED_STEPS))
    };
    compare("layered, in net-steps, against one core", layered(device, 1024), layered(Device::CPU, 8));
}

/// The `amount` a second that `work` does on one thread, at the best of three runs.
fn rate(amount: usize, work: impl Fn() + Send) -> f64 {
    let time = move || {
        let start = Instant::now();
        work();
        amount as f64 / start.elapsed().as_secs_f64()
    };
    Workers::new(1).unwrap().run(move || (0..3).map(|_| time()).fold(0.0, f64::max))
}

fn compare(measure: &str, gpu: f64, cpu: f64) {
    println!("{measure}: {gpu:.2e} and {cpu:.2e} a second, {:.1} times", gpu / cpu);
}
