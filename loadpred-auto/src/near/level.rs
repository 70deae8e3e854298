use serde::{Deserialize, Serialize};

use super::{LONGEST_LEAD, season::PERIODS};
use crate::{
    past::{Ages, DAY, HOUR, Past, SPAN, WEEK},
    watch::Watch,
};

/// A smaller change of level is left to the seasons' bias.
const LASTING_CHANGE: f64 = 1.5;

/// The load's level over whole days, and how it has changed. NaN is not known yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Levels {
    /// The last day's mean, peak and trough, then the peak of the last week and of all time.
    pub(super) loads: [f64; 5],
    /// The mean of the day before that, and of the same day a week before.
    pub(super) earlier: [f64; 2],
    /// For each earlier week, the factor by which the level has since changed for good.
    pub(super) growth: [f32; PERIODS],
    /// The steps since the level last changed for good, or the tape's length.
    pub(super) since_change: usize,
    /// For each earlier day, whether it is a busier kind of day at this hour, as Friday is on a
    /// Saturday morning.
    pub(super) is_unlike_today: [bool; PERIODS],
    refreshed: i64,
}

impl Levels {
    pub(super) const UNCHANGED: [f32; PERIODS] = [1.0; PERIODS];

    pub(super) fn new() -> Self {
        let (loads, earlier) = ([f64::NAN; 5], [f64::NAN; 2]);
        let (growth, is_unlike_today) = (Self::UNCHANGED, [false; PERIODS]);
        Self { loads, earlier, growth, since_change: SPAN, is_unlike_today, refreshed: i64::MIN }
    }

    #[inline]
    pub(super) fn advance(&mut self, past: &Past, watch: &Watch) {
        if past.clock.abs_diff(self.refreshed) as f64 >= HOUR.max(4.0 * past.step) {
            self.refresh(past);
            // No second week can outvote it yet.
            if past.age() * past.step < 2.0 * WEEK && watch.had_a_storm_a_week_ago(past) {
                self.growth[0] = f32::NAN;
            }
            let usual_move = watch.band.moves.slow();
            self.is_unlike_today = std::array::from_fn(|n| is_unlike(past, n + 1, usual_move));
        }
    }

    pub(super) fn refresh(&mut self, past: &Past) {
        let (day, week, age) = ((DAY / past.step).max(1.0), WEEK / past.step, past.age());
        let a_day = |ago: f64| Ages::ending(ago + 1.0, day);
        let mean =
            |ago| if ago + day < age { past.load_of(past.mean(a_day(ago))) } else { f64::NAN };
        let (last, before) = (past.load_of(past.mean(a_day(0.0))), mean(day));
        let [peak, weeks_peak, highest] =
            [day, week, age].map(|steps| past.load_of(past.peak(Ages::ending(1.0, steps))));
        self.loads = [last, peak, past.load_of(past.trough(a_day(0.0))), weeks_peak, highest];
        self.earlier = [before, mean(week)];
        for (weeks, growth) in (1..).map(f64::from).zip(&mut self.growth) {
            *growth = lasting(last / mean(weeks * week), before / mean(weeks * week + day)) as f32;
        }
        self.since_change = SPAN;
        if self.growth[0] != 1.0 {
            // The first day back that is nearer to the old level is the end of the new one.
            let old = self.earlier[1];
            let is_new = |&ago: &f64| (mean(ago) - last).abs() < (mean(ago) - old).abs() / 4.0;
            let days = (2..7).map(|days| f64::from(days) * day).take_while(is_new).count();
            // The earliest of those days may begin with some hours of the old level.
            let days = (days as f64 + 1.0).max(2.0);
            self.since_change = SPAN.min((days * day) as usize).max(LONGEST_LEAD);
        }
        self.refreshed = past.clock;
    }

    /// Whether the day that is about `lag` steps ago is a busier kind of day.
    #[inline(always)]
    pub(super) fn is_unlike(&self, lag: f64, past: &Past) -> bool {
        let days = (lag * past.step / DAY + 0.5) as usize;
        days > 0 && self.is_unlike_today[(days - 1) % PERIODS]
    }
}

/// Whether, in each of the last two weeks, the coming hours of this day were clearly quieter than
/// those of the day `days` before it.
fn is_unlike(past: &Past, days: usize, usual_move: f64) -> bool {
    let [hour, day, week] = [HOUR, DAY, WEEK].map(|seconds| seconds / past.step);
    let strip = past.reaching(3.0 * week);
    let coming = |lag: f64| Ages::ending(lag - 2.0 * hour, 2.0 * hour);
    hour >= 2.0
        && [week, 2.0 * week].into_iter().all(|lag| {
            let (then, other) = (coming(lag), coming(lag + days as f64 * day));
            f64::from(strip.highest_mean(other) - strip.peak(then)) > 10.0 * usual_move
        })
}

/// The change on which two days in a row agree. One odd day, such as a holiday, gives none.
fn lasting(first: f64, second: f64) -> f64 {
    let (low, high) = (first.min(second), first.max(second));
    match first + second {
        sum if !sum.is_finite() || low < -1e-3 => 1.0,
        _ if low > LASTING_CHANGE => low.min(1e4),
        _ if high < LASTING_CHANGE.recip() => high.max(0.0),
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_that_both_days_show_is_lasting() {
        assert_eq!([lasting(0.1, 0.2), lasting(3.0, 2.0), lasting(0.0, 0.0)], [0.2, 2.0, 0.0]);
        for (first, second) in [(0.1, 1.0), (0.1, 9.0), (0.1, f64::NAN), (f64::INFINITY, 2.0)] {
            assert_eq!(lasting(first, second), 1.0);
        }
    }
}
