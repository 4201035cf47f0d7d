//! What each restart sets out to do, from its number and from what the judge knows.

use super::rank::Judge;
use super::seeds::dictionaries::Recipe::{self, *};
use super::stopping::{short_enough, usual_cost};
use crate::data::Dataset;
use crate::net::Net;
use crate::objective::Scale;

// The numbers here were tuned on textbook laws of physics and on `benches/recovery/laws/tuning.jsonl`.

/// The caps on a parent's cost that restarts take in turn, as multiples of the usual cost of a law.
const CAPS: [f64; 5] = [1.5, 2.2, 1.0, 1.5, 3.0];
const HIGHEST_CAP: f64 = 48.0;
/// At the noise floor only a shorter net is of use, so parents may cost little more than the best.
const DETOUR: f64 = 6.0;
/// A net that is not exact, and costs more than this multiple, is a series and not a law.
const LONGEST: f64 = 2.8;
/// Rows of clean data or of a surrogate, and of noisy data.
pub const ROWS: usize = 64;
const NOISY_ROWS: usize = 200;
/// The fall of the loss's logarithm for which the pool's prices are made.
const FULL_FALL: f64 = 4.0;
const MOST_CONTRAST: f64 = 10.0;
/// The work of a restart grows with its number, up to a bound.
const BUDGET: (usize, usize, usize) = (4_500_000, 400_000, 15_000_000);
/// The first restarts mostly seed, with these recipes and this much work. They solve most textbook laws.
pub const SCOUTS: [(&[Recipe], usize); 2] = [(&[FewMonomials, ManyMonomials], 0), (&[Waves, Product], 1_400_000)];

pub struct Plan<'a> {
    /// The rows to sample from.
    pub data: &'a Dataset,
    pub scale: Scale,
    pub is_noisy: bool,
    pub rows: usize,
    /// What losses are multiplied by. Under heavy noise, even the best net lowers the loss only a little.
    pub contrast: f64,
    pub recipes: &'a [Recipe],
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
    /// Restarts differ in turn, so that no single wrong belief of the judge's holds them all back.
    pub fn plan(&self, number: usize, columns: usize) -> Plan<'_> {
        let Self { judge, known, inliers, goal_cost } = self;
        let (sample, usual) = (judge.sample(), usual_cost(columns));
        let builds_on_others = number % 2 == 1;
        // What looks like noise may be a fast wave, so some restarts still see the data itself.
        let surrogate = judge.surrogate.as_ref().filter(|_| number % 7 != 5);
        let is_noisy = judge.is_at_noise_floor || judge.surrogate.is_some();
        let scale = if number % 4 == 2 && !is_noisy { Scale::Relative { knee: 1.0 } } else { judge.scale };
        let (recipes, budget): (&[Recipe], _) = match SCOUTS.get(number) {
            Some(&scout) => scout,
            None if surrogate.is_some() && number % 8 == 4 => {
                (&[FewMonomials, ManyMonomials, Waves, Product], budget(number))
            }
            None => (&[Mixture, Root, Random, Learned, Random], budget(number)),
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
            recipes,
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
