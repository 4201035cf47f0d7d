//! Named laws, and the probabilities of equations.

use gradlaw::{Dataset, Equation, Model, Options, Quality};

use crate::{curve, fit, fit_form, gradlaw, noisy_table, patient, printed, refusal, table};

fn name(equation: &Equation) -> Option<&str> {
    equation.law().map(|law| law.name.as_str())
}

/// Whether each of these constants is within three standard errors.
fn has_constants(model: &Model, wanted: &[(&str, f64)]) -> bool {
    let constants = model.equation().constants();
    let has = |&(name, value): &(&str, f64)| {
        constants.iter().any(|own| own.name == name && (own.value - value).abs() < 3.0 * own.standard_error.unwrap())
    };
    constants.len() == wanted.len() && wanted.iter().all(has)
}

fn steps(count: u32, step: f64) -> impl Iterator<Item = f64> {
    (1..=count).map(move |index| f64::from(index) * step)
}

#[test]
fn names_a_noisy_saturation_in_its_usual_constants() {
    let model = fit(&curve(steps(24, 0.04), 3.0, 1, |s| 213.0 * s / (0.064 + s)));
    assert_eq!(name(model.equation()), Some("Michaelis-Menten"), "{model}");
    assert!(has_constants(&model, &[("Vmax", 213.0), ("Km", 0.064)]), "{model}");
    assert!(model.to_string().contains("Michaelis-Menten: Vmax = 21"), "{model}");
    assert!(model.equation().law().unwrap().synonyms.contains(&"Langmuir".to_owned()));
}

#[test]
fn recognises_a_law_however_the_search_wrote_it() {
    let model = fit(&table(60, [("x", 0.2, 9.0)], |[x]| 1.0 / (0.5 + 1.5 / x)));
    assert!(!model.equation().to_string().contains('.'), "{model}");
    let values: Vec<_> =
        model.equation().constants().iter().map(|own| format!("{} {:.6}", own.name, own.value)).collect();
    assert_eq!(
        (name(model.equation()), values.join(", ")),
        (Some("Michaelis-Menten"), "Vmax 2.000000, Km 3.000000".into())
    );
}

#[test]
fn finds_a_law_on_a_baseline_and_on_columns_in_any_order() {
    let peak =
        fit(&curve(steps(40, 4.5).map(|x| x + 1560.0), 0.02, 2, |x| 0.7 + 5.3 / (1.0 + ((x - 1652.0) / 14.5).powi(2))));
    assert_eq!(name(peak.equation()), Some("Lorentzian peak with a baseline"), "{peak}");
    let columns = [("inhibitor", 0.0, 3.0), ("noise", 0.0, 1.0), ("substrate", 0.2, 30.0)];
    let rates = fit(&noisy_table(40, columns, 0.05, 3, |[i, _, s]| 8.3 * s / (s + 1.7 * (1.0 + i / 0.36))));
    assert!(has_constants(&rates, &[("Vmax", 8.3), ("Km", 1.7), ("Ki", 0.36)]), "{rates}");
}

#[test]
fn a_law_that_is_a_little_different_is_not_forced_into_a_famous_one() {
    let model = fit(&table(40, [("x", 0.2, 9.0)], |[x]| 2.3 * x / (x + 1.7) + 0.002 * x * x));
    assert_eq!((name(model.equation()), model.equation().quality()), (None, Quality::Exact), "{model}");
}

#[test]
fn without_the_catalogue_nothing_is_named() {
    let options = Options { catalogue: Some("None".into()), ..patient() };
    let model = gradlaw::fit(&curve(steps(24, 0.04), 3.0, 1, |s| 213.0 * s / (0.064 + s)), &options).unwrap();
    assert!(model.front().iter().all(|equation| equation.law().is_none()));
}

#[test]
fn a_users_own_law_competes_and_can_be_a_form() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("laws.toml");
    let law = "[[law]]\nname = 'Ours'\nform = 'x*atan(k*u)/(1 + u)'\ninputs = ['u']\npositive = ['x', 'k']";
    std::fs::write(&path, law).unwrap();
    let data = curve(steps(30, 0.2), 0.01, 4, |x| 4.1 * (2.6 * x).atan() / (1.0 + x));
    for form in [None, Some("ours".to_owned())] {
        let model =
            gradlaw::fit(&data, &Options { catalogue: Some(path.display().to_string()), form, ..patient() }).unwrap();
        // The table has a column `x`.
        assert!(name(model.equation()) == Some("Ours") && has_constants(&model, &[("x_", 4.1), ("k", 2.6)]), "{model}");
    }
}

#[test]
fn a_named_form_gets_the_fit_of_its_equation() {
    let data = curve(steps(20, 0.5), 0.4, 5, |t| 31.0 / (1.0 + (-1.2 * (t - 4.4)).exp()));
    let [named, written] = ["logistic growth", "K/(1 + exp(-r*(x - t0)))"].map(|form| fit_form(&data, form));
    for (a, b) in named.equation().constants().iter().zip(written.equation().constants()) {
        assert!(a.name == b.name && (a.value / b.value - 1.0).abs() < 1e-6, "{named}{written}");
    }
}

#[test]
fn a_name_that_cannot_be_fitted_gets_its_reason() {
    let message = |option| refusal(&mut gradlaw(&["fit", "examples/spring.csv", option]));
    assert!(message("--form=Michaelis").contains("similar names are `Michaelis-Menten`"));
    assert!(message("--form=4-parameter logistic").contains("`Four-parameter logistic`"));
    assert!(message("--form=Hill").contains("choose them with --columns"));
    assert!(message("--catalogue=nowhere.toml").contains("cannot read nowhere.toml"));
    assert!(message("--catalogue=Cargo.toml").contains("the catalogue is faulty"));
    assert!(
        printed(&mut gradlaw(&["laws", "menten"])).starts_with("Michaelis-Menten (kinetics; in S): Vmax*S/(Km + S)")
    );
}

#[test]
fn rivals_share_the_probability_and_any_row_can_be_chosen() {
    let mut model = fit(&curve(steps(9, 1.0), 0.3, 6, |x| 9.0 * x / (x + 7.0)));
    let chances: Vec<_> = model.front().iter().map(|equation| equation.probability().unwrap()).collect();
    assert!((0.6..1.0 + 1e-9).contains(&chances.iter().sum::<f64>()), "{model}");
    assert!(chances.iter().all(|&own| own <= model.equation().probability().unwrap() && own < 0.8), "{model}");
    for row in 1..=chances.len() {
        model.choose_row(row).unwrap();
        assert_eq!(model.equation().probability(), Some(chances[row - 1]));
    }
    assert!(model.choose_row(0).is_err() && model.choose_row(chances.len() + 1).is_err());
}

#[test]
fn many_columns_that_each_add_a_little_get_a_shrunken_sum() {
    let columns = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"].map(|name| (name, 0.0, 1.0));
    let model = fit(&noisy_table(45, columns, 0.5, 7, |row| row.iter().sum()));
    let corners = model.equation().predict(&[[0.0, 1.0]; 12]).unwrap();
    assert!(model.equation().uses().len() == 12 && (8.0..13.0).contains(&(corners[1] - corners[0])), "{model}");
    let (low, high) = model.intervals(&[[1.0]; 12], 0.95).unwrap()[0].curve;
    assert!(low < 12.0 && 12.0 < high && high - low < 4.0, "{low} to {high}");
}

#[test]
fn a_law_that_could_pass_through_every_distinct_row_does_not_compete() {
    let three = Dataset::new([("x", vec![1.0, 2.0, 4.0])], ("y", vec![3.1, 4.7, 6.2])).unwrap();
    assert_ne!(fit(&three).equation().quality(), Quality::Exact);
    let two_levels = fit(&curve([1.0, 5.0].repeat(6), 0.1, 8, |x| 1.3 * x + 2.0));
    assert!(two_levels.front().iter().all(|own| own.law().is_none() || own.constants().len() < 3), "{two_levels}");
    assert!(two_levels.equation().probability() < Some(0.8), "{two_levels}");
}

#[test]
fn growth_over_calendar_years_has_plain_constants_with_or_without_its_name() {
    let data = curve((1990..2020).map(f64::from), 8.0, 9, |year| 500.0 / (1.0 + (-0.33 * (year - 2004.0)).exp()));
    for model in [fit(&data), fit_form(&data, "Logistic growth")] {
        assert!(has_constants(&model, &[("K", 500.0), ("r", 0.33), ("t0", 2004.0)]), "{model}");
    }
    let model = gradlaw::fit(&data, &Options { catalogue: Some("none".into()), ..patient() }).unwrap();
    let is_plain = |own: &gradlaw::Constant| (1e-3..1e4).contains(&own.value.abs()) && own.standard_error.is_some();
    assert!(model.equation().constants().iter().all(is_plain), "{model}");
}

#[test]
fn a_form_counts_once_whichever_of_its_coefficients_are_exact() {
    let model = fit(&curve(steps(30, 0.3), 0.1, 10, |x| 2.0 * x + 1.0));
    assert_eq!(model.front().iter().filter(|own| name(own) == Some("Straight line")).count(), 1, "{model}");
    assert_eq!(name(model.equation()), Some("Straight line"), "{model}");
}

#[test]
fn a_named_form_keeps_its_signs_and_needs_no_time() {
    let named =
        |data, seconds| gradlaw::fit(&data, &Options { form: Some("Michaelis-Menten".into()), seconds, ..patient() });
    let falling = named(curve(steps(20, 0.5), 0.01, 11, |x| 3.0 * x / (x - 0.2)), 3600.0);
    assert!(falling.unwrap_err().to_string().contains("`Km` would have the wrong sign"));
    assert!(named(curve(steps(20, 0.5), 0.01, 11, |x| 3.0 * x / (x + 2.0)), 1e-9).is_ok());
}
