//! The entry point of `tests/fuzz`: no input may make a reader panic.

#![no_main]

use gradlaw::{Language, Model, Selection, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match std::env::var("READER").as_deref() {
        Ok("expression") => drop(gradlaw::simplify(&text)),
        Ok("model") => {
            if let Ok(model) = Model::from_json(&text) {
                drop((model.to_string(), model.html(), model.equation().export(Language::C)));
                drop(model.equation().predict(&vec![[1.0]; model.inputs().len()]));
            }
        }
        _ => drop(Table::read(bytes, Default::default()).and_then(|table| table.into_dataset(&Selection::default()))),
    }
});
