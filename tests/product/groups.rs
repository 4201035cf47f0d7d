//! One form for several groups of rows.

use std::fs;
use std::process::Command;

use gradlaw::{Constant, Dataset, Equation, Language, Model, Quality};

use crate::{curve, fit, fit_case, fit_form, gradlaw, printed, refusal};

/// `rows` rows of each group, whose law gets the group's number.
fn grouped(groups: u32, rows: u32, noise: f64, law: impl Fn(f64, f64) -> f64) -> Dataset {
    let part = |group: u32| {
        let x = (1..=rows).map(|row| 8.0 * f64::from(row) / f64::from(rows));
        (format!("g{group}"), curve(x, noise, group.into(), |x| law(group.into(), x)))
    };
    Dataset::from_groups("run", (0..groups).map(part).collect()).unwrap()
}

fn differing(model: &Model) -> Vec<&str> {
    model.equation().differences().iter().map(|own| own.name.as_str()).collect()
}

fn constant<'a>(equation: &'a Equation, name: &str) -> &'a Constant {
    equation.constants().iter().find(|own| own.name == name).unwrap()
}

fn is_near(constant: &Constant, value: f64) -> bool {
    (constant.value - value).abs() < 3.5 * constant.standard_error.unwrap()
}

#[test]
fn finds_the_form_and_the_constant_that_differs() {
    let model = fit(&grouped(5, 14, 0.08, |group, s| (6.0 + 1.5 * group) * s / (s + 1.7)));
    let chosen = model.equation();
    assert_eq!((chosen.law().unwrap().name.as_str(), differing(&model)), ("Michaelis-Menten", vec!["Vmax"]), "{model}");
    assert!(is_near(constant(chosen, "Km"), 1.7) && chosen.quality() == Quality::NoiseFloor, "{model}");
    assert!(
        chosen
            .groups()
            .zip(0u8..)
            .all(|((_, own), group)| is_near(constant(own, "Vmax"), 6.0 + 1.5 * f64::from(group)))
    );
    assert!(model.to_string().contains("The odds that Vmax differs by run are over a million to 1."), "{model}");
}

#[test]
fn labels_are_used_unasked_only_where_they_matter() {
    let model = fit_case("text_groups", &[]);
    assert!(differing(&model) == ["A"] && is_near(constant(model.equation(), "k"), 0.37), "{model}");
    assert_eq!(fit_case("text_groups", &["--ignore=sample"]).equation().groups().count(), 0);
    let alike = curve((0..40).map(f64::from), 0.3, 0, |x| 0.7 * x + 3.0).with_labels("day", &["Mon", "Tue"].repeat(20));
    assert_eq!(fit(&alike.unwrap()).equation().groups().count(), 0);
}

#[test]
fn a_form_with_marks_is_the_least_squares_fit_with_dummy_columns() {
    let data = grouped(2, 9, 0.1, |group, x| (3.0 + group) * (-0.4 * x).exp() + 1.0);
    let model = fit_form(&data, "a[run]*exp(-k*x) + c");
    let second = [vec![0.0; 9], vec![1.0; 9]].concat();
    let dummies = Dataset::new([("x", data.columns()[0].clone()), ("d", second)], ("target", data.target().to_vec()));
    let plain = fit_form(&dummies.unwrap(), "(a*(1 - d) + b*d)*exp(-k*x) + c");
    let groups: Vec<_> = model.equation().groups().map(|(_, own)| own).collect();
    for (own, name, theirs) in
        [(groups[0], "a", "a"), (groups[1], "a", "b"), (model.equation(), "k", "k"), (groups[1], "c", "c")]
    {
        let [own, theirs] = [constant(own, name), constant(plain.equation(), theirs)];
        let ratios = [own.value / theirs.value, own.standard_error.unwrap() / theirs.standard_error.unwrap()];
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-4), "{model}{plain}");
    }
    let [own, theirs] =
        [model.intervals(&[[2.5], [1.0]], 0.9), plain.intervals(&[[2.5], [1.0]], 0.9)].map(|all| all.unwrap()[0]);
    assert!(
        (own.new.1 - theirs.new.1).abs() < 1e-4 && (own.curve.0 - theirs.curve.0).abs() < 1e-4,
        "{own:?} {theirs:?}"
    );
    assert!((model.equation().likelihood().unwrap().aic - plain.equation().likelihood().unwrap().aic).abs() < 1e-4);
}

#[test]
fn the_odds_are_against_a_difference_that_is_not_there() {
    let model = fit_form(&grouped(6, 12, 0.1, |group, x| (3.0 + group) * (-0.4 * x).exp()), "a[run]*exp(-k[run]*x)");
    let nats: Vec<_> = model.equation().differences().iter().map(|own| own.nats.unwrap()).collect();
    assert!(nats[0] > 10.0 && nats[1] < 0.0, "{model}");
}

#[test]
fn a_wrong_form_is_an_approximation_and_an_exact_one_is_exact() {
    let quality = |noise, form| {
        fit_form(&grouped(4, 15, noise, |group, x| (3.0 + group) * x / (x + 1.2)), form).equation().quality()
    };
    assert_eq!(
        [quality(0.05, "a[run]*x**b"), quality(0.0, "a[run]*x/(x + b)")],
        [Quality::Approximation, Quality::Exact]
    );
}

#[test]
fn hundreds_of_small_groups_get_their_own_constants() {
    let model = fit_form(&grouped(300, 4, 0.02, |group, x| (2.0 + group / 100.0) * (-0.3 * x).exp()), "a*exp(-k*x)");
    assert!(differing(&model) == ["a"] && is_near(constant(model.equation(), "k"), 0.3), "{model}");
    assert!(model.to_string().contains("and 260 more"));
}

#[test]
fn files_are_groups_and_a_saved_model_reads_their_labels() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    for (name, slope) in [("wet.csv", 2.0), ("dry.csv", 5.0)] {
        let rows = (1..9).map(|x| format!("{x},{}\n", slope * f64::from(x) + 1.0));
        fs::write(path(name), format!("x,y\n{}", rows.collect::<String>())).unwrap();
    }
    printed(&mut gradlaw(&[
        "fit",
        &path("wet.csv"),
        &path("dry.csv"),
        "--form=a[file]*x + b",
        "--save",
        &path("m.json"),
    ]));
    fs::write(path("new.csv"), "File,x\nDRY,2\nhumid,2\n").unwrap();
    let output = gradlaw(&["predict", &path("m.json"), &path("new.csv")]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "File,x,predicted_y\nDRY,2,11.0\nhumid,2,\n");
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("whose label is missing or was not fitted, and so no prediction: 1")
    );
    assert!(refusal(&mut gradlaw(&["fit", &path("wet.csv"), &path("new.csv")])).contains("new.csv"));
}

#[test]
fn what_cannot_be_done_with_groups_is_refused() {
    let message = |options: &[&str]| refusal(gradlaw(&["fit", "tests/cases/text_groups.csv"]).args(options));
    assert!(message(&["--group=sampel"]).contains("there is no column `sampel`"));
    assert!(message(&["--group=sample", "--form=a[t]*t"]).contains("not the column of the groups"));
    assert!(message(&["--form=t[sample]*a"]).contains("only a constant"));
    assert!(message(&["--form=a[sample]*?(t)"]).contains("`?`"));
}

#[test]
fn exported_code_takes_any_label_as_text() {
    let labels = ["plain", "\"); \\ é\n??/"];
    let data =
        Dataset::new([("x", [1.0, 2.0, 3.0].repeat(2))], ("y", vec![2.0, 4.0, 6.0, -5.0, -10.0, -15.0])).unwrap();
    let model = fit_form(&data.with_groups("run", &labels.map(|label| [label; 3]).concat()).unwrap(), "a[run]*x");
    let mains = [
        (Language::C, "c", "cc", "#include <stdio.h>\nint main(int n, char **a) { printf(\"%g\", predict(2, a[1])); }"),
        (
            Language::Rust,
            "rs",
            "rustc",
            "fn main() { print!(\"{}\", predict(2.0, &std::env::args().nth(1).unwrap())); }",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (language, ending, compiler, main) in mains {
        let (source, program) = (folder.path().join(format!("main.{ending}")), folder.path().join(ending));
        fs::write(&source, format!("{}\n{main}\n", model.equation().export(language))).unwrap();
        printed(Command::new(compiler).arg(&source).arg("-o").arg(&program));
        let answers =
            [labels[0], labels[1], "other"].map(|label| printed(Command::new(&program).arg(label)).to_lowercase());
        assert_eq!(answers, ["4", "-10", "nan"]);
    }
}

#[test]
fn an_outlier_neither_bends_the_form_nor_hides_the_groups() {
    let clean = grouped(3, 20, 0.03, |group, t| (3.0 + 2.0 * group) * (-0.37 * t).exp());
    let mut target = clean.target().to_vec();
    target[26] = 60.0;
    let data = Dataset::new([("x", clean.columns()[0].clone())], ("y", target)).unwrap();
    let model = fit(&data.with_labels("run", &["AA", "Aa", "aa"].map(|label| [label; 20]).concat()).unwrap());
    assert_eq!(
        (differing(&model), model.run().outliers, model.equation().groups().count()),
        (vec!["A"], 1, 3),
        "{model}"
    );
}

#[test]
fn groups_that_cancel_each_other_are_found_unasked_and_within_a_size() {
    let lines = grouped(2, 15, 0.05, |group, x| (1.0 - 2.0 * group) * (x - 4.3) + 5.0);
    let data = Dataset::new([("x", lines.columns()[0].clone())], ("y", lines.target().to_vec())).unwrap();
    assert!(fit(&data.with_labels("side", &[["up"; 15], ["down"; 15]].concat()).unwrap()).equation().r2() > 0.99);
    assert_eq!(fit_case("text_groups", &["--group=sample", "--max-size=1"]).equation().size(), 1);
}

#[test]
fn the_errors_of_several_tables_keep_their_ratio() {
    let part = |name: &str, sigma, seed| {
        (name.to_owned(), curve((1..20).map(f64::from), sigma, seed, |x| 2.0 * x).with_sigma(&[sigma; 19]).unwrap())
    };
    let model =
        fit_form(&Dataset::from_groups("file", vec![part("rough", 5.0, 0), part("fine", 0.01, 1)]).unwrap(), "a*x");
    assert!(constant(model.equation(), "a").standard_error < Some(1e-3), "{model}");
    // Where no constant differs, no label is needed.
    assert!((model.equation().predict(&[vec![1.0], vec![]]).unwrap()[0] - 2.0).abs() < 2e-3, "{model}");
}
