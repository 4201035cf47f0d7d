//! A model as text for people.

use std::fmt;

use itertools::Itertools;

use crate::expr::{Expr, Number, readable_symbol};
use crate::model::{Constant, Equation, Model};
use crate::numeric::stats::to_digits;
use crate::runtime::Stop;
use crate::verdict::{Flaw, Quality};

/// An exact equation whose constants are known to this share needs no list of them.
const SHARP: f64 = 1e-10;
const SYNONYMS: usize = 3;

/// A measured value, which needs no point if it is whole.
fn reading(value: f64) -> String {
    Number::decimal(value).to_string().trim_end_matches(".0").to_owned()
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chosen = self.equation();
        // A form without holes is shown as the user wrote it, and its constants follow.
        let has_names = |form: &str| chosen.uses().into_iter().all(|index| form.contains(&self.inputs()[index].name));
        let is_written = |form: &&String| !form.contains('?') && chosen.law().is_none() && has_names(form);
        let written = self.run.options.form.as_ref().filter(is_written);
        let headline = written.map_or_else(|| chosen.to_string(), |form| form.split_whitespace().join(" "));
        writeln!(f, "{} = {headline}\n", readable_symbol(self.target()))?;
        self.naming().iter().try_for_each(|lines| writeln!(f, "{}\n", lines.join("\n")))?;
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        let is_noisy = chosen.quality() != Quality::Exact;
        let says_more = |constant: &Constant| {
            self.run.options.form.is_some() || constant.unit.is_some() || is_noisy || !constant.is_within(SHARP)
        };
        if chosen.law().is_none() && chosen.constants().iter().any(says_more) {
            writeln!(f)?;
            chosen
                .named()
                .filter(|_| chosen.size() > 1 && written.is_none())
                .iter()
                .try_for_each(|named| writeln!(f, "  {named}"))?;
            chosen.constants().iter().try_for_each(|constant| writeln!(f, "  {} = {constant}", constant.name))?;
        }
        let groups = self.group_table();
        let width = |column: usize| {
            groups.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        for (index, row) in groups.iter().enumerate() {
            let cells = row.iter().enumerate().map(|(column, cell)| format!("  {cell:0$}", width(column))).join("");
            writeln!(f, "{}{}", if index == 0 { "\n" } else { "" }, cells.trim_end())?;
        }
        if self.front.len() > 1 {
            let table = self.list();
            let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            let (r2_width, chance_width) = (width(3), width(4));
            writeln!(f)?;
            for [mark, row, size, r2, chance, equation] in &table {
                writeln!(f, "{mark:1} {row:>3}  {size:>4}  {r2:r2_width$}  {chance:>chance_width$}  {equation}")?;
            }
        }
        Ok(())
    }
}

impl Model {
    /// If the chosen equation is a named law: its name with its constants, its form, and its other names.
    pub(super) fn naming(&self) -> Option<Vec<String>> {
        let (chosen, law) = (self.equation(), self.equation().law()?);
        let text = |own: &Constant| match chosen.quality() == Quality::Exact && own.is_within(SHARP) {
            true => format!("{} = {}", own.name, Constant { standard_error: Some(0.0), ..own.clone() }),
            false => format!("{} = {own}", own.name),
        };
        let constants = chosen.constants().iter().map(text).join(", ");
        // A fixed number tells the units of the constants, as the gas constant does.
        let has_numbers = chosen.named.as_ref().is_some_and(Expr::has_decimals);
        let synonyms = law.synonyms.iter().take(SYNONYMS).join("; ");
        let lines = [
            Some(if constants.is_empty() { law.name.clone() } else { format!("{}: {constants}", law.name) }),
            chosen.named().map(|named| format!("  {named}")),
            has_numbers.then(|| format!("  In the catalogue it is {}.", law.form)),
            (!synonyms.is_empty()).then(|| format!("  The same form goes by other names: {synonyms}.")),
        ];
        Some(lines.into_iter().flatten().collect())
    }

    /// The front as a table, under its heading.
    pub(super) fn list(&self) -> Vec<[String; 6]> {
        let row = |(index, equation): (usize, &Equation)| {
            let name = equation.law().map(|law| format!("  ({})", law.name)).unwrap_or_default();
            let (mark, chance) =
                (self.mark(index).to_string(), equation.probability().map(chance_text).unwrap_or_default());
            [
                mark,
                (index + 1).to_string(),
                equation.size().to_string(),
                r2_text(equation.r2()),
                chance,
                format!("{equation}{name}"),
            ]
        };
        let heading = ["", "row", "size", "R²", "probability", "equation"].map(String::from);
        [heading].into_iter().chain(self.front.iter().enumerate().map(row)).collect()
    }

    fn error_text(&self) -> String {
        let units = self.run.options.unit.iter().filter_map(|pair| pair.rsplit_once('='));
        let unit = units
            .filter(|(name, _)| name.trim().to_lowercase() == self.target().to_lowercase())
            .map(|(_, unit)| format!(" {}", unit.trim()));
        format!("{}{}", reading(to_digits(self.equation().rmse(), 3)), unit.format(""))
    }

    fn advice(&self) -> Option<String> {
        let (rows, uses) = (self.measure_next(), self.uses());
        let bracketed = |list: String| if uses.len() > 1 { format!("({list})") } else { list };
        let names = bracketed(uses.iter().map(|&index| readable_symbol(&self.inputs()[index].name)).join(", "));
        let row = |(count, row): (usize, &Vec<f64>)| {
            let values = bracketed(uses.iter().map(|&index| reading(row[index])).join(", "));
            if count > 1 { format!("{values} ({count} times)") } else { values }
        };
        let places =
            rows.iter().dedup_by_with_count(|a, b| uses.iter().all(|&index| a[index] == b[index])).map(row).join(", ");
        (!rows.is_empty()).then(|| format!("To tell the likely equations apart, measure at {names} = {places}."))
    }

    /// How far the chosen equation can be trusted, in sentences.
    pub(super) fn remarks(&self) -> Vec<String> {
        let (chosen, run) = (self.equation(), &self.run);
        let held_out = chosen
            .held_out_r2()
            .map(|r2| format!(", and {} on the {} held out from the search", r2_text(r2), run.rows_held_out));
        let has_rivals = self.front.iter().any(Equation::is_rival)
            && !chosen.is_rival()
            && self.front.iter().all(|other| other.probability() <= chosen.probability());
        let remarks = [
            Some(format!("R² is {} on {} rows{}.", r2_text(chosen.r2()), run.rows_used, held_out.unwrap_or_default())),
            (chosen.quality() != Quality::Exact)
                .then(|| format!("The root mean square error is {}.", self.error_text())),
            Some(self.verdict()),
            (run.outliers > 0).then(|| {
                format!("Gross outliers, which count in R² and the error, but not in the constants: {}.", run.outliers)
            }),
            (run.weighed_by_rounding && chosen.quality() != Quality::Exact).then(|| {
                "The inputs are rounded. Rows where that matters most count less in the constants, but not in R²."
                    .to_owned()
            }),
            (chosen.probability().filter(|_| self.front.len() > 1 && chosen.quality() != Quality::Exact)).map(|own| {
                format!("Among the equations that were considered, its probability is {}.", chance_text(own))
            }),
            has_rivals.then(|| "The data cannot tell it from the rivals marked ~.".to_owned()),
            self.advice(),
            (run.stop == Stop::OutOfTime)
                .then(|| "The search ran out of time; more seconds may find a better equation.".to_owned()),
            run.gpu_failure.as_ref().map(|reason| format!("The GPU failed, and the CPU went on: {reason}")),
            (run.stop == Stop::Interrupted).then(|| "The search was interrupted.".to_owned()),
        ];
        let times = self.front.iter().flat_map(Equation::uses).sorted().dedup().filter_map(|index| {
            let input = &self.inputs()[index];
            Some(format!("{} is in {}.", readable_symbol(&input.name), input.time.as_ref()?))
        });
        times.chain(remarks.into_iter().flatten()).chain(self.group_remarks()).collect_vec()
    }

    fn verdict(&self) -> String {
        let flaw = match self.equation().flaw() {
            Some(Flaw::Replicates) => "rows with the same inputs agree better than it fits them".to_owned(),
            Some(Flaw::LeftOut(name)) => format!("its residuals follow {}, which was left out", readable_symbol(name)),
            Some(&Flaw::Input(index)) if let Some(input) = self.inputs().get(index) => {
                format!("its residuals follow {}", readable_symbol(&input.name))
            }
            Some(Flaw::Outliers) => "the rows that it takes for outliers are no accidents".to_owned(),
            Some(Flaw::CloserEquation) => "another equation fits far more closely".to_owned(),
            _ => "its residuals have structure left".to_owned(),
        };
        match self.equation().quality() {
            Quality::Exact if self.run.outliers > 0 => {
                "But for its outliers, it is exact to the table's precision.".to_owned()
            }
            Quality::Exact => "It is exact to the table's precision.".to_owned(),
            Quality::NoiseFloor => "It is at the noise floor: its residuals show no structure.".to_owned(),
            Quality::Approximation => format!("It is an approximation: {flaw}."),
            Quality::Undecided => "The distinct rows are too few to tell whether it is right.".to_owned(),
        }
    }

    fn mark(&self, index: usize) -> char {
        match index {
            _ if index == self.chosen => '>',
            _ if self.front[index].is_rival() => '~',
            _ => ' ',
        }
    }
}

/// Among finitely many equations, none is certain.
fn chance_text(probability: f64) -> String {
    match probability {
        ..0.005 => "<0.01".to_owned(),
        0.995.. => ">0.99".to_owned(),
        _ => format!("{probability:.2}"),
    }
}

/// With as many digits as it takes to show two that are not nines.
fn r2_text(r2: f64) -> String {
    match 1.0 - r2 {
        ..1e-12 => "1".to_owned(),
        100.0.. => format!("{r2:.1e}"),
        left => format!("{r2:.*}", (2.0 - left.log10()).max(3.0) as usize).replace("-0.000", "0.000"),
    }
}

impl Constant {
    fn is_within(&self, share: f64) -> bool {
        self.standard_error.is_some_and(|error| error <= share * self.value.abs() || !error.is_normal())
    }
}

impl fmt::Display for Constant {
    /// `9.81 ± 0.02`: the digits that the error supports, and two of an error that opens with a one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
        let unit = unit + &self.exact.as_ref().map(|exact| format!(", taken as {exact}")).unwrap_or_default();
        let Some(error) = self.standard_error.filter(|_| !self.is_within(f64::EPSILON)) else {
            let doubt = if self.standard_error.is_none() { " (error not determined by the data)" } else { "" };
            return write!(f, "{}{unit}{doubt}", Number::decimal(to_digits(self.value, 12)));
        };
        let last = (error / 2.0).log10().floor() as i32;
        let first = self.value.abs().max(error).log10().floor() as i32;
        if (-4..6).contains(&first) || (first > 0 && last <= 0) {
            let (decimals, step) = (-last.min(0) as usize, 10f64.powi(last.max(0)));
            let [value, error] =
                [self.value, error].map(|own| if last > 0 { (own / step).round() * step + 0.0 } else { own });
            return write!(f, "{value:.decimals$} ± {error:.decimals$}{unit}");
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
        let shown = |value, error| {
            Constant { name: String::new(), value, standard_error: Some(error), unit: None, exact: None }.to_string()
        };
        assert_eq!(shown(9.8123, 0.0213), "9.81 ± 0.02");
        assert_eq!(shown(365.512, 0.134), "365.51 ± 0.13");
        assert_eq!(shown(193.4, 21.0), "190 ± 20");
        assert_eq!(shown(48_213.0, 1_340.0), "48200 ± 1300");
        assert_eq!(shown(9_192_631_770.000_3, 0.000_42), "9192631770.0003 ± 0.0004");
        assert_eq!(shown(6.67431e-11, 4e-15), "(6.6743 ± 0.0004)e-11");
    }
}
