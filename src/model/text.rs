//! A model as text for people.

use std::fmt;

use itertools::Itertools;

use super::{Constant, Equation, Model, Quality};
use crate::Stop;
use crate::expr::{Number, readable_symbol};
use crate::stats::to_digits;

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chosen = self.equation();
        writeln!(f, "{} = {chosen}\n", readable_symbol(self.target()))?;
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        let says_more =
            |constant: &Constant| self.run.options.form.is_some() || constant.unit.is_some() || !constant.is_sharp();
        if chosen.constants().iter().any(says_more) {
            writeln!(
                f,
                "\n{}",
                chosen.constants().iter().map(|constant| format!("  {} = {constant}", constant.name)).join("\n")
            )?;
        }
        if self.front.len() > 1 {
            let width = self.front.iter().map(|equation| r2_text(equation.r2()).len()).max().unwrap_or(0).max(2);
            writeln!(f, "\n  size  {:width$}  equation", "R²")?;
            for (index, equation) in self.front.iter().enumerate() {
                writeln!(
                    f,
                    "{} {:4}  {:width$}  {equation}",
                    self.mark(index),
                    equation.size(),
                    r2_text(equation.r2())
                )?;
            }
        }
        Ok(())
    }
}

impl Model {
    /// How far the chosen equation can be trusted, in sentences.
    pub(super) fn remarks(&self) -> Vec<String> {
        let (chosen, run) = (self.equation(), &self.run);
        let held_out = chosen
            .held_out_r2()
            .map(|r2| format!(", and {} on the {} held out from the search", r2_text(r2), run.rows_held_out));
        let quality = match chosen.quality() {
            Quality::Exact => "It is exact to the table's precision.",
            Quality::NoiseFloor => "It is at the noise floor: its residuals show no structure.",
            Quality::Approximation => "It is an approximation: its residuals have structure left.",
        };
        let has_rivals = self.front.iter().any(Equation::is_rival) && !chosen.is_rival();
        let remarks = [
            Some(format!("R² is {} on {} rows{}.", r2_text(chosen.r2()), run.rows_used, held_out.unwrap_or_default())),
            Some(quality.to_owned()),
            (run.outliers > 0)
                .then(|| format!("Gross outliers, which count in R² but not in the constants: {}.", run.outliers)),
            (run.weighed_by_rounding && chosen.quality() != Quality::Exact).then(|| {
                "The inputs are rounded. Rows where that matters most count less in the constants, but not in R²."
                    .to_owned()
            }),
            has_rivals.then(|| "The data cannot tell it from the rivals marked ~.".to_owned()),
            (run.stop == Stop::OutOfTime)
                .then(|| "The search ran out of time; more seconds may find a better equation.".to_owned()),
            (run.stop == Stop::Interrupted).then(|| "The search was interrupted.".to_owned()),
        ];
        let times = self.front.iter().flat_map(Equation::uses).sorted().dedup().filter_map(|index| {
            let input = &self.inputs()[index];
            Some(format!("{} is in {}.", readable_symbol(&input.name), input.time.as_ref()?))
        });
        times.chain(remarks.into_iter().flatten()).collect_vec()
    }

    pub(super) fn mark(&self, index: usize) -> char {
        match index {
            _ if index == self.chosen => '>',
            _ if self.front[index].is_rival() => '~',
            _ => ' ',
        }
    }
}

/// With as many digits as it takes to show two that are not nines.
pub(super) fn r2_text(r2: f64) -> String {
    match 1.0 - r2 {
        ..1e-12 => "1".to_owned(),
        100.0.. => format!("{r2:.1e}"),
        left => format!("{r2:.*}", (2.0 - left.log10()).max(3.0) as usize).replace("-0.000", "0.000"),
    }
}

impl Constant {
    /// Whether its error is that of arithmetic alone.
    fn is_sharp(&self) -> bool {
        self.standard_error.is_some_and(|error| error <= 1e-10 * self.value.abs() || !error.is_normal())
    }
}

impl fmt::Display for Constant {
    /// `9.81 ± 0.02`: the digits that the error supports, and two of an error that opens with a one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
        let Some(error) = self.standard_error.filter(|_| !self.is_sharp()) else {
            let doubt = if self.standard_error.is_none() { " (not determined by the data)" } else { "" };
            return write!(f, "{}{unit}{doubt}", Number::decimal(to_digits(self.value, 12)));
        };
        let last = (error / 2.0).log10().floor() as i32;
        let first = self.value.abs().max(error).log10().floor() as i32;
        if (-4..6).contains(&first) && last <= 0 {
            let decimals = -last as usize;
            return write!(f, "{:.decimals$} ± {error:.decimals$}{unit}", self.value);
        }
        let (decimals, power) = ((first - last).max(0) as usize, 10f64.powi(first));
        write!(f, "({:.decimals$} ± {:.decimals$})e{first}{unit}", self.value / power, error / power)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_shows_the_digits_that_its_error_supports() {
        let shown =
            |value, error| Constant { name: String::new(), value, standard_error: Some(error), unit: None }.to_string();
        assert_eq!(shown(9.8123, 0.0213), "9.81 ± 0.02");
        assert_eq!(shown(365.512, 0.134), "365.51 ± 0.13");
        assert_eq!(shown(6.67431e-11, 4e-15), "(6.6743 ± 0.0004)e-11");
    }
}
