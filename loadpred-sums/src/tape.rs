use serde::{Deserialize, Serialize};

use crate::layout::SLOTS;

/// The highest load in each of the latest slots. NaN is a slot with no reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tape {
    steps_in_a_slot: i64,
    /// A ring, in which a slot's place is its number modulo the length.
    peaks: Vec<f64>,
    latest: Option<Latest>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Latest {
    index: i64,
    load: f64,
    /// What its slot held before it, so that it can be revised.
    earlier_peak: f64,
}

impl Tape {
    pub(crate) fn new(steps_in_a_slot: usize) -> Self {
        Self { steps_in_a_slot: steps_in_a_slot as i64, peaks: vec![f64::NAN; SLOTS], latest: None }
    }

    pub(crate) fn push(&mut self, index: i64, load: f64) {
        let slot = self.slot(index);
        let newest = self.latest.map_or(slot, |latest| self.slot(latest.index));
        for begun in (newest.saturating_add(1)..=slot).take(SLOTS) {
            self.set(begun, f64::NAN);
        }
        self.latest = Some(Latest { index, load, earlier_peak: self.get(slot) });
        self.revise(load);
    }

    pub(crate) fn revise(&mut self, load: f64) {
        let Some(latest) = self.latest else { return };
        self.latest = Some(Latest { load, ..latest });
        self.set(self.slot(latest.index), latest.earlier_peak.max(load));
    }

    pub(crate) fn latest_load(&self) -> Option<f64> {
        self.latest.map(|latest| latest.load)
    }

    /// The slots, newest first, as seen from this many steps after the latest reading.
    pub(crate) fn by_age(&self, steps_since: usize) -> [f64; SLOTS] {
        let mut slots = [f64::NAN; SLOTS];
        if let Some(Latest { index, .. }) = self.latest {
            let newest = self.slot(index);
            let now = self.slot(index.saturating_add_unsigned(steps_since as u64));
            for (peak, age) in slots.iter_mut().skip(now.abs_diff(newest) as usize).zip(0..) {
                *peak = self.get(newest.saturating_sub(age));
            }
        }
        slots
    }

    fn slot(&self, index: i64) -> i64 {
        index.div_euclid(self.steps_in_a_slot.max(1))
    }

    fn get(&self, slot: i64) -> f64 {
        self.peaks.get(place(slot)).copied().unwrap_or(f64::NAN)
    }

    fn set(&mut self, slot: i64, peak: f64) {
        if let Some(kept) = self.peaks.get_mut(place(slot)) {
            *kept = peak;
        }
    }
}

fn place(slot: i64) -> usize {
    slot.rem_euclid(SLOTS as i64) as usize
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn it_agrees_with_a_search_of_every_reading() {
        let mut rng = SmallRng::seed_from_u64(1);
        for width in [1, 3] {
            let (mut tape, mut readings, mut index) = (Tape::new(width), Vec::new(), -500_i64);
            for n in 1..=3000 {
                index += if n % 1400 == 0 { 2000 } else { rng.random_range(1..3) };
                tape.push(index, 2.0);
                readings.push((index, rng.random::<f64>()));
                tape.revise(readings[n - 1].1);
                if n % 700 != 1 {
                    continue;
                }
                let slot = |index: i64| index.div_euclid(width as i64);
                for (peak, age) in tape.by_age(7).into_iter().zip(0..) {
                    let within =
                        readings.iter().filter(|(at, _)| slot(*at) == slot(index + 7) - age);
                    let expected = within.map(|(_, load)| *load).reduce(f64::max);
                    assert_eq!(Some(peak).filter(|peak| !peak.is_nan()), expected);
                }
            }
        }
    }
}
