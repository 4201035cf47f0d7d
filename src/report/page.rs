//! A model as one self-contained HTML page.

use html_escape::encode_safe as escape;
use itertools::Itertools;

use super::plot::Plot;
use crate::data::Dataset;
use crate::model::{Constant, Equation, Model};
use crate::numeric::stats::range;
use crate::runtime::{Chance, Error};

/// Rows that are plotted, and columns that residuals are plotted against.
const MOST_POINTS: usize = 800;
const MOST_COLUMNS: usize = 12;
const CURVE_POINTS: usize = 400;

impl Model {
    /// The typeset equation, its constants and the front, as a piece of HTML.
    pub fn html(&self) -> String {
        let chosen = self.equation();
        let remarks = self.remarks().iter().map(|remark| format!("<p>{}</p>\n", escape(remark))).join("");
        let constant =
            |constant: &Constant| format!("<li>{} = {}</li>\n", escape(&constant.name), escape(&constant.to_string()));
        let row = |(index, cells): (usize, &[String; 6])| {
            let tag = if index == 0 { "th" } else { "td" };
            format!(
                "<tr>{}</tr>\n",
                cells.iter().map(|cell| format!("<{tag} style=\"text-align: left\">{}</{tag}>", escape(cell))).join("")
            )
        };
        let law = chosen.law().map(|law| law.name.clone());
        let named = law.into_iter().chain(chosen.named()).map(|named| format!("<li>{}</li>\n", escape(&named)));
        let symbols = self.inputs().iter().map(|input| symbol(&input.name)).collect_vec();
        format!(
            "<div style=\"overflow-x: auto; padding: 0.5em 0\"><math display=\"block\" style=\"font-size: 1.5em\">{}<mo>=</mo>{}</math></div>\n{remarks}\
             <ul>\n{}</ul>\n<table>\n{}</table>\n",
            symbol(self.target()),
            chosen.expr.mathml(&symbols),
            named.chain(chosen.constants().iter().map(constant)).join(""),
            self.list().iter().enumerate().map(row).join(""),
        )
    }

    /// A page with [`Model::html`] and plots of the chosen equation against `data`. It uses no network.
    pub fn report(&self, data: &Dataset) -> Result<String, Error> {
        let data = self.align(data.select(&Chance::new(0, 0).indices(data.rows(), MOST_POINTS)))?;
        let column = |name: &String| match data.names().iter().position(|known| known == name) {
            Some(index) => Ok(&data.columns()[index]),
            None => Err(Error::UnknownColumn { name: name.clone(), known: data.names().to_vec() }),
        };
        let columns: Vec<_> = self.inputs().iter().map(|input| column(&input.name)).try_collect()?;
        let (chosen, target) = (self.equation(), self.target());
        let (uses, observed, predicted) = (chosen.uses(), data.target(), chosen.values(&columns, data.rows()));
        let pairs = |xs: &[f64], ys: &[f64]| xs.iter().copied().zip(ys.iter().copied()).collect_vec();
        let mut figures = Vec::new();

        if let Some(only) = if columns.len() == 1 { Some(0) } else { uses.iter().copied().exactly_one().ok() } {
            let xs = grid(columns[only]);
            let line = pairs(&xs, &chosen.values(&vec![&xs; columns.len()], xs.len()));
            let caption = format!("{target} against {}, with the equation's curve", self.inputs()[only].name);
            figures.push((caption, Plot { points: pairs(columns[only], observed), line, marked: None }));
        }
        let place = |equation: &Equation| (equation.size() as f64, (1.0 - equation.r2()).max(1e-30).log10());
        let front =
            Plot { points: self.front.iter().map(place).collect(), line: Vec::new(), marked: Some(place(chosen)) };
        figures.push(("log₁₀(1 − R²) against size; the ring marks the choice".to_owned(), front));
        let diagonal = <[f64; 2]>::from(range(observed)).map(|end| (end, end)).into();
        figures.push((
            format!("Predicted against observed {target}"),
            Plot { points: pairs(observed, &predicted), line: diagonal, marked: None },
        ));
        let residuals = observed.iter().zip(&predicted).map(|(y, f)| y - f).collect_vec();
        for index in uses.iter().copied().chain(0..columns.len()).unique().take(MOST_COLUMNS.max(uses.len())) {
            let (low, high) = range(columns[index]);
            let plot =
                Plot { points: pairs(columns[index], &residuals), line: vec![(low, 0.0), (high, 0.0)], marked: None };
            figures.push((format!("Residuals against {}", self.inputs()[index].name), plot));
        }

        let figures = figures.iter().map(|(caption, plot)| {
            format!("<figure>{}<figcaption>{}</figcaption></figure>\n", plot.svg(), escape(caption))
        });
        let (title, rows, summary) = (escape(target), data.rows(), self.html());
        Ok(format!(
            include_str!("page.html"),
            title = title,
            summary = summary,
            rows = rows,
            figures = figures.format("")
        ))
    }
}

fn symbol(name: &str) -> String {
    format!("<mi>{}</mi>", escape(name))
}

fn grid(values: &[f64]) -> Vec<f64> {
    let (low, high) = range(values);
    (0..=CURVE_POINTS).map(|step| low + (high - low) * step as f64 / CURVE_POINTS as f64).collect()
}
