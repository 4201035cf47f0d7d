//! Reads a table, finds its law, and predicts a new row.

use gradlaw::{Language, Options, Selection, Table};

fn main() -> Result<(), gradlaw::Error> {
    let table = Table::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/spring.csv"))?;
    let (data, _notes) = table.into_dataset(&Selection::default())?;
    let model = gradlaw::fit(&data, &Options::default())?;
    println!("{model}");
    println!("{}", model.equation().export(Language::Latex));

    let (mass, stiffness, amplitude) = ([2.0], [50.0], [0.1]);
    println!("2 kg on 50 N/m: {:.3} s", model.equation().predict(&[mass, stiffness, amplitude])?[0]);
    Ok(())
}
