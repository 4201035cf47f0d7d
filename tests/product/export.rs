//! Exported code computes what `predict` does, whatever the columns are called.

use std::fs;
use std::process::Command;

use gradlaw::{Dataset, Language, Model, Options};

use crate::printed;

const NAMES: [&str; 3] = ["*/ fn\n#include <x> \\", "double", "<script>alert(1)</script>"];
const ROW: [f64; 3] = [0.5, -1.25, 3.0];

/// A form with every function and kind of number.
fn model() -> (Model, Dataset) {
    let form = "2/3*pi*sin(A)**2/cos(B)**3 - tan(C)/sqrt(A) + exp(-A)*log(C) + sinh(B)*cosh(A)*tanh(C)**(3/2) \
                + asin(A)*acos(A)/atan(C) + Abs(B)**1.5*sign(B - A) + 1.5e-7*C**A + 1/(7*(A + B))";
    let form = form.replace("Abs", "abs").replace('A', r"Symbol('*/ fn\u000a#include <x> \\')").replace('B', "double");
    let form = form.replace('C', &format!("Symbol('{}')", NAMES[2]));
    let data = Dataset::new(NAMES.into_iter().zip(ROW.map(|value| vec![value])), ("</title>\n*/", vec![1.0])).unwrap();
    (gradlaw::fit(&data, &Options { form: Some(form), ..Options::default() }).unwrap(), data)
}

/// What a program of `source` prints, one number to a line.
fn compiled_output(language: Language, source: &str) -> Vec<f64> {
    let (file, compiler): (_, &[&str]) = match language {
        Language::Rust => ("law.rs", &["rustc", "-Dwarnings"]),
        _ => ("law.c", &["cc", "-std=c99", "-Wall", "-Werror", "-lm"]),
    };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(file), source).unwrap();
    printed(Command::new(compiler[0]).arg(file).args(&compiler[1..]).args(["-o", "program"]).current_dir(&folder));
    printed(&mut Command::new(folder.path().join("program"))).lines().map(|line| line.parse().unwrap()).collect()
}

/// In Rust and in C, for an equation that uses all its columns.
fn assert_compiles_to_predict<const N: usize>(model: &Model, rows: &[[f64; N]]) {
    let calls = |nan: &str, print: &str| -> String {
        let call = |row: &[f64; N]| format!("{print}, predict({}));\n", row.map(|x| format!("{x:?}")).join(", "));
        rows.iter().map(call).collect::<String>().replace("NaN", nan)
    };
    for (language, main) in [
        (Language::Rust, format!("fn main() {{ {} }}", calls("f64::NAN", r#"println!("{}""#))),
        (Language::C, format!("#include <stdio.h>\nint main(void) {{ {} }}", calls("NAN", r#"printf("%.17g\n""#))),
    ] {
        let computed = compiled_output(language, &format!("{}\n{main}\n", model.equation().export(language)));
        assert_eq!(computed.len(), rows.len());
        for (row, computed) in rows.iter().zip(computed) {
            let predicted = model.equation().predict(&row.map(|value| [value])).unwrap()[0];
            assert!(
                (computed - predicted).abs() < 1e-12
                    || computed == predicted
                    || (computed.is_nan() && predicted.is_nan()),
                "{language:?} has {computed} for {predicted}: {} at {row:?}",
                model.equation()
            );
        }
    }
}

fn form_of(form: &str, target: &str) -> Model {
    let data = Dataset::new([("α", vec![2.0]), ("π", vec![3.0])], (target, vec![1.0])).unwrap();
    gradlaw::fit(&data, &Options { form: Some(form.to_owned()), ..Options::default() }).unwrap()
}

#[test]
fn code_computes_the_prediction() {
    assert_compiles_to_predict(&model().0, &[ROW]);
}

#[test]
fn code_has_no_value_where_the_prediction_has_none() {
    let values = [-1.0, -0.0, 0.0, 1.0, 2.0, f64::NAN];
    let rows: Vec<_> = values.iter().flat_map(|&a| values.map(|b| [a, b])).collect();
    for form in ["sign(log(α)) + atan(1/sign(π))", "sqrt(α)**sqrt(π)", "exp(-log(α)**0.5) + 1**π"] {
        let model = form_of(form, "y");
        assert!(
            model.equation().predict(&[[-1.0, 2.0], [0.0, f64::NAN]]).unwrap().iter().all(|y| y.is_nan()),
            "{form}"
        );
        assert_compiles_to_predict(&model, &rows);
    }
}

#[test]
fn no_column_looks_like_the_target_or_the_number_pi_in_latex() {
    let latex = |form, target| form_of(form, target).equation().export(Language::Latex);
    assert_eq!(latex("α*π", "ω"), r"\omega = \alpha \, \pi");
    assert_eq!(latex("pi*α*π", "alpha"), r"{{\alpha}'} = \pi \, \alpha \, {{\pi}'}");
}

#[test]
fn names_stay_text_in_the_report_and_in_latex() {
    let (model, data) = model();
    let page = model.report(&data).unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && page.matches("</title>").count() == 1);
    assert!(
        model
            .equation()
            .export(Language::Latex)
            .contains(r"\textrm{*/ fn \#include \textless{}x\textgreater{} \textbackslash{}}")
    );
}
