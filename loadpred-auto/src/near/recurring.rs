//! Peaks that have come at the same time on each of the last days or weeks.

use super::{Patterns, season::PERIODS};
use crate::past::{Ages, DAY, HOUR, Past, WEEK};

/// A peak must stand this many usual moves above the last hours' loads.
const DISTINCT: f32 = 20.0;

/// The loads that such a peak has reached, at today's level.
#[derive(Clone, Copy)]
pub(crate) struct Recurring {
    pub(crate) least: f64,
    /// How far it has varied, and a little for what so few runs don't show.
    pub(crate) spread: f64,
}

/// How far a peak would be above the present load, if it kept its height or its size. NaN is not
/// known.
#[derive(Clone, Copy)]
struct Rise {
    least: f32,
    most: f32,
}

impl Rise {
    /// What is not known is left out.
    fn and(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn if_any(self) -> Option<Self> {
        (self.least > 0.0).then_some(self)
    }
}

/// The next `lead` steps as they were some time ago, with `slack` more on each side.
#[derive(Clone, Copy)]
struct Lookback<'a> {
    past: &'a Past,
    lead: f64,
    slack: f64,
}

impl Lookback<'_> {
    fn rise(self, seconds_ago: f64, growth: f32) -> Rise {
        let Self { past, lead, slack } = self;
        let lag = seconds_ago / past.step;
        let strip = past.reaching(lag + slack + 1.0);
        let today = |load| past.grown(load, growth);
        let peak = today(strip.peak(Ages::ending(lag - lead - slack, lead + 2.0 * slack)));
        let before = today(strip.lowest_mean(Ages::ending(lag + slack, strip.steps)));
        Rise { least: peak - past.latest().max(before), most: peak - past.latest().min(before) }
    }

    /// What each of the last three days had.
    fn daily(self) -> Option<Rise> {
        let day = |days: f64| self.rise(days * DAY, 1.0).if_any();
        let rise = day(1.0)?.and(day(2.0)?).and(day(3.0)?);
        // Last week tells whether today is a day off, unless the peak is newer than that.
        let [same_day, day_before] = [WEEK, WEEK + DAY].map(|ago| self.rise(ago, 1.0));
        Some(if day_before.least > rise.least / 2.0 { rise.and(same_day) } else { rise })
    }

    /// What each of the last two weeks had, and the third if that is known.
    fn weekly(self, growth: &[f32; PERIODS]) -> Option<Rise> {
        let week = |n: usize| self.rise((n + 1) as f64 * WEEK, growth[n]);
        Some(week(0).if_any()?.and(week(1).if_any()?).and(week(2)))
    }
}

impl Patterns {
    /// A distinct peak that has come within the next `lead` steps of each recent day or week.
    pub(crate) fn recurring(&self, past: &Past, lead: usize, usual_move: f64) -> Option<Recurring> {
        let distinct = DISTINCT * usual_move as f32;
        let exact = Lookback { past, lead: lead as f64, slack: 0.0 };
        let fits = |period: f64| 2.0 * lead as f64 * past.step < period;
        let daily = |lookback: Lookback<'_>| fits(DAY).then(|| lookback.daily()).flatten();
        // The week's blocks are coarser, so they time only what the days don't show.
        let is_not_daily = |weekly: &Rise| {
            let slack = past.reaching(3.0 * WEEK / past.step).steps;
            weekly.least > distinct
                && daily(Lookback { slack, ..exact }).is_none_or(|it| it.least < weekly.least / 2.0)
        };
        let weekly = fits(WEEK).then(|| exact.weekly(&self.levels.growth)).flatten();
        let Rise { least, most } = weekly.filter(is_not_daily).or_else(|| daily(exact))?;
        // What comes every few hours is on the tape, which times it to the step.
        let lately = || past.peak(Ages::ending(0.0, 4.0 * HOUR / past.step)) - past.latest();
        let is_regular = most < 1.5 * least;
        (is_regular && least > distinct && least > lately() + distinct).then(|| Recurring {
            least: past.load_of(past.latest() + least),
            spread: f64::from(most - least + 0.06 * most),
        })
    }
}
