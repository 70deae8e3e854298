use std::time::Duration;

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{Error, Reading, Result, Span, Target};

/// Evenly spaced times, numbered from an origin, and the clock that seasons follow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    origin: Timestamp,
    step: Duration,
    #[serde(with = "jiff::fmt::serde::tz::required")]
    zone: TimeZone,
}

impl Grid {
    /// A grid whose step 0 is at `origin`. The step is whole milliseconds, up to 366 days.
    pub fn new(origin: Timestamp, step: Duration, zone: TimeZone) -> Result<Self> {
        Ok(Self { origin, step: checked_step(step)?, zone })
    }

    /// The grid of a target's step that starts in 1970.
    pub fn of(target: Target, zone: TimeZone) -> Self {
        Self { origin: Timestamp::UNIX_EPOCH, step: target.step(), zone }
    }

    /// The same step and zone, with step 0 at another time.
    pub fn starting_at(&self, origin: Timestamp) -> Self {
        Self { origin, ..self.clone() }
    }

    /// The time between steps.
    pub fn step(&self) -> Duration {
        self.step
    }

    /// The local clock.
    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    /// The step nearest to `time`.
    pub fn index(&self, time: Timestamp) -> i64 {
        let step = self.step.as_millis() as i64;
        (time.as_millisecond() - self.origin.as_millisecond() + step / 2).div_euclid(step)
    }

    /// The time of a step, held within the years ±9999.
    #[inline]
    pub fn time(&self, index: i64) -> Timestamp {
        let offset = index.saturating_mul(self.step.as_millis() as i64);
        Timestamp::from_millisecond(offset.saturating_add(self.origin.as_millisecond()))
            .unwrap_or(if index < 0 { Timestamp::MIN } else { Timestamp::MAX })
    }

    /// Seconds since 1970 on the local clock.
    #[inline]
    pub fn local_seconds(&self, time: Timestamp) -> i64 {
        time.as_second() + i64::from(self.zone.to_offset(time).seconds())
    }

    /// A plain reading at a step.
    #[inline]
    pub fn reading(&self, index: i64, load: f64) -> Reading<'static> {
        let local_seconds = self.local_seconds(self.time(index));
        Reading { index, local_seconds, load, saturated: false, others: &[] }
    }
}

/// Looks up a time zone by its IANA name, such as `Europe/Berlin`.
pub fn time_zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        Error::setting(
            "timezone",
            format!("{name:?} is unknown; give a name such as Europe/Berlin"),
        )
    })
}

pub(crate) fn checked_step(step: Duration) -> Result<Duration> {
    let allowed = Duration::from_millis(1)..=Duration::from_hours(366 * 24);
    if allowed.contains(&step) && step.subsec_nanos().is_multiple_of(1_000_000) {
        return Ok(step);
    }
    let problem = format!("{} is not whole milliseconds from 1ms to 366d", Span::Time(step));
    Err(Error::setting("step", problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_belongs_to_the_nearest_step() {
        let grid =
            Grid::new(Timestamp::UNIX_EPOCH, Duration::from_secs(60), TimeZone::UTC).unwrap();
        let index = |second| grid.index(Timestamp::from_second(second).unwrap());
        assert_eq!([-31, -30, 29, 30, 61].map(index), [-1, 0, 0, 1, 1]);
    }

    #[test]
    fn local_seconds_follow_a_change_of_the_clocks() {
        let origin = "2026-03-29T00:00:00Z".parse().unwrap();
        let berlin = time_zone("Europe/Berlin").unwrap();
        let grid = Grid::new(origin, Duration::from_hours(1), berlin).unwrap();
        let hour = |index| grid.reading(index, 0.0).local_seconds % 86_400 / 3600;
        assert_eq!([0, 1, 2].map(hour), [1, 3, 4]);
    }
}
