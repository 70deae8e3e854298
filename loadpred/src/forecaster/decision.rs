use std::{
    fmt,
    time::{Duration, SystemTime},
};

use loadpred_core::{
    Advice, Allocation, Cause, EventName, Ledger, Prediction, Reading, Risk, Rounded, Target,
    Timestamp, saved::tagged,
};
use serde::{Deserialize, Serialize};

use super::OpenStep;

/// How much to allocate, and why. It prints as one line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// The allocation, in the load's own unit.
    pub allocation: f64,
    /// The allocation in whole units. Without a unit in the settings, a unit is 1.
    pub units: u64,
    /// What set the allocation, such as the bound or the hold.
    pub cause: Cause,
    /// The peak within the lead and its bound. `None` during warm-up.
    pub prediction: Option<Prediction>,
    /// The risk at which the bound should hold.
    pub risk: Risk,
    /// The load that counts for the latest step.
    pub load: f64,
    /// The time of the latest reading.
    pub time: SystemTime,
    /// The end of the lead, after which the decision says nothing.
    pub expires: SystemTime,
    /// How many of the latest bounds the load went on to exceed.
    pub violations: Violations,
    /// The name of the known event that set the allocation, if one did.
    #[serde(default, deserialize_with = "tagged::added")]
    pub event: Option<EventName>,
}

/// How many of the latest bounds, at most 128, the load went on to exceed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violations {
    /// The bounds that were exceeded.
    pub count: u32,
    /// The bounds whose outcomes are known.
    pub of: u32,
}

impl Decision {
    pub(super) fn new(
        step: &OpenStep,
        target: Target,
        advice: Advice,
        allocation: Allocation,
        violations: Violations,
    ) -> Self {
        let lasts =
            target.step().saturating_mul(target.lead() as u32).saturating_add(target.step() / 2);
        Self {
            allocation: allocation.amount,
            units: allocation.units,
            cause: allocation.cause,
            prediction: advice.prediction,
            event: advice.influence.map(|it| it.name).filter(|_| allocation.cause == Cause::Event),
            risk: target.risk(),
            load: step.load,
            time: step.time,
            expires: step.time + lasts.min(Duration::from_hours(1_000_000)),
            violations,
        }
    }

    /// Its cause in a word or two, with the name of any event.
    pub fn set_by(&self) -> String {
        self.event.map_or_else(|| self.cause.to_string(), |name| format!("event {name}"))
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = Timestamp::try_from(self.time).unwrap_or_default();
        let (allocation, load) = (Rounded(self.allocation), Rounded(self.load));
        write!(f, "allocate {allocation}")?;
        if self.units as f64 != self.allocation.ceil().max(0.0) {
            write!(f, " ({} units)", self.units)?;
        }
        write!(f, ", set by {}: load {load} at {time:.0}, ", self.set_by())?;
        let Some(prediction) = self.prediction else { return f.write_str("no forecast yet") };
        let (point, bound) = (Rounded(prediction.point), Rounded(prediction.upper()));
        let Violations { count, of } = self.violations;
        match prediction.range {
            Some(_) => write!(f, "expected peak {point}, bound {bound} at {} risk", self.risk)?,
            None => write!(f, "bound {bound} at no stated risk")?,
        }
        write!(f, ", {count} of the last {of} bounds exceeded")
    }
}

/// Keeps the count of [`Violations`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    ledger: Ledger<f64>,
    /// A bit for each outcome, the newest lowest.
    exceeded: u128,
    outcomes: u32,
}

impl Tally {
    pub(super) fn new(target: Target) -> Self {
        Self { ledger: Ledger::new(target.horizon()), exceeded: 0, outcomes: 0 }
    }

    pub(super) fn observe(&mut self, reading: Reading<'_>, prediction: Option<Prediction>) {
        if let Some(outcome) = self.ledger.settle(reading) {
            self.exceeded = self.exceeded << 1
                | u128::from(Prediction::point(outcome.predicted).is_exceeded_by(outcome.actual));
            self.outcomes = u128::BITS.min(self.outcomes + 1);
        }
        if let Some(prediction) = prediction {
            self.ledger.record(reading.index, prediction.upper());
        }
    }

    pub(super) fn violations(&self) -> Violations {
        Violations { count: self.exceeded.count_ones(), of: self.outcomes }
    }
}
