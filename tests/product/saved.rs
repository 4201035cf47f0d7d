//! Saved models.

use gradlaw::{Error, Language, Model};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::{gradlaw, printed, refusal};

const FORMAT_1: &str = include_str!("../fixtures/format_1.json");

#[test]
fn a_model_of_format_1_opens_whole() {
    let model = Model::from_json(FORMAT_1).unwrap();
    let [mut stored, written] = [FORMAT_1, &model.to_json()].map(|json| serde_json::from_str::<Value>(json).unwrap());
    // Keys that the file lacks take their defaults.
    stored["format"] = 2.into();
    stored["weighed_by_rounding"] = false.into();
    stored["options"]["patience"] = Value::Null;
    stored["gpu_failure"] = Value::Null;
    let add_keys = |equation: &mut Value| {
        (equation["named_equation"], equation["flaw"]) = (Value::Null, Value::Null);
        equation["constants"].as_array_mut().unwrap().iter_mut().for_each(|constant| constant["exact"] = Value::Null);
    };
    add_keys(&mut stored);
    stored["front"].as_array_mut().unwrap().iter_mut().for_each(add_keys);
    assert_eq!(stored, written);
    assert_eq!(model.equation().export(Language::Sympy), "0.92*mass/volume");
    assert_eq!(model.equation().predict(&[[4.0], [2.0]]).unwrap(), [1.84]);
}

#[test]
fn a_model_of_format_2_opens_whole() {
    let stored = include_str!("../fixtures/format_2.json");
    let model = Model::from_json(stored).unwrap();
    assert_eq!(model.to_json(), stored.trim_end());
    assert!(
        model.to_string().contains("c3 = 0.50 ± 0.10, taken as 1/2") && model.to_string().contains("follow sample")
    );
}

#[test]
fn size_picks_another_equation_of_the_front() {
    let show = |size| gradlaw(&["show", "tests/fixtures/format_1.json", "--format=sympy", size]);
    assert!(printed(&mut show("--size=2")).parse::<f64>().is_ok());
    assert!(refusal(&mut show("--size=0")).contains("the sizes are [1,"));
}

#[test]
fn damaged_and_newer_files_are_refused() {
    assert!(matches!(Model::from_json(r#"{"format": 3}"#), Err(Error::NewerModel(3))));
    let strange = FORMAT_1.replace("0.92*mass", "0.92*stranger");
    for json in ["", "[]", &FORMAT_1[..FORMAT_1.len() / 2], &strange] {
        assert!(matches!(Model::from_json(json), Err(Error::DamagedModel(_))), "{json}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edited_file_is_refused_or_usable(at in 0..FORMAT_1.len(), length in 0..4usize, text in "[0-9e.*\"x-]{0,4}") {
        let edited = [&FORMAT_1[..at], &text, &FORMAT_1[(at + length).min(FORMAT_1.len())..]].concat();
        if let Ok(model) = Model::from_json(&edited) {
            prop_assert!(model.to_string().contains(&model.equation().to_string()));
            prop_assert!(Model::from_json(&model.to_json()).is_ok());
        }
    }
}
