//! Intervals, reading an input back, and where to measure next.

use gradlaw::{Dataset, Model};

use crate::{curve, fit, fit_form, gradlaw, printed, refusal};

/// Its least-squares line is `0.6 + 0.8*x`, and leaves squares of 3.6 on three spare rows.
fn line() -> Model {
    fit_form(
        &Dataset::new([("x", vec![1.0, 2.0, 3.0, 4.0, 5.0])], ("y", vec![1.0, 3.0, 2.0, 5.0, 4.0])).unwrap(),
        "a + b*x",
    )
}

#[test]
fn a_line_has_the_textbook_intervals_and_likelihood() {
    let (model, student) = (line(), 3.182_446_305);
    let interval = model.intervals(&[[6.0]], 0.95).unwrap()[0];
    let leverage = 1.0 / 5.0 + 9.0 / 10.0;
    for ((low, high), share) in [(interval.curve, leverage), (interval.new, 1.0 + leverage)] {
        let half = student * f64::sqrt(1.2 * share);
        assert!((low - (5.4 - half)).abs() < 1e-6 && (high - (5.4 + half)).abs() < 1e-6, "{interval:?}");
    }
    let covariance = model.equation().covariance().unwrap().concat();
    assert!(covariance.iter().zip([1.32, -0.36, -0.36, 0.12]).all(|(own, wanted)| (own - wanted).abs() < 1e-9));
    let likelihood = model.equation().likelihood().unwrap();
    let wanted = -2.5 * ((std::f64::consts::TAU * 3.6 / 5.0).ln() + 1.0);
    assert!((likelihood.log_likelihood - wanted).abs() < 1e-9 && (likelihood.aic - (6.0 - 2.0 * wanted)).abs() < 1e-9);
    assert!((likelihood.bic - (3.0 * 5f64.ln() - 2.0 * wanted)).abs() < 1e-9);
}

#[test]
fn rivals_widen_an_interval_past_the_data_and_tell_where_to_measure() {
    let data = curve((1..=12).map(f64::from), 0.15, 1, |x| 9.0 * x / (x + 7.0));
    let model = Model::from_json(&fit(&data).to_json()).unwrap();
    let width = |model: &Model, x| model.intervals(&[[x]], 0.95).map(|own| own[0].curve.1 - own[0].curve.0).unwrap();
    let alone = fit_form(&data, &model.equation().named().unwrap());
    assert!(
        width(&model, 40.0) > 1.3 * width(&alone, 40.0) && width(&model, 40.0) > 4.0 * width(&model, 6.0),
        "{model}"
    );
    let rows = model.measure_next();
    assert!(rows.len() == 5 && rows.iter().all(|row| (0.5..=15.0).contains(&row[0])) && rows[4][0] > 12.0, "{rows:?}");
    assert!(alone.measure_next().is_empty());

    // Another equation has another estimate, and no narrower interval.
    let (mut other, bounds) =
        (model.clone(), |model: &Model| model.solve_for("x", &[[]], &[4.0], 0.95).unwrap()[0].bounds);
    other.choose_row(2).unwrap();
    assert!(bounds(&other).0 <= bounds(&model).0 && bounds(&other).1 >= bounds(&model).1, "{other}");
}

#[test]
fn an_input_is_read_back_where_the_band_meets_the_measurement() {
    let model = fit_form(&curve((1..=16).map(f64::from), 0.05, 2, |x| 9.0 * x / (x + 7.0)), "a*x/(b + x)");
    let estimates = model.solve_for("x", &[[]], &[4.0, 20.0, f64::NAN], 0.95).unwrap();
    let (low, high) = estimates[0].bounds;
    let bands = model.intervals(&[[low, estimates[0].value, high]], 0.95).unwrap();
    assert!([bands[0].new.1, bands[1].predicted, bands[2].new.0].iter().all(|y| (y - 4.0).abs() < 1e-5), "{bands:?}");
    assert!(estimates[1..].iter().all(|own| own.value.is_nan() && own.bounds.0.is_nan() && !own.is_ambiguous));
}

#[test]
fn a_value_that_the_curve_takes_twice_or_jumps_over_is_not_read_back() {
    let estimate = |law: fn(f64) -> f64, form, y| {
        fit_form(&curve((0..20).map(f64::from), 0.01, 3, law), form).solve_for("x", &[[]], &[y], 0.95).unwrap()[0]
    };
    let twice = estimate(|x| 0.3 * x * (19.0 - x), "a*x*(b - x)", 10.0);
    assert!(twice.is_ambiguous && twice.value.is_nan());
    assert!(estimate(|x| 40.0 / (x - 9.5), "a/(x - 9.5)", 0.0).value.is_nan());
}

#[test]
fn the_command_adds_the_columns_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let [model, table] = ["model.json", "new.csv"].map(|name| folder.path().join(name).display().to_string());
    line().save(&model).unwrap();
    std::fs::write(&table, "x,y\n3,3\n,\n,3\n").unwrap();
    let text = printed(&mut gradlaw(&["predict", &model, &table, "--interval=0.95"]));
    assert!(
        text.starts_with("x,y,predicted_y,curve_low,curve_high,new_low,new_high\n3,3,3.0") && text.ends_with(",3,,,,,"),
        "{text}"
    );
    let text = printed(&mut gradlaw(&["predict", &model, &table, "--solve-for=X"]));
    assert!(text.starts_with("x,y,estimated_x,x_low,x_high\n"), "{text}");
    assert!(refusal(&mut gradlaw(&["predict", &model, &table, "--interval=95"])).contains("such as 0.95"));
    assert!(refusal(&mut gradlaw(&["show", &model, "--row=2"])).contains("the rows are 1 to 1"));
    let old = ["predict", "tests/fixtures/format_1.json", &table, "--interval=0.95"];
    std::fs::write(&table, "mass,volume\n1,2\n").unwrap();
    assert!(refusal(&mut gradlaw(&old)).contains("fit it again"));
}
