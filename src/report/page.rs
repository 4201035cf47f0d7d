//! A model as one self-contained HTML page.

use html_escape::encode_safe as escape;
use itertools::Itertools;

use super::plot::Plot;
use crate::data::Dataset;
use crate::model::{Constant, Equation, Input, Model};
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
        let row = |(index, cells): (usize, &[String])| {
            let tag = if index == 0 { "th" } else { "td" };
            let cells = cells.iter().map(|cell| format!("<{tag} style=\"text-align: left\">{}</{tag}>", escape(cell)));
            format!("<tr>{}</tr>\n", cells.format(""))
        };
        let groups = self.group_table().iter().map(Vec::as_slice).enumerate().map(row).join("");
        let groups = if groups.is_empty() { groups } else { format!("<table>\n{groups}</table>\n") };
        let law = chosen.law().map(|law| law.name.clone());
        let named = law.into_iter().chain(chosen.named()).map(|named| format!("<li>{}</li>\n", escape(&named)));
        let symbols = chosen.names().iter().map(|name| symbol(name)).collect_vec();
        format!(
            "<div style=\"overflow-x: auto; padding: 0.5em 0\"><math display=\"block\" style=\"font-size: 1.5em\">{}<mo>=</mo>{}</math></div>\n{remarks}\
             <ul>\n{}</ul>\n{groups}<table>\n{}</table>\n",
            symbol(self.target()),
            chosen.expr.mathml(&symbols),
            named.chain(chosen.constants().iter().map(constant)).join(""),
            self.list().iter().map(<[_; 6]>::as_slice).enumerate().map(row).join(""),
        )
    }

    /// A page with [`Model::html`] and plots of the chosen equation against `data`. It uses no network.
    pub fn report(&self, data: &Dataset) -> Result<String, Error> {
        let data = self.align(data.select(&Chance::new(0, 0).indices(data.rows(), MOST_POINTS)))?;
        let column = |input: &Input| {
            let numbers =
                data.names().iter().position(|name| *name == input.name).map(|index| data.columns()[index].clone());
            let labels = data.labels.iter().find(|own| own.column == input.name);
            let groups =
                labels.map(|own| input.numbers_of(own.of_row.iter().map(|&number| &own.names[number as usize])));
            (if input.labels.is_some() { groups } else { numbers })
                .ok_or_else(|| Error::UnknownColumn { name: input.name.clone(), known: data.names().to_vec() })
        };
        let columns: Vec<_> = self.inputs().iter().map(column).try_collect()?;
        let columns = columns.iter().collect_vec();
        let (chosen, target) = (self.equation(), self.target());
        let (uses, observed, predicted) = (chosen.uses(), data.target(), chosen.values(&columns, data.rows()));
        let pairs = |xs: &[f64], ys: &[f64]| xs.iter().copied().zip(ys.iter().copied()).collect_vec();
        let mut figures = Vec::new();

        if let Some(only) = if columns.len() == 1 {
            Some(0)
        } else {
            uses.iter().copied().exactly_one().ok().filter(|_| !self.has_groups())
        } {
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
