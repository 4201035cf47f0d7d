//! Learns from the best nets what the noise is like, and how much of the target it explains.

use super::Judge;
use super::surrogate::Surrogate;
use crate::data::Dataset;
use crate::net::Net;
use crate::numeric::stats::sum_of_squares;
use crate::objective::Scale;
use crate::objective::residuals::Residuals;
use crate::score::Score;
use crate::search::tuning::calibration::*;
use crate::search::tuning::rank::HOPELESS;
use crate::search::tuning::surrogate::FEWEST_ROWS;
use crate::search::vocabulary::Vocabulary;

impl Judge<'_> {
    /// Learns the noise model anew, and ranks every net under it.
    pub fn recalibrate(&mut self, vocabulary: &mut Vocabulary) {
        let (data, known, had_surrogate) = (&self.setting.sample.data, self.known(), self.surrogate.is_some());
        let mut predicted = self.predictions(&known[0], data);
        let is_rescaled = self.rescale(&known[0]);

        let outliers = &self.best().misfit.outliers;
        let data = data.without(outliers);
        outliers.iter().rev().for_each(|&row| _ = predicted.remove(row));
        let residuals = self.scale.on(&data).residuals(&predicted);
        let (squares, tests, columns) =
            (sum_of_squares(&residuals), Residuals::new(&data, &residuals), known[0].columns());
        let is_rounding = squares / (data.rows() as f64) < self.floor;
        let looks_like_noise = is_rounding || !tests.have_structure(&columns);
        let is_noisy = looks_like_noise || tests.are_mostly_noise(&columns);
        self.surrogate = is_noisy.then(|| self.new_surrogate(&data, &known, &predicted, vocabulary)).flatten();
        // A surrogate that is clearly closer shows that something is left to find.
        let is_closer = |surrogate: &Surrogate| squares / surrogate.noise() >= data.rows() as f64 + HOPELESS;
        self.is_at_noise_floor = looks_like_noise && !self.surrogate.as_ref().is_some_and(is_closer);

        let unexplained = if is_noisy { squares / self.scale.on(&data).spread() } else { 0.0 };
        let are_lengths_stale =
            is_rescaled || is_rounding || (unexplained - self.unexplained).abs() > STALE * unexplained;
        if are_lengths_stale {
            self.unexplained = unexplained;
            self.finalists.truncate(1);
            self.finalists[0].score = Score::HOPELESS;
        }
        if are_lengths_stale || had_surrogate || self.surrogate.is_some() {
            self.front.clear();
            self.race(known);
        }
    }

    /// Takes the scale on which the errors of `best` are likeliest, and returns whether it is a new one.
    fn rescale(&mut self, best: &Net) -> bool {
        let sample = self.setting.sample;
        let (head, ones) = (sample.data.head(SCALE_ROWS), vec![1.0; sample.sizes.len()]);
        let scale = Scale::likeliest(&head, &best.extract(&ones, &sample.is_signed), self.is_at_noise_floor);
        let (best, own_scale) = (sample.extract(best), scale.times(sample.target_size));
        self.exact_variance = sample.precision.goal_variance(Some(&best), own_scale);
        self.floor = sample.precision.floor(&best, own_scale);
        std::mem::replace(&mut self.scale, scale) != scale
    }

    /// `None` on few rows, or if the blend leaves more than noise.
    fn new_surrogate(
        &self,
        data: &Dataset,
        known: &[Net],
        predicted: &[f64],
        vocabulary: &mut Vocabulary,
    ) -> Option<Surrogate> {
        if data.rows() < FEWEST_ROWS {
            return None;
        }
        Surrogate::new(data, self.scale, known, predicted, vocabulary)
            .filter(|surrogate| !Residuals::new(data, &surrogate.residuals).have_structure(&known[0].columns()))
    }
}
