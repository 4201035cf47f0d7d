use proptest::prelude::*;

use super::*;
use crate::data::Dataset;
use crate::expr::samples::seeded;
use crate::runtime::Error;

fn load(bytes: impl AsRef<[u8]>) -> Result<(Dataset, Vec<String>), Error> {
    Table::read(bytes.as_ref(), Reading::default())?.into_dataset(&Selection::default())
}

fn message(text: &str) -> String {
    load(text).unwrap_err().to_string()
}

#[test]
fn reads_a_table_however_it_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}x\ty\r\n1.5\t-2\r\n1200\t0.25\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "x,y\n1.5,-2\n1200,0.25\n",
        "\u{feff}x;y\r\n1,5;-2\r\n1.200;0,25\r\n",
        "x,y\r1.5,-2\r1200,0.25",
        "sep=;\nx;y;\n1,5;−2;\n1 200;25%;\n",
        "Run 7,\n\n,\n x , y \n\n 1.5 , (2) \n,\n\"1,200.0\",2.5E-1\n",
        "x,y\nm,s\n1.5,-2\n1200,.25\nTotal,-1.75\n",
        "# made by a script\n# x y\n  1.5   -2\n 1200\t 0.25\n",
        ",x,y\n0,1.5,-2\n1,1200,0.25\n",
        "x y\n\"a\" 1.5 -2\n\"b\" 1200 0.25\n",
        "id,x,y\n\"a, b\",1.5,-2\nc,NA,7\nid,x,y\nd,1200,0.25\nSource: a survey\n",
    ];
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let (data, _) = load(bytes).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((data.names(), data.target_name()), (&["x".to_owned()][..], "y"), "{text:?}");
        assert_eq!((&data.columns()[0][..], data.target()), (&[1.5, 1200.0][..], &[-2.0, 0.25][..]), "{text:?}");
    }
}

#[test]
fn two_stray_quotes_do_not_swallow_ragged_rows() {
    let text = "x,y,note\n1,2\n2,4,\"bad\n3,6\n# paused\n4,8,pipe 5\"\n5,10\n";
    assert!(message(text).contains("line 3"), "{}", message(text));
}

#[test]
fn a_log_of_several_days_needs_its_dates() {
    let rows: String = (20..50).map(|hour| format!("{}:00,{hour}\n", hour % 24)).collect();
    assert!(message(&format!("time,y\n{rows}")).contains("add their dates"));
}

#[test]
fn names_may_be_numbers() {
    let names = |text: &str| load(text).map(|(data, _)| (data.names().to_vec(), data.rows())).unwrap();
    assert_eq!(names("country,2019,2020\nA,15,30\nB,2.5,5\n"), (vec!["2019".to_owned()], 2));
    assert_eq!(names("0,1,2\n1.5,2.5,4.0\n0.5,2.5,3.0\n"), (vec!["0".to_owned(), "1".to_owned()], 2));
    assert_eq!(names("1990,2000\n1991,2003\n1900,1999\n").1, 3);
    let open = "0,1\n0.5,1.6\n0.2,1.2\n";
    assert!(message(open).contains("--header"));
    let rows =
        |header| Table::read(open.as_bytes(), Reading { header: Some(header), ..Reading::default() }).unwrap().rows();
    assert_eq!([true, false].map(rows), [2, 3]);
}

#[test]
fn a_repeated_header_is_no_row_even_if_a_name_is_a_number() {
    let text = "name,2019,v\na,1,0\nname,2019,v\nb,2,0\nc,3,0\n";
    let table = Table::read(text.as_bytes(), Reading::default()).unwrap();
    assert_eq!(table.numbers("2019").unwrap(), [1.0, 2.0, 3.0]);
}

#[test]
fn a_row_that_looks_like_a_title_is_kept() {
    assert_eq!(load("10\n\nx,y\n\"1\",0\n2,3\n4,5\n").unwrap().0.rows(), 3);
}

#[test]
fn a_mostly_empty_column_does_not_cost_the_rows() {
    let (data, notes) = load("x,check,y\n1,,2\n2,7,4\n3,,6\n").unwrap();
    assert_eq!((data.rows(), data.names().len()), (3, 1));
    assert!(notes[0].contains("`check`, which is mostly empty"));
}

#[test]
fn notes_all_that_it_leaves_out() {
    let (data, notes) = load("id,x,y\na,1,2\nb,,3\nc,4,n/a\nd,5,6\n").unwrap();
    assert_eq!(data.rows(), 2);
    assert_eq!(notes, ["left out column `id`, which holds text", "skipped 2 rows with a missing cell in `y`, `x`"]);
    assert!(load("1,2\n3,4\n").unwrap().1[0].contains("no header"));
}

#[test]
fn names_the_cause_of_what_it_cannot_read() {
    assert!(message("x,y\n1,2\n\n3o,4\n5,6\n").contains("column `x`, row 4: `3o`"));
    assert!(message("x,y\r\n1o,2\r\n3,4\r\n5,6\r\n").contains("column `x`, row 2: `1o`"));
    assert!(message("x,y\n#DIV/0!,2\n3,4\n5,6\n").contains("row 2: `#DIV/0!`"));
    assert!(message("x,y\n1,2\n3,inf\n5,6\n").contains("row 3: `inf`"));
    assert!(message("x\ty\n1,234\t2\n5,678\t3\n").contains("--decimal"));
    assert!(message("x,x,y\n1,2,3\n").contains("two columns are called `x`"));
    assert!(message("x,y\n1,2\n3,4\n5,6\n7,8,9\n").contains("line 5 has 3 cells"));
    assert!(message("x,s,x\n1,2,3\n").contains("two columns are called `x`"));
    assert!(message("x,y\n").contains("no rows"));
    assert!(message("x,y\n1,\0").contains("not a table"));
    assert!(message(&format!("x,y\n1,2\n3,\"{}", "4\n".repeat(40_000))).contains("closing quote"));
    assert!(message(&format!("{0}\n{0}\n", "1,".repeat(20_000))).contains("limit"));
}

#[test]
fn selects_columns_by_name_in_any_letter_case() {
    let select = |selection: Selection| {
        Table::read(&b"a,B,\"c, d\",e\n1,2,3,4\n"[..], Reading::default()).unwrap().into_dataset(&selection)
    };
    let (data, _) =
        select(Selection { target: Some("b".into()), ignore: vec!["c, d".into()], ..<_>::default() }).unwrap();
    assert_eq!((data.target_name(), data.names()), ("B", &["a", "e"].map(String::from)[..]));
    assert_eq!(select(Selection { columns: vec!["a,b".into()], ..<_>::default() }).unwrap().0.names(), ["a", "B"]);
    let misspelt = select(Selection { target: Some("z".into()), ..<_>::default() }).unwrap_err();
    assert!(misspelt.to_string().contains("`a`, `B`, `c, d`, `e`"));
}

#[test]
fn a_named_record_counter_is_left_out_beside_other_inputs() {
    let inputs = |text: &str| load(text).unwrap().0.names().join(" ");
    for name in ["#", "id", "No.", "Index", "row", "SampleID", "Record number", "Unnamed: 0"] {
        assert_eq!(inputs(&format!("{name},x,y\n1,5,2\n2,3,4\n3,8,1\n")), "x", "{name}");
    }
    assert_eq!(inputs("id,y\n1,2\n2,4\n3,1\n"), "id");
    assert_eq!(inputs("n,index,NO,row,y\n1,1.3,12,1,2\n2,1.5,40,1,4\n3,1.7,55,2,1\n"), "n index NO row");
}

#[test]
fn the_columns_that_are_left_out_stay_beside_their_rows() {
    let text = "name,batch,x,z,w,y\na,p,1,7,1,1\nb,q,,8,1,2\nc, q ,3,,1,3\nd,p,4,9,0,4\ne,,5,6,2,5\nf,q,6,5,2,6\n";
    let selection = Selection { ignore: vec!["z".into()], weights: Some("w".into()), ..Selection::default() };
    let (data, _) = Table::read(text.as_bytes(), Reading::default()).unwrap().into_dataset(&selection).unwrap();
    let shown = |column: &LeftOut| format!("{} {} {:?}", column.name, column.is_text, column.values);
    let left_out: Vec<_> = data.select(&[3, 0, 1, 2]).left_out().iter().map(shown).collect();
    assert_eq!(left_out, ["batch true [1.0, 0.0, 1.0, NaN]", "z false [5.0, 7.0, NaN, 6.0]"]);
}

#[test]
fn a_stray_byte_stops_only_a_name_in_use() {
    assert_eq!(load(b"# 5 cm\xb2\nx,y,\n\xb0C,m,\n1,2,\n").unwrap().0.rows(), 1);
    let legacy = b"T/\xb0C,x,y\n1,2,3\n";
    let select = |reading, selection| Table::read(&legacy[..], reading).unwrap().into_dataset(&selection);
    let only = |name: &str| Selection { columns: vec![name.into()], ..Selection::default() };
    assert!(select(Reading::default(), only("x")).is_ok());
    for selection in [Selection::default(), only("T/°C")] {
        assert!(select(Reading::default(), selection).unwrap_err().to_string().contains("--encoding"));
    }
    let western = Reading { encoding: "latin1".parse().ok(), ..Reading::default() };
    assert_eq!(select(western, Selection::default()).unwrap().0.names(), ["T/°C", "x"]);
    assert!(load(b"x,y\n1,2\n\x963,4\n5,6\n").unwrap_err().to_string().contains("--encoding"));
}

#[test]
fn an_unclosed_quote_is_an_error_on_its_line() {
    for rows in [
        "2,3,\"big\n4,5,ok\n6,7,ok\n",
        "2,3,\"big\n4,5,\"small\n6,7,ok\n",
        "2,3,\"big\n4,5,ok\n6,7,\"a, b\"\n",
        "2,3,\"\n4,5,\"\n6,7,ok\n",
        "2,3,\"big",
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("x,y,note\n0,1,ok\n{rows}").replace('\n', end);
            assert!(message(&text).contains("on line 3 has no closing quote"), "{text:?}");
        }
    }
    for separator in [";", "\t", "|", " "] {
        let text = "x;y;note\n1,5;2,5;ok\n2,5;3,5;\"big\n3,5;4,5;ok\n".replace(';', separator);
        assert!(message(&text).contains("on line 3 has no closing quote"), "{text:?}");
    }
    assert!(message("x,\"y\n1,2\n").contains("on line 1 has no closing quote"));
    assert_eq!(load("note,x,y\n\"two\nlines, \"\"a\"\", 5\",1,2\nsay \"no,3,4\n").unwrap().0.rows(), 2);
}

#[test]
fn a_quote_inside_a_name_is_kept() {
    let (data, _) = load("size (\"),5\" pipe,bore 2\",\"wall 1\"\"\", \"gap\",y\n1,2,3,4,5,6\n").unwrap();
    assert_eq!(data.names(), ["size (\")", "5\" pipe", "bore 2\"", "wall 1\"", "gap"]);
}

#[test]
fn true_and_false_are_one_and_zero() {
    for text in
        ["on,y\nTRUE,1\nFALSE,2\n", "on,y\nTrue,1\nfalse,2\n", "on;y\nWAHR;1\nFALSCH;2\n", "true,false\n1,1\n0,2\n"]
    {
        assert_eq!(load(text).unwrap().0.columns(), [[1.0, 0.0]], "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_gives_a_table_or_an_error(text in "([0-9]{1,4}|[,;\t .\"#%e-]|\r|\n|\n|x|NA|é|:00|/|TRUE){0,40}") {
        if let Ok((data, _)) = load(&text) {
            prop_assert!(data.rows() > 0 && data.columns().iter().flatten().all(|value| value.is_finite()));
        }
    }

    #[test]
    fn the_quick_reader_agrees_with_the_general_one(cells in proptest::collection::vec("[0-9]{1,3}|-?[0-9][.][0-9]e-?[0-9]| 7 |||NA|x|5%|é|1:30|2024-03-09|TRUE", 3..30)) {
        let rows: String = cells.chunks(3).map(|row| row.join(",") + "\r\n").collect();
        // A quote anywhere in the data calls for the general reader.
        let [quick, general] = ["1", "\"1\""].map(|one| format!("{:?}", load(format!("a,b,c\r\n1,2,3\r\n{rows}{one},2,3"))));
        prop_assert_eq!(quick, general);
    }

    #[test]
    fn numbers_survive_every_dialect(
        rows in proptest::collection::vec(any::<[f64; 3]>().prop_filter("finite", |row| row.iter().all(|x| x.is_finite())), 1..6),
        (separator, mark) in proptest::sample::select(&[(",", "."), (";", ","), (";", "."), ("\t", ","), ("  ", "."), (" ", ",")]),
        end in proptest::sample::select(&["\n", "\r\n", "\r"]),
    ) {
        let lines = rows.iter().map(|row| row.map(|value| format!("{value:.17e}").replace('.', mark)).join(separator));
        let (data, _) = load([["a", "b", "c"].join(separator)].into_iter().chain(lines).collect::<Vec<_>>().join(end)).unwrap();
        prop_assert_eq!(data.target(), rows.iter().map(|row| row[2]).collect::<Vec<_>>());
    }
}
