//! Times every feature through the Rust API, on a table and with the inputs that `interfaces.py` gives it.

use std::hint::black_box;
use std::time::Instant;

use gradlaw::{Language, LayeredOptions, Method, Options, Selection, Table};

/// The median of five runs, each with its own seed, in seconds.
fn seconds<T>(work: impl Fn(u64) -> T) -> f64 {
    let run = |seed| {
        let start = Instant::now();
        black_box(work(seed));
        start.elapsed().as_secs_f64()
    };
    let mut times = [0, 1, 2, 3, 4].map(run);
    times.sort_by(f64::total_cmp);
    times[2]
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [table, form, untidy] = &arguments[..] else {
        println!("benches/interfaces.py runs this benchmark");
        return Ok(());
    };
    let read = |columns: &[&str]| {
        let selection =
            Selection { columns: columns.iter().map(|&name| name.into()).collect(), ..Selection::default() };
        Table::open(table)?.into_dataset(&selection).map(|(data, _)| data)
    };
    let (data, narrow) = (read(&[])?, read(&["x0", "x3"])?);
    let model = gradlaw::fit(&data, &Options::default())?;
    let with_form = Options { form: Some(form.clone()), ..Options::default() };
    let layered = LayeredOptions { layers: 1, starts: 8, refit: false, ..LayeredOptions::default() };
    let layered = Options { method: Method::Layered, layered, ..Options::default() };
    let fit =
        |data, options: &Options| seconds(|seed| gradlaw::fit(data, &Options { seed, ..options.clone() }).unwrap());
    let times = serde_json::json!({
        "read": seconds(|_| read(&[]).unwrap()),
        "fit": fit(&data, &Options::default()),
        "form": fit(&data, &with_form),
        "layered": fit(&narrow, &layered),
        "predict": seconds(|_| model.equation().predict(data.columns()).unwrap()),
        "report": seconds(|_| model.report(&data).unwrap()),
        "export": seconds(|_| model.equation().export(Language::C)),
        "simplify": seconds(|_| gradlaw::simplify(untidy).unwrap()),
    });
    println!("{times}");
    Ok(())
}
