//! What followed earlier moments that stand for the present: the latest ones, and those a whole
//! number of hours, days or weeks ago.

use std::array;

use loadpred_core::Horizon;

use crate::{
    past::{Ages, DAY, HOUR, Past, mean},
    sorted::Sorted,
};

const COUNT: usize = 8;

/// A figure for each analogue, the nearest first. NaN where there is none.
type Each = [f32; COUNT];

pub(super) struct Analogues {
    pub(super) outcomes: Each,
    /// The outcomes, moved by how much the level of a day has changed since.
    pub(super) moved: Each,
    /// The same, where the change is a factor.
    pub(super) scaled: Each,
    /// The same, by the change in the last few steps.
    pub(super) carried_on: Each,
    /// The mean load around each outcome, which has less noise.
    pub(super) surroundings: Each,
    /// By how much the level of a day has changed since each.
    pub(super) changes: Each,
}

impl Analogues {
    /// The latest stretches of the horizon's width. A short past is cut into shorter ones.
    pub(super) fn latest(past: &Past, horizon: Horizon) -> Self {
        let (lead, age) = (horizon.lead() as f64, past.age());
        let spacing = lead.min(age / 4.0).max(1.0);
        let width = (horizon.width() as f64).min(spacing);
        Self::of(past, age, spacing, width, |n| (n + 1.0) * spacing)
    }

    /// The same stretch of earlier periods, which are `seconds` long.
    pub(super) fn seasonal(past: &Past, horizon: Horizon, seconds: f64) -> Self {
        let (lead, width) = (horizon.lead() as f64, horizon.width() as f64);
        let period = seconds / past.step;
        // Beyond a whole period, the peak of each period says more than a few longer stretches.
        let (lead, width) = if width > period { (period, period) } else { (lead, width) };
        let first = (lead / period - 1e-9).ceil() * period;
        let age = if period < 2.0 && seconds != DAY { 0.0 } else { past.age() };
        // An outcome that is older than the past stands in for it, where the lead is longer.
        let (lead, first) = if first > age && width < lead {
            (lead - (first - period), period)
        } else {
            (lead, first)
        };
        Self::of(past, age, lead, width, |n| first + n * period)
    }

    fn of(past: &Past, age: f64, lead: f64, width: f64, lag: impl Fn(f64) -> f64) -> Self {
        let (day, few) =
            ((DAY / past.step).min(age / 4.0).max(2.0), (lead / 16.0).clamp(2.0, 24.0));
        let levels = |lag: f64| [day, few].map(|steps| past.mean(Ages::ending(lag, steps)));
        let [level, latest] = levels(0.0);
        let rows: [[f32; 4]; COUNT] = array::from_fn(|n| {
            let lag = lag(n as f64);
            let ages = Ages::ending(lag - lead, width);
            let strip = past.strip_for(ages);
            if ages.oldest > age || strip.steps > width.max(HOUR / past.step).max(1.0) {
                return [f32::NAN; 4];
            }
            let outcome = if width > 1.0 { strip.peak(ages) } else { strip.mean(ages) };
            let around = Ages { newest: ages.newest - 4.0, oldest: ages.oldest + 4.0 };
            let [level, latest] = levels(lag);
            [outcome, strip.mean(around), level, latest]
        });
        let growth = |then: f32| (past.load_of(level) / past.load_of(then)).clamp(0.0, 20.0);
        Self {
            outcomes: rows.map(|[outcome, ..]| outcome),
            moved: rows.map(|[outcome, _, then, _]| outcome + level - then),
            scaled: rows
                .map(|[outcome, _, then, _]| past.offset(past.load_of(outcome) * growth(then))),
            carried_on: rows.map(|[outcome, .., then]| outcome + latest - then),
            surroundings: rows.map(|[_, around, ..]| around),
            changes: rows.map(|[_, _, then, _]| level - then),
        }
    }
}

/// The mean distance of the known values from their median.
pub(super) fn spread<const N: usize>(values: [f32; N]) -> f32 {
    let median = Sorted::of_known(values).median();
    mean(&values.map(|value| (value - median).abs()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use loadpred_core::Series;

    use super::*;
    use crate::{memory::Memory, past::WEEK};

    #[test]
    fn outcomes_are_the_same_stretch_of_earlier_periods_and_move_with_the_level() {
        // It rises by 1 an hour, so each analogue, once moved, gives the true future.
        let loads = (0..1500).map(f64::from).collect();
        let (series, mut memory) =
            (Series::regular("", Duration::from_hours(1), loads), Memory::new(HOUR));
        series.unwrap().readings().for_each(|reading| memory.observe(reading));
        for (horizon, seconds, first, outcome) in
            [(Horizon::At(100), DAY, 120.0, 1599.0), (Horizon::Within(100), WEEK, 168.0, 1599.0)]
        {
            let analogues = Analogues::seasonal(&memory.past, horizon, seconds);
            let earlier = array::from_fn(|n| outcome - first - n as f32 * (seconds / HOUR) as f32);
            assert_eq!((analogues.outcomes, analogues.moved), (earlier, [outcome; COUNT]));
        }
    }
}
