//! What followed the moments that are like now: the latest ones, and the same time of earlier
//! hours, days and weeks. Their medians are steadier than any one of them.

use std::{collections::VecDeque, time::Duration};

use loadpred_core::{Reading, Span, Target, rolling::SlidingMax};
use serde::{Deserialize, Serialize};

/// A period in hours, where zero is one step, and how many of them are looked at.
const KINDS: [(u64, usize); 4] = [(0, MOST), (1, 12), (24, 7), (168, 3)];
const MOST: usize = 16;
/// No moment is kept for more steps than this.
const REACH: usize = 4096;
const PEAK_WINDOWS: [usize; 2] = [12, 288];
/// Three forecasts for each kind, and the recent peaks.
pub(super) const LEVELS: usize = 3 * KINDS.len() + PEAK_WINDOWS.len();

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Analogues {
    target: Target,
    periods: [usize; KINDS.len()],
    /// One for each step of the local clock, newest first.
    moments: VecDeque<Moment>,
    position: i64,
    outcome: SlidingMax,
    peaks: [SlidingMax; PEAK_WINDOWS.len()],
    /// The levels at the window's steps, newest first.
    levels: VecDeque<[f64; LEVELS]>,
}

/// A load, with its running mean and its outcome as offsets from it. NaN is not known.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Moment(f64, f32, f32);

impl Analogues {
    pub(super) fn new(target: Target) -> Self {
        let steps = |hours| Span::Time(Duration::from_hours(hours)).steps(target.step()).max(1);
        Self {
            target,
            periods: KINDS.map(|(hours, _)| steps(hours)),
            moments: VecDeque::new(),
            position: i64::MIN,
            outcome: SlidingMax::new(target.horizon().width()),
            peaks: PEAK_WINDOWS.map(SlidingMax::new),
            levels: VecDeque::new(),
        }
    }

    /// `mean` is the load's running mean, and the levels of the last `window` readings are kept.
    pub(super) fn observe(&mut self, reading: Reading<'_>, mean: f64, window: usize) {
        self.remember(reading, mean);
        let mut levels = [f64::NAN; LEVELS];
        let (forecasts, peaks) = levels.split_at_mut(3 * KINDS.len());
        for (kind, forecasts) in forecasts.chunks_mut(3).enumerate() {
            forecasts.copy_from_slice(&self.forecasts(kind, reading.load, mean));
        }
        for (level, peak) in peaks.iter_mut().zip(&mut self.peaks) {
            peak.push(reading.index, reading.load);
            *level = peak.max().unwrap_or(f64::NAN);
        }
        self.levels.truncate(window.saturating_sub(1));
        self.levels.push_front(levels);
    }

    /// The levels this many readings ago, or else the oldest.
    pub(super) fn levels(&self, age: usize) -> [f64; LEVELS] {
        self.levels.get(age).or(self.levels.back()).copied().unwrap_or([f64::NAN; LEVELS])
    }

    fn remember(&mut self, reading: Reading<'_>, mean: f64) {
        let position = self.target.local_index(reading);
        let passed = position.saturating_sub(std::mem::replace(&mut self.position, position));
        // When the clocks go back, the repeated steps take the place of the first ones.
        let repeated = usize::try_from(1_i64.saturating_sub(passed)).unwrap_or(0);
        self.moments.drain(..repeated.min(self.moments.len()));
        let missing = if self.moments.is_empty() { 0 } else { passed.clamp(1, REACH as i64) - 1 };
        self.moments.truncate(REACH - 1 - missing as usize);
        (0..missing).for_each(|_| self.moments.push_front(Moment(f64::NAN, f32::NAN, f32::NAN)));
        self.moments.push_front(Moment(reading.load, (mean - reading.load) as f32, f32::NAN));

        self.outcome.push(reading.index, reading.load);
        let asked = self.moments.get_mut(self.target.lead());
        if let Some((Moment(load, _, rise), outcome)) = asked.zip(self.outcome.max()) {
            *rise = (outcome - *load) as f32;
        }
    }

    /// What follows if the outcome is as it was, if it is as far above the load as it was, and if it
    /// is as far above the running mean.
    fn forecasts(&self, kind: usize, load: f64, mean: f64) -> [f64; 3] {
        let period = self.periods[kind].max(1);
        let newest = self.target.lead().next_multiple_of(period);
        let earlier = self.moments.iter().skip(newest).step_by(period).take(KINDS[kind].1);
        let (mut forecasts, mut count) = ([[0.0; MOST]; 3], 0);
        for &Moment(then, to_mean, rise) in earlier.filter(|Moment(.., rise)| rise.is_finite()) {
            let [as_it_was, above_the_load, above_the_mean] = &mut forecasts;
            as_it_was[count] = then + f64::from(rise);
            above_the_load[count] = load + f64::from(rise);
            above_the_mean[count] = mean + f64::from(rise) - f64::from(to_mean);
            count += 1;
        }
        forecasts.map(|mut values| median(&mut values[..count]))
    }
}

/// NaN if there are no values.
fn median(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let count = values.len();
    values.get(count / 2).map_or(f64::NAN, |upper| upper.midpoint(values[(count - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use loadpred_core::Series;

    use super::*;

    #[test]
    fn a_daily_job_is_expected_through_an_odd_day_and_a_gap() {
        let hour = Duration::from_hours(1);
        let mut loads: Vec<_> =
            (0..24 * 6 + 2).map(|n| if n % 24 == 3 { 90.0 } else { 10.0 }).collect();
        loads[24 * 5 + 3] = 5000.0;
        loads[24 * 3 + 10..24 * 3 + 20].fill(f64::NAN);
        let mut analogues = Analogues::new(Target::peak(hour, 2, 0.01).unwrap());
        for reading in Series::regular("", hour, loads).unwrap().readings() {
            analogues.observe(reading, 20.0, 2);
        }
        // At one in the morning the job is within two steps, and at midnight it was not.
        assert_eq!(analogues.levels(0)[6..9], [90.0; 3]);
        assert_eq!(analogues.levels(1)[6..9], [10.0; 3]);
        assert_eq!(analogues.levels(0)[12..], [10.0, 5000.0]);
    }
}
