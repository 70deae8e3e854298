use fearless_simd::Simd;
use fearless_simd_macros::simd;
use loadpred_core::{Horizon, rolling::RunningMean};
use serde::{Deserialize, Serialize};

use crate::{
    past::{Ages, Past, Strip, WEEK},
    sorted::{Sorted, Table},
};

/// The most earlier periods that are compared.
pub(super) const PERIODS: usize = 7;

/// The load's usual course through a day or a week of the local clock.
///
/// It takes the median of earlier periods and their second-highest peak, so what happened once is
/// left out and what has repeated is expected. Its blocks reach further back than the tape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Season {
    /// In steps.
    period: f64,
    /// The slot that was newest when the errors were last brought up to date.
    slot: i64,
    /// How far above the usual course the latest slots were.
    bias: f32,
    /// How far it has missed, with and without that bias: lately, and over a whole week.
    errors: [RunningMean; 4],
}

/// What a season expects of a horizon. Every load is an offset from the latest one.
#[derive(Clone, Copy)]
pub(crate) struct Expected {
    /// The rise of the slots' means from the present.
    pub(crate) change: f32,
    pub(super) mean: f32,
    pub(super) unbiased_mean: f32,
    pub(super) peak: f32,
    /// Between the mean and the peak, by how much of a slot the horizon takes.
    pub(super) level: f32,
    /// The present slot's mean and peak, and the season's errors.
    pub(super) fit: [f32; 6],
    /// What the medians leave out: the highest peak, the lowest mean and the last period's mean.
    pub(super) dissent: [f32; 3],
    pub(super) periods: usize,
}

impl Season {
    pub(super) fn new(seconds: f64, past: &Past) -> Self {
        let period = (seconds / past.step).max(1.0);
        let week = (WEEK / past.step / past.reaching(3.0 * period).steps) as u32;
        Self { period, slot: 0, bias: 0.0, errors: [32, 32, week, week].map(RunningMean::new) }
    }

    /// Compares the slot that has just ended with its earlier periods.
    #[inline]
    pub(super) fn advance(&mut self, past: &Past, growth: &[f32; PERIODS]) {
        let strip = past.reaching(3.0 * self.period);
        if std::mem::replace(&mut self.slot, strip.number) == strip.number || past.missing > 0 {
            return;
        }
        let (mut usual, mean) = ([f32::NAN; PERIODS], |lag: f64| strip.at(strip.steps + lag)[0]);
        for (usual, (lag, growth)) in usual.iter_mut().zip(self.earlier(&strip, 1, growth)) {
            *usual = past.grown(mean(lag), growth);
        }
        let miss = mean(0.0) - Sorted::of_known(usual).median();
        if miss.is_nan() {
            return;
        }
        let misses = [miss, miss - self.bias].into_iter().cycle();
        self.errors.iter_mut().zip(misses).for_each(|(error, miss)| error.push(miss.abs().into()));
        self.bias += 0.3 * (miss - self.bias);
    }

    /// How long ago each known period was that is at least `lead` ago, and its growth since. That
    /// is NaN for a period that is to be left out.
    #[inline(always)]
    fn earlier(
        &self,
        strip: &Strip<'_>,
        lead: usize,
        growth: &[f32; PERIODS],
    ) -> impl Iterator<Item = (f64, f32)> {
        let (period, known) = (self.period, strip.means.len() as f64 * strip.steps);
        let skipped = ((lead as f64 - 0.5) / period) as u32;
        let periods = skipped..(skipped + PERIODS as u32).min((known / period) as u32);
        periods.map(move |n| (f64::from(n + 1) * period, growth[(n as usize).min(PERIODS - 1)]))
    }

    #[simd]
    pub(super) fn expect<S: Simd>(
        &self,
        simd: S,
        past: &Past,
        horizon: Horizon,
        growth: &[f32; PERIODS],
    ) -> Expected {
        let (strip, lead) = (past.reaching(3.0 * self.period), horizon.lead());
        let (mut rows, mut counts, mut periods) = (Table::EMPTY, [0; 4], 0);
        for (lag, growth) in self.earlier(&strip, lead, growth) {
            let ahead = Ages::ending(lag - lead as f64, horizon.width() as f64);
            let ([mean, peak], [now, peak_now]) = (strip.highest(ahead), strip.at(lag));
            for (column, load) in [mean, now, peak, peak_now].into_iter().enumerate() {
                let load = past.grown(load, growth);
                rows[periods][column] = if load.is_nan() { Table::BLANK } else { load };
                counts[column] += usize::from(!load.is_nan());
            }
            periods += 1;
        }
        let last_mean = if rows[0][0] == Table::BLANK { f32::NAN } else { rows[0][0] };
        let table = Table::sorted(simd, rows, periods);
        let [means, nows, peaks, peaks_now] = table.columns(counts);

        let (latest, errors) = (past.latest(), self.errors.map(|error| error.get() as f32));
        let (mean, now) = (means.median() - latest, nows.median() - latest);
        let (peak, peak_now) = (peaks.repeated_high() - latest, peaks_now.repeated_high() - latest);
        let share_of_a_slot = ((horizon.width() - 1) as f64 / strip.steps).min(1.0) as f32;
        Expected {
            change: mean - now,
            mean,
            unbiased_mean: mean + self.bias,
            peak,
            level: mean + (peak - mean) * share_of_a_slot,
            fit: [now, peak_now, errors[0], errors[1], errors[2], errors[3]],
            dissent: [peaks.eighth(8), means.eighth(0), last_mean].map(|load| load - latest),
            periods: means.count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use fearless_simd::{Level, dispatch};
    use loadpred_core::Series;

    use super::*;
    use crate::memory::Memory;

    /// What the day expects of the next hour at 05:00, after these loads at 05:30 on earlier days.
    fn expected(earlier: [f64; 3]) -> [f64; 2] {
        let load =
            |at: usize| if (330..340).contains(&(at % 1440)) { earlier[at / 1440] } else { 10.0 };
        let loads = (0..3 * 1440 + 300).map(load).collect();
        let mut memory = Memory::new(60.0);
        let series = Series::regular("", Duration::from_mins(1), loads).unwrap();
        series.readings().for_each(|reading| memory.observe(reading));
        let Memory { past, patterns, .. } = &memory;
        let [day, _] =
            dispatch!(Level::new(), simd => patterns.expect(simd, past, Horizon::Within(60)));
        [day.peak, day.dissent[0]].map(|offset| 10.0 + f64::from(offset))
    }

    #[test]
    fn a_peak_is_expected_from_its_second_day_and_is_only_noted_before() {
        assert_eq!(expected([10.0, 10.0, 90.0]), [10.0, 90.0]);
        assert_eq!(expected([10.0, 80.0, 90.0]), [80.0, 90.0]);
    }
}
