//! Tests of the library and the command from outside, in one program so that libtorch links once.

mod architecture;
mod awkward;
mod command;
mod constants;
mod export;
mod groups;
mod intervals;
mod knowledge;
mod laws;
mod recovery;
mod saved;
mod tables;
mod verdicts;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gradlaw::{Dataset, Model, Options};
use rand::prelude::*;
use rand_pcg::Pcg64;

/// A table of a law, whose columns are spread evenly over their ranges.
fn table<const N: usize>(rows: usize, columns: [(&str, f64, f64); N], law: impl Fn([f64; N]) -> f64) -> Dataset {
    noisy_table(rows, columns, 0.0, 0, law)
}

/// The same, with Gaussian noise of this standard deviation on the target.
fn noisy_table<const N: usize>(
    rows: usize,
    columns: [(&str, f64, f64); N],
    noise: f64,
    seed: u64,
    law: impl Fn([f64; N]) -> f64,
) -> Dataset {
    let mut rng = Pcg64::seed_from_u64(seed);
    let points: Vec<_> = (0..rows).map(|_| columns.map(|(_, low, high)| rng.random_range(low..high))).collect();
    let mut gaussian = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
    let target = points.iter().map(|&point| law(point) + noise * gaussian()).collect();
    let inputs =
        columns.iter().enumerate().map(|(k, &(name, ..))| (name, points.iter().map(|point| point[k]).collect()));
    Dataset::new(inputs, ("target", target)).unwrap()
}

fn rounded(values: &[f64], digits: usize) -> Vec<f64> {
    values.iter().map(|x| format!("{x:.*e}", digits - 1).parse().unwrap()).collect()
}

/// With so much time that work alone ends a fit, on any machine.
fn patient() -> Options {
    Options { seconds: 3600.0, patience: Some(1.0), ..Options::default() }
}

fn fit(data: &Dataset) -> Model {
    gradlaw::fit(data, &patient()).unwrap()
}

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn gradlaw(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gradlaw"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments);
    command
}

/// The standard output of a command that must succeed.
fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap().trim_end().to_owned()
}

/// The message of a command that must be refused, and must print nothing else.
fn refusal(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{command:?} ended with {status}");
    String::from_utf8(stderr).unwrap()
}

/// The model of a table in `tests/cases`.
fn fit_case(name: &str, options: &[&str]) -> Model {
    let mut command =
        gradlaw(&["fit", &format!("tests/cases/{name}.csv"), "--seconds=3600", "--patience=1", "--format=json"]);
    Model::from_json(&printed(command.args(options))).unwrap()
}

fn fit_form(data: &Dataset, form: &str) -> Model {
    gradlaw::fit(data, &Options { form: Some(form.to_owned()), threads: 1, ..patient() }).unwrap()
}

/// A table of one input `x`, with Gaussian noise of this standard deviation on the target.
fn curve(x: impl IntoIterator<Item = f64>, noise: f64, seed: u64, law: impl Fn(f64) -> f64) -> Dataset {
    let x: Vec<_> = x.into_iter().collect();
    let errors = noisy_table(x.len(), [("x", 0.0, 1.0)], noise, seed, |_| 0.0);
    let target = x.iter().zip(errors.target()).map(|(&x, error)| law(x) + error).collect();
    Dataset::new([("x", x)], ("target", target)).unwrap()
}

fn fit_quickly(data: &Dataset) -> Model {
    gradlaw::fit(data, &Options { patience: Some(0.02), ..patient() }).unwrap()
}
