use clap::Parser;
#[derive(Parser)]
struct Cli { fit: String, table: String, #[arg(long)] target: Option<String>, #[arg(long)] format: Option<String>, #[command(flatten)] options: gradlaw::Options }
fn main() -> anyhow::Result<()> {
    let cli = Cli::parse();
    let mut reader = csv::Reader::from_path(&cli.table)?;
    let mut columns: Vec<(String, Vec<f64>)> = reader.headers()?.iter().map(|n| (n.to_owned(), vec![])).collect();
    for r in reader.records() { for (c, v) in columns.iter_mut().zip(&r?) { c.1.push(v.parse()?) } }
    let target = columns.pop().unwrap();
    let model = gradlaw::fit(&gradlaw::Dataset::new(columns, target)?, &cli.options)?;
    eprintln!("{:?} {} nets {:.2}s", model.stop, model.nets, model.seconds);
    println!("{}", model.front[0].sympy());
    Ok(())
}
