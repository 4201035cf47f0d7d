use clap::ValueEnum;
use proptest::prelude::*;

use super::*;
use crate::data::Dataset;
use crate::engine::Device;
use crate::expr::samples::{names, points, read, seeded};
use crate::runtime::Chance;

const ROWS: usize = 40;

fn trainer<'a>(data: &Dataset, options: &'a LayeredOptions, seed: u64, steps: usize) -> Trainer<'a> {
    let mut trainer = Trainer::new(data, &[0, 1], options, 2, Device::CPU, Chance::new(seed, 0));
    (0..steps).for_each(|_| trainer.step());
    trainer
}

fn table(law: &str) -> Dataset {
    let columns = points(-1.0, 3.0, ROWS);
    let target = read(law).evaluate(&columns, ROWS);
    Dataset::new(names().into_iter().zip(columns), ("target", target)).unwrap()
}

#[test]
fn two_inputs_become_eight_outputs() {
    assert_eq!(LayeredOptions { layers: 1, ..LayeredOptions::default() }.width(2), 8);
}

#[test]
fn four_layers_train_without_overflow() {
    let (data, options) = (table("x*y + x**2"), LayeredOptions { layers: 4, ..LayeredOptions::default() });
    let losses = |steps| trainer(&data, &options, 0, steps).survivors().into_iter().map(|survivor| survivor.loss);
    for (before, after) in losses(0).zip(losses(300)) {
        assert!(after < before / 2.0, "the loss went from {before} to {after}");
    }
}

#[test]
fn gates_leave_a_far_smaller_equation_than_no_penalty() {
    let size = |penalty| {
        let (data, options) = (table("x*y"), LayeredOptions { penalty, ..LayeredOptions::default() });
        trainer(&data, &options, 0, 600).survivors().iter().map(|survivor| survivor.expr.size()).min().unwrap()
    };
    assert!(10 * size(Penalty::L0) < size(Penalty::None));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_extracted_equation_equals_the_output(
        layers in 1..=3usize,
        activations in proptest::sample::subsequence(Activation::value_variants(), 1..=3),
        penalty in proptest::sample::select(Penalty::value_variants()),
        (seed, steps) in (any::<u64>(), 0..30usize),
    ) {
        let (data, options) = (table("50 + 7*x*sin(y)"), LayeredOptions { layers, activations, penalty, ..LayeredOptions::default() });
        let trainer = trainer(&data, &options, seed, steps);
        let extracted = trainer.survivors().into_iter().flat_map(|survivor| survivor.expr.evaluate(data.columns(), ROWS));
        for (extracted, output) in extracted.zip(trainer.predictions()) {
            prop_assert!((extracted - output).abs() < 1e-6 * output.abs().max(1.0), "{extracted} is not {output}");
        }
    }
}
