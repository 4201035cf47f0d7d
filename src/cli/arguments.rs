//! What the command accepts.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};

use crate::data::{Reading, Selection};
use crate::model::Question;
use crate::problem::Options;

const FIT_EXAMPLES: &str = "Examples:
  gradlaw fit data.csv                                 explain the last column by the others
  gradlaw fit data.csv --target period --save m.json   then: gradlaw predict m.json new.csv
  gradlaw fit data.csv --form 'a*exp(-t/b) + c'        fit the constants of your own equation
  gradlaw fit data.csv --form Michaelis-Menten         or those of a named law; see: gradlaw laws";

/// Give it a table, and it prints the equation behind it.
#[derive(Parser)]
#[command(name = "gradlaw", bin_name = "gradlaw", version)]
pub enum Command {
    /// Find the equation behind a table.
    #[command(after_help = FIT_EXAMPLES)]
    Fit(Box<Fit>),

    /// Print a table as CSV, with a saved model's predictions as its last column.
    Predict {
        /// A file that `fit --save` wrote.
        model: PathBuf,

        #[command(flatten)]
        source: Source,

        #[command(flatten)]
        question: Question,

        #[command(flatten)]
        choice: Choice,
    },

    /// Print a saved model.
    Show {
        /// A file that `fit --save` wrote.
        model: PathBuf,

        /// How to print it.
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: Format,

        #[command(flatten)]
        choice: Choice,
    },

    /// List the named laws, for `fit --form NAME`.
    Laws {
        /// Only those that have this in their name or their field.
        word: Option<String>,
    },

    /// Simplify an expression, assuming nothing about the signs of its variables.
    Simplify {
        /// In sympy's syntax.
        #[arg(allow_hyphen_values = true)]
        expression: String,

        /// Only expand everything and collect like terms.
        #[arg(long)]
        naive: bool,
    },
}

#[derive(Args)]
pub struct Fit {
    #[command(flatten)]
    pub selection: Selection,

    #[command(flatten)]
    pub source: Source,

    /// More tables with the same columns. Each file is then a group.
    #[arg(value_name = "TABLES", conflicts_with = "group")]
    pub more: Vec<PathBuf>,

    /// How to print the result.
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Output")]
    pub format: Format,

    /// Also write the model to this file, for `show` and `predict`.
    #[arg(long, value_name = "MODEL.json", help_heading = "Output")]
    pub save: Option<PathBuf>,

    /// Also write a page with the typeset equation and plots.
    #[arg(long, value_name = "REPORT.html", help_heading = "Output")]
    pub report: Option<PathBuf>,

    /// Go on from the equations of a saved model.
    #[arg(long, value_name = "MODEL.json", help_heading = "Search")]
    pub resume: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Search")]
    pub options: Options,
}

/// Another of a model's equations than the fit's own choice.
#[derive(Args, Default)]
#[group(multiple = false)]
pub struct Choice {
    /// Take the equation in this row of the model's list.
    #[arg(long, value_name = "N")]
    pub row: Option<usize>,

    /// Take the closest equation of at most this size.
    #[arg(long, value_name = "N")]
    pub size: Option<usize>,
}

#[derive(Args)]
pub struct Source {
    /// A CSV, TSV, space-separated or .xlsx file, or - for standard input.
    pub table: PathBuf,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Sympy,
    Latex,
    Python,
    Rust,
    C,
    Json,
}
