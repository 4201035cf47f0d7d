//! What each restart sets out to do, from its number and from what the judge knows.

use super::rank::Judge;
use super::seeds::Atoms::*;
use super::seeds::Seeder;
use super::seeds::Seeder::*;
use super::stopping::{short_enough, usual_cost};
use super::tuning::plan::*;
use crate::data::Dataset;
use crate::net::Net;
use crate::objective::Scale;

/// The first restarts mostly seed, with these seeders and this much work. They solve most textbook laws.
pub const SCOUTS: [(&[Seeder], usize); 2] =
    [(&[Linked(FewMonomials), Linked(ManyMonomials)], 0), (&[Linked(Waves), Product], SCOUT_BUDGET)];
const PLAIN_SEEDERS: &[Seeder] = &[Linked(FewMonomials), Linked(ManyMonomials), Linked(Waves), Product];
const USUAL_SEEDERS: &[Seeder] = &[Mixture, Root, Linked(Random), Linked(Learned), Linked(Random)];

/// A way in which some restarts differ from the others, so that no single wrong belief holds them all back.
#[derive(Clone, Copy)]
enum Strategy {
    /// Starts from the best nets so far, and leaves out their outliers.
    BuildOnOthers,
    /// Sees the data and not the surrogate, since what looks like noise may be a fast wave.
    DistrustSurrogate,
    /// Takes the errors of clean data as relative, whatever the best net suggests.
    RelativeErrors,
    /// Tries the scouts' seeders again, now that a surrogate has taken the noise out.
    PlainSeeds,
}

impl Strategy {
    fn is_on(self, restart: usize) -> bool {
        let (every, first) = match self {
            Self::BuildOnOthers => BUILD_ON_OTHERS,
            Self::DistrustSurrogate => DISTRUST_SURROGATE,
            Self::RelativeErrors => RELATIVE_ERRORS,
            Self::PlainSeeds => PLAIN_SEEDS,
        };
        restart % every == first
    }
}

pub struct Plan<'a> {
    /// The rows to sample from.
    pub data: &'a Dataset,
    pub scale: Scale,
    pub is_noisy: bool,
    pub rows: usize,
    /// What losses are multiplied by. Under heavy noise, even the best net lowers the loss only a little.
    pub contrast: f64,
    pub seeders: &'a [Seeder],
    /// Rounds of breeding go on until this much work is done, so that restarts take equally long.
    pub budget: usize,
    /// The highest cost of a parent.
    pub cap: f64,
    /// The highest cost of a net that is reported without being exact.
    pub longest: f64,
    /// Nets that reach this variance cannot be told apart.
    pub exact_variance: f64,
    /// It ends when a net of at most this cost does so.
    pub goal_cost: f64,
    /// Nets to start from, beside the seeds.
    pub inherited: Vec<Net>,
    /// Good nets, whose pieces the seeds may use.
    pub known: &'a [Net],
}

/// What all the restarts of one wave know.
pub struct Briefing<'a> {
    pub judge: &'a Judge<'a>,
    /// The user's guesses, and the judge's best nets.
    pub known: Vec<Net>,
    /// The data without the best net's outliers, if it has any.
    pub inliers: Option<Dataset>,
    /// Only an exact net of at most this cost is news.
    pub goal_cost: f64,
}

impl Briefing<'_> {
    pub fn plan(&self, number: usize, columns: usize) -> Plan<'_> {
        let Self { judge, known, inliers, goal_cost } = self;
        let (sample, usual) = (judge.sample(), usual_cost(columns));
        let builds_on_others = Strategy::BuildOnOthers.is_on(number);
        let surrogate = judge.surrogate.as_ref().filter(|_| !Strategy::DistrustSurrogate.is_on(number));
        let is_noisy = judge.is_at_noise_floor || judge.surrogate.is_some();
        let scale = if Strategy::RelativeErrors.is_on(number) && !is_noisy {
            Scale::Relative { knee: 1.0 }
        } else {
            judge.scale
        };
        let (seeders, budget): (&[Seeder], _) = match SCOUTS.get(number) {
            Some(&scout) => scout,
            None if surrogate.is_some() && Strategy::PlainSeeds.is_on(number) => (PLAIN_SEEDERS, budget(number)),
            None => (USUAL_SEEDERS, budget(number)),
        };
        let detour = if judge.is_at_noise_floor { judge.best().net.cost() + DETOUR } else { HIGHEST_CAP };
        Plan {
            data: surrogate
                .map(|surrogate| &surrogate.data)
                .or(inliers.as_ref().filter(|_| builds_on_others))
                .unwrap_or(&sample.data),
            scale,
            is_noisy,
            rows: if is_noisy && surrogate.is_none() { NOISY_ROWS } else { ROWS },
            contrast: if surrogate.is_some() { 1.0 } else { contrast(judge.unexplained) },
            seeders,
            budget,
            cap: (CAPS[number.saturating_sub(1) % CAPS.len()] * usual).min(detour).min(*goal_cost),
            longest: LONGEST * usual.min(HIGHEST_CAP / 2.0),
            exact_variance: surrogate.map_or_else(|| sample.exact_variance(scale), |surrogate| surrogate.uncertainty()),
            goal_cost: if surrogate.is_some() { 0.0 } else { goal_cost.min(short_enough(judge) * usual) },
            inherited: if builds_on_others { known.clone() } else { Vec::new() },
            known,
        }
    }
}

fn contrast(unexplained: f64) -> f64 {
    (FULL_FALL / unexplained.ln().abs()).clamp(1.0, MOST_CONTRAST)
}

fn budget(number: usize) -> usize {
    (BUDGET.0 + BUDGET.1 * number).min(BUDGET.2)
}
