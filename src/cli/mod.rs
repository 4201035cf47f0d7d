//! The `gradlaw` command: converts arguments, calls the library, and presents the result.

mod arguments;
mod output;
mod progress;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::Parser;
use itertools::Itertools;

use arguments::{Choice, Command, Fit, Format};
use output::{Files, Identity};

use crate::catalogue::{Catalogue, Law};
use crate::data::{Dataset, Reading, Selection, Table};
use crate::methods::form::ByGroup;
use crate::model::{Language, Model, write_atomically};
use crate::runtime::{Error, Monitor, Stop};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;
/// What messages call the files that a command reads.
const TABLE: &str = "the table";
const MODEL: &str = "the model that is read";

/// Runs the command, whose own name comes first in `arguments`, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(usage) => {
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    match execute(command) {
        Ok(status) => status,
        Err(error) if matches!(error.downcast_ref(), Some(Error::Stream(reason)) if reason.kind() == ErrorKind::BrokenPipe) => {
            0
        }
        Err(error) => {
            tell("error", &format!("{error:#}"));
            1
        }
    }
}

fn execute(command: Command) -> anyhow::Result<u8> {
    match command {
        Command::Fit(arguments) => return fit(*arguments),
        Command::Show { model, format, choice } => {
            Files::new(&[(Identity::of(&model), MODEL)])?;
            present(&load(&model, choice)?, format)?;
        }
        Command::Predict { model, source, question, choice } => {
            Files::new(&[(Identity::of(&model), MODEL), (Identity::of_table(&source.table), TABLE)])?;
            let (model, table) = (load(&model, choice)?, read(&source.table, source.reading)?);
            table.notes().iter().for_each(|note| tell("note", note));
            let coverage = model.write_answers(&table, &question, io::stdout().lock())?;
            let doubts = [
                (coverage.outside, "outside the range that was fitted"),
                (coverage.incomplete - coverage.without_group, "with a missing cell, and so no prediction"),
                (coverage.without_group, "whose label is missing or was not fitted, and so no prediction"),
                (
                    coverage.in_fitted_date_order,
                    "with day and month taken in the fitted table's order (see --date-order)",
                ),
                (coverage.undefined, "on which the equation has no value"),
                (coverage.ambiguous, "whose target the curve takes in several places, and so no estimate"),
                (coverage.unreached, "whose target the curve does not reach near the fitted range"),
            ];
            doubts
                .iter()
                .filter(|(rows, _)| *rows > 0)
                .for_each(|(rows, doubt)| tell("note", &format!("rows {doubt}: {rows}")));
        }
        Command::Laws { word } => print(&laws(&word.unwrap_or_default())?)?,
        Command::Simplify { expression, naive: false } => print(&crate::algebra::simplify_text(&expression)?)?,
        Command::Simplify { expression, naive: true } => print(&crate::algebra::simplify_naively(&expression)?)?,
    }
    Ok(0)
}

fn fit(Fit { source, more, mut selection, mut options, format, save, report, resume }: Fit) -> anyhow::Result<u8> {
    let start = Instant::now();
    let tables = [source.table].into_iter().chain(more).collect_vec();
    let resumed = resume.as_deref().and_then(Identity::of);
    let is_update = resumed.is_some() && resumed == save.as_deref().and_then(Identity::of);
    let [save, report] = check_outputs(&tables, options.catalogue.as_deref(), resumed, [save, report])?;
    let earlier = resume.map(|path| load(&path, Choice::default())).transpose()?;
    options.check()?;
    let readers = rayon::ThreadPoolBuilder::new().num_threads(options.threads).build().map_err(Error::Threads)?;
    if let Some(form) = options.form.as_ref().filter(|_| tables.len() == 1) {
        selection.group = selection.group.or(ByGroup::read(form)?.column);
    }
    let (data, notes) = readers.install(|| read_data(&tables, source.reading, &selection))?;
    let data = earlier.iter().try_fold(data, |data, earlier| earlier.align(data))?;
    if let Some(target) = earlier.as_ref().filter(|_| is_update).map(Model::target) {
        ensure!(
            target == data.target_name(),
            "--save would replace the resumed model of `{target}` by one of another target; choose another name"
        );
    }
    options.guess.extend(earlier.map(|earlier| earlier.guesses(data.names())).transpose()?.unwrap_or_default());
    let monitor = progress::interrupted_by_ctrl_c(Monitor::after(start.elapsed()));
    notes.iter().for_each(|note| tell("note", note));
    let model = progress::watch(&monitor, || crate::fit::fit_monitored(&data, &options, &monitor))?;
    // Neither a full disk nor a closed pipe may lose the result.
    let saved = save.map_or(Ok(()), |path| model.save(path));
    let printed = present(&model, format);
    let reported = report.map_or(Ok(()), |path| write_atomically(&path, &model.report(&data)?));
    saved.and(reported).and(printed)?;
    Ok(if model.run().stop == Stop::Interrupted { INTERRUPTED } else { 0 })
}

/// The paths to write the model and the report to. The model may update the one that it goes on from.
fn check_outputs(
    tables: &[PathBuf],
    catalogue: Option<&str>,
    resumed: Option<Identity>,
    [save, report]: [Option<PathBuf>; 2],
) -> anyhow::Result<[Option<PathBuf>; 2]> {
    let catalogue = catalogue.and_then(|path| Identity::of(path.as_ref()));
    let tables = tables.iter().map(|table| (Identity::of_table(table), TABLE));
    let mut files = Files::new(&tables.chain([(catalogue, "the catalogue"), (resumed, MODEL)]).collect_vec())?;
    let save = save.map(|path| files.add_output(&path, "the saved model", Some(MODEL))).transpose()?;
    Ok([save, report.map(|path| files.add_output(&path, "the report", None)).transpose()?])
}

fn laws(word: &str) -> anyhow::Result<String> {
    let laws = Catalogue::built_in().iter().filter(|law| law.mentions(word));
    let line = |law: &Law| {
        format!("{} ({}; in {}): {}", law.name, law.field.iter().format(""), law.input_names.join(", "), law.form)
    };
    let list = laws.map(line).join("\n");
    ensure!(!list.is_empty(), "no law has `{word}` in its name or its field");
    Ok(list)
}

/// With notes on what was left out. Several tables are groups, whose labels are the names of the files.
fn read_data(tables: &[PathBuf], reading: Reading, selection: &Selection) -> anyhow::Result<(Dataset, Vec<String>)> {
    if let [only] = tables {
        return Ok(read(only, reading)?.into_dataset(selection)?);
    }
    let (mut parts, mut notes) = (Vec::new(), Vec::new());
    let stem = |path: &PathBuf| path.file_stem().unwrap_or_default().display().to_string();
    let are_stems_distinct = tables.iter().map(|path| stem(path).to_lowercase()).all_unique();
    for path in tables {
        let (data, own) = read(path, reading)
            .and_then(|table| table.into_dataset(selection))
            .with_context(|| path.display().to_string())?;
        notes.extend(own.iter().map(|note| format!("{}: {note}", path.display())));
        parts.push((if are_stems_distinct { stem(path) } else { path.display().to_string() }, data));
    }
    Ok((Dataset::from_groups("file", parts)?, notes))
}

fn read(table: &Path, reading: Reading) -> Result<Table, Error> {
    if table == Path::new("-") { Table::read(io::stdin().lock(), reading) } else { Table::open_with(table, reading) }
}

fn load(path: &Path, Choice { row, size }: Choice) -> anyhow::Result<Model> {
    let mut model = Model::load(path).context("cannot load the model")?;
    row.map(|row| model.choose_row(row)).transpose()?;
    size.map(|size| model.choose_size(size)).transpose()?;
    Ok(model)
}

fn present(model: &Model, format: Format) -> Result<(), Error> {
    let export = |language| model.equation().export(language);
    print(&match format {
        Format::Text => model.to_string(),
        Format::Json => model.to_json(),
        Format::Sympy => export(Language::Sympy),
        Format::Latex => export(Language::Latex),
        Format::Python => export(Language::Python),
        Format::Rust => export(Language::Rust),
        Format::C => export(Language::C),
    })
}

fn print(text: &str) -> Result<(), Error> {
    writeln!(io::stdout(), "{}", text.trim_end()).map_err(Error::Stream)
}

/// Messages quote the user's cells, which must not steer the terminal.
fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", message.replace(char::is_control, " "));
}
