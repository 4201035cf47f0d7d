//! Finds the frequencies in a net's residuals. Gradient descent reaches a frequency only from
//! within half a turn over its argument's range.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use rustfft::num_complex::Complex;
use rustfft::{Fft, FftPlanner};

use crate::net::Activation::Sin;
use crate::net::Term;
use crate::numeric::stats::{mean, quantile, standard_deviation, typical_size};
use crate::search::tuning::periodogram::*;

const LENGTH: usize = 2048;

static TRANSFORM: LazyLock<Arc<dyn Fft<f64>>> = LazyLock::new(|| FftPlanner::new().plan_fft_forward(LENGTH));

/// `sin(argument + phase)`
#[derive(Clone)]
struct Peak {
    power: f64,
    argument: Term,
    phase: f64,
}

/// Waves that the `residuals` follow, along any of the `arguments`, each given with its values.
pub fn waves(arguments: &[(Term, Vec<f64>)], residuals: &[f64]) -> Vec<Term> {
    let reach = 4.0 * typical_size(residuals);
    let signal = residuals.iter().map(|residual| residual.clamp(-reach, reach)).collect_vec();
    let mut waves =
        peaks(arguments, &signal).into_iter().map(|peak| (peak.argument + peak.phase).apply(Sin)).collect_vec();
    // A wave times another, or times a signed column, cancels out. But its size has twice its frequency.
    let sizes = signal.iter().map(|value| value.abs()).collect_vec();
    let halved = |peak: Peak| (peak.argument * 0.5 + (peak.phase + FRAC_PI_2) / 2.0).apply(Sin);
    let carriers = peaks(arguments, &sizes).into_iter().map(halved).collect_vec();
    waves.extend(carriers.iter().array_combinations().map(|[a, b]| a.clone() * b.clone()));
    [waves, carriers].concat()
}

/// The strongest frequency of each argument, where it is significant, strongest first.
fn peaks(arguments: &[(Term, Vec<f64>)], signal: &[f64]) -> Vec<Peak> {
    let (centre, noise_power) =
        (mean(signal.iter().copied()), standard_deviation(signal).powi(2) * signal.len() as f64);
    let (mut spectrum, mut scratch) =
        (vec![Complex::ZERO; LENGTH], vec![Complex::ZERO; TRANSFORM.get_inplace_scratch_len()]);
    let strongest = |(argument, values): &(Term, Vec<f64>)| {
        let [low, high] = [0.05, 0.95].map(|share| quantile(values.iter().copied(), share));
        let period = PADDING * (high - low);
        spectrum.fill(Complex::ZERO);
        // Rows beyond the range wrap round, which keeps their phase.
        for (value, strength) in values.iter().zip(signal) {
            spectrum[(value / period * LENGTH as f64).round() as i64 as usize % LENGTH].re += strength - centre;
        }
        TRANSFORM.process_with_scratch(&mut spectrum, &mut scratch);
        let candidates = spectrum[..LENGTH / 2].iter().enumerate().skip((FEWEST_TURNS * PADDING) as usize);
        let (frequency, amplitude) = candidates.max_by(|a, b| a.1.norm_sqr().total_cmp(&b.1.norm_sqr()))?;
        let power = amplitude.norm_sqr() / noise_power;
        let argument = argument.clone() * (TAU * frequency as f64 / period);
        (period.is_normal() && power > SIGNIFICANT_POWER).then(|| Peak {
            power,
            argument,
            phase: amplitude.arg() + FRAC_PI_2,
        })
    };
    arguments.iter().filter_map(strongest).sorted_by(|a, b| b.power.total_cmp(&a.power)).take(MOST_PEAKS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::Net;
    use crate::search::samples::{reach_law, sample};

    #[test]
    fn finds_a_frequency_that_training_cannot_reach() {
        let sample = sample("sin(23*x + 1)");
        let found = waves(&[(Term::column(0), sample.data.columns()[0].clone())], sample.data.target());
        assert!(!reach_law(vec![(Term::column(0) + 1.0).apply(Sin).into()], &sample));
        assert!(reach_law(found.into_iter().map(Net::from).collect(), &sample));
    }
}
