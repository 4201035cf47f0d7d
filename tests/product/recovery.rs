//! The search finds laws, and writes them as a person would.

use std::f64::consts::PI;

use gradlaw::{Dataset, LayeredOptions, Method, Monitor, Options, Penalty, Quality, Stop};

use crate::{fit, noisy_table, patient, rounded, table};

/// Nets that a clean law may take: several times what these need, and a second or two of work.
const BUDGET: u64 = 20_000;

fn assert_finds(data: &Dataset, law: &str) {
    let model = gradlaw::fit(data, &Options { threads: 1, ..patient() }).unwrap();
    assert_eq!(model.equation().to_string(), law);
    assert_eq!((model.run().stop, model.equation().quality()), (Stop::Exact, Quality::Exact));
    assert!(model.run().nets < BUDGET, "{law} took {} nets", model.run().nets);
}

#[test]
fn finds_products_with_exact_constants() {
    assert_finds(&table(200, [("m", 1.0, 5.0), ("v", -5.0, 5.0)], |[m, v]| 0.5 * m * v * v), "m*v**2/2");
    let charges = [("q1", 1.0, 5.0), ("q2", 1.0, 5.0), ("epsilon", 1.0, 5.0), ("r", 1.0, 5.0)];
    assert_finds(&table(500, charges, |[q1, q2, e, r]| q1 * q2 / (4.0 * PI * e * r * r)), "q1*q2/(4*pi*epsilon*r**2)");
    assert_finds(
        &table(100, [("m", 1e20, 1e24), ("r", 1e6, 1e8)], |[m, r]| 6.674e-11 * m / (r * r)),
        "6.674e-11*m/r**2",
    );
}

#[test]
fn finds_a_root_of_a_dimensionless_ratio() {
    let data = table(500, [("m_0", 1.0, 5.0), ("v", 1.0, 2.0), ("c", 3.0, 10.0)], |[m, v, c]| {
        m / (1.0 - v * v / (c * c)).sqrt()
    });
    assert_finds(&data, "m_0/sqrt(1 - v**2/c**2)");
}

#[test]
fn finds_saturations_and_steep_exponentials() {
    assert_finds(&table(300, [("s", 0.1, 40.0)], |[s]| 7.3 * s / (s + 2.9)), "7.3*s/(s + 2.9)");
    assert_finds(&table(300, [("T", 290.0, 400.0)], |[t]| 4.1e8 * (-7312.5 / t).exp()), "4.1e8*exp(-7312.5/T)");
}

#[test]
fn finds_sums_of_like_parts() {
    let peak = |x: f64, centre: f64, rate: f64| (-rate * (x - centre).powi(2)).exp();
    assert_finds(
        &table(300, [("x", 0.0, 10.0)], |[x]| 3.7 * peak(x, 3.1, 0.7) + 1.9 * peak(x, 6.3, 1.3)),
        "1.9*exp(-1.3*(x - 6.3)**2) + 3.7*exp(-0.7*(x - 3.1)**2)",
    );
    assert_finds(
        &table(300, [("x", 0.0, 8.0)], |[x]| (47.0 * (-1.3 * x).exp() + 0.021 * (0.7 * x).exp()).ln()),
        "log(47*exp(-1.3*x) + 0.021*exp(0.7*x))",
    );
}

#[test]
fn finds_a_power_past_a_threshold() {
    assert_finds(
        &table(300, [("T", 300.0, 380.0)], |[t]| 2.3 * (t - 291.7).powf(1.37) + 8.1),
        "2.3*(T - 291.7)**1.37 + 8.1",
    );
}

#[test]
fn finds_the_root_of_a_quadratic() {
    let bound = |[a, b]: [f64; 2]| (a + b + 2.3 - ((a + b + 2.3).powi(2) - 4.0 * a * b).sqrt()) / 2.0;
    let model = fit(&table(300, [("a", 0.5, 8.0), ("b", 0.5, 8.0)], bound));
    assert!(model.equation().quality() == Quality::Exact && model.equation().size() < 30, "{model}");
}

#[test]
fn exponents_are_made_one_only_if_the_data_cannot_tell_them_apart() {
    let columns = [("v", 1.0, 5.0), ("c", 1.0, 5.0)];
    let constants = |below: f64| {
        let model = fit(&noisy_table(500, columns, 0.02, 0, |[v, c]| 3.7 * v.powf(1.37) / c.powf(below)));
        (model.equation().to_string(), model.equation().constants().len())
    };
    assert_eq!(constants(1.37), ("3.7*(v/c)**1.37".to_owned(), 2));
    assert_eq!(constants(1.39), ("3.7*v**1.37/c**1.39".to_owned(), 3));
}

#[test]
fn exponents_that_only_round_alike_stay_two_on_a_long_table() {
    let law = |[v, c]: [f64; 2]| 3.7 * v.powf(1.396) + 2.1 * c.powf(1.404);
    let data = noisy_table(20_000, [("v", 1.0, 5.0), ("c", 1.0, 5.0)], 0.02, 0, law);
    let model = gradlaw::fit(&data, &Options { max_digits: 2, max_size: Some(11), ..patient() }).unwrap();
    let is_listed = |wanted: f64| model.equation().constants().iter().any(|found| (found.value - wanted).abs() < 1e-3);
    assert!(is_listed(1.396) && is_listed(1.404), "{model}");
}

#[test]
fn a_bracket_is_scaled_so_that_its_constants_are_short() {
    for seed in 0..4 {
        let data = noisy_table(200, [("x", 0.05, 12.0), ("y", 0.05, 12.0)], 0.0, seed, |[x, y]| {
            x * (5.1 - 0.73 * x - 1.37 * y)
        });
        assert_finds(&data, "x*(5.1 - 0.73*x - 1.37*y)");
    }
    let data = table(200, [("x", 0.05, 12.0), ("y", 0.05, 12.0)], |[x, y]| 4.2 * x / (1.0 + 0.63 * x + 1.7 * y));
    assert_finds(&data, "4.2*x/(0.63*x + 1.7*y + 1)");
}

#[test]
fn finds_waves() {
    assert_finds(&table(500, [("x", 1.0, 3.0), ("y", 0.5, 2.5)], |[x, y]| x * y.cos() / y.sin() + 2.0), "x/tan(y) + 2");
    assert_finds(
        &table(500, [("x", 1.0, 4.0), ("y", 1.0, 4.0)], |[x, y]| 3.0 * (11.3 * x / y).sin()),
        "3*sin(11.3*x/y)",
    );
}

/// Fails if the search gets worse: these need its seeds, growth and moves, and are judged by work.
#[test]
fn finds_harder_laws_within_a_budget_of_nets() {
    /// Three times what they take together on a Zen 3. Another processor rounds differently, and takes another path.
    const NETS: u64 = 60_000;
    let laws: [fn([f64; 3]) -> f64; 8] = [
        |[a, b, _]| 4.2 * a.powf(2.6) / (1.9 + a.powf(2.6)) * b,
        |[a, b, _]| 3.1 * (-0.4 * a).exp() + 1.7 * b * (-2.2 * a).exp(),
        |[a, b, c]| c * (-(a - b).powi(2) / 0.7).exp(),
        |[a, b, c]| a / ((1.0 - b * b / 9.5).powi(2) + (0.3 * c).powi(2)).sqrt(),
        |[a, b, c]| a * (1.0 + 2.4 * b / c).ln() - 0.8,
        |[a, b, _]| 5.5 / (1.0 + (3.3 * (1.8 - a)).exp()) + b,
        |[a, b, c]| a * b / (1.0 + 0.6 * a + 1.4 * c).powi(2),
        |[a, b, _]| b * (-0.6 * a).exp() * (4.7 * a + 0.5).sin(),
    ];
    let runs = laws.map(|law| {
        let data = table(500, [("a", 0.5, 3.0), ("b", 0.5, 3.0), ("c", 0.5, 3.0)], law);
        let model = gradlaw::fit(&data, &Options { threads: 1, ..patient() }).unwrap();
        assert!(model.run().stop == Stop::Exact && model.equation().size() <= 22, "{model}");
        model.run().nets
    });
    assert!(runs.iter().sum::<u64>() < NETS, "they took {runs:?} nets");
}

#[test]
fn finds_a_law_under_noise_and_says_that_noise_is_left() {
    let model =
        fit(&noisy_table(3000, [("a", 1.0, 5.0), ("b", 1.0, 5.0), ("other", 1.0, 5.0)], 0.02, 0, |[a, b, _]| {
            a * b / (a + b)
        }));
    assert_eq!(model.equation().to_string(), "a*b/(a + b)");
    assert_eq!((model.run().stop, model.equation().quality()), (Stop::Stalled, Quality::NoiseFloor));
    assert!(model.equation().held_out_r2().unwrap() > 0.99);
}

#[test]
fn the_rounding_of_inputs_is_not_taken_for_structure() {
    let exact = table(200, [("x", 0.05, 12.0), ("y", 0.05, 12.0)], |[x, y]| x * (5.0 - 0.7 * x - 1.3 * y));
    for (digits, quality) in [(4, Quality::NoiseFloor), (7, Quality::Exact)] {
        let inputs = exact.names().iter().zip(exact.columns().iter().map(|column| rounded(column, digits)));
        let model = fit(&Dataset::new(inputs, ("target", rounded(exact.target(), digits))).unwrap());
        assert_eq!(
            (model.equation().to_string().as_str(), model.equation().quality()),
            ("x*(5 - 0.7*x - 1.3*y)", quality)
        );
    }
}

#[test]
fn rows_where_rounded_inputs_cancel_do_not_bend_the_law() {
    // Two species near their balance, where what is left of `2 - x - y` is mostly rounding.
    let steps = (0..200).map(|step| f64::from(step) / 200.0);
    let x = steps.clone().map(|step| 3.0 * (-9.0 * step).exp()).collect::<Vec<_>>();
    let y = steps.map(|step| 2.0 - 1.9 * (-8.0 * step).exp() * (1.0 + 0.5 * (40.0 * step).sin())).collect::<Vec<_>>();
    let growth = x.iter().zip(&y).map(|(x, y)| y * (2.0 - x - y)).collect::<Vec<_>>();
    let inputs = [("x", rounded(&x, 4)), ("y", rounded(&y, 4))];
    let data = Dataset::new(inputs, ("growth", rounded(&growth, 4))).unwrap();
    let model = fit(&data);
    let merged = gradlaw::merge(std::slice::from_ref(&model), &data).unwrap();
    for model in [model, merged] {
        assert_eq!((model.equation().to_string().as_str(), model.run().weighed_by_rounding), ("y*(2 - x - y)", true));
    }
}

#[test]
fn inputs_that_only_look_rounded_do_not_hide_a_small_term() {
    let years: Vec<_> = (1950..=2020).map(f64::from).collect();
    let irregular = years.iter().map(|year| year / 100.0 + 0.01 * (year * year).sin()).collect::<Vec<_>>();
    for (t, unit) in [(years, 1.0), (rounded(&irregular, 4), 100.0)] {
        let y: Vec<_> = t.iter().map(|t| 10.0 * (t * unit - 1950.0) + 5.0 * (t * unit / 3.0).sin() + 20.0).collect();
        let model = fit(&Dataset::new([("t", t)], ("y", rounded(&y, 4))).unwrap());
        assert!(model.equation().rmse() < 0.1, "{model}");
    }
}

#[test]
fn on_few_rows_an_equation_short_of_the_law_is_an_approximation() {
    let model = fit(&table(15, [("a", 1.0, 5.0), ("b", 1.0, 5.0)], |[a, b]| a / b + 2.0));
    let (law, others) = model.front().split_last().unwrap();
    assert!(law.quality() == Quality::Exact && !others.is_empty(), "{model}");
    assert!(others.iter().all(|equation| equation.quality() == Quality::Approximation));
}

#[test]
fn the_plain_layered_recipe_prints_its_network_on_few_rows_too() {
    let layered = LayeredOptions { penalty: Penalty::None, starts: 1, refit: false, ..LayeredOptions::default() };
    let data = table(40, [("a", 1.0, 5.0), ("b", 1.0, 5.0)], |[a, b]| (a / b).sqrt());
    let model = gradlaw::fit(&data, &Options { method: Method::Layered, layered, ..patient() }).unwrap();
    assert!(model.equation().r2() > 0.5, "{model}");
}

#[test]
fn a_longer_limit_makes_a_search_more_patient() {
    let data = noisy_table(100, [("a", 1.0, 5.0)], 0.02, 0, |[a]| 3.0 * a * a);
    let nets = |seconds, patience| gradlaw::fit(&data, &Options { seconds, patience, ..patient() }).unwrap().run().nets;
    assert!(nets(3600.0, None) > 2 * nets(3600.0, Some(1.0)));
}

#[test]
fn without_a_law_many_columns_may_each_add_a_little() {
    let columns = ["a", "b", "c", "d", "e", "other"].map(|name| (name, -1.0, 1.0));
    let model = fit(&noisy_table(500, columns, 1.5, 0, |[a, b, c, d, e, _]| {
        9.0 + 1.3 * a - 0.9 * b + 0.8 * c + 0.7 * d - 0.6 * e
    }));
    assert_eq!(model.equation().uses(), [0, 1, 2, 3, 4], "{model}");
}

#[test]
fn pure_noise_gives_a_constant() {
    for (rows, seed) in [(12, 0), (60, 1), (1000, 2)] {
        let model = fit(&noisy_table(rows, [("a", 1.0, 5.0), ("b", -1.0, 1.0)], 1.0, seed, |_| 3.0));
        assert_eq!(model.equation().size(), 1, "{model}");
    }
}

#[test]
fn the_thread_count_does_not_change_the_result() {
    let data = noisy_table(800, [("t", 0.0, 4.0), ("a", 1.0, 2.0)], 0.01, 0, |[t, a]| a * (-0.7 * t).exp());
    let [one, three] =
        [1, 3].map(|threads| gradlaw::fit(&data, &Options { threads, ..patient() }).unwrap().to_string());
    assert_eq!(one, three);
}

#[test]
fn the_plan_for_a_gpu_finds_a_law_on_the_cpu_too() {
    use gradlaw::workloads::{Device, fit_with};
    let data = table(300, [("t", 1.0, 3.0), ("b", 1.0, 3.0)], |[t, b]| {
        2.3 * (-0.7 * t).exp() * (3.1 * t + b).cos() + b.sqrt()
    });
    let (model, row_steps) = fit_with(Some(Device::CPU), &data, &Options { threads: 1, ..patient() }).unwrap();
    assert_eq!(model.run().stop, Stop::Exact, "{model}");
    // On the CPU's own plan, a net takes six steps on 64 rows.
    assert!(row_steps / model.run().nets > 6 * 90);
}

#[test]
fn the_score_is_that_of_the_printed_equation_on_every_row() {
    let data = noisy_table(30_000, [("x", 1.0, 5.0)], 0.1, 0, |[x]| 2.37 * x);
    let model = fit(&data);
    let coefficient: f64 = model.equation().to_string().strip_suffix("*x").unwrap().parse().unwrap();
    let errors = data.columns()[0].iter().zip(data.target()).map(|(x, y)| (y - coefficient * x).powi(2));
    assert!(((errors.sum::<f64>() / 30_000.0).sqrt() - model.equation().rmse()).abs() < 1e-12);
    // 0.1 / sqrt(30000 * mean of x²): all the rows count, and not only those that the search saw.
    assert!((model.equation().constants()[0].standard_error.unwrap() - 1.8e-4).abs() < 1e-5);
}

#[test]
fn max_digits_bounds_each_constant() {
    let data = table(50, [("x", 1.0, 5.0)], |[x]| 6.674_31e-11 * x);
    let printed =
        |max_digits| gradlaw::fit(&data, &Options { max_digits, ..patient() }).unwrap().equation().to_string();
    assert_eq!([12, 3, 0].map(printed), ["6.67431e-11*x", "6.67e-11*x", "1e-10*x"]);
}

#[test]
fn the_clock_or_an_interruption_ends_a_fit_with_an_equation() {
    let data = table(2000, [("x", -9.0, 9.0), ("y", -9.0, 9.0)], |[x, y]| x.max(y).floor());
    let hurried = gradlaw::fit(&data, &Options { seconds: 1e-6, ..patient() }).unwrap();
    let monitor = Monitor::default();
    monitor.interrupt();
    let interrupted = gradlaw::fit_monitored(&data, &patient(), &monitor).unwrap();
    assert_eq!([&hurried, &interrupted].map(|model| model.run().stop), [Stop::OutOfTime, Stop::Interrupted]);
    assert!(hurried.equation().r2().is_finite() && interrupted.equation().r2().is_finite());
}

#[test]
fn merging_keeps_the_best_of_each_fit() {
    let data = table(200, [("x", 1.0, 5.0), ("y", 1.0, 5.0)], |[x, y]| x * y + x.sin());
    let poor = gradlaw::fit(&data, &Options { seconds: 1e-6, ..patient() }).unwrap();
    let merged = gradlaw::merge(&[poor, fit(&data)], &data).unwrap();
    assert_eq!(merged.equation().to_string(), "x*y + sin(x)");
}

#[test]
fn the_layered_method_finds_a_polynomial() {
    let data = table(300, [("x", -2.0, 3.0), ("y", 1.0, 4.0)], |[x, y]| 3.0 * x * y + 2.0);
    let layered = LayeredOptions { layers: 1, starts: 8, ..LayeredOptions::default() };
    let model = gradlaw::fit(&data, &Options { method: Method::Layered, layered, ..patient() }).unwrap();
    assert_eq!(model.equation().to_string(), "3*x*y + 2");
}
