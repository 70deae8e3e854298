//! What the network for the next few dozen steps sees: patterns that are worked out from the past.

mod analogues;
mod inputs;
mod kinds;
mod level;
mod linear;
mod periods;
mod record;
mod recurring;
mod running;
mod season;

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
#[cfg(feature = "train")]
pub(crate) use inputs::RECORD;
pub(crate) use inputs::{WIDTH, inputs};
use kinds::KINDS;
use level::Levels;
use linear::Linear;
use loadpred_core::Horizon;
use periods::Periods;
pub(crate) use recurring::Recurring;
use running::Running;
pub(crate) use running::STILL_READINGS;
use season::{Expected, Season};
use serde::{Deserialize, Serialize};

use crate::{
    past::{DAY, Past, SPAN, WEEK},
    watch::Watch,
};

/// The longest lead that is near.
pub(crate) const LONGEST_LEAD: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Patterns {
    /// With the latest step, without it, and as of the step before an odd spell.
    pub(crate) now: Running,
    before: Running,
    calm: Option<Running>,
    linear: Linear,
    periods: Periods,
    day: Season,
    week: Season,
    levels: Levels,
}

impl Patterns {
    pub(crate) fn new(past: &Past) -> Self {
        Self {
            now: Running::new(),
            before: Running::new(),
            calm: None,
            linear: Linear::default(),
            periods: Periods::new(),
            day: Season::new(DAY, past),
            week: Season::new(WEEK, past),
            levels: Levels::new(),
        }
    }

    /// Learns from the latest step, now that its load is final.
    pub(crate) fn learn(&mut self, past: &Past, is_ordinary: bool) {
        let Self { now, before, linear, periods, .. } = self;
        dispatch!(fearless_simd::Level::new(), simd => {
            let change = (now.believed - before.believed) / before.unit();
            if is_ordinary && now.since_gap > 0 && change.is_finite() {
                linear.learn(simd, &before.terms, change as f32);
            }
            periods.observe(now.surprise(), past.readings);
        });
    }

    /// Stands in for [`Self::learn`], and only keeps the surprises in step with the loads.
    pub(crate) fn pass_over(&mut self) {
        self.periods.skim(self.now.surprise());
    }

    pub(crate) fn remember_the_calm(&mut self) {
        self.calm = Some(self.before.clone());
    }

    /// Takes a spell off the tape, and carries on from before it began.
    pub(crate) fn forget(&mut self, past: &mut Past, ages: Range<usize>) {
        past.erase(ages.clone());
        self.levels.refresh(past);
        if let Some(calm) = self.calm.take() {
            self.before = calm;
            self.before.skip(past, 1..ages.end);
            self.revise(past, past.load);
        }
    }

    #[inline]
    pub(crate) fn follow_the_seasons(&mut self, past: &Past, watch: &Watch) {
        self.levels.advance(past, watch);
        if watch.spell.is_none() {
            self.calm = None;
            self.day.advance(past, &Levels::UNCHANGED);
            self.week.advance(past, &self.levels.growth);
        }
    }

    /// Moves on to the step that `past` has just begun.
    pub(crate) fn advance(&mut self, past: &Past, clock_change: i64) {
        self.periods.skip(past.missing, clock_change);
        self.before.clone_from(&self.now);
    }

    /// Takes the latest step's load, in the place of any that it had.
    pub(crate) fn revise(&mut self, past: &Past, believed: f64) {
        dispatch!(fearless_simd::Level::new(), simd => self.update(simd, past, believed));
    }

    /// Takes a new step's load into the running means, and forecasts nothing from it.
    pub(crate) fn skim(&mut self, past: &Past, believed: f64) {
        self.now.push(past, believed);
        self.now.withdraw_its_forecasts();
    }

    #[simd]
    fn update<S: Simd>(&mut self, simd: S, past: &Past, believed: f64) {
        self.now.clone_from(&self.before);
        self.now.push(past, believed);
        let (loads, unit) = (past.recent.loads.by_age(), self.now.unit() as f32);
        self.now.similar = analogues::most_similar(simd, loads, self.relevant(past), unit);
        self.forecast_next_step(simd, past);
    }

    /// The steps of the tape that are at today's level.
    #[inline(always)]
    fn relevant(&self, past: &Past) -> usize {
        past.recent.known.min(self.levels.since_change)
    }

    /// What the day and the week expect of a horizon.
    #[inline(always)]
    pub(crate) fn expect<S: Simd>(&self, simd: S, past: &Past, horizon: Horizon) -> [Expected; 2] {
        let Levels { growth, is_unlike_today, since_change, .. } = &self.levels;
        let week = self.week.expect(simd, past, horizon, growth);
        let mut alike = Levels::UNCHANGED;
        for (days, (growth, &is_unlike)) in (1..).zip(alike.iter_mut().zip(is_unlike_today)) {
            let is_outdated =
                *since_change < SPAN && f64::from(days) * DAY / past.step > *since_change as f64;
            *growth = if is_unlike || is_outdated { f32::NAN } else { 1.0 };
        }
        let day = self.day.expect(simd, past, horizon, &alike);
        // Where no recent day is like today, the same day of earlier weeks is the guide.
        [if day.periods == 0 && is_unlike_today[0] { week } else { day }, week]
    }
}
