use loadpred_core::rolling::{RunningMean, Volatility};
use serde::{Deserialize, Serialize};

use super::SLIP;
use crate::{
    past::{Ages, DAY, Past, WEEK},
    sorted::Sorted,
};

/// The loads that would be no surprise now: those between the last few and the seasons'.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Band {
    /// The size of ordinary moves.
    pub(crate) moves: Volatility,
    /// The last few ordinary loads.
    pub(crate) baseline: RunningMean,
    /// How far above and below it the load ordinarily goes.
    pub(crate) usual_rise: f64,
    pub(crate) usual_fall: f64,
    /// What the seasons expect around now, and the half hour that this was worked out for.
    seasonal_low: f64,
    seasonal_high: f64,
    half_hour: i64,
}

const NO_BASELINE: RunningMean = RunningMean::new(6);

impl Band {
    pub(super) fn new() -> Self {
        Self {
            moves: Volatility::default(),
            baseline: NO_BASELINE,
            usual_rise: 0.0,
            usual_fall: 0.0,
            seasonal_low: f64::NAN,
            seasonal_high: f64::NAN,
            half_hour: i64::MIN,
        }
    }

    /// Works out the seasons' part, once every half hour.
    #[inline]
    pub(crate) fn advance(&mut self, past: &Past) {
        let half_hour = past.clock.div_euclid(SLIP as i64);
        if std::mem::replace(&mut self.half_hour, half_hour) == half_hour {
            return;
        }
        (self.seasonal_low, self.seasonal_high) = (f64::NAN, f64::NAN);
        let slip = (SLIP / past.step).floor();
        for period in [DAY, WEEK].map(|period| period / past.step).into_iter().filter(|&p| p > 3.0)
        {
            let strip = past.reaching(3.0 * period + slip);
            let around = |n| Ages::ending(f64::from(n) * period - 2.0 * slip, 3.0 * slip + 1.0);
            let highs = Sorted::of_known([1, 2, 3].map(|n| strip.peak(around(n))));
            let lows = Sorted::of_known([1, 2, 3].map(|n| strip.lowest_mean(around(n))));
            self.seasonal_high = self.seasonal_high.max(past.load_of(highs.median()));
            self.seasonal_low = self.seasonal_low.min(past.load_of(lows.median()));
        }
    }

    /// How far a load is outside it. Below it is negative.
    #[inline]
    pub(crate) fn excess(&self, load: f64) -> f64 {
        let baseline = self.baseline.get();
        load - load.max(baseline.min(self.seasonal_low)).min(baseline.max(self.seasonal_high))
    }

    #[inline]
    pub(super) fn is_odd(&self, excess: f64) -> bool {
        let usual = if excess > 0.0 { self.usual_rise } else { self.usual_fall };
        self.baseline.count() > 0 && excess.abs() > 2.0 * usual + 4.0 * self.moves.slow()
    }

    /// The load that there would be now, but for a fall.
    pub(super) fn usual_load(&self) -> f64 {
        self.baseline.get().max(self.seasonal_low.midpoint(self.seasonal_high))
    }

    /// Takes its level from the loads to come.
    pub(super) fn leave_the_level(&mut self) {
        self.baseline = NO_BASELINE;
    }

    /// Takes the latest load as an ordinary one, after `last`.
    #[inline]
    pub(super) fn learn(&mut self, past: &Past, last: f64, excess: f64) {
        if self.baseline.count() > 0 {
            self.moves.push(past.load - last);
            let fading = 1.0 - (past.step / WEEK).min(0.002);
            (self.usual_rise, self.usual_fall) =
                (fading * self.usual_rise, fading * self.usual_fall);
            self.get_used_to(excess);
        }
        self.baseline.push(past.load);
    }

    pub(super) fn get_used_to(&mut self, excess: f64) {
        self.usual_rise = self.usual_rise.max(excess);
        self.usual_fall = self.usual_fall.max(-excess);
    }
}
