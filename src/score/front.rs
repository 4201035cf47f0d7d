//! Size against error: the equations that are worth keeping beside the best.

use itertools::Itertools;

use super::Score;

/// A longer equation that is this many nats behind a shorter one is closer only because it fits the noise.
const OVERFITTED: f64 = 8.0;
/// The share of the last one's variance under which an equation counts as closer.
const CLOSER: f64 = 0.99;

#[derive(Clone, Copy)]
pub struct Place {
    pub size: f64,
    pub variance: f64,
    pub score: Score,
}

/// Those that are likelier than all smaller ones, or closer and not far behind, smallest first. Clutter does not
/// count here, since someone may want a long equation.
pub fn front<T>(entries: impl IntoIterator<Item = T>, place_of: impl Fn(&T) -> Place) -> Vec<T> {
    let placed = entries.into_iter().map(|entry| (place_of(&entry), entry));
    let by_size =
        placed.sorted_by(|(a, _), (b, _)| a.size.total_cmp(&b.size).then(a.score.total().total_cmp(&b.score.total())));
    let (mut front, mut last_variance, mut shortest) = (Vec::new(), f64::INFINITY, f64::INFINITY);
    for (Place { variance, score, .. }, entry) in by_size {
        let length = score.evidence() + score.risk;
        if front.is_empty() || length < shortest + if variance < CLOSER * last_variance { OVERFITTED } else { 0.0 } {
            (last_variance, shortest) = (variance, shortest.min(length));
            front.push(entry);
        }
    }
    front
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_closer_unless_it_only_fits_noise() {
        let entries = [(9.0, 0.4, 14.0), (1.0, 9.0, 50.0), (5.0, 0.5, 10.0), (7.0, 0.5, 12.0), (20.0, 0.3, 30.0)];
        let place = |&(size, variance, nats): &_| Place { size, variance, score: Score::plain(nats, 0.0) };
        assert_eq!(front(entries, place).iter().map(|entry| entry.0).collect_vec(), [1.0, 5.0, 9.0]);
    }
}
