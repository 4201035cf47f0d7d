//! A model as JSON, which is both the `json` output and the saved file.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::equation::Scores;
use super::{Columns, Equation, Model, Noise, Run};
use crate::expr::{Expr, Syntax, parse};
use crate::runtime::Error;

/// Raised only with a migration from every earlier format. Those lack some keys, which take their defaults.
const FORMAT: u64 = 3;
/// A model of five thousand groups takes up to about eighty megabytes.
const MOST_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Saved<C> {
    format: u64,
    /// The chosen equation once more, for programs that want only that.
    #[serde(flatten)]
    equation: SavedEquation,
    #[serde(flatten)]
    run: Run,
    #[serde(flatten)]
    columns: C,
    /// For other programs. It follows from the front.
    #[serde(skip_deserializing)]
    measure_next: Vec<Vec<f64>>,
    chosen: usize,
    front: Vec<SavedEquation>,
}

#[derive(Serialize, Deserialize)]
struct SavedEquation {
    equation: String,
    named_equation: Option<String>,
    size: usize,
    #[serde(flatten)]
    scores: Scores,
    /// For other programs. It follows from the scores.
    #[serde(skip_deserializing)]
    covariance: Option<Vec<Vec<f64>>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    groups: Vec<SavedGroup>,
}

#[derive(Serialize, Deserialize)]
struct SavedGroup {
    label: String,
    #[serde(flatten)]
    equation: SavedEquation,
}

impl SavedEquation {
    fn of(equation: &Equation) -> Self {
        let text = |expr: &Expr, names: Vec<String>| expr.print(Syntax::Sympy, &Syntax::Sympy.symbols(&names));
        Self {
            equation: text(&equation.expr, equation.names()),
            named_equation: equation.named.as_ref().map(|named| text(named, equation.all_names())),
            size: equation.size(),
            scores: equation.scores.clone(),
            covariance: equation.covariance(),
            groups: equation
                .groups()
                .map(|(label, own)| SavedGroup { label: label.to_owned(), equation: Self::of(own) })
                .collect(),
        }
    }

    /// It must have an equation for each of these `labels`.
    fn read(self, columns: &Arc<Columns>, labels: &[String]) -> Result<Equation, Error> {
        let Self { equation, named_equation, scores, groups, .. } = self;
        let is_sound = scores.probability.is_none_or(|own| (0.0..=1.0).contains(&own))
            && scores.spread.as_ref().is_none_or(|own| own.noise_variance >= 0.0);
        let has = |group: &SavedGroup| {
            scores
                .differences
                .iter()
                .all(|own| group.equation.scores.constants.iter().any(|constant| constant.name == own.name))
        };
        let has_groups = groups.iter().map(|own| &own.label).eq(labels) && groups.iter().all(has);
        if !(is_sound && has_groups && (scores.differences.is_empty() || !labels.is_empty())) {
            return Err(damaged(&"an equation's probability, noise or groups are impossible"));
        }
        let groups = groups.into_iter().map(|own| own.equation.read(columns, &[])).collect::<Result<_, _>>()?;
        let own = Equation { expr: 0.into(), named: None, columns: columns.clone(), scores, groups };
        let named = named_equation.map(|text| parsed(&text, own.all_names())).transpose()?;
        Ok(Equation { expr: parsed(&equation, own.names())?, named, ..own })
    }
}

fn parsed(text: &str, mut names: Vec<String>) -> Result<Expr, Error> {
    let known = names.len();
    let expr = parse(text, &mut names).map_err(|error| damaged(&error))?;
    names.get(known).map_or(Ok(expr), |stranger| Err(damaged(&format!("`{stranger}` is not one of its inputs"))))
}

fn damaged(reason: &dyn std::fmt::Display) -> Error {
    Error::DamagedModel(reason.to_string())
}

impl Model {
    /// The whole model, in the format that [`Model::from_json`] of this and every later release reads.
    pub fn to_json(&self) -> String {
        let front = self.front.iter().map(SavedEquation::of).collect();
        let saved = Saved {
            format: FORMAT,
            equation: SavedEquation::of(self.equation()),
            run: self.run.clone(),
            columns: &*self.columns,
            measure_next: self.measure_next(),
            chosen: self.chosen,
            front,
        };
        serde_json::to_string_pretty(&saved).expect("all keys are strings")
    }

    /// Reads what [`Model::to_json`] wrote.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let json = json.trim_start_matches('\u{feff}');
        let Version { format } = serde_json::from_str(json).map_err(|error| damaged(&error))?;
        if format > FORMAT {
            return Err(Error::NewerModel(format));
        }
        let Saved::<Columns> { equation, run, columns, chosen, front, .. } =
            serde_json::from_str(json).map_err(|error| damaged(&error))?;
        if front.get(chosen).is_none_or(|chosen| chosen.equation != equation.equation) {
            return Err(damaged(&"`equation` is not the `chosen` one of the `front`"));
        }
        let has_scale = run.noise.is_none_or(|(Noise::Even(size) | Noise::Relative(size))| size > 0.0);
        let (last, labels) = columns.groups().unwrap_or((columns.inputs.len().wrapping_sub(1), &[]));
        let has_inputs = columns
            .inputs
            .iter()
            .all(|input| input.low <= input.high && input.labels.as_ref().is_none_or(|own| !own.is_empty()));
        if !(has_scale && has_inputs && last.wrapping_add(1) == columns.inputs.len()) {
            return Err(damaged(&"an input or the noise is impossible"));
        }
        let (labels, columns) = (labels.to_vec(), Arc::new(columns));
        let front = front.into_iter().map(|equation| equation.read(&columns, &labels)).collect::<Result<_, _>>()?;
        Ok(Self { front, chosen, columns, run })
    }

    /// Writes [`Model::to_json`] to a file, which is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), &(self.to_json() + "\n"))
    }

    /// Reads a file that [`Model::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = fs::File::open(&path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
        let length = read.map_err(|reason| Error::Read { path: path.as_ref().to_owned(), reason })?;
        Error::limit("bytes in the model", length, MOST_BYTES)?;
        Self::from_json(str::from_utf8(&bytes).map_err(|error| Error::DamagedModel(error.to_string()))?)
    }
}

/// Writes beside the file and then renames. A link is followed, and a device or pipe is just written.
pub fn write_atomically(path: &Path, text: &str) -> Result<(), Error> {
    let write = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fs::write(path, text);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let usual = fs::Permissions::from_mode(0o666); // less the umask
        let mut file = tempfile::Builder::new().permissions(usual).tempfile_in(path.parent().unwrap_or(&path))?;
        existing.map(|existing| file.as_file().set_permissions(existing.permissions())).transpose()?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|reason| Error::Write { path: path.to_owned(), reason })
}
