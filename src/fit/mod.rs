//! A whole fit: split the rows, search, finish the equations, choose one.

mod finish;
mod grouped;
pub mod workloads;

use std::time::{Duration, Instant};

use itertools::Itertools;
use ordered_float::OrderedFloat;

use crate::catalogue::Catalogue;
use crate::data::Dataset;
use crate::data::names::check_constants;
use crate::engine::{Hardware, Workers};
use crate::expr::{Expr, parse};
use crate::fit::finish::{Finisher, Split};
use crate::methods::form::Form;
use crate::methods::{layered, whole_numbers};
use crate::model::{Model, Run};
use crate::objective::Scale;
use crate::problem::units::Units;
use crate::problem::{Allowed, Method, Options};
use crate::runtime::{Chance, Deadline, Error, Monitor, Stop};
use crate::search;
use crate::search::{Outcome, Task};
use crate::verdict::Quality;

/// The most rows that the search sees. More would barely change which equation wins.
const SEARCH_ROWS: usize = 10_000;
/// A table of at least this many rows has some to spare, and one in ten is held out from the search.
const ROWS_TO_SPARE: usize = 400;
const MOST_HELD_OUT: usize = 2_000;
/// The shares of the time limit by which the search stops looking, and has ranked what it found.
const SEARCH_SHARE: f64 = 0.9;
const RANKING_SHARE: f64 = 0.94;
/// The share of the time limit that a fit gets even if reading the table took all of it.
const LEAST_SHARE: f64 = 0.25;
/// The shares of the patience and of the time for a search that only shows whether labels matter.
const BRIEF_PATIENCE: f64 = 0.005;
const BRIEF_SHARE: f64 = 0.3;
/// How long after an interruption the search, the ranking and the rounding may go on polishing.
const GRACES: [Duration; 3] = [Duration::from_millis(200), Duration::from_millis(400), Duration::from_millis(1500)];
/// What finishing takes on one Zen 3 core: for each row of the table, and each cell of the sample.
const SECONDS_PER_ROW: f64 = 1e-6;
const SECONDS_PER_CELL: f64 = 6e-8;

/// Finds the equation behind the data.
///
/// Unless the clock ends it, a fit on the CPU gives the same result for the same options at any thread count.
pub fn fit(data: &Dataset, options: &Options) -> Result<Model, Error> {
    fit_monitored(data, options, &Monitor::default())
}

/// [`fit`], which another thread can watch and interrupt through `monitor`.
pub fn fit_monitored(data: &Dataset, options: &Options, monitor: &Monitor) -> Result<Model, Error> {
    options.check()?;
    fit_on(|| Hardware::new(options.device), data, options, monitor)
}

/// Starting the hardware takes from the time limit.
pub(crate) fn fit_on(
    hardware: impl FnOnce() -> Result<Hardware, Error>,
    data: &Dataset,
    options: &Options,
    monitor: &Monitor,
) -> Result<Model, Error> {
    let (start, deadlines) = (Instant::now(), deadlines(data, options, monitor));
    let (allowed, units, hardware) = (options.allowed()?, Units::new(&options.unit, data)?, hardware()?);
    let catalogue = Catalogue::new(options.catalogue.as_deref())?;
    let job = Job {
        options,
        allowed: &allowed,
        units: units.as_ref(),
        catalogue: &catalogue,
        hardware: &hardware,
        deadlines,
    };
    let model = Workers::new(options.threads)?.run(|| job.model(data))?;
    Ok(model.with_effort(data.rows(), start.elapsed().as_secs_f64(), monitor.nets(), hardware.failure()))
}

/// What stays the same throughout a fit.
#[derive(Clone, Copy)]
struct Job<'a> {
    options: &'a Options,
    allowed: &'a Allowed,
    units: Option<&'a Units>,
    catalogue: &'a Catalogue,
    hardware: &'a Hardware,
    deadlines: [Deadline<'a>; 3],
}

impl<'a> Job<'a> {
    fn model(self, data: &Dataset) -> Result<Model, Error> {
        let Options { form, start, method, .. } = self.options;
        let form = form.as_ref().map(|text| Form::new(text, start, self.catalogue, data)).transpose()?;
        if data.groups().is_some() {
            return grouped::fit(data, form, self.catalogue, &self.task(data, &self.rows(data, 0))?);
        } else if data.labels.is_empty() || form.is_some() || *method == Method::Layered {
            return self.pooled(data, form);
        }
        // A brief search shows whether the labels matter.
        let brief = Options { patience: Some(BRIEF_PATIENCE * self.options.patience()), ..self.options.clone() };
        let mut pooled = Job { options: &brief, deadlines: self.deadlines.map(|own| own.share(BRIEF_SHARE)), ..self }
            .pooled(data, None)?;
        pooled.run.options = self.options.clone();
        if pooled.run().stop == Stop::Interrupted {
            return Ok(pooled);
        }
        let likeliest = grouped::with_likeliest_groups(data, &pooled, &self.task(data, &self.rows(data, 0))?);
        match likeliest.and_then(|grouped| self.model(&grouped).ok()).filter(grouped::is_supported) {
            Some(model) => Ok(model),
            None if pooled.run().stop == Stop::Exact || self.deadlines[0].reached().is_some() => Ok(pooled),
            None => self.pooled(data, None),
        }
    }

    /// Those for the search, after this many that are `held_out` from it, in random order.
    fn rows(self, data: &Dataset, held_out: usize) -> Vec<usize> {
        Chance::new(self.options.seed, 0).indices(data.rows(), held_out + SEARCH_ROWS)
    }

    fn task(self, data: &Dataset, rows: &[usize]) -> Result<Task<'a>, Error> {
        let Self { options, allowed, hardware, deadlines: [deadline, last_deadline, _], .. } = self;
        let guesses = options.guess.iter().map(|text| read_guess(text, data)).collect::<Result<_, _>>()?;
        let may_weigh = data.root_weights().is_none();
        Ok(Task { data: data.select(rows), options, allowed, hardware, guesses, may_weigh, deadline, last_deadline })
    }

    /// One equation for all the rows.
    fn pooled(self, table: &Dataset, form: Option<Form>) -> Result<Model, Error> {
        let Self { options, allowed, units, catalogue, deadlines: [.., end], .. } = self;
        let (searches, may_weigh) = (form.as_ref().is_none_or(Form::has_holes), table.root_weights().is_none());
        let distinct = form.is_none().then(|| table.without_copies(ROWS_TO_SPARE)).flatten();
        let data = distinct.as_ref().unwrap_or(table);
        let held_out = if searches && data.rows() >= ROWS_TO_SPARE { (data.rows() / 10).min(MOST_HELD_OUT) } else { 0 };
        let rows = self.rows(data, held_out);
        let (held_out, seen) = rows.split_at(held_out);
        let mut task = Task { may_weigh, ..self.task(data, seen)? };
        let split = Split { table: data, weighed: None, held_out, seen };
        let finisher = |split, scale| Finisher::new(split, options, allowed, catalogue, units, scale, end);
        if let Some(form) = form {
            let solution = form.solve(&task)?;
            let weighed = may_weigh.then(|| solution.weigh(data, &task.data)).flatten();
            return finisher(Split { weighed: weighed.as_ref(), ..split }, solution.scale).model_of_form(solution);
        }
        let outcome = match options.method {
            Method::Layered => layered::search(&task)?,
            Method::Sparse => {
                let consistent = units.iter().flat_map(|units| units.search_groups(&task)).collect::<Vec<_>>();
                task.guesses.extend(consistent);
                search::search(&task)
            }
        };
        let outcome = if outcome.is_final { outcome } else { whole_numbers::made_exact(outcome, &task) };
        let weighed = may_weigh.then(|| outcome.weigh(data, &task.data)).flatten();
        finisher(Split { weighed: weighed.as_ref(), ..split }, outcome.scale).model(&outcome)
    }
}

/// When the search stops looking, when it has ranked what it found, and when rounding ends.
fn deadlines<'a>(data: &Dataset, options: &Options, monitor: &'a Monitor) -> [Deadline<'a>; 3] {
    let seconds = (options.seconds - monitor.seconds_spent_before()).max(LEAST_SHARE * options.seconds);
    let sample_cells = data.rows().min(SEARCH_ROWS) * data.columns().len();
    let reserve = (SECONDS_PER_ROW * data.rows() as f64 + SECONDS_PER_CELL * sample_cells as f64).min(seconds / 2.0);
    let now = Instant::now();
    [(SEARCH_SHARE, 0.0, GRACES[0]), (RANKING_SHARE, 0.0, GRACES[1]), (1.0, 0.4, GRACES[2])].map(
        |(share, of_reserve, grace)| Deadline {
            monitor,
            grace,
            end: now + Duration::from_secs_f64(share * (seconds - reserve) + of_reserve * reserve),
        },
    )
}

/// One model from several fits of the same `data`, such as those of other seeds on other machines.
pub fn merge(models: &[Model], data: &Dataset) -> Result<Model, Error> {
    let is_of_data = |model: &Model| {
        model.inputs().iter().filter(|input| input.labels.is_none()).map(|input| &input.name).eq(data.names())
    };
    let rank = |model: &&Model| match model.equation() {
        equation if equation.quality() == Quality::Exact => (false, OrderedFloat(equation.size() as f64)),
        equation => (true, OrderedFloat(equation.rmse())),
    };
    let ranked = models.iter().sorted_by_key(rank).collect_vec();
    let Some(&best) = ranked.first().filter(|_| models.iter().all(is_of_data)) else {
        return Err(Error::Conflict("merging takes at least one model, and only models of this data"));
    };
    let Run { options, stop, .. } = best.run();
    let bic = |model: &&&Model| OrderedFloat(model.equation().likelihood().map_or(f64::NEG_INFINITY, |own| own.bic));
    if let Some(&grouped) = ranked.iter().filter(|model| model.has_groups()).min_by_key(bic) {
        return Ok(grouped.clone());
    } else if options.form.is_some() {
        return Ok(best.clone());
    }
    let (allowed, units, monitor) = (options.allowed()?, Units::new(&options.unit, data)?, Monitor::default());
    let catalogue = Catalogue::new(options.catalogue.as_deref())?;
    let end = Instant::now() + Duration::from_secs_f64(options.seconds.clamp(10.0, 1e9));
    let deadline = Deadline { monitor: &monitor, end, grace: Duration::ZERO };
    let merged = Workers::new(options.threads)?.run(|| {
        // Each fit held out other rows, so none are unseen.
        let rows = Chance::new(0, 0).indices(data.rows(), SEARCH_ROWS);
        let sample = data.select(&rows);
        let scale = Scale::likeliest(&sample, &best.equation().expr, best.equation().quality() == Quality::NoiseFloor);
        let finalists = ranked.iter().map(|model| model.equation().expr.clone()).unique().collect();
        let front = models
            .iter()
            .flat_map(Model::front)
            .map(|equation| equation.expr.clone())
            .unique()
            .sorted_by_key(Expr::size)
            .collect();
        let outcome = Outcome { finalists, front, scale, stop: *stop, is_final: !options.layered.refit };
        let weighed = data.root_weights().is_none().then(|| outcome.weigh(data, &sample)).flatten();
        let split = Split { table: data, weighed: weighed.as_ref(), held_out: &[], seen: &rows };
        Finisher::new(split, options, &allowed, &catalogue, units.as_ref(), scale, deadline).model(&outcome)
    })?;
    let runs = models.iter().map(Model::run);
    Ok(merged.with_effort(
        data.rows(),
        runs.clone().map(|run| run.seconds).sum(),
        runs.map(|run| run.nets).sum(),
        best.run().gpu_failure.clone(),
    ))
}

/// A name that is not a column is a constant that starts at one.
fn read_guess(text: &str, data: &Dataset) -> Result<Expr, Error> {
    let mut names = data.names().to_vec();
    let guess = parse(text, &mut names)?;
    check_constants(data, &names[data.names().len()..])?;
    Ok(guess.substitute(|index| if index < data.names().len() { Expr::variable(index) } else { 1.0.into() }))
}
