use std::{fmt, str::FromStr, time::Duration};

use jiff::{SignedDuration, SpanRelativeTo};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Result};

/// A length of time, in steps or on the clock. It is written `12` or `1h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// A number of steps.
    Steps(usize),
    /// A duration.
    Time(Duration),
}

impl Span {
    /// The most steps in a lead, a hold or a window: over a quarter of one-second readings.
    pub const MAX_STEPS: usize = 10_000_000;

    /// The span in whole steps, rounded up.
    pub fn steps(self, step: Duration) -> usize {
        match self {
            Self::Steps(steps) => steps,
            Self::Time(time) => {
                let steps = time.as_nanos().div_ceil(step.as_nanos().max(1));
                steps.try_into().unwrap_or(usize::MAX)
            }
        }
    }

    /// The span in whole steps, refused by `name` if it is empty or past [`Self::MAX_STEPS`].
    pub fn window(self, name: &'static str, step: Duration) -> Result<usize> {
        match self.steps(step) {
            0 => Err(Error::setting(name, "it is zero; give at least one step")),
            steps if steps <= Self::MAX_STEPS => Ok(steps),
            _ => Err(Error::setting(
                name,
                format!("{self} is past the limit of {} steps", Self::MAX_STEPS),
            )),
        }
    }
}

/// Reads a duration such as `90s`, `1h30m` or `7d`. A day is 24 hours.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let span = text.trim().parse::<jiff::Span>();
    span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
        .ok()
        .and_then(|duration| duration.try_into().ok())
        .ok_or_else(|| Error::input(format!("{text:?}"), "not a duration such as 30s, 10m or 1d"))
}

impl From<usize> for Span {
    fn from(steps: usize) -> Self {
        Self::Steps(steps)
    }
}

impl From<Duration> for Span {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

impl FromStr for Span {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let steps = text.trim().parse().map(Self::Steps);
        steps.or_else(|_| parse_duration(text).map(Self::Time)).map_err(|_| {
            Error::input(format!("{text:?}"), "not a number of steps or a duration such as 10m")
        })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DAY: u128 = 86_400_000_000_000;
        match *self {
            Self::Steps(steps) => steps.fmt(f),
            Self::Time(time) if !time.is_zero() && time.as_nanos().is_multiple_of(DAY) => {
                write!(f, "{}d", time.as_nanos() / DAY)
            }
            Self::Time(time) => {
                write!(f, "{:#}", SignedDuration::try_from(time).unwrap_or(SignedDuration::MAX))
            }
        }
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number of steps or a duration such as \"10m\"")]
        enum Written {
            Steps(usize),
            Text(String),
        }

        // Binary formats don't say what type comes next, and always hold the text.
        let written = if deserializer.is_human_readable() {
            Written::deserialize(deserializer)?
        } else {
            Written::Text(String::deserialize(deserializer)?)
        };
        match written {
            Written::Steps(steps) => Ok(Self::Steps(steps)),
            Written::Text(text) => text.parse().map_err(de::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_rounds_up_to_whole_steps() {
        let steps = |text: &str| text.parse::<Span>().unwrap().steps(Duration::from_secs(300));
        assert_eq!(["12", "10m", "11m", "1d", "1w"].map(steps), [12, 2, 3, 288, 2016]);
    }

    #[test]
    fn a_span_reads_back_as_it_was_written() {
        for text in ["12", "0s", "1h 30m", "14d", "250ms"] {
            assert_eq!(text.parse::<Span>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_negative_or_calendar_span_is_refused() {
        assert!(["-5m", "-1", "1 month", ""].iter().all(|text| text.parse::<Span>().is_err()));
    }
}
