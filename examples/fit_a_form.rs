//! Fits the constants of a known equation to numbers in memory, with their standard errors.

use gradlaw::{Dataset, Options};

fn main() -> Result<(), gradlaw::Error> {
    let time = vec![0.0, 1.0, 2.0, 4.0, 6.0, 9.0, 12.0, 16.0];
    let temperature = vec![90.2, 80.1, 71.9, 58.3, 48.6, 38.0, 31.7, 26.2];
    let data = Dataset::new([("time", time)], ("temperature", temperature))?;
    let options = Options { form: Some("room + excess*exp(-time/tau)".to_owned()), ..Options::default() };
    for constant in gradlaw::fit(&data, &options)?.equation().constants() {
        println!("{} = {constant}", constant.name);
    }
    Ok(())
}
