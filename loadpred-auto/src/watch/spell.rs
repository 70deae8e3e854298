use serde::{Deserialize, Serialize};

use crate::past::{Ages, Past, WEEK};

/// A run of odd readings.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Spell {
    /// The furthest that it has been from the band. A fall is negative.
    pub(crate) size: f64,
    /// The steps since it began, and since its last odd reading.
    pub(crate) steps: usize,
    pub(crate) calm_for: usize,
    pub(super) odd_readings: usize,
    pub(super) began: i64,
    /// The size of the highest load before it.
    highest: f64,
}

impl Spell {
    pub(super) fn new(past: &Past, size: f64) -> Self {
        let before = Ages { newest: past.missing as f64 + 1.0, oldest: f64::MAX };
        let lately = Ages::ending(before.newest, 16.0);
        let ends = [past.peak(before), past.trough(before), past.reaching(0.0).peak(lately)];
        let highest = ends.map(|end| past.load_of(end).abs()).into_iter().fold(0.0, f64::max);
        Self { size, steps: 1, calm_for: 0, odd_readings: 1, began: past.clock, highest }
    }

    /// Whether a load is over this many times the highest before the spell. Nothing is, after a
    /// load that has always been zero.
    pub(super) fn exceeds(&self, times: f64, load: f64) -> bool {
        self.highest > 0.0 && load.abs() > times * self.highest
    }

    pub(super) fn is_like(&self, later: &Self) -> bool {
        let is_recent = later.began.saturating_sub(self.began) as f64 <= 5.0 * WEEK;
        is_recent && (1.0 / 3.0..=3.0).contains(&(later.size / self.size))
    }
}
