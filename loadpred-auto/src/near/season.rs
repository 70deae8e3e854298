use loadpred_core::{Horizon, rolling::RunningMean};
use serde::{Deserialize, Serialize};

use crate::{
    past::{Ages, Past, Strip, WEEK},
    vector::Sorted,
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
        let mean = |lag: f64| strip.mean(Ages::ending(strip.steps + lag, 1.0));
        let miss =
            mean(0.0) - Sorted::of_known(self.earlier(past, &strip, 1, growth, mean)).median();
        if miss.is_nan() {
            return;
        }
        let misses = [miss, miss - self.bias].into_iter().cycle();
        self.errors.iter_mut().zip(misses).for_each(|(error, miss)| error.push(miss.abs().into()));
        self.bias += 0.3 * (miss - self.bias);
    }

    /// A figure of each earlier period that is at least `lead` ago, at today's level. A period
    /// whose growth is NaN is left out.
    #[inline(always)]
    fn earlier(
        &self,
        past: &Past,
        strip: &Strip<'_>,
        lead: usize,
        growth: &[f32; PERIODS],
        figure: impl Fn(f64) -> f32,
    ) -> [f32; PERIODS] {
        let skipped = ((lead as f64 - 0.5) / self.period) as usize;
        let known = strip.means.len() as f64 * strip.steps;
        std::array::from_fn(|n| {
            let lag = (skipped + n + 1) as f64 * self.period;
            match growth[(skipped + n).min(PERIODS - 1)] {
                _ if lag > known => f32::NAN,
                1.0 => figure(lag),
                growth => past.offset(past.load_of(figure(lag)) * f64::from(growth)),
            }
        })
    }

    #[inline(always)]
    pub(super) fn expect(
        &self,
        past: &Past,
        horizon: Horizon,
        growth: &[f32; PERIODS],
    ) -> Expected {
        let (strip, lead) = (past.reaching(3.0 * self.period), horizon.lead());
        let ahead = |lag: f64| Ages::ending(lag - lead as f64, horizon.width() as f64);
        let then = |lag: f64| Ages::ending(lag, 1.0);
        let each_mean =
            self.earlier(past, &strip, lead, growth, |lag| strip.highest_mean(ahead(lag)));
        let means = Sorted::of_known(each_mean);
        let nows =
            Sorted::of_known(self.earlier(past, &strip, lead, growth, |lag| strip.mean(then(lag))));
        let [peaks, peaks_now] = match strip.steps {
            1.0 => [means, nows],
            _ => [
                self.earlier(past, &strip, lead, growth, |lag| strip.peak(ahead(lag))),
                self.earlier(past, &strip, lead, growth, |lag| strip.peak(then(lag))),
            ]
            .map(Sorted::of_known),
        };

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
            dissent: [peaks.eighth(8), means.eighth(0), each_mean[0]].map(|load| load - latest),
            periods: means.count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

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
        let [day, _] = memory.patterns.expect(&memory.past, Horizon::Within(60));
        [day.peak, day.dissent[0]].map(|offset| 10.0 + f64::from(offset))
    }

    #[test]
    fn a_peak_is_expected_from_its_second_day_and_is_only_noted_before() {
        assert_eq!(expected([10.0, 10.0, 90.0]), [10.0, 90.0]);
        assert_eq!(expected([10.0, 80.0, 90.0]), [80.0, 90.0]);
    }
}
