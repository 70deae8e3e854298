//! The load that there would be with no event. It is kept apart from the predictor, so that any
//! predictor will do.

use std::{collections::VecDeque, ops::Range, time::Duration};

use serde::{Deserialize, Serialize};

const DAY: i64 = 86_400;
const WEEK: i64 = 7 * DAY;
/// The fewest periods in which one odd period is outvoted.
const PERIODS: i64 = 3;
const SHORTEST_SLOT: i64 = 900;
/// The share of the level that is added to both sides of a ratio of loads, so that an idle load has
/// one.
pub(crate) const OFFSET: f64 = 0.02;

/// The median of the same time in earlier weeks, or else on earlier days, at today's level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Usual {
    /// In seconds.
    step: f64,
    slot: i64,
    /// Each slot's mean load, newest first. NaN is one with no reading.
    means: VecDeque<f32>,
    newest: i64,
    readings_in_newest: f32,
    readings: f64,
    /// The mean load of the last half hour, and of the last week.
    recent: f64,
    level: f64,
    /// The mean load of the last hours, and what the seasons had for them.
    lately: [f64; 2],
    /// The mean distance of an ordinary load from it, as a logarithm.
    misfit: f64,
}

impl Usual {
    pub(crate) fn new(step: Duration) -> Self {
        let (means, newest, readings_in_newest, readings, recent, level, lately, misfit) =
            Default::default();
        let (step, slot) = (step.as_secs_f64(), SHORTEST_SLOT.max(step.as_secs() as i64));
        Self {
            step,
            slot,
            means,
            newest,
            readings_in_newest,
            readings,
            recent,
            level,
            lately,
            misfit,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.readings == 0.0
    }

    pub(crate) fn level(&self) -> f64 {
        self.level.max(1e-30)
    }

    pub(crate) fn offset(&self) -> f64 {
        OFFSET * self.level()
    }

    pub(crate) fn misfit(&self) -> f64 {
        self.misfit
    }

    /// The steps for which it stays the same.
    pub(crate) fn stride(&self) -> usize {
        (self.slot as f64 / self.step).max(1.0) as usize
    }

    /// The quarter step keeps a reading on a slot's edge from changing sides.
    fn slot_of(&self, local_seconds: i64) -> i64 {
        local_seconds.saturating_add((self.step / 4.0) as i64).div_euclid(self.slot)
    }

    fn seasonal(&self, local_seconds: i64) -> Option<f64> {
        [WEEK, DAY].into_iter().find_map(|period| {
            let ahead = local_seconds.saturating_sub(self.newest.saturating_mul(self.slot));
            let first = ahead.max(0) / period + 1;
            let mut loads = [0, 1, 2].map(|n| {
                let then =
                    self.slot_of(local_seconds.saturating_sub((first + n).saturating_mul(period)));
                let age = usize::try_from(self.newest.saturating_sub(then)).ok();
                age.and_then(|age| self.means.get(age)).map_or(f32::NAN, |mean| mean.abs())
            });
            loads.sort_unstable_by(f32::total_cmp);
            let known = loads.iter().filter(|load| !load.is_nan()).count();
            (known > 0).then(|| loads[(known - 1) / 2].midpoint(loads[known / 2]).into())
        })
    }

    pub(crate) fn at(&self, local_seconds: i64) -> f64 {
        let [load, seasonal] = self.lately.map(|mean| mean + self.offset() / 10.0);
        self.seasonal(local_seconds).map_or(self.recent, |usual| usual * load / seasonal)
    }

    /// The highest of it within a slot of a time. A slot of several steps blurs a steep edge.
    pub(crate) fn around(&self, local_seconds: i64) -> f64 {
        let blur = if self.stride() > 1 { self.slot } else { 0 };
        [-blur, 0, blur]
            .map(|by| self.at(local_seconds.saturating_add(by)))
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// Takes a load that has no event's effect in it. One from which an effect was taken out is
    /// only an estimate, and leaves the levels as they are.
    pub(crate) fn push(&mut self, local_seconds: i64, load: f64, is_ordinary: bool) {
        let load = load.max(0.0);
        if is_ordinary || self.is_empty() {
            self.follow_the_level(local_seconds, load);
        }
        let (slot, capacity) = (self.slot_of(local_seconds), PERIODS * WEEK / self.slot + 2);
        // When the clocks go back, the newest slot goes on for longer.
        if self.means.is_empty()
            || !(-3600 / self.slot..=0).contains(&slot.saturating_sub(self.newest))
        {
            (0..slot.saturating_sub(self.newest).clamp(1, capacity))
                .for_each(|_| self.means.push_front(f32::NAN));
            self.means.truncate(capacity as usize);
            (self.newest, self.readings_in_newest) = (slot, 0.0);
        }
        self.readings_in_newest += 1.0;
        let before = self.means[0].max(0.0);
        self.means[0] = before + (load as f32 - before) / self.readings_in_newest;
        if self.readings_in_newest == 1.0 {
            let week = self
                .means
                .iter()
                .take((WEEK / self.slot).max(1) as usize)
                .filter(|it| !it.is_nan());
            let (sum, count) =
                week.fold((0.0, 0.0), |(sum, count), &mean| (sum + f64::from(mean), count + 1.0));
            self.level = sum / count;
        }
    }

    fn follow_the_level(&mut self, local_seconds: i64, load: f64) {
        let (usual, offset) = (self.at(local_seconds), self.offset());
        let seasonal = self.seasonal(local_seconds).unwrap_or(load);
        let distance = ((load + offset) / (usual + offset)).ln().abs().min(2.0);
        self.readings += 1.0;
        let follow = |mean: &mut f64, value: f64, seconds: i64, fewest: f64| {
            *mean += (value - *mean) / (seconds as f64 / self.step).max(fewest).min(self.readings);
        };
        follow(&mut self.misfit, if self.readings > 1.0 { distance } else { 0.0 }, 2 * DAY, 14.0);
        follow(&mut self.recent, load, 1800, 1.0);
        follow(&mut self.lately[0], load, DAY / 2, 1.3);
        follow(&mut self.lately[1], seasonal, DAY / 2, 1.3);
    }

    pub(crate) fn forget(&mut self, local_seconds: &Range<i64>) {
        let age = |time: i64| self.newest.saturating_sub(self.slot_of(time));
        let ages = age(local_seconds.end).max(1)..=age(local_seconds.start);
        (0..)
            .zip(&mut self.means)
            .filter(|(age, _)| ages.contains(age))
            .for_each(|(_, mean)| *mean = f32::NAN);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_week_is_outvoted_and_a_new_level_is_followed() {
        let mut usual = Usual::new(Duration::from_hours(1));
        let shape = |hour: i64| (100 + hour % 168) as f64;
        let mut show = |hours: Range<i64>, factor: f64| {
            hours.for_each(|hour| usual.push(3600 * hour, factor * shape(hour), true));
            [700, 2000].map(|hour| usual.at(3600 * hour) / shape(hour))
        };
        show(0..336, 1.0);
        show(336..400, 9.0);
        assert!(show(400..600, 1.0).iter().all(|share| (share - 1.0).abs() < 0.01));
        assert!(show(600..680, 2.0).iter().all(|share| (share - 2.0).abs() < 0.02));
    }
}
