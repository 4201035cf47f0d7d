//! The tests that need a GPU, which report that they were skipped without one. `tests/cuda/run` starts them.
//!
//! `--bench` adds the benchmark. With `--stand-in` the CPU plays the GPU, to try this program itself.

mod benchmark;
#[path = "../../benches/common/table.rs"]
mod table;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::atomic::Ordering::Relaxed;

use gradlaw::workloads::{BATCHES, Device, Workload, fit_with, gpu, train_layered};
use gradlaw::{Dataset, DeviceChoice, LayeredOptions, Method, Options, Stop};
use table::table;

/// Starts the GPU.
type Start<'a> = &'a dyn Fn() -> Device;
type Test = (&'static str, fn(Start));

const TOLERANCE: f64 = 1e-9;
const TESTS: &[Test] = &[
    ("losses and Jacobians equal the CPU's", losses_and_jacobians_agree),
    ("the layered network's losses equal the CPU's", layered_losses_agree),
    ("the wide search finds a law", the_wide_search_finds_a_law),
    ("the layered method finds a law", the_layered_method_finds_a_law),
    ("a search goes on in little memory", a_search_goes_on_in_little_memory),
    ("a full card is dropped", a_full_card_is_dropped),
    ("auto starts the GPU late, and not for an easy law", auto_starts_late),
];

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_given = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let device = || if is_given("--stand-in") { Ok(Device::CPU) } else { gpu() };
    if let Some((_, test)) = TESTS.iter().find(|(name, _)| is_given(name)) {
        test(&|| device().unwrap());
        return ExitCode::SUCCESS;
    }
    if let Err(reason) = device() {
        let has_gpu = Path::new("/dev/nvidiactl").exists() && is_given("--bench");
        println!("{} CUDA tests were skipped. {reason}", TESTS.len());
        return ExitCode::from(u8::from(has_gpu));
    }
    // Each in a process of its own, where CUDA has not started and holds no memory.
    let passes = |&(name, _): &Test| {
        let status = Command::new(std::env::current_exe().unwrap()).args(&arguments).arg(name).status().unwrap();
        println!("test {name} ... {}", if status.success() { "ok" } else { "FAILED" });
        status.success()
    };
    let failures = TESTS.iter().filter(|test| !passes(test)).count();
    if is_given("--bench") {
        benchmark::run(device().unwrap());
    }
    ExitCode::from(u8::from(failures > 0))
}

fn was_accelerated() -> bool {
    BATCHES.load(Relaxed) > 0
}

fn with_law(law: impl Fn(f64, f64) -> f64) -> Dataset {
    let inputs = table(2000, 2);
    let target = inputs.columns()[0].iter().zip(&inputs.columns()[1]).map(|(&a, &b)| law(a, b)).collect();
    Dataset::new(inputs.names().iter().zip(inputs.columns().to_vec()), ("y", target)).unwrap()
}

/// No net is exact on it, so a search uses all its time.
fn unsolvable() -> Dataset {
    with_law(|a, b| a.max(b).powf(a.min(b)))
}

fn losses_and_jacobians_agree(start: Start) {
    let device = start();
    let workload = Workload::new(table(128, 4), 2000);
    let (wanted, mut compared) = (workload.products(), 0);
    for (wanted, found) in wanted.iter().zip(workload.on(device).products()) {
        let side = wanted.len().isqrt();
        // A saturated activation leaves a derivative that is all rounding error.
        let least = 1e-4 * wanted.iter().fold(0.0, |most: f64, entry| most.max(*entry)).sqrt();
        let length = |row: usize| wanted[row * (side + 1)].sqrt().max(least);
        // A wave of a huge argument turns the last bit of that into any value at all.
        if wanted.iter().all(|entry| entry.abs() < 1e8) {
            compared += 1;
            for (place, (wanted, found)) in wanted.iter().zip(found).enumerate() {
                assert!(
                    (wanted - found).abs() <= TOLERANCE * length(place / side) * length(place % side),
                    "{found} for {wanted}"
                );
            }
        }
    }
    assert!(compared > 1000, "only {compared} nets had values");
}

fn layered_losses_agree(start: Start) {
    let device = start();
    let [wanted, found] =
        [Device::CPU, device].map(|device| train_layered(device, &table(80, 2), &LayeredOptions::default(), 0));
    wanted
        .iter()
        .zip(found)
        .for_each(|(wanted, found)| assert!((wanted - found).abs() <= TOLERANCE * wanted, "{found} for {wanted}"));
}

fn the_wide_search_finds_a_law(start: Start) {
    let device = start();
    let data = with_law(|a, b| 2.3 * (-0.7 * a).exp() * (3.1 * a + b).cos() + b.sqrt());
    let (model, _) =
        fit_with(Some(device), &data, &Options { threads: 2, seconds: 120.0, ..Options::default() }).unwrap();
    assert!(model.run().stop == Stop::Exact && was_accelerated(), "{model}");
}

fn the_layered_method_finds_a_law(start: Start) {
    let device = start();
    let layered = LayeredOptions { layers: 1, starts: 256, ..LayeredOptions::default() };
    let options = Options { method: Method::Layered, layered, seconds: 120.0, ..Options::default() };
    let (model, _) = fit_with(Some(device), &with_law(|a, b| 3.0 * a * b + 2.0), &options).unwrap();
    assert_eq!(model.equation().to_string(), "3*a*b + 2");
    assert!(was_accelerated());
}

/// All the card's memory, in pieces of this size.
fn take_memory(device: Device, bytes: i64) -> Vec<tch::Tensor> {
    let take = || tch::Tensor::f_empty([bytes], (tch::Kind::Uint8, tch::Device::Cuda(0))).ok();
    std::iter::from_fn(|| take().filter(|_| device != Device::CPU)).collect()
}

fn fit_unsolvable(device: Device) -> gradlaw::Model {
    let (model, _) = fit_with(Some(device), &unsolvable(), &Options { seconds: 4.0, ..Options::default() }).unwrap();
    assert!(model.equation().r2() > 0.99, "{model}");
    model
}

fn a_search_goes_on_in_little_memory(start: Start) {
    let device = start();
    let mut taken = take_memory(device, 1 << 27);
    taken.truncate(taken.len().saturating_sub(2));
    fit_unsolvable(device);
}

fn a_full_card_is_dropped(start: Start) {
    let device = start();
    let _taken = [1 << 27, 1 << 21].map(|bytes| take_memory(device, bytes));
    let model = fit_unsolvable(device);
    assert_eq!(model.run().gpu_failure.is_some(), device != Device::CPU, "{model}");
}

fn auto_starts_late(start: Start) {
    let options = Options { device: DeviceChoice::Auto, seconds: 10.0, ..Options::default() };
    gradlaw::fit(&with_law(|a, b| a * b), &options).unwrap();
    let libraries = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(!libraries.contains("libtorch_cuda"), "an easy law waited for CUDA");
    gradlaw::fit(&unsolvable(), &options).unwrap();
    assert_eq!(was_accelerated(), start() != Device::CPU);
}
