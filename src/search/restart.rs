//! One search from fresh seeds, on its own small sample of rows.
//!
//! A long net that nearly fits crowds out the short exact one. Many short restarts under
//! different caps on cost escape such look-alikes better than a single long one.

use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::Setting;
use super::plan::Plan;
use super::pool::{Entry, Pool};
use super::rank::freedom;
use super::seeds::{Atoms, PowerLaw, SeedRows, Seeder};
use super::trainer::{Trainee, train_all};
use super::tuning::restart::*;
use super::tuning::wide::{MORE_NETS, MORE_ROWS, SPEEDUP};
use super::vary::growth::{Purpose, grow, hollowed};
use super::vary::moves::mutated;
use super::vary::periodogram::waves;
use super::vary::prune::prunings;
use super::vocabulary::Vocabulary;
use super::wide::WideTrainer;
use crate::data::Dataset;
use crate::engine::Accelerator;
use crate::engine::sparse::{Dictionary, Rows, predict};
use crate::net::{Net, Term};
use crate::objective::Misfit;
use crate::runtime::{EVEN, OFTEN, SOMETIMES};
use crate::score::description_length;

#[derive(Default)]
pub struct Findings {
    pub nets: Vec<Net>,
    /// The cost of the net that met the goal.
    pub solved_at: Option<f64>,
    /// Trained numbers times rows, over all the nets. One core does about ten million a second.
    pub work: usize,
}

pub struct Restart<'a> {
    setting: Setting<'a>,
    plan: Plan<'a>,
    vocabulary: Vocabulary<'a>,
    rows: Rows,
    /// More rows, for the seeds and the periodogram.
    spare: Dataset,
    spare_rows: Rows,
    /// Trains in place of the CPU.
    wide: Option<WideTrainer<'a>>,
    pool: Pool,
    exact_loss: f64,
    work: usize,
}

impl<'a> Restart<'a> {
    pub fn new(
        setting: Setting<'a>,
        plan: Plan<'a>,
        mut vocabulary: Vocabulary<'a>,
        accelerator: Option<&'a Accelerator>,
    ) -> Self {
        let data = plan.data.select(&vocabulary.chance.indices(plan.data.rows(), plan.rows));
        let rows = Rows::new(plan.scale.on(&data));
        let exact_loss =
            plan.contrast * (plan.exact_variance * data.rows() as f64 / plan.scale.on(&data).spread()).ln();
        let pool = Pool::new(plan.cap);
        let spare = plan.data.select(&vocabulary.chance.indices(plan.data.rows(), SPARE_ROWS));
        let spare_rows = Rows::new(plan.scale.on(&spare));
        let wide = accelerator.map(|accelerator| {
            let data = plan.data.select(&vocabulary.chance.indices(plan.data.rows(), MORE_ROWS * plan.rows));
            WideTrainer { accelerator, data, scale: plan.scale }
        });
        Self { setting, plan, vocabulary, rows, spare, spare_rows, wide, pool, exact_loss, work: 0 }
    }

    /// Runs until the plan is done, the law is found, or `is_cancelled` says that nobody needs the result.
    pub fn run(mut self, is_cancelled: impl Fn() -> bool) -> Findings {
        let is_over = |this: &Self| this.is_solved() || this.setting.deadline.reached().is_some() || is_cancelled();
        let power_law = PowerLaw::of(&self.spare, &self.vocabulary.columns, self.setting.sample);
        self.train_starters(power_law.as_ref());
        for (seeder, power_law) in self.plan.seeders.iter().cartesian_product(&power_law) {
            if is_over(&self) {
                break;
            }
            let seeds = self.seed(*seeder, power_law);
            self.train(seeds);
        }
        let mut dictionary = None;
        for round in 0..MOST_ROUNDS {
            if is_over(&self) || self.work >= self.plan.budget {
                break;
            }
            let is_stale = dictionary.take_if(|_| round % ROUNDS_PER_DICTIONARY == 0).is_some();
            let seeds = power_law.as_ref().filter(|_| is_stale).map(|law| self.reseed(law)).unwrap_or_default();
            let dictionary = dictionary.get_or_insert_with(|| self.dictionary());
            let children = self.breed(dictionary);
            self.train([children, seeds].concat());
        }
        if !is_over(&self) {
            self.train(Vec::new()); // the last follow-ups
        }
        self.findings()
    }

    /// The times as many nets as one core would train in a round.
    fn breadth(&self) -> usize {
        if self.wide.is_some() { MORE_NETS } else { 1 }
    }

    fn is_solved(&self) -> bool {
        self.pool.bar(self.plan.goal_cost) <= self.exact_loss
    }

    fn train_starters(&mut self, power_law: Option<&PowerLaw>) {
        let mut starters = vec![Term::constant(1.0).into()];
        starters.extend(power_law.map(|law| Net::from(law.product.clone())));
        for (best, law) in self.plan.inherited.first().zip(power_law).into_iter().cycle().take(SWEEPS) {
            starters.extend(self.vocabulary.sweep(best, law));
        }
        let line = self.vocabulary.columns.iter().map(|&column| Term::column(column) * 0.01).chain([1.0.into()]);
        self.pool.follow(self.plan.inherited.drain(..).chain([Net::sum(line)]), f64::INFINITY);
        self.train(starters);
        self.train(Vec::new());
    }

    /// Seeds for the whole target or, at times, for what is left beside one term of a known net.
    fn seed(&mut self, seeder: Seeder, power_law: &PowerLaw) -> Vec<Net> {
        let (&Plan { scale, is_noisy, .. }, chance) = (&self.plan, &mut self.vocabulary.chance);
        let own = self.pool.leaders().into_iter().map(|entry| &entry.net);
        let known = chance.any(self.plan.known.iter().chain(own)).filter(|_| !seeder.is_plain());
        let terms = known.iter().filter(|net| net.terms.len() > 1).flat_map(|net| &net.terms);
        let offset = chance.any(terms.filter(|term| term.cost() < DEAREST_OFFSET)).filter(|_| chance.happens(EVEN));
        // Without a scale, seeds weigh each row by its size, and the tails of a peak would decide a mixture.
        let is_even = is_noisy
            || seeder == Seeder::Mixture
            || (seeder == Seeder::Linked(Atoms::Random) && chance.happens(SOMETIMES));
        let noise = is_even.then_some(scale);
        let chosen = chance.indices(self.spare.rows(), SEED_ROWS.max(self.plan.rows));

        let rest = offset.map(|offset| self.spare_without(offset));
        let own_law = rest.as_ref().and_then(|rest| PowerLaw::of(rest, &power_law.columns(), self.setting.sample));
        let (data, power_law) =
            (rest.as_ref().unwrap_or(&self.spare).select(&chosen), own_law.as_ref().unwrap_or(power_law));
        let mut seeds = seeder.seeds(
            &mut self.vocabulary,
            &SeedRows { data: &data, rows: &Rows::new(scale.on(&data)), power_law, known, noise },
        );
        seeds.iter_mut().for_each(|seed| seed.terms.extend(offset.cloned()));
        seeds
    }

    /// The spare rows, with a term taken off their target.
    fn spare_without(&self, offset: &Term) -> Dataset {
        let values = predict(&[offset.clone().into()], &self.spare_rows).remove(0);
        self.spare.clone().with_target(self.spare.target().iter().zip(values).map(|(y, offset)| y - offset).collect())
    }

    /// Seeds that draw on what the pool has found since the start.
    fn reseed(&mut self, power_law: &PowerLaw) -> Vec<Net> {
        let seeder = if self.vocabulary.chance.happens(OFTEN) {
            Seeder::Linked(Atoms::Learned)
        } else {
            Seeder::Linked(Atoms::Random)
        };
        let mut seeds = [Seeder::Product, seeder].map(|seeder| self.seed(seeder, power_law)).concat();
        let leaders = self.pool.leaders().into_iter().map(|entry| &entry.net);
        let known = self.vocabulary.chance.any(leaders.filter(|net| net.all_terms().len() > 1));
        seeds.extend(known.into_iter().flat_map(|known| self.vocabulary.sweep(known, power_law)));
        seeds
    }

    fn dictionary(&mut self) -> Dictionary {
        let leaders = self.pool.leaders().into_iter().map(|entry| &entry.net).collect_vec();
        let known = self.vocabulary.chance.some(leaders.iter().copied(), 6);
        let mut atoms = self.vocabulary.atoms(&known);
        // A long net has bent itself around any wave, so a short one is asked.
        if let Some(&short) = self.vocabulary.chance.any(leaders.iter().take(4)) {
            let arguments = self.vocabulary.wave_arguments();
            let nets = arguments.iter().cloned().map(Net::from).chain([short.clone()]).collect_vec();
            let mut values = predict(&nets, &self.spare_rows);
            let residuals = self.plan.scale.on(&self.spare).residuals(&values.remove(arguments.len()));
            atoms.extend(waves(&arguments.into_iter().zip(values).collect_vec(), &residuals));
        }
        Dictionary::new(atoms, &self.rows)
    }

    fn breed(&mut self, dictionary: &Dictionary) -> Vec<Net> {
        let parents = self.pool.parents(PARENTS * self.breadth(), &mut self.vocabulary.chance);
        let vocabulary = &mut self.vocabulary;
        let hollow = parents.iter().filter_map(|parent| self.setting.admissible(hollowed(vocabulary, parent)?));
        let hollow = hollow.collect_vec();
        let mut children = grow(vocabulary, &parents, dictionary, &self.rows, GROWN, Purpose::Correct);
        children.extend(grow(vocabulary, &hollow, dictionary, &self.rows, REFILLED, Purpose::Refill));
        for parent in &parents {
            children.extend(vocabulary.chance.some(prunings(parent), PRUNED));
            for _ in 0..MUTATED {
                let donor = &parents[vocabulary.chance.index(parents.len())];
                children.extend(mutated(vocabulary, parent, donor));
            }
        }
        children
    }

    /// Trains the new structures among `nets`, and with them the pool's best follow-ups.
    fn train(&mut self, nets: Vec<Net>) {
        let admissible = |net| self.setting.admissible(net);
        let follow_ups = self.pool.take_follow_ups().filter_map(admissible);
        let mut trainees =
            follow_ups.unique_by(Net::key).take(FOLLOW_UPS * self.breadth()).map(Trainee::warm).collect_vec();
        let new = nets
            .into_iter()
            .filter_map(admissible)
            .filter(|net| self.pool.deserves_start(net, &mut self.vocabulary.chance));
        trainees.extend(new.map(Trainee::fresh));
        let widths: usize = trainees.iter().map(|trainee| trainee.net.width()).sum();
        let (work, deadline) = ((widths + OVERHEAD_WIDTH) * (self.rows.count() + OVERHEAD_ROWS), self.setting.deadline);
        let widely =
            self.wide.as_ref().and_then(|wide| wide.train(&trainees, STEPS, &mut self.vocabulary.chance, deadline));
        self.wide.take_if(|_| widely.is_none());
        self.work += if widely.is_some() { work / SPEEDUP } else { work };
        for mut trained in widely.unwrap_or_else(|| train_all(trainees, &self.rows, STEPS, deadline)) {
            // All exact nets tie, so that the cheapest leads.
            trained.loss = (trained.loss * self.plan.contrast).clamp(self.exact_loss, f64::INFINITY);
            self.pool.admit(trained);
        }
    }

    /// Where the restart has seen every noisy row, its losses are final, and the prior can speak already.
    fn likeliest(&self) -> Vec<&Entry> {
        let (Plan { data, scale, contrast, .. }, rows) = (&self.plan, self.rows.count());
        if rows < data.rows() {
            return Vec::new();
        }
        let spread = scale.on(data).spread();
        let misfit = |entry: &Entry| {
            let numbers = freedom(&entry.net);
            Misfit::nats(
                rows,
                numbers,
                spread * (entry.loss / contrast).exp() / rows.saturating_sub(numbers).max(1) as f64,
            )
        };
        let hopeful = self.pool.entries().map(|entry| (misfit(entry), entry));
        let hopeful = hopeful.k_smallest_by_key(PRICED, |(misfit, entry)| OrderedFloat(misfit + entry.cost));
        let priced = hopeful
            .map(|(misfit, entry)| (misfit + description_length(&self.setting.sample.extract(&entry.net)), entry));
        priced.k_smallest_by_key(LIKELIEST, |&(nats, _)| OrderedFloat(nats)).map(|(_, entry)| entry).collect()
    }

    fn findings(self) -> Findings {
        let leaders = self.pool.leaders();
        let runners_up = if self.is_solved() {
            Vec::new()
        } else {
            let best = REPORT_PRICES.into_iter().flat_map(|price| self.pool.best(price, REPORTED));
            best.chain(self.pool.cheapest(self.exact_loss, TIES)).chain(self.likeliest()).collect()
        };
        let is_of_interest = |entry: &&Entry| entry.cost <= self.plan.longest || entry.loss <= self.exact_loss;
        let nets = leaders
            .into_iter()
            .chain(runners_up)
            .filter(is_of_interest)
            .map(|entry| entry.net.clone())
            .unique_by(Net::key)
            .collect();
        let solved_at = self.pool.leaders().last().filter(|_| self.is_solved()).map(|entry| entry.cost);
        Findings { nets, solved_at, work: self.work }
    }
}
