//! The command: its output, its messages, and what it does to files.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Stdio;

use tempfile::TempDir;

use crate::{gradlaw, printed, project_file, refusal};

const SPRING: &str = "examples/spring.csv";
const LAW: &str = "2*pi*sqrt(mass/stiffness)";

#[test]
fn fits_the_sample_table_from_a_file_or_standard_input() {
    assert!(printed(&mut gradlaw(&["fit", SPRING])).starts_with(&format!("period = {LAW}\n")));
    let input = fs::File::open(project_file(SPRING)).unwrap();
    assert_eq!(printed(gradlaw(&["fit", "-", "--format", "sympy"]).stdin(input)), LAW);
}

#[test]
fn reads_the_sheet_of_a_workbook_that_has_the_numbers() {
    for decimal in ["--decimal=point", "--decimal=comma"] {
        assert_eq!(
            printed(&mut gradlaw(&["fit", "tests/fixtures/workbook.xlsx", "--format=sympy", decimal])),
            "width*depth/2"
        );
    }
}

#[test]
fn json_has_the_promised_fields() {
    let json: serde_json::Value =
        serde_json::from_str(&printed(&mut gradlaw(&["fit", SPRING, "--format=json"]))).unwrap();
    assert_eq!(
        (&json["equation"], &json["rows_used"], &json["stop"], &json["size"]),
        (&LAW.into(), &40.into(), &"exact".into(), &8.into())
    );
    assert!(
        json["r2"].as_f64().unwrap() > 0.999_999
            && json["seconds"].is_f64()
            && json["front"][0]["equation"].is_string()
    );
}

#[test]
fn bad_arguments_get_a_message_that_names_them() {
    let cases: [(&[&str], &str); 9] = [
        (&["fit", "nowhere.csv"], "cannot read nowhere.csv"),
        (&["fit", "examples"], "cannot read examples"),
        (&["fit", SPRING, "--target=periode"], "`mass`, `stiffness`, `amplitude`, `period`"),
        (&["fit", SPRING, "--seconds", "-1"], "seconds is -1"),
        (&["fit", SPRING, "--seconds=nan"], "seconds is NaN"),
        (&["fit", SPRING, "--max-digits=13"], "from 0 to 12"),
        (&["fit", SPRING, "--penalty=l1"], "layered method"),
        (&["fit", SPRING, "--save=nowhere/model.json"], "cannot write nowhere/model.json"),
        (&["simplify", "2 +* x"], "character 4"),
    ];
    for (arguments, cause) in cases {
        let message = refusal(&mut gradlaw(arguments));
        assert!(message.contains(cause), "{message}");
    }
}

/// A table and its model, each also under a symbolic and a hard link, and a link to a file that does not exist.
fn folder_of_links() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let inside = |name: &str| folder.path().join(name);
    fs::copy(project_file(SPRING), inside("table")).unwrap();
    printed(gradlaw(&["fit", "table", "--save=model"]).current_dir(&folder));
    for name in ["table", "model"] {
        symlink(name, inside(&format!("{name}.soft"))).unwrap();
        fs::hard_link(inside(name), inside(&format!("{name}.hard"))).unwrap();
    }
    fs::create_dir(inside("sub")).unwrap();
    symlink("../new", inside("sub/dangling")).unwrap();
    symlink(".", inside("here")).unwrap();
    folder
}

/// Each name in the folder, with the content of the files.
fn contents(folder: &TempDir) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let folder = folder_of_links();
    let before = contents(&folder);
    for (outputs, cause) in [
        ("--save=./table", "is the table"),
        ("--report=table.soft", "is the table"),
        ("--save=table.hard", "is the table"),
        ("--resume=model --report=model", "is the model that is read"),
        ("--resume=model.soft --report=sub/../model.hard", "is the model that is read"),
        ("--resume=model --save=model --target=mass", "another target"),
        ("--save=model --report=model.hard", "is the saved model"),
        ("--save=new --report=sub/../new", "is the saved model"),
        ("--save=here/new --report=new", "is the saved model"),
        ("--save=sub/dangling --report=new", "is the saved model"),
        ("--save=new --report=sub/dangling", "is the saved model"),
    ] {
        let message = refusal(gradlaw(&["fit", "table"]).args(outputs.split(' ')).current_dir(&folder));
        assert!(message.contains(cause), "{outputs}: {message}");
        assert!(contents(&folder) == before, "{outputs}");
    }
}

#[test]
fn standard_streams_count_as_inputs_and_outputs() {
    let folder = folder_of_links();
    let before = contents(&folder);
    let open = |name: &str| fs::File::options().read(true).append(true).open(folder.path().join(name)).unwrap();
    for (arguments, redirected) in [
        ("fit table", "table.hard"),
        ("fit -", "table"),
        ("fit table --resume=model --save=model", "model"),
        ("fit table --save=model", "model"),
        ("fit table --report=/dev/stdout", "model"),
        ("show model", "model"),
        ("predict model table", "table"),
        ("predict model -", "model.soft"),
    ] {
        let mut command = gradlaw(&arguments.split(' ').collect::<Vec<_>>());
        let message = refusal(command.current_dir(&folder).stdin(open("table")).stdout(open(redirected)));
        assert!(message.contains("standard output") && contents(&folder) == before, "{arguments}: {message}");
    }
}

#[test]
fn a_model_can_be_updated_in_place_and_outputs_can_go_through_links_or_to_devices() {
    let folder = folder_of_links();
    let run = |arguments: &str| printed(gradlaw(&arguments.split(' ').collect::<Vec<_>>()).current_dir(&folder));
    run("fit table --resume=model --save=model");
    run("fit table --save=sub/dangling");
    run("fit table --save=/dev/null --report=/dev/null");
    assert_eq!(["show model --format=sympy", "show new --format=sympy"].map(run), [LAW; 2]);
}

#[test]
fn predict_keeps_every_row_and_matches_columns_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.json").display().to_string();
    printed(&mut gradlaw(&["fit", "tests/cases/missing_cells.csv", "--save", &model]));
    fs::write(folder.path().join("new.csv"), "DEPTH;note;width\n2;=1+1;3\n;12E3;3\n100;c;2,5\n").unwrap();
    let output = gradlaw(&["predict", &model, "new.csv"]).current_dir(&folder).output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "DEPTH,note,width,predicted_area\n2,'=1+1,3,13.0\n,12E3,3,\n100,c,2.5,379.0\n"
    );
    assert!(String::from_utf8(output.stderr).unwrap().contains("outside the range that was fitted: 1"));
    assert!(refusal(&mut gradlaw(&["predict", &model, SPRING])).contains("no column `width`"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = gradlaw(&["fit", SPRING]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn ctrl_c_prints_and_saves_the_best_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = gradlaw(&["fit", "-", "--seconds=3600", "--save=model.json", "--format=sympy"]);
    let mut child = command
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let rows = (0..500).map(|row| format!("a,{row},{}\n", (row / 37 * 7) % 11));
    child
        .stdin
        .take()
        .unwrap()
        .write_all(["id,x,y\n".to_owned()].into_iter().chain(rows).collect::<String>().as_bytes())
        .unwrap();
    // The note on the text column comes once Ctrl-C is handled.
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    printed(std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let saved = printed(gradlaw(&["show", "model.json", "--format=sympy"]).current_dir(&folder));
    assert_eq!(String::from_utf8(output.stdout).unwrap().trim_end(), saved);
}

#[test]
fn simplifies_in_an_e_graph_or_naively() {
    assert_eq!(printed(&mut gradlaw(&["simplify", "-a*x - a*y + sqrt(b**2)"])), "Abs(b) - a*(x + y)");
    assert_eq!(printed(&mut gradlaw(&["simplify", "--naive", "(x + 1)**2"])), "x**2 + 2*x + 1");
}
