//! One search from fresh seeds, on its own small sample of rows.
//!
//! A long net that nearly fits crowds out the short exact one. Many short expeditions under
//! different caps on cost escape such look-alikes better than a single long one.

use itertools::Itertools;

use super::growth::Purpose;
use super::palette::Palette;
use super::pool::Pool;
use super::power_law::PowerLaw;
use super::prune::prunings;
use super::seeds::{Ground, Recipe};
use super::trainer::{Course, train_all};
use super::Setting;
use crate::data::Dataset;
use crate::network::sparse::{Dictionary, Net, Rows, Term};
use crate::noise::Scale;

const SEED_COURSE: Course = Course { steps: 4, damping: 1e-2 };
const CHILD_COURSE: Course = Course { steps: 7, damping: 1e-2 };
const FOLLOW_UP_COURSE: Course = Course { steps: 8, damping: 1e-5 };
/// Rows for the power law, and for the seeds' linear problems.
const POWER_LAW_ROWS: usize = 1000;
const SEED_ROWS: usize = 160;
const PARENTS: usize = 8;
/// Children of each parent: grown, refilled (for half of the parents), pruned and mutated.
const GROWN: usize = 6;
const REFILLED: usize = 4;
const PRUNED: usize = 3;
const MUTATED: usize = 8;
/// Follow-ups trained in each of two passes after the children.
const FOLLOW_UPS: usize = 90;
const ROUNDS_PER_DICTIONARY: usize = 4;

/// What an expedition sets out to do.
pub struct Plan<'a> {
    /// The rows to sample from.
    pub data: &'a Dataset,
    pub scale: Scale,
    pub rows: usize,
    pub recipes: [Recipe; 3],
    pub rounds: usize,
    /// The highest cost of a parent.
    pub cap: f64,
    /// It ends when a net of at most this cost reaches `exact_variance`.
    pub goal_cost: f64,
    pub exact_variance: f64,
    /// Nets to start from, beside the seeds.
    pub inherited: Vec<Net>,
    pub best: Option<&'a Net>,
}

pub struct Findings {
    pub nets: Vec<Net>,
    pub is_solved: bool,
    /// Steps times rows, over all the nets trained.
    pub work: usize,
}

pub struct Expedition<'a> {
    setting: Setting<'a>,
    plan: Plan<'a>,
    palette: Palette<'a>,
    rows: Rows,
    pool: Pool,
    exact_loss: f64,
    work: usize,
}

impl<'a> Expedition<'a> {
    pub fn new(setting: Setting<'a>, plan: Plan<'a>, mut palette: Palette<'a>) -> Self {
        let data = plan.data.select(&palette.chance.indices(plan.data.rows(), plan.rows));
        let rows = Rows::new(&data, plan.scale, setting.device);
        let exact_loss = (plan.exact_variance * data.rows() as f64 / plan.scale.spread(&data)).ln();
        let pool = Pool::new(plan.cap.min(plan.goal_cost));
        Self { setting, plan, palette, rows, pool, exact_loss, work: 0 }
    }

    /// Runs until the plan is done, the law is found, or `is_cancelled` says that nobody needs the result.
    pub fn run(mut self, is_cancelled: impl Fn() -> bool) -> Findings {
        let is_over = |this: &Self| this.is_solved() || this.setting.deadline.reached().is_some() || is_cancelled();
        let data = self.draw(POWER_LAW_ROWS);
        let power_law = PowerLaw::of(&data, &self.palette.columns, self.setting.sample);
        self.train_starters(power_law.as_ref());
        for (recipe, power_law) in self.plan.recipes.into_iter().cartesian_product(&power_law) {
            if is_over(&self) {
                break;
            }
            self.sow(recipe, power_law);
        }
        let mut dictionary = None;
        for round in 0..self.plan.rounds {
            if is_over(&self) {
                break;
            }
            dictionary.take_if(|_| round % ROUNDS_PER_DICTIONARY == 0);
            let dictionary = dictionary.get_or_insert_with(|| self.dictionary());
            self.breed(dictionary);
        }
        self.findings()
    }

    fn is_solved(&self) -> bool {
        self.pool.bar(self.plan.goal_cost) <= self.exact_loss
    }

    fn draw(&mut self, rows: usize) -> Dataset {
        self.plan.data.select(&self.palette.chance.indices(self.plan.data.rows(), rows))
    }

    fn train_starters(&mut self, power_law: Option<&PowerLaw>) {
        let line = self.palette.columns.iter().map(|&column| Term::column(column) * 0.01).chain([1.0.into()]);
        let mut starters = vec![Term::constant(1.0).into(), Net::sum(line)];
        starters.extend(power_law.map(|law| Net::from(law.product.clone())));
        starters.append(&mut self.plan.inherited);
        self.train(starters, CHILD_COURSE, true);
        self.follow_up();
    }

    fn sow(&mut self, recipe: Recipe, power_law: &PowerLaw) {
        let data = self.draw(SEED_ROWS.max(self.plan.rows));
        let rows = Rows::new(&data, self.plan.scale, self.setting.device);
        let seeds = self.palette.seeds(recipe, &Ground { data: &data, rows: &rows, power_law, best: self.plan.best });
        self.train(seeds, SEED_COURSE, false);
    }

    fn dictionary(&mut self) -> Dictionary {
        let known = self.palette.chance.some(self.pool.leaders().into_iter().map(|entry| &entry.net), 6);
        Dictionary::new(self.palette.atoms(&known), &self.rows)
    }

    fn breed(&mut self, dictionary: &Dictionary) {
        let palette = &mut self.palette;
        let parents = self.pool.parents(PARENTS, &mut palette.chance);
        let hollowed = parents.iter().step_by(2).filter_map(|parent| self.setting.admissible(palette.hollowed(parent)?));
        let hollowed = hollowed.collect_vec();
        let mut children = palette.grow(&parents, dictionary, &self.rows, GROWN, Purpose::Correct);
        children.extend(palette.grow(&hollowed, dictionary, &self.rows, REFILLED, Purpose::Refill));
        for parent in &parents {
            children.extend(palette.chance.some(prunings(parent), PRUNED));
            for _ in 0..MUTATED {
                let donor = &parents[palette.chance.index(parents.len())];
                children.extend(palette.mutated(parent, donor));
            }
        }
        children.extend(self.pool.unvisited_giant().iter().flat_map(prunings));
        self.train(children, CHILD_COURSE, false);
        self.follow_up();
    }

    fn follow_up(&mut self) {
        for _ in 0..2 {
            let waiting = std::mem::take(&mut self.pool.follow_ups);
            self.train(waiting.into_iter().rev().take(FOLLOW_UPS).collect(), FOLLOW_UP_COURSE, true);
        }
    }

    /// Unless `insists`, structures that were tried before are mostly skipped.
    fn train(&mut self, nets: Vec<Net>, course: Course, insists: bool) {
        let nets = nets.into_iter().filter_map(|net| self.setting.admissible(net));
        let nets = nets.filter(|net| self.pool.deserves_start(net, &mut self.palette.chance) || insists).collect_vec();
        self.work += nets.len() * course.steps * self.rows.count();
        for mut trained in train_all(nets, &self.rows, course, self.setting.deadline) {
            // All exact nets tie, so that the cheapest leads.
            trained.loss = trained.loss.clamp(self.exact_loss, f64::INFINITY);
            self.pool.admit(trained);
        }
    }

    fn findings(self) -> Findings {
        let leaders = self.pool.leaders();
        let runners_up = if self.is_solved() { Vec::new() } else { self.pool.best(4.0 / self.rows.count() as f64, 6) };
        let nets = leaders.into_iter().chain(runners_up).map(|entry| entry.net.clone()).collect();
        Findings { nets, is_solved: self.is_solved(), work: self.work }
    }
}
