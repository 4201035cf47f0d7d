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

fn assert_compiles_to_predict(language: Language, file: &str, main: &str, compiler: &[&str]) {
    let (model, folder) = (model().0, tempfile::tempdir().unwrap());
    fs::write(folder.path().join(file), format!("{}\n{main}\n", model.equation().export(language))).unwrap();
    printed(Command::new(compiler[0]).arg(file).args(&compiler[1..]).args(["-o", "program"]).current_dir(&folder));
    let computed: f64 = printed(&mut Command::new(folder.path().join("program"))).parse().unwrap();
    assert!((computed - model.equation().predict(&ROW.map(|value| [value])).unwrap()[0]).abs() < 1e-12);
}

#[test]
fn rust_computes_the_prediction() {
    let main = r#"fn main() { println!("{}", predict(0.5, -1.25, 3.0)) }"#;
    assert_compiles_to_predict(Language::Rust, "law.rs", main, &["rustc", "-Dwarnings"]);
}

#[test]
fn c_computes_the_prediction() {
    let main = "#include <stdio.h>\nint main(void) { printf(\"%.17g\", predict(0.5, -1.25, 3.0)); }";
    assert_compiles_to_predict(Language::C, "law.c", main, &["cc", "-std=c99", "-Wall", "-Werror", "-lm"]);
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
