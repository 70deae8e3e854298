use std::time::{Duration, SystemTime};

use loadpred_core::{Error, MAX_LOAD, Reading, Result, Timestamp};
use serde::{Deserialize, Serialize};

/// The start of the year 3000. Milliseconds taken for seconds land far beyond it.
const LATEST: Duration = Duration::from_secs(32_503_680_000);

/// A reading as a scheduler has it. `(time, load)` turns into one, and
/// `Sample { saturated: true, ..(time, load).into() }` keeps working when fields are added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample<'a> {
    /// When it was measured.
    pub time: SystemTime,
    /// The total load over all replicas.
    pub load: f64,
    /// Whether the load was held at its allocation, so that demand was at least this high.
    pub saturated: bool,
    /// Joint metrics or covariates, for a predictor that uses them. NaN where one is missing.
    pub others: &'a [f64],
}

impl From<(SystemTime, f64)> for Sample<'_> {
    fn from((time, load): (SystemTime, f64)) -> Self {
        Self { time, load, saturated: false, others: &[] }
    }
}

impl Sample<'_> {
    /// Its time, if all of it makes sense.
    pub(super) fn checked(&self) -> Result<Timestamp> {
        let time = checked_time(self.time)?;
        let others = self.others.iter().filter(|other| !other.is_nan());
        match others.chain([&self.load]).find(|value| value.is_nan() || value.abs() > MAX_LOAD) {
            None => Ok(time),
            Some(value) => {
                let problem = format!("{value:e} is not a load; leave a missing reading out");
                Err(Error::input(format!("the reading at {time}"), problem))
            }
        }
    }
}

pub(super) fn checked_time(time: SystemTime) -> Result<Timestamp> {
    let sane = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since < LATEST);
    let refusal = || {
        Error::input(
            format!("{time:?}"),
            "the time is not between 1970 and 3000; check the clock and its unit",
        )
    };
    time.try_into().ok().filter(|_| sane).ok_or_else(refusal)
}

/// What counts when several readings fall in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SameStep {
    /// The highest.
    #[default]
    Highest,
    /// Their mean.
    Mean,
    /// The first. Nothing can revise a step, so a predictor is never copied.
    First,
}

/// What a [`Forecaster`](crate::Forecaster) did with a reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    /// It began a new step.
    NewStep,
    /// It fell in the newest step.
    SameStep,
    /// It was a repeat or late, and changed no forecast.
    Ignored,
}

/// The newest step, which further readings may still revise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OpenStep {
    pub(super) index: i64,
    local_seconds: i64,
    pub(super) time: SystemTime,
    pub(super) load: f64,
    pub(super) saturated: bool,
    pub(super) others: Vec<f64>,
    readings: f64,
    last_load: f64,
    /// Whether it has been counted for good, so that no reading can revise it.
    pub(super) closed: bool,
}

impl OpenStep {
    /// `others` is a spare vector, so that a step allocates nothing.
    pub(super) fn new(at: Reading<'_>, sample: Sample<'_>, mut others: Vec<f64>) -> Self {
        sample.others.clone_into(&mut others);
        let (Reading { index, local_seconds, .. }, Sample { time, load, saturated, .. }) =
            (at, sample);
        let (readings, last_load, closed) = (1.0, load, false);
        Self { index, local_seconds, time, load, saturated, others, readings, last_load, closed }
    }

    pub(super) fn reading(&self) -> Reading<'_> {
        let &Self { index, local_seconds, load, saturated, .. } = self;
        Reading { index, local_seconds, load, saturated, others: &self.others }
    }

    /// Adds a reading, unless it is a repeat of the last.
    pub(super) fn revise(&mut self, sample: Sample<'_>, rule: SameStep) -> Taken {
        if self.closed
            || (sample.time, sample.load, sample.saturated)
                == (self.time, self.last_load, self.saturated)
        {
            return Taken::Ignored;
        }
        (self.time, self.last_load) = (self.time.max(sample.time), sample.load);
        self.readings += 1.0;
        self.saturated |= sample.saturated;
        let combine = |kept: &mut f64, value: f64| match rule {
            SameStep::Mean if !(*kept + value).is_nan() => *kept += (value - *kept) / self.readings,
            _ => *kept = kept.max(value),
        };
        combine(&mut self.load, sample.load);
        self.others.iter_mut().zip(sample.others).for_each(|(kept, &other)| combine(kept, other));
        Taken::SameStep
    }
}
