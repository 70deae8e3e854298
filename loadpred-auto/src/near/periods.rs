use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use crate::{
    past::{SPAN, Tape},
    vector::LANES,
};

/// The steps over which a correlation fades.
const MEMORY: f32 = 1500.0;
/// The steps between two choices of the best lags.
const REFRESH: u32 = 16;

/// Finds the lags at which the load repeats itself: a running autocorrelation at every lag.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Periods {
    /// Each reading's surprise, squashed to a byte so that no spike outweighs a pattern.
    surprises: Tape<i8>,
    /// One for each lag that the series is old enough to have.
    correlations: ArrayVec<f32, SPAN>,
    /// The best lags, best first.
    pub(super) best: [u16; LANES],
}

impl Periods {
    pub(super) fn new() -> Self {
        Self { surprises: Tape::new(), correlations: ArrayVec::new(), best: [1; LANES] }
    }

    /// Keeps its tape in step with the loads', through a gap or a change of the clocks.
    pub(super) fn skip(&mut self, missing: usize, clock_change: i64) {
        (0..missing).for_each(|_| self.push(0));
        self.surprises.shift(clock_change);
    }

    #[inline(always)]
    fn push(&mut self, code: i8) {
        self.surprises.push(code);
        let _ = self.correlations.try_push(0.0);
    }

    /// Notes a surprise, in units of volatility, and learns nothing from it.
    #[inline(always)]
    pub(super) fn skim(&mut self, surprise: f32) {
        self.push((127.0 * surprise / (surprise.abs() + 3.0)) as i8);
    }

    #[inline(always)]
    pub(super) fn observe(&mut self, surprise: f32, readings: u32) {
        self.skim(surprise);
        let code = self.surprises.by_age()[0];
        for (correlation, &earlier) in self.correlations.iter_mut().zip(self.surprises.by_age()) {
            // The constant keeps an idle load's correlations from turning subnormal and slow.
            *correlation =
                *correlation * (1.0 - 1.0 / MEMORY) + (f32::from(code) * f32::from(earlier) + 1e-9);
        }
        if readings.is_multiple_of(REFRESH) {
            self.choose();
        }
    }

    /// The correlation at a lag, from −1 to 1.
    #[inline(always)]
    pub(super) fn strength(&self, lag: usize) -> f32 {
        self.correlations.get(lag).map_or(0.0, |correlation| correlation / self.correlations[0])
    }

    #[inline(always)]
    fn choose(&mut self) {
        // A key sorts by score and holds its lag. Of equally good lags, the nearer is fresher.
        let mut keys: [u32; SPAN] = std::array::from_fn(|lag| !(SPAN as u32 - 1) | lag as u32);
        for (lag, (key, correlation)) in (0u32..).zip(keys.iter_mut().zip(&self.correlations)) {
            let score = correlation.max(0.0) * (1.0 - 0.2 * lag as f32 / SPAN as f32);
            *key = !(score.to_bits() | (SPAN as u32 - 1)) | lag;
        }
        // Each lane's best is one of sixteen keys, so a key that is worse than all of them is out.
        let (keys, mut bests) = (&mut keys[3..SPAN - LANES], [u32::MAX; LANES]);
        for row in keys.as_chunks::<LANES>().0 {
            bests = std::array::from_fn(|lane| bests[lane].min(row[lane]));
        }
        let (worst, mut count) = (bests.into_iter().fold(0, u32::max), 0);
        for at in 0..keys.len() {
            if keys[at] <= worst {
                (keys[count], count) = (keys[at], count + 1);
            }
        }
        let best = &mut keys[..count];
        best.sort_unstable();
        self.best.iter_mut().zip(best).for_each(|(lag, key)| *lag = (*key % SPAN as u32) as u16);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_lags_are_multiples_of_the_period_even_across_a_gap() {
        let mut periods = Periods::new();
        for step in (0..3000_u32).filter(|step| !(2900..2950).contains(step)) {
            periods.skip(if step == 2950 { 50 } else { 0 }, 0);
            let noise = (step.pow(2).wrapping_mul(2_654_435_761) >> 24) as f32 / 256.0 - 0.5;
            periods.observe(if step % 97 == 0 { 30.0 } else { noise }, step);
        }
        assert_eq!(periods.best[0], 97);
        assert!(periods.best[..8].iter().all(|lag| lag % 97 == 0), "{:?}", periods.best);
    }
}
