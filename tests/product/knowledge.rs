//! What the user knows, and how far the answer can be trusted.

use gradlaw::{Dataset, Error, Model, Options, Quality};

use crate::{fit, noisy_table, patient, rounded, table};

fn fit_with(data: &Dataset, options: Options) -> Model {
    gradlaw::fit(data, &options).unwrap()
}

fn form(text: &str) -> Options {
    Options { form: Some(text.to_owned()), ..patient() }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

#[test]
fn a_form_is_ordinary_least_squares() {
    let data = Dataset::new([("x", vec![0.0, 1.0, 2.0, 3.0])], ("y", vec![1.0, 3.0, 4.0, 8.0])).unwrap();
    let model = fit_with(&data, form("slope*x + level"));
    // By hand: the squared residuals add up to 1.8, and the squared deviations of x to 5.
    let wanted = [("slope", 2.2, (0.9f64 / 5.0).sqrt()), ("level", 0.7, (0.9f64 * 0.7).sqrt())];
    for (constant, (name, value, error)) in model.equation().constants().iter().zip(wanted) {
        assert_eq!(constant.name, name);
        assert!((constant.value - value).abs() < 1e-9 && (constant.standard_error.unwrap() - error).abs() < 1e-9);
    }
}

#[test]
fn the_intervals_of_a_form_hold_where_rounded_inputs_are_the_only_noise() {
    let is_covered = |&seed: &u64| {
        let exact = noisy_table(100, [("x", 1.0, 9.0), ("y", 0.02, 3.0)], 0.0, seed, |[x, y]| 2.7 * x / (y + 0.03));
        let inputs = exact.names().iter().zip(exact.columns().iter().map(|column| rounded(column, 4)));
        let data = Dataset::new(inputs, ("target", rounded(exact.target(), 4))).unwrap();
        let model = fit_with(&data, Options { start: strings(&["a=3", "b=0.02"]), ..form("a*x/(y + b)") });
        let gain = &model.equation().constants()[0];
        (gain.value - 2.7).abs() < 2.0 * gain.standard_error.unwrap()
    };
    let covered = (0..40).filter(is_covered).count();
    assert!(covered >= 35, "{covered} of 40");
}

#[test]
fn neither_an_unused_column_nor_a_coarse_target_makes_the_inputs_rounded() {
    let is_weighed = |data: Dataset, text| fit_with(&data, form(text)).run().weighed_by_rounding;
    let measured = rounded(table(60, [("z", 1.0, 9.0)], |[z]| z).target(), 4);
    let counts: Vec<_> = (1..=60).map(f64::from).collect();
    let powers = rounded(&counts.iter().map(|x| 2.3 * x.powf(1.5)).collect::<Vec<_>>(), 4);
    assert!(!is_weighed(Dataset::new([("x", counts), ("z", measured.clone())], ("y", powers)).unwrap(), "a*x**p"));
    let outcomes = measured.iter().map(|z| f64::from(z + 2.0 * (99.0 * z).sin() > 5.0)).collect();
    assert!(!is_weighed(Dataset::new([("z", measured)], ("y", outcomes)).unwrap(), "1/(1 + exp(a - b*z))"));
}

#[test]
fn a_form_fits_a_target_that_is_all_zero() {
    let model = fit_with(&table(20, [("x", 1.0, 2.0)], |_| 0.0), form("a*x + b"));
    assert!(model.equation().rmse() < 1e-12, "{model}");
}

#[test]
fn a_form_needs_no_start_but_follows_one() {
    let data = table(200, [("t", 0.0, 900.0)], |[t]| 40.0 * (-t / 350.0).exp() + 15.0 * (-t / 30.0).exp());
    let form = form("a*exp(-t/p) + b*exp(-t/q)");
    assert_eq!(fit_with(&data, form.clone()).equation().quality(), Quality::Exact);
    let started = fit_with(&data, Options { start: strings(&["a=10", "p=20", "b=50", "q=500"]), ..form });
    assert!((started.equation().constants()[1].value - 30.0).abs() < 1e-6);
}

#[test]
fn forms_that_cannot_work_are_refused() {
    let data = table(20, [("x", 1.0, 2.0)], |[x]| x);
    let error = |options| gradlaw::fit(&data, &options).unwrap_err();
    assert!(matches!(error(form("log(-x)")), Error::UndefinedForm));
    assert!(matches!(error(form("a*?(z)")), Error::UnknownColumn { .. }));
    assert!(error(Options { start: strings(&["b=1"]), ..form("a*x") }).to_string().contains("`b=1`"));
}

#[test]
fn a_column_in_the_wrong_case_is_not_taken_for_a_constant() {
    let data = table(20, [("Mass", 1.0, 2.0), ("g", 1.0, 2.0)], |[mass, g]| 3.0 * mass * g);
    assert!(matches!(gradlaw::fit(&data, &form("a*mass*g")), Err(Error::MisspeltColumn { .. })));
    let model = fit_with(&data, Options { unit: strings(&["mass=kg"]), ..form("G*Mass*g") });
    assert_eq!((model.equation().to_string().as_str(), model.run().stop), ("3.0*Mass*g", gradlaw::Stop::Exact));
}

#[test]
fn constants_that_the_data_does_not_determine_have_no_error() {
    let model = fit_with(&noisy_table(30, [("x", 1.0, 2.0)], 0.1, 0, |[x]| 3.0 * x + 1.0), form("a*b*x + c + d - d"));
    let are_determined = model.equation().constants().iter().map(|constant| constant.standard_error.is_some());
    assert_eq!(are_determined.collect::<Vec<_>>(), [false, false, true, false]);
}

#[test]
fn a_hole_is_searched_for() {
    let data = table(300, [("x", 1.0, 5.0), ("t", 0.0, 3.0)], |[x, t]| x * (-1.3 * t).exp() + 4.5);
    assert_eq!(fit_with(&data, form("x*?(t) + c")).equation().to_string(), "x*exp(-1.3*t) + 4.5");
}

#[test]
fn a_guess_or_an_earlier_front_starts_the_search() {
    let data = table(300, [("x", 0.1, 3.0), ("y", 0.1, 3.0)], |[x, y]| (x + 1.3 * (y + 0.7 * x.sin()).sin()).atan());
    let guessed = fit_with(&data, Options { guess: strings(&["atan(x + a*sin(y + 0.6*sin(x)))"]), ..patient() });
    assert_eq!(guessed.equation().to_string(), "atan(x + 1.3*sin(y + 0.7*sin(x)))");
    let resumed = fit_with(&data, Options { guess: guessed.guesses(data.names()).unwrap(), ..patient() });
    assert_eq!(resumed.equation().to_string(), guessed.equation().to_string());
    assert!(resumed.run().nets < 200);
}

#[test]
fn only_the_allowed_functions_and_sizes_are_printed() {
    let data = noisy_table(30, [("x", 0.1, 3.0)], 0.02, 0, |[x]| x.sqrt() * x.sin());
    let model = fit_with(&data, Options { functions: Some(strings(&["exp"])), max_size: Some(9), ..patient() });
    assert!(model.equation().r2() > 0.8);
    for equation in model.front() {
        let text = equation.to_string().replace("exp", "");
        assert!(
            equation.size() <= 9
                && !text.contains("**(")
                && text.chars().all(|c| !c.is_alphabetic() || "xepi".contains(c)),
            "{equation}"
        );
    }
}

#[test]
fn weights_decide_which_rows_count() {
    let data = Dataset::new([("x", vec![1.0; 2])], ("y", vec![1.0, 6.0])).unwrap();
    let level = |data: Dataset| fit_with(&data, form("c")).equation().constants()[0].value;
    assert!((level(data.clone().with_weights(&[4.0, 1.0]).unwrap()) - 2.0).abs() < 1e-9);
    assert!((level(data.clone().with_sigma(&[0.5, 1.0]).unwrap()) - 2.0).abs() < 1e-9);
    assert!(matches!(data.with_weights(&[1.0, -1.0]), Err(Error::BadWeight { row: 2, .. })));
}

#[test]
fn weights_reach_the_layered_method_and_the_dimensionless_groups() {
    let clean = table(120, [("v", 1.0, 5.0), ("t", 1.0, 5.0)], |[v, t]| v * t);
    // Every other row follows another law, and is far too large a part to pass for outliers.
    let target = clean.target().iter().enumerate().map(|(row, y)| if row % 2 == 0 { *y } else { 3.0 * y + 4.0 });
    let inputs = clean.names().iter().cloned().zip(clean.columns().iter().cloned());
    let data =
        Dataset::new(inputs, ("target", target.collect())).unwrap().with_weights(&[1.0, 1e-12].repeat(60)).unwrap();
    let layered = Options { method: gradlaw::Method::Layered, patience: Some(0.1), ..patient() };
    for options in
        [layered, Options { unit: strings(&["v=m/s", "t=s", "target=m"]), patience: Some(0.02), ..patient() }]
    {
        let model = fit_with(&data, options);
        assert!((model.equation().predict(&[[2.0], [3.0]]).unwrap()[0] - 6.0).abs() < 0.01, "{model}");
    }
}

#[test]
fn each_constant_gets_the_unit_that_makes_the_equation_consistent() {
    let data = table(200, [("v", 1.0, 9.0), ("t", 0.0, 3.0)], |[v, t]| v * t - 4.905 * t * t + 2.0);
    let model = fit_with(&data, Options { unit: strings(&["v=m/s", "t=s", "target=m"]), ..patient() });
    let mut units: Vec<_> = model.equation().constants().iter().map(|constant| constant.to_string()).collect();
    units.sort();
    assert!(units.len() == 2 && units[0].ends_with(" m/s**2") && units[1] == "2.0 m", "{model}");
}

#[test]
fn dimensionless_groups_leave_no_constant_with_a_unit() {
    let columns = [("p", 1.0, 5.0), ("q", 1.0, 5.0), ("A", 1.0, 5.0), ("m", 1.0, 5.0), ("c", 1.0, 5.0)];
    let data = table(500, columns, |[p, q, a, m, c]| m * c * c * (p / (m * c)).tanh() + q * a * c);
    let unit = strings(&["p=kg m/s", "q=C", "A=V s/m", "m=kg", "c=m/s", "target=J"]);
    let model = fit_with(&data, Options { unit, ..patient() });
    assert!(model.equation().quality() == Quality::Exact && model.equation().constants().is_empty(), "{model}");
}

#[test]
fn a_wrong_form_is_called_an_approximation() {
    let data = noisy_table(400, [("x", 0.0, 3.0)], 0.05, 0, |[x]| x * x);
    assert_eq!(fit_with(&data, form("a*x + b")).equation().quality(), Quality::Approximation);
    assert_eq!(fit_with(&data, form("a*x**2")).equation().quality(), Quality::NoiseFloor);
}

#[test]
fn a_narrow_range_leaves_rivals() {
    let model = fit(&noisy_table(25, [("x", 1.0, 1.3)], 0.06, 0, |[x]| x * x * x));
    assert!(model.front().iter().any(gradlaw::Equation::is_rival), "{model}");
}

#[test]
fn constants_are_numbered_as_they_are_printed_and_the_front_opens_with_a_constant() {
    let data = noisy_table(40, [("n", 0.0, 6.0)], 0.02, 0, |[n]| 0.31 * (0.69 * n).exp() + 4.4);
    let model = fit_with(&data, Options { catalogue: Some("none".to_owned()), ..crate::patient() });
    let values: Vec<_> = model.equation().constants().iter().map(|constant| (constant.value * 10.0).round()).collect();
    assert_eq!((values, model.front()[0].size()), (vec![3.0, 7.0, 44.0], 1), "{model}");
}

#[test]
fn intervals_cover_the_true_constants() {
    let truth = [2.5, 0.8];
    let covers = |seed| {
        let data = noisy_table(60, [("t", 0.0, 4.0)], 0.05, seed, |[t]| truth[0] * (-truth[1] * t).exp());
        let model = fit_with(&data, Options { start: strings(&["a=1", "k=1"]), threads: 1, ..form("a*exp(-k*t)") });
        let constants = model.equation().constants().iter().zip(truth);
        constants
            .filter(|(constant, truth)| (constant.value - truth).abs() < 1.96 * constant.standard_error.unwrap())
            .count()
    };
    let covered: usize = (0..200).map(covers).sum();
    assert!((368..=392).contains(&covered), "{covered} of 400");
}
