//! Saved models.

use gradlaw::{Error, Language, Model};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::{gradlaw, printed, refusal};

const FORMAT_1: &str = include_str!("../fixtures/format_1.json");

/// Whether `written` has all that is `stored`, beside keys that were added since.
fn keeps(written: &Value, stored: &Value) -> bool {
    match (written, stored) {
        (Value::Object(own), Value::Object(old)) => {
            old.iter().all(|(key, value)| key == "format" || own.get(key).is_some_and(|own| keeps(own, value)))
        }
        (Value::Array(own), Value::Array(old)) => {
            own.len() == old.len() && own.iter().zip(old).all(|(a, b)| keeps(a, b))
        }
        _ => written == stored,
    }
}

fn opened_whole(stored: &str) -> Model {
    let model = Model::from_json(stored).unwrap();
    let [written, stored] = [&model.to_json(), stored].map(|json| serde_json::from_str::<Value>(json).unwrap());
    assert!(keeps(&written, &stored), "{written}");
    model
}

#[test]
fn a_model_of_format_1_opens_whole() {
    let model = opened_whole(FORMAT_1);
    assert_eq!(model.equation().export(Language::Sympy), "0.92*mass/volume");
    assert_eq!(model.equation().predict(&[[4.0], [2.0]]).unwrap(), [1.84]);
}

#[test]
fn a_model_of_format_2_opens_whole() {
    let model = opened_whole(include_str!("../fixtures/format_2.json"));
    assert!(
        model.to_string().contains("c3 = 0.50 ± 0.10, taken as 1/2") && model.to_string().contains("follow sample")
    );
}

#[test]
fn a_model_of_format_3_opens_whole() {
    let model = opened_whole(include_str!("../fixtures/format_3.json"));
    assert!(model.to_string().contains("Exponential decay: k = 0.3702 ± 0.0012"), "{model}");
    let groups = model.inputs()[1].numbers_of(["beta"]);
    let interval = model.intervals(&[vec![0.0], groups], 0.95).unwrap()[0];
    assert!(interval.curve.0 < 8.4 && 8.4 < interval.curve.1, "{interval:?}");
}

#[test]
fn size_picks_another_equation_of_the_front() {
    let show = |size| gradlaw(&["show", "tests/fixtures/format_1.json", "--format=sympy", size]);
    assert!(printed(&mut show("--size=2")).parse::<f64>().is_ok());
    assert!(refusal(&mut show("--size=0")).contains("the sizes are [1,"));
}

#[test]
fn damaged_and_newer_files_are_refused() {
    assert!(matches!(Model::from_json(r#"{"format": 4}"#), Err(Error::NewerModel(4))));
    let strange = FORMAT_1.replace("0.92*mass", "0.92*stranger");
    let reversed = FORMAT_1.replace(r#""high": "#, r#""high": -"#);
    for json in ["", "[]", &reversed, &FORMAT_1[..FORMAT_1.len() / 2], &strange] {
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
