//! A verdict is given only where the rows bear it out.

use gradlaw::{Dataset, Equation, Flaw, Quality};

use crate::{curve, fit, fit_case, fit_form, fit_quickly, gradlaw, noisy_table, printed};

fn verdict(equation: &Equation) -> (Quality, Option<Flaw>) {
    (equation.quality(), equation.flaw().cloned())
}

fn passes(form: &str, table: impl Fn(u64) -> Dataset) -> usize {
    (0..40).filter(|&seed| fit_form(&table(seed), form).equation().quality() == Quality::NoiseFloor).count()
}

#[test]
fn on_two_dozen_rows_right_forms_pass_and_wrong_ones_do_not() {
    let bend = |seed| noisy_table(24, [("x", 0.5, 9.0)], 0.1, seed, |[x]| 7.0 * x / (x + 2.0));
    let product = |seed| noisy_table(24, [("x", 1.0, 5.0), ("z", 1.0, 5.0)], 0.2, seed, |[x, z]| x * z);
    assert!(passes("a*x/(x + b)", bend) >= 36 && passes("a*x*z", product) >= 36);
    assert_eq!([passes("a*x + b", bend), passes("a*x + b*z + c", product), passes("a*x", product)], [0; 3]);
}

#[test]
fn noise_that_grows_with_the_target_is_no_structure() {
    let relative = |seed| {
        let errors = noisy_table(30, [("x", 0.0, 6.0)], 0.03, seed, |_| 1.0);
        let (x, factors) = (errors.columns()[0].clone(), errors.target());
        let target = x.iter().zip(factors).map(|(x, factor)| (0.9 * x).exp() * factor).collect();
        Dataset::new([("x", x)], ("target", target)).unwrap()
    };
    assert!(passes("a*exp(k*x)", relative) >= 36);
}

#[test]
fn a_constant_is_no_law_of_a_spring() {
    let text = printed(&mut gradlaw(&["fit", "examples/spring.csv", "--form", "a"]));
    assert!(text.contains("It is an approximation"), "{text}");
}

#[test]
fn a_column_that_was_left_out_can_show_a_flaw() {
    let by_label = fit_case("text_groups", &["--form=a*exp(-k*t)"]);
    assert_eq!(verdict(by_label.equation()), (Quality::Approximation, Some(Flaw::LeftOut("sample".to_owned()))));
    let by_number = printed(&mut gradlaw(&["fit", "examples/spring.csv", "--ignore=stiffness", "--form=a*sqrt(mass)"]));
    assert!(by_number.contains("follow stiffness, which was left out"), "{by_number}");
}

#[test]
fn few_rows_decide_nothing() {
    let three = fit_case("three_rows", &[]);
    assert_eq!((three.equation().to_string().as_str(), three.equation().quality()), ("4.0", Quality::Undecided));
    let two = fit_case("two_rows", &["--form=a*x + b"]);
    assert_eq!(two.equation().quality(), Quality::Undecided);
    assert!(two.equation().constants().iter().all(|constant| constant.standard_error.is_none()));
    let copies = curve([1.0, 2.0, 4.0].repeat(200), 0.0, 0, f64::sqrt);
    assert_eq!(fit_form(&copies, "a*x + b").equation().quality(), Quality::Undecided);
}

#[test]
fn exactness_is_of_the_variation_however_far_from_zero() {
    for (name, law) in
        [("offset_1e13", "x**2 + 1e13"), ("offset_noise", "9192631770.0001"), ("offset_ms", "10.0*n + 1.7e12")]
    {
        let model = fit_case(name, &[]);
        assert_eq!((model.equation().to_string().as_str(), model.equation().quality()), (law, Quality::NoiseFloor));
    }
}

#[test]
fn whole_numbers_get_their_formula() {
    assert_eq!(fit_case("integer_quartic", &[]).equation().to_string(), "17*n**4/2 + 19*n**3 + 43*n**2/2 + 14*n + 4");
    let formula = |law: fn(f64) -> f64| fit(&curve((0..12).map(f64::from), 0.0, 0, law)).equation().to_string();
    assert_eq!([formula(|n| 3.0 * n.exp2() - 1.0), formula(|n| (n + 1.0).powi(5))], ["3*2**x - 1", "(1 + x)**5"]);
}

#[test]
fn replicates_that_share_an_error_count_once() {
    let model = fit_case("shared_errors", &[]);
    assert_eq!(verdict(model.equation()), (Quality::Approximation, Some(Flaw::Replicates)));
    let slope = &model.equation().constants()[0];
    // The error of twelve points, which is three times that of 120.
    assert!(
        model.equation().size() <= 5 && (slope.value - 2.0).abs() < 0.1 && slope.standard_error > Some(0.03),
        "{model}"
    );
}

#[test]
fn honest_replicates_count_in_full() {
    let (searched, line) = (fit_case("coarse_replicates", &[]), fit_case("coarse_replicates", &["--form=a*x + b"]));
    assert_eq!(searched.equation().to_string(), "1.37*x + 0.74");
    let error_of_slope =
        |model: &gradlaw::Model| model.equation().constants().iter().find(|own| own.value > 1.0)?.standard_error;
    let [found, wanted] = [&searched, &line].map(|model| error_of_slope(model).unwrap());
    assert!((found / wanted - 1.0).abs() < 1e-3, "{found} for {wanted}");
}

#[test]
fn no_wave_threads_a_column_of_labels() {
    let factors = [1.0, 1.31, 0.78, 1.22, 0.91, 1.4, 0.83, 1.08];
    let (subject, age): (Vec<_>, Vec<_>) = (0..80).map(|row| (f64::from(row / 10), f64::from(row % 10 + 1))).unzip();
    let errors = curve(age.clone(), 0.03, 0, |_| 0.0);
    let size = (0..80).map(|row| factors[row / 10] * age[row].sqrt() + errors.target()[row]).collect();
    let model = fit(&Dataset::new([("subject", subject), ("age", age)], ("size", size)).unwrap());
    assert!(["sin", "cos(", "tan("].iter().all(|wave| !model.equation().to_string().contains(wave)), "{model}");
}

#[test]
fn a_rival_fits_about_as_well() {
    let mut rivals = 0;
    for (rows, seed) in [(6, 0), (7, 1), (8, 2), (12, 3), (25, 4)] {
        let model = fit(&noisy_table(rows, [("x", 1.0, 3.0)], 0.1, seed, |[x]| 2.3 * x.powf(1.3)));
        for rival in model.front().iter().filter(|equation| equation.is_rival()) {
            rivals += 1;
            assert!((rival.rmse() / model.equation().rmse()).ln().abs() < 1.0, "{model}");
        }
    }
    assert!(rivals > 0);
}

#[test]
fn rows_that_lie_together_are_no_outliers() {
    let knee = fit_quickly(&curve((1..=40).map(f64::from), 0.0, 0, |x| 2.0 * x + 5.0 * (x - 36.0).max(0.0)));
    let onset = fit_quickly(&curve((1..=40).map(f64::from), 0.0, 0, |x| {
        [0.0, 1.0, 3.0, 9.0, 20.0][(x - 36.0).max(0.0) as usize]
    }));
    for model in [knee, onset] {
        assert!(model.equation().quality() != Quality::Exact || model.equation().r2() > 0.999, "{model}");
    }
    assert_eq!(fit_case("outliers", &[]).equation().quality(), Quality::Exact);
}

#[test]
fn noise_in_the_last_bits_is_not_exact() {
    let model = fit_quickly(&curve((1..=40).map(f64::from), 0.3, 0, |_| 1e15));
    assert!(model.equation().quality() != Quality::Exact && model.equation().r2() < 0.01, "{model}");
}

#[test]
fn no_column_is_blamed_for_an_offset() {
    let model = fit_form(&noisy_table(30, [("x", 1.0, 5.0)], 0.1, 0, |[x]| 2.0 * x + 1.0), "2*x + 50");
    assert_eq!(verdict(model.equation()), (Quality::Approximation, Some(Flaw::Pattern)));
}

#[test]
fn a_search_proves_nothing_on_three_distinct_inputs() {
    let data = curve([1.0, 2.0, 3.0].repeat(8), 0.05, 0, |x| [4.0, 9.0, 5.0][x as usize - 1]);
    assert_ne!(fit_quickly(&data).equation().quality(), Quality::NoiseFloor);
}
