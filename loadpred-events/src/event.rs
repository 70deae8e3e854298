use std::ops::Range;

use loadpred_core::{Error, MAX_LOAD, Result, Selector, Timestamp};
use serde::{Deserialize, Serialize};

/// A time in which some series are known to be out of the ordinary.
///
/// With no factor, no floor and no `ignore`, its effect is learned from earlier events of its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Event {
    /// Events of one name have a like effect.
    pub name: String,
    /// Its first moment.
    pub start: Timestamp,
    /// The first moment after it.
    pub end: Timestamp,
    /// The series that it concerns.
    pub series: Selector,
    /// The expected multiple of the usual load. The readings may correct it.
    pub factor: Option<f64>,
    /// An amount of load to allocate throughout, whatever the readings say.
    pub floor: Option<f64>,
    /// Whether its readings are served and nothing is learned from them.
    pub ignore: bool,
}

impl Event {
    /// An event of all series, whose effect is learned.
    pub fn new(name: impl Into<String>, Range { start, end }: Range<Timestamp>) -> Self {
        let (series, factor, floor, ignore) = Default::default();
        Self { name: name.into(), start, end, series, factor, floor, ignore }
    }

    /// The same event, for only these series.
    pub fn series(self, series: Selector) -> Self {
        Self { series, ..self }
    }

    /// The same event, with this multiple of the usual load.
    pub fn factor(self, factor: f64) -> Self {
        Self { factor: Some(factor), ..self }
    }

    /// The same event, with at least this allocation.
    pub fn floor(self, floor: f64) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// The same event, with nothing to be learned from its readings.
    pub fn ignored(self) -> Self {
        Self { ignore: true, ..self }
    }

    /// Refuses an event that can't be, and names it.
    pub fn check(&self) -> Result<()> {
        let problem = match *self {
            Self { start, end, .. } if end <= start => {
                format!("it ends at {end}, which is not after its start, {start}")
            }
            Self { factor: Some(factor), .. } if !(factor > 0.0 && factor <= 1e6) => {
                format!("its factor is {factor}; give one above 0 and up to a million")
            }
            Self { floor: Some(floor), .. } if !(0.0..=MAX_LOAD).contains(&floor) => {
                format!("its floor is {floor}; give an amount of zero or more")
            }
            _ => return Ok(()),
        };
        Err(Error::input(format!("the event {:?}", self.name), problem))
    }

    pub(crate) fn learns(&self) -> bool {
        self.factor.is_none() && self.floor.is_none() && !self.ignore
    }

    /// In milliseconds since 1970.
    pub(crate) fn times(&self) -> Range<i64> {
        self.start.as_millisecond()..self.end.as_millisecond()
    }

    pub(crate) fn overlaps(&self, times: &Range<i64>) -> bool {
        let own = self.times();
        own.start < times.end && times.start < own.end
    }

    /// How far into it a time is, from 0 to 1.
    pub(crate) fn progress(&self, time: i64) -> f64 {
        let Range { start, end } = self.times();
        ((time - start) as f64 / (end - start) as f64).clamp(0.0, 1.0)
    }
}
