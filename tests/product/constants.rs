//! Constants are the plainest that fit, and their errors are true.

use std::f64::consts::TAU;

use gradlaw::{Dataset, Model, Options};

use crate::{curve, fit, fit_case, fit_form, noisy_table, patient};

fn value_of(model: &Model, name: &str) -> f64 {
    model.equation().constants().iter().find(|constant| constant.name == name).unwrap().value
}

/// Whether some constant is within three errors of `value`, with an error near the one given.
fn lists(model: &Model, value: f64, error: f64) -> bool {
    let mut errors = model.equation().constants().iter().filter_map(|own| Some((own.value, own.standard_error?)));
    errors.any(|(own, own_error)| (own - value).abs() < 3.0 * own_error && (0.5..2.0).contains(&(own_error / error)))
}

/// The search starts from `guess`, and ends soon.
fn fit_from(data: &Dataset, guess: &str) -> Model {
    gradlaw::fit(data, &Options { guess: vec![guess.to_owned()], patience: Some(1e-3), threads: 1, ..patient() })
        .unwrap()
}

#[test]
fn of_aliases_the_slowest_is_given() {
    assert_eq!(fit_case("alias_exact", &[]).equation().to_string(), "2*sin(1 + 0.37*t)");
    assert!(lists(&fit_case("alias_month", &[]), TAU / 12.0, 0.0004));
    let holes = [0, 2, 3, 5, 8, 10, 13, 15, 17, 20, 22, 25, 28, 30, 33, 35].map(|step| 0.3 + 0.5 * f64::from(step));
    let data = curve(holes, 0.0, 0, |x| 1.7 * (0.9 * x + 0.4).sin());
    let alias = format!("1.7*sin({} - {}*x)", 0.4 + 0.6 * TAU, 2.0 * TAU - 0.9);
    assert_eq!(fit_from(&data, &alias).equation().to_string(), "1.7*sin(0.9*x + 0.4)");
}

#[test]
fn a_form_gets_the_slowest_wave_with_a_positive_amplitude() {
    for seed in 0..6 {
        let data = curve((1..=40).map(f64::from), 0.05, seed, |x| 3.0 * (TAU * x / 9.3 + 2.0).sin() + 1.0);
        let model = fit_form(&data, "A*sin(2*pi*x/T + phase) + c");
        let found = ["A", "T", "phase"].map(|name| (value_of(&model, name) * 10.0).round());
        assert_eq!(found, [30.0, 93.0, 20.0], "{model}");
    }
}

#[test]
fn an_input_far_from_zero_gets_an_origin() {
    let wave = fit_case("radial_velocity", &[]);
    assert!(wave.equation().to_string().contains("(jd - 2459320)") && lists(&wave, 4.586, 0.002), "{wave}");
    let decay = fit(&curve((0..60).map(|k| 1.7e9 + 60.0 * f64::from(k)), 0.3, 0, |x| {
        50.0 * ((1.7e9 - x) / 900.0).exp() + 20.0
    }));
    assert!(decay.equation().to_string().contains("(x - 1700000000)") && lists(&decay, 70.0, 0.18), "{decay}");
    assert_eq!(decay.equation().law().unwrap().name, "Exponential decay to a plateau");
}

#[test]
fn an_exact_number_that_the_data_rules_out_becomes_a_decimal() {
    let exponent = fit_case("near_fraction", &[]);
    assert_eq!(exponent.equation().to_string(), "1.52*x**2.54");
    let data = noisy_table(30, [("x", 0.5, 6.0)], 0.04, 0, |[x]| 1.07 * x.powf(0.62));
    assert!(lists(&fit_from(&data, "x**0.66"), 1.07, 0.011));
}

#[test]
fn an_exact_number_is_listed_with_its_free_estimate() {
    let model = fit_from(&noisy_table(30, [("x", 0.5, 6.0)], 0.5, 1, |[x]| 3.7 * x * x), "a*x**2");
    let [factor, exponent] = model.equation().constants() else { panic!("{model}") };
    assert_eq!((model.equation().named().unwrap().as_str(), exponent.exact.as_deref()), ("a*x**c1", Some("2")));
    assert!(exponent.value != 2.0 && (exponent.value - 2.0).abs() < 3.0 * exponent.standard_error.unwrap());
    // With the exponent fixed, the error would be 0.005.
    assert!(factor.standard_error > Some(0.03), "{model}");
}

#[test]
fn intervals_cover_a_power_law_whose_exponent_is_near_a_fraction() {
    let covered = (0..300u32).map(|seed| {
        let exponent = 2.0 + 0.004 * (f64::from(seed % 11) - 5.0);
        let data = noisy_table(30, [("x", 0.5, 6.0)], 0.5, seed.into(), |[x]| 3.7 * x.powf(exponent));
        let options =
            Options { guess: vec!["a*x**2".to_owned()], max_size: Some(5), patience: Some(1e-3), ..patient() };
        let model = gradlaw::fit(&data, &options).unwrap();
        let constants = model.equation().constants().iter().zip([3.7, exponent]);
        constants.filter(|(own, truth)| (own.value - truth).abs() < 1.96 * own.standard_error.unwrap()).count()
    });
    let covered: usize = covered.sum();
    assert!((552..=588).contains(&covered), "{covered} of 600");
}

#[test]
fn the_equation_shows_the_listed_values_cut_short() {
    for seed in 0..5 {
        let data = noisy_table(40, [("x", 0.0, 3.0)], 0.05, seed, |[x]| 8.37 * (0.213 * x).exp() - 5.91);
        for equation in fit_from(&data, "8*exp(0.2*x) - 6").front().iter().filter(|own| own.law().is_none()) {
            let text = equation.to_string();
            let numbers: Vec<f64> =
                text.split(|c: char| !c.is_ascii_digit() && c != '.').flat_map(str::parse).collect();
            let is_shown =
                |value: f64| (1..=12).any(|digits| numbers.contains(&crate::rounded(&[value.abs()], digits)[0]));
            let mut fitted = equation.constants().iter().filter(|constant| constant.exact.is_none());
            assert!(
                text.contains("e-") || fitted.all(|constant| is_shown(constant.value)),
                "{text}: {:?}",
                equation.constants()
            );
        }
    }
}

#[test]
fn the_constant_of_the_front_is_the_mean() {
    let model = fit(&noisy_table(50, [("x", 0.0, 6.0)], 0.0, 0, |[x]| x.exp()));
    assert!(model.front()[0].size() == 1 && model.front()[0].r2().abs() < 1e-3, "{model}");
}

#[test]
fn extreme_scales_change_nothing() {
    assert_eq!(fit_case("scale_1e155", &[]).equation().to_string(), "1e155*a*b");
    assert_eq!(fit_case("scale_1e155", &["--form=k*a*b"]).equation().to_string(), "1e155*a*b");
    assert_eq!(fit_case("tiny_weights", &["--weights=w"]).equation().to_string(), "a*b");
    assert_eq!(fit_case("tiny_weights", &["--sigma=w"]).equation().to_string(), "a*b");
    assert_eq!(fit(&curve((1..20).map(f64::from), 0.0, 0, |x| 3e-200 * x * x)).equation().to_string(), "3e-200*x**2");
    let spread = Dataset::new([("a", vec![f64::MAX, 7.1e-236, 8e-109]), ("b", vec![0.0; 3])], ("y", vec![0.0; 3]));
    assert_eq!(fit(&spread.unwrap()).equation().to_string(), "0");
}

#[test]
fn a_form_of_a_sine_and_a_cosine_gets_the_slowest_wave_on_any_grid() {
    for seed in 0..6 {
        let data = curve((0..30).map(|step| 7.0 + 5.0 * f64::from(step)), 0.05, seed, |x| 3.0 * (0.31 * x + 1.0).sin());
        let frequency = value_of(&fit_form(&data, "a*sin(w*x) + b*cos(w*x)"), "w");
        assert!((frequency - 0.31).abs() < 0.001, "{frequency}");
    }
}

#[test]
fn an_origin_may_be_a_fraction_or_huge() {
    for (start, width) in [(0.5501, 0.0008), (1.7e18, 8e10)] {
        let x = noisy_table(50, [("x", start, start + width)], 0.0, 0, |[x]| x).target().to_vec();
        let model = fit(&curve(x, 0.1, 1, |x| 3.0 * (25.0 * (x - start) / width + 1.0).sin()));
        assert!(lists(&model, 25.0 / width, 0.024 / width), "{model}");
    }
}

#[test]
fn even_noise_is_not_taken_for_relative_where_most_rows_are_near_zero() {
    for seed in 0..3 {
        let model = fit(&curve((0..30).map(|step| f64::from(step) / 2.0), 0.3, seed, |x| 80.0 * (-x / 0.9).exp()));
        assert!(model.equation().constants()[0].standard_error < Some(1.0), "{model}");
    }
}
