//! Tables in situations that trip up symbolic regression, each with its right answer.

use gradlaw::{Dataset, Options, Quality};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{fit, gradlaw, printed, refusal, table};

fn fit_case(name: &str, format: &str) -> std::process::Command {
    gradlaw(&["fit", &format!("tests/cases/{name}.csv"), "--seconds=3600", "--patience=1", "--format", format])
}

#[test]
fn large_terms_that_cancel_leave_no_stray_digits() {
    for seed in 1..6 {
        let found = printed(fit_case("unix_timestamps", "sympy").arg(format!("--seed={seed}")));
        assert_eq!(found, "0.00037*timestamp + 0.8*load - 635721.5");
    }
}

#[test]
fn each_table_gives_its_law() {
    let cases = [
        ("reserved_names", "2.5*Symbol('lambda')*Symbol('gamma') + Symbol('E')*Symbol('I')/Symbol('N')"),
        ("units_in_names", "42*Symbol('flow rate [L/min]')**2/(Symbol('pipe width (mm)')*Symbol('valve open %'))"),
        ("x1_and_x10", "x1*x10 - 3*x12"),
        ("tiny_values", "0.4*mass*radius**2"),
        ("huge_values", "3.2*source*sink"),
        ("unix_timestamps", "0.00037*timestamp + 0.8*load - 635721.5"),
        ("missing_cells", "3*width*depth/2 + 4"),
        ("constant_target", "7.3"),
        ("text_id_column", "0.92*mass/volume"),
        ("negative_bases", "u**3/2 + 2*v**2"),
        ("fast_sine", "1.8*sin(47*t) + 0.6"),
        ("duplicate_columns", "2.2*length*force + 5"),
        ("many_columns", "3*f07*f22 - 4*f31"),
        ("six_rows", "1.7*time**2"),
        ("outliers", "2.4*dose/weight + 3"),
    ];
    let found = cases.map(|(name, _)| (name, printed(&mut fit_case(name, "sympy"))));
    assert_eq!(found, cases.map(|(name, law)| (name, law.to_owned())));
}

#[test]
fn a_small_noisy_grid_gets_a_close_fit() {
    assert!(
        gradlaw::Model::from_json(&printed(&mut fit_case("small_noisy_grid", "json"))).unwrap().equation().r2() > 0.98
    );
}

#[test]
fn tables_without_a_target_are_refused() {
    assert!(refusal(&mut fit_case("text_target", "text")).contains("`grade` holds text"));
    assert!(refusal(&mut fit_case("header_only", "text")).contains("no rows"));
}

#[test]
fn extreme_targets_are_exact() {
    type Law = fn([f64; 1]) -> f64;
    let laws: [(Law, &str); 4] = [
        (|[x]| 1.5e9 + 2.25 * x, "2.25*x + 1.5e9"),
        (|[x]| 3.7 * (6.4 * x).exp(), "3.7*exp(6.4*x)"),
        (|[x]| 2.3 / (x - 0.37), "2.3/(x - 0.37)"),
        (|[x]| 1.9 * x.abs().sqrt(), "1.9*sqrt(Abs(x))"),
    ];
    for (law, written) in laws {
        let model = fit(&table(300, [("x", -4.0, 5.0)], law));
        assert_eq!((model.equation().to_string().as_str(), model.equation().quality()), (written, Quality::Exact));
    }
}

#[test]
fn copies_of_rows_count_as_weight_and_not_as_evidence() {
    let (x, y) = (vec![1.0, 2.0, 3.0, 4.0, 5.0], vec![2.1, 3.9, 6.3, 7.8, 10.1]);
    let copied = Dataset::new([("x", x.repeat(8))], ("y", y.repeat(8))).unwrap();
    assert_eq!(
        fit(&copied).equation().to_string(),
        fit(&Dataset::new([("x", x)], ("y", y)).unwrap()).equation().to_string()
    );
}

fn values() -> impl Strategy<Value = f64> {
    prop_oneof![
        (-3..4).prop_map(f64::from),
        -10.0..10.0,
        proptest::num::f64::NORMAL | proptest::num::f64::SUBNORMAL,
        Just(f64::MAX)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_finite_table_gives_an_equation_that_is_finite_on_it(rows in proptest::collection::vec([values(), values(), values()], 1..25)) {
        let column = |index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
        let data = Dataset::new([("a", column(0)), ("b", column(1))], ("y", column(2))).unwrap();
        let model = gradlaw::fit(&data, &Options { seconds: 0.15, ..Options::default() }).unwrap();
        prop_assert!(model.equation().predict(data.columns()).unwrap().iter().all(|value| value.is_finite()));
        prop_assert_eq!(gradlaw::Model::from_json(&model.to_json()).unwrap().to_string(), model.to_string());
        prop_assert!(model.report(&data).unwrap().contains("</html>"));
    }
}
