//! Tables as loggers, instruments and spreadsheets save them.

use std::fs;

use gradlaw::{Dataset, Error, Model, Options, Reading, Selection, Table, TimeUnit};

use crate::{gradlaw, patient, printed, project_file, refusal};

fn open(path: &str) -> Result<Dataset, Error> {
    Ok(Table::open(project_file(path))?.into_dataset(&Selection::default())?.0)
}

fn read(text: &[u8]) -> Table {
    Table::read(text, Reading::default()).unwrap()
}

fn fit_form(data: &Dataset, form: &str) -> Model {
    gradlaw::fit(data, &Options { form: Some(form.to_owned()), ..patient() }).unwrap()
}

fn assert_follows(data: &Dataset, tolerance: f64, law: impl Fn(&[f64]) -> f64) {
    for (row, observed) in data.target().iter().enumerate() {
        let inputs: Vec<_> = data.columns().iter().map(|column| column[row]).collect();
        assert!((law(&inputs) - observed).abs() < tolerance, "{inputs:?} give {observed}");
    }
}

#[test]
fn a_logger_gives_minutes_and_no_counter() {
    let data = open("tests/cases/logger_timestamps.csv").unwrap();
    assert_eq!(data.names(), ["Date Time, GMT+01:00"]);
    assert_eq!(data.time_axes()[0].as_ref().unwrap().unit(), TimeUnit::Minutes);
    // The first record is taken two minutes into the cooling.
    assert_follows(&data, 0.3, |inputs| 19.5 + 52.0 * (-(inputs[0] + 2.0) / 95.0).exp());
}

#[test]
fn a_saved_model_reads_dates_from_its_own_origin() {
    let days: String = (10..20).map(|day| format!("2024-03-{day},{}\n", 5 + 3 * (day - 10))).collect();
    let (data, _) = read(format!("date,height\n{days}").as_bytes()).into_dataset(&Selection::default()).unwrap();
    let model = Model::from_json(&fit_form(&data, "a*date + b").to_json()).unwrap();
    assert!(model.to_string().contains("date is in days since 2024-03-10."));
    assert_eq!(model.predict(&read(b"date\n20 Mar 2024\n1.4.2024\n")).unwrap().0, [35.0, 71.0]);

    let later = read(b"date,height\n2024-03-12 00:00,11\n2024-03-12 06:00,11.75\n");
    let (later, _) = later.into_dataset(&Selection::default()).unwrap();
    let aligned = model.align(later.clone()).unwrap();
    assert_eq!(aligned.columns(), [[2.0, 2.25]]);
    assert_eq!(model.report(&later).unwrap(), model.report(&aligned).unwrap());
}

#[test]
fn a_resumed_fit_keeps_the_origin() {
    let folder = tempfile::tempdir().unwrap();
    for (name, days) in [("early.csv", 1..13), ("late.csv", 5..13)] {
        let rows: String = days.map(|day| format!("{day:02}/03/2024,{}\n", 3 * (day - 1))).collect();
        fs::write(folder.path().join(name), format!("date,height\n{rows}")).unwrap();
    }
    assert!(refusal(gradlaw(&["fit", "early.csv"]).current_dir(&folder)).contains("--date-order"));
    let fit = |table, option| printed(gradlaw(&["fit", table, "--date-order=dmy", option]).current_dir(&folder));
    for text in [fit("early.csv", "--save=m.json"), fit("late.csv", "--resume=m.json")] {
        assert!(text.starts_with("height = 3*date\n") && text.contains("days since 2024-03-01"), "{text}");
    }
    let output = gradlaw(&["predict", "m.json", "late.csv"]).current_dir(&folder).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).ends_with("12/03/2024,33,33.0\n"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("in the fitted table's order"));
}

#[test]
fn legacy_bytes_outside_the_names_in_use_stop_nothing() {
    let table = || Table::open(project_file("tests/cases/potentiostat_cp1252.csv")).unwrap();
    let selection = Selection { target: Some("Re(Z)/Ohm".into()), columns: vec!["freq/Hz".into()], ..<_>::default() };
    let (data, _) = table().into_dataset(&selection).unwrap();
    assert_follows(&data, 5.0, |inputs| 12.0 + 340.0 / (1.0 + (inputs[0] / 85.0).powi(2)));
    assert!(table().into_dataset(&Selection::default()).unwrap_err().to_string().contains("--encoding"));
}

#[test]
fn predict_passes_legacy_bytes_on_as_they_came() {
    let model = Model::load(project_file("tests/fixtures/format_1.json")).unwrap();
    let legacy = b"5 cm\xb2\nmass,volume,Gr\xf6\xdfe\n1,1,\xef\xbf\xbd\n1,2,\"caf\xe9,\n\xe9\x80\"\n2,1,\xb5m\n";
    let written = |reading| {
        let mut output = Vec::new();
        model.write_predictions(&Table::read(&legacy[..], reading).unwrap(), &mut output).unwrap();
        output
    };
    let rows = b"1,1,\xef\xbf\xbd,0.92\n1,2,\"caf\xe9,\n\xe9\x80\",0.46\n2,1,\xb5m,1.84\n";
    assert_eq!(written(Reading::default()), [&b"mass,volume,Gr\xf6\xdfe,predicted_density\n"[..], rows].concat());
    let decoded = String::from_utf8(written(Reading { encoding: "windows-1252".parse().ok(), ..<_>::default() }));
    assert!(decoded.is_ok_and(|text| text.contains("Größe") && text.contains("é€")));
}

#[test]
fn an_unclosed_quote_names_its_line() {
    assert!(refusal(&mut gradlaw(&["fit", "tests/cases/unclosed_quote.csv", "--target=y"])).contains("line 11"));
}

#[test]
fn a_workbook_has_merged_cells_durations_and_booleans() {
    let gas = open("tests/cases/merged_cells.xlsx").unwrap();
    assert_eq!(gas.rows(), 20);
    assert_follows(&gas, 1e-9, |inputs| 8.314 * inputs[0] / inputs[1]);
    assert_follows(&open("tests/cases/durations.xlsx").unwrap(), 1e-9, |inputs| inputs[0] * inputs[1]);
    assert_follows(&open("tests/cases/booleans.xlsx").unwrap(), 1e-9, |inputs| 3.0 * inputs[0] + inputs[1]);
}

#[test]
fn a_workbook_has_dates_under_a_merged_title() {
    let data = open("tests/fixtures/logbook.xlsx").unwrap();
    assert_eq!(data.names(), ["Date", "sent", "left", "right"]);
    let origins: Vec<_> = data.time_axes().iter().flatten().map(|axis| axis.origin()).collect();
    assert_eq!(origins, ["2024-03-01 06:00:00", "2024-02-29 23:59:58"]);
    let expected = [[0.0, 12.0, 18.0, 30.0], [0.0, 1.0, 2.0, 3.0], [0.0, 7.0, 2.0, 3.0], [10.0, 7.0, 12.0, 13.0]];
    assert_eq!(data.columns(), expected);
}

#[test]
fn numbers_stored_as_text_may_have_a_decimal_comma() {
    let data = open("tests/fixtures/commas_as_text.xlsx").unwrap();
    assert_eq!((&data.columns()[0][..], data.target()), (&[0.5, 1.5][..], &[2.25, 1200.5][..]));
}

#[test]
fn formulas_without_saved_values_are_called_that() {
    for path in ["tests/cases/unsaved_formulas.xlsx", "tests/fixtures/zeroed_formulas.xlsx"] {
        assert!(open(path).unwrap_err().to_string().contains("row 2: the formula has no saved value"), "{path}");
    }
    let table = Table::open(project_file("tests/fixtures/zeroed_formulas.xlsx")).unwrap();
    assert!(table.into_dataset(&Selection { ignore: vec!["square".into()], ..<_>::default() }).is_ok());
}
