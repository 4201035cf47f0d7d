use jiff::SignedDuration;
use jiff::civil::date;
use proptest::prelude::*;

use crate::data::DateOrder;
use crate::data::{Dataset, Reading, Selection, Table};
use crate::expr::samples::seeded;
use crate::runtime::Error;

/// A table of `cells`, which `|` parts, under the header `name`, and of a target.
fn table(name: &str, cells: &str, date_order: Option<DateOrder>) -> Table {
    let rows: String = cells.split('|').enumerate().map(|(row, cell)| format!("{cell};{row}\n")).collect();
    Table::read(format!("{name};y\n{rows}").as_bytes(), Reading { date_order, ..Reading::default() }).unwrap()
}

fn load(name: &str, cells: &str, order: Option<DateOrder>) -> Result<Dataset, Error> {
    Ok(table(name, cells, order).into_dataset(&Selection::default())?.0)
}

#[track_caller]
fn assert_reads(name: &str, cells: &str, axis: &str, values: &[f64]) {
    let data = load(name, cells, None).unwrap_or_else(|error| panic!("{cells}: {error}"));
    assert_eq!((data.time_axes()[0].as_ref().unwrap().to_string().as_str(), &data.columns()[0][..]), (axis, values));
}

/// The `later` cells on the axis of the `fitted` ones.
fn read_again(fitted: &str, later: &str, order: Option<DateOrder>) -> Result<Vec<f64>, Error> {
    let saved = serde_json::to_string(&load("t", fitted, None)?.time_axes()[0]).unwrap();
    table("t", later, order).times_on("t", &serde_json::from_str(&saved).unwrap())
}

#[test]
fn dates_are_days_since_the_earliest() {
    for cells in [
        "2024-03-01|2024-02-28|2024-03-02",
        "2024/3/1|2024/2/28|2024/3/2",
        "01/03/2024|28/02/2024|02/03/2024",
        "3/1/24|2/28/24|3/2/24",
        "1.3.2024|28.2.2024|2.3.2024",
        "1-Mar-24|28-FEB-24|2-mar-24",
        "March 1st, 2024|Wed, 28 Feb 2024|Saturday, Mar. 2, 2024",
    ] {
        assert_reads("t", cells, "days since 2024-02-28", &[2.0, 0.0, 3.0]);
    }
    assert_reads("t", "01.02.2024|01.03.2024", "days since 2024-02-01", &[0.0, 29.0]);
    assert_reads("t", "2024-02|Mar 2024|04/2024", "days since 2024-02-01", &[0.0, 29.0, 60.0]);
}

#[test]
fn the_unit_suits_the_steps() {
    assert_reads(
        "t",
        "2024-03-09T10:00:00.5|2024-03-09 10:00:01,75",
        "seconds since 2024-03-09 10:00:00.5",
        &[0.0, 1.25],
    );
    assert_reads("t", "3/19/24 11:58 AM|3/19/24 12:01 p.m.", "minutes since 2024-03-19 11:58:00", &[0.0, 3.0]);
    assert_reads("t", "20240309T230000Z|2024-03-10 12:30 AM UTC", "hours since 2024-03-09 23:00:00Z", &[0.0, 1.5]);
}

#[test]
fn a_change_of_zone_is_no_time() {
    let cells = "2024-03-31T01:00+01:00|2024-03-31T03:00+0200|2024-03-31 05:00 CEST|2024-03-30 23:30 GMT-4:30";
    assert_reads("t", cells, "hours since 2024-03-31 01:00:00+01:00", &[0.0, 1.0, 3.0, 4.0]);
}

#[test]
fn a_log_of_times_of_day_may_pass_midnight() {
    assert_reads("t", "23:50|23:55|00:05", "minutes since 23:50:00", &[0.0, 5.0, 15.0]);
    assert_reads("t", "1:00 AM|12:00 AM|10:00 PM", "hours since 22:00:00", &[3.0, 2.0, 0.0]);
    assert_reads("t", "14:00|9:00|17:00|11:00", "hours since 00:00:00", &[14.0, 9.0, 17.0, 11.0]);
    assert_eq!(read_again("23:50|23:55|00:05", "00:20|23:40", None).unwrap(), [30.0, -10.0]);
    assert_eq!(read_again("22:00|23:00", "23:00|01:00", None).unwrap(), [1.0, 3.0]);
}

#[test]
fn durations_are_seconds() {
    let axis = "seconds since 00:00:00";
    assert_reads("t", "0:01:00|0:02:00", axis, &[60.0, 120.0]);
    assert_reads("t", "23:00:00|25:00:00|-0:00:05", axis, &[82800.0, 90000.0, -5.0]);
    assert_reads("Elapsed", "1:00:00|2:00:00", axis, &[3600.0, 7200.0]);
    assert_reads("t", "1 days 00:00:01|2 days, 0:00:00|1:02.5", axis, &[86401.0, 172800.0, 62.5]);
    assert_reads("t (mm:ss)", "12:30|45:00", axis, &[750.0, 2700.0]);
    let laps = Table::read(&b"km,duration\n1,0:04:10\n2,0:08:30\n"[..], Reading::default()).unwrap();
    assert_eq!(laps.into_dataset(&Selection::default()).unwrap().0.target(), [250.0, 510.0]);
}

#[test]
fn a_date_and_the_time_beside_it_are_one_input() {
    let axis = "hours since 2024-03-19 23:00:00, with the time of day from \"Time\"";
    assert_reads("Date;Time", "19/03/2024;23:00|20/03/2024;|20/03/2024;01:00", axis, &[0.0, 2.0]);
    let data = load("Date;Time", "19/03/2024;23:00|20/03/2024;01:00", None).unwrap();
    for later in [table("Date;Time", "2024-03-20;5:00 AM", None), table("Date", "2024-03-20 05:00", None)] {
        assert_eq!(later.times_on("Date", data.time_axes()[0].as_ref().unwrap()).unwrap(), [6.0]);
    }
}

#[test]
fn an_open_day_and_month_stop_only_what_depends_on_them() {
    let open = "01/02/2024|01/03/2024";
    for cells in [open, "24/03/09|24/03/10"] {
        assert!(load("t", cells, None).unwrap_err().to_string().contains("--date-order"));
    }
    assert_eq!(load("t", open, Some(DateOrder::Dmy)).unwrap().columns()[0], [0.0, 29.0]);
    assert_eq!(load("t", open, Some(DateOrder::Mdy)).unwrap().columns()[0], [0.0, 1.0]);
    let ignored = Selection { ignore: vec!["t".into()], ..Selection::default() };
    assert!(table("t;x", "01/02/2024;5|01/03/2024;7", None).into_dataset(&ignored).is_ok());

    let one_day = "03/09/24 10:00|03/09/24 11:00";
    assert_reads("t", one_day, "hours since 03/09/24 10:00:00", &[0.0, 1.0]);
    assert_eq!(read_again(one_day, "03/09/24 15:00", None).unwrap(), [5.0]);
    assert_eq!(read_again(one_day, "03/13/24 10:00", None).unwrap(), [96.0]);
    for later in ["03/10/24 10:00", "2024-03-10 10:00"] {
        assert!(read_again(one_day, later, None).unwrap_err().to_string().contains("--date-order"));
        assert_eq!(read_again(one_day, later, Some(DateOrder::Mdy)).unwrap(), [24.0]);
    }
}

#[test]
fn later_dates_count_from_the_saved_origin() {
    let fitted = "30/01/2024|31/01/2024";
    for later in ["01/02/2024", "2024-02-01", "Feb 1, 2024"] {
        assert_eq!(read_again(fitted, later, None).unwrap(), [2.0]);
    }
    assert_eq!(read_again(fitted, "02/13/2024", None).unwrap(), [14.0]);
    assert!(read_again(fitted, "10:00", None).is_err() && read_again(fitted, "45322", None).is_err());
}

#[test]
fn names_the_cell_that_is_no_date() {
    let message = |cells, order| load("t", cells, order).unwrap_err().to_string();
    assert!(message("2024-02-27|2024-02-28|2024-02-29|2024-02-30", None).contains("row 5: `2024-02-30`"));
    assert!(message("13/01/2024|01/13/2024", None).contains("both `13/01/2024` and `01/13/2024`"));
    assert!(message("13/01/2024|14/01/2024", Some(DateOrder::Mdy)).contains("`13/01/2024`"));
    assert!(message("2024-01-01 10:00Z|2024-01-01 11:00", None).contains("in one way"));
}

#[test]
fn the_spaces_in_a_date_part_columns_only_in_a_table_of_spaces() {
    let read = |text: &str| Table::read(text.as_bytes(), Reading::default()).unwrap();
    for text in ["t\n9 Mar 2024\n", "t\n2024-03-09 10:00\n2024-03-09 11:00\n"] {
        assert_eq!(read(text).names(), ["t"]);
    }
    for names in ["date time y", "time y"] {
        let table = read(&format!("{names}\n2024-03-09 23:00 1.5\n2024-03-10 01:00 2.5\n"));
        assert_eq!(table.into_dataset(&Selection::default()).unwrap().0.columns(), [[0.0, 2.0]]);
    }
}

#[test]
fn ratios_are_not_times() {
    assert_eq!(load("dilution;x", "1:5;1|1:10;2|1:20;3|1:40;4|1:80;5", None).unwrap().names(), ["x"]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_spelling_gives_the_same_times(
        seconds in proptest::collection::vec(0..1_000_000_000i64, 1..6),
        (format, order) in proptest::sample::select(&[
            ("%FT%T", None),
            ("%Y/%-m/%-d %T", None),
            ("%d.%m.%y %T", Some(DateOrder::Dmy)),
            ("%-m/%-d/%Y %-I:%M:%S %p", Some(DateOrder::Mdy)),
            ("%a %b %e %T %Y", None),
            ("%a, %d %b %Y %T", None),
            ("%B %-d, %Y at %I:%M:%S%P", None),
        ]),
    ) {
        let cell = |&second| (date(2000, 1, 1).at(0, 0, 0, 0) + SignedDuration::from_secs(second)).strftime(format).to_string();
        let cells = seconds.iter().map(cell).collect::<Vec<_>>().join("|");
        let values = read_again("2000-01-01 00:00:00|2000-01-01 00:00:01", &cells, order).unwrap();
        prop_assert_eq!(values, seconds.iter().map(|&second| second as f64).collect::<Vec<_>>());
    }

    #[test]
    fn no_cell_makes_the_reader_panic(cell in "([0-9]{1,2}|[0-9]{4,8}|[-/.:+, TZé]|:00|Mar|PM| days ){1,12}") {
        if let Some(stamp) = super::Stamp::read(&cell) {
            prop_assert!(super::Stamp::read(&stamp.to_string()).is_some());
            drop(load("t", &format!("{cell}|{cell}"), None));
        }
    }
}
