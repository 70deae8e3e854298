use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::{Allocation, Allocator, Cause, Error, MAX_LOAD, Policy, Prediction, Reading, Result};

/// Before there is a forecast, it allocates this many times the highest load so far.
const WARM_UP_HEADROOM: f64 = 1.25;
/// While the load is held at its allocation, it allocates this many times the load: first a little
/// more, and then, if that fills up too, far more.
const SATURATED_GROWTH: [f64; 3] = [1.25, 2.0, 3.0];
/// The next growth applies once the load is over this many times the load that first filled up.
const FASTER_GROWTH_FROM: [f64; 2] = [1.1, 2.0];

/// Turns one series' predictions into allocations, in a live forecaster and in a backtest alike.
///
/// It applies a [`Policy`], and decides what to allocate while there is no forecast yet and while
/// the load is held at its allocation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Planner {
    allocator: Allocator,
    highest_in_warm_up: f64,
    /// The load at which the present run of saturated steps began.
    saturated_at: Option<f64>,
    assumed: Option<Assumed>,
}

/// An allocation that was in place at a time, and is held as if it had been wished for then.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Assumed {
    time: SystemTime,
    amount: f64,
}

impl Planner {
    /// Checks the policy, and starts to follow a series whose readings are `step` apart.
    pub fn new(policy: Policy, step: Duration) -> Result<Self> {
        let allocator = policy.allocator(step)?;
        Ok(Self { allocator, highest_in_warm_up: 0.0, saturated_at: None, assumed: None })
    }

    /// Its policy.
    pub fn policy(&self) -> Policy {
        self.allocator.policy()
    }

    /// The same planner with another policy. The hold carries on.
    pub fn with_policy(&self, policy: Policy, step: Duration) -> Result<Self> {
        let mut allocator = policy.allocator(step)?;
        allocator.inherit(&self.allocator);
        Ok(Self { allocator, ..*self })
    }

    /// Says what amount is allocated at `time`. [`Self::plan_at`] goes no lower before there is a
    /// forecast and the hold has passed.
    pub fn assume(&mut self, time: SystemTime, amount: f64) -> Result<()> {
        let amount = Error::unless_in("allocation", amount, 0.0..=MAX_LOAD)?;
        if let Some(unit) = self.policy().unit.filter(|&unit| amount > 0.0 && amount < unit) {
            let problem = format!(
                "{amount} is less than one unit of {unit}; give an amount of load, not a count"
            );
            return Err(Error::setting("allocation", problem));
        }
        self.assumed = Some(Assumed { time, amount });
        self.allocator.allocate(amount);
        Ok(())
    }

    /// Moves on to the next step that has a reading.
    pub fn begin_step(&mut self) {
        self.allocator.begin_step();
    }

    /// The allocation after this step's reading. A step may be planned more than once.
    pub fn plan(&mut self, reading: Reading<'_>, prediction: Option<Prediction>) -> Allocation {
        self.highest_in_warm_up =
            if prediction.is_none() { self.highest_in_warm_up.max(reading.load) } else { 0.0 };
        let assumed = self.assumed.map_or(0.0, |assumed| assumed.amount);
        let (wish, cause) = match prediction {
            Some(prediction) => (prediction.upper(), Cause::Bound),
            None => ((WARM_UP_HEADROOM * self.highest_in_warm_up).max(assumed), Cause::WarmUp),
        };
        let (wish, cause) = match self.escape(reading) {
            Some(escape) if escape > wish => (escape, Cause::Saturation),
            _ => (wish, cause),
        };
        let mut allocation = self.allocator.allocate(wish);
        if allocation.cause == Cause::Bound {
            allocation.cause = cause;
        }
        allocation
    }

    /// Like [`Self::plan`], for a reading that may be older than an [assumed](Self::assume)
    /// allocation.
    pub fn plan_at(
        &mut self,
        time: SystemTime,
        reading: Reading<'_>,
        prediction: Option<Prediction>,
    ) -> Allocation {
        match self.assumed {
            Some(assumed) if time <= assumed.time => drop(self.allocator.allocate(assumed.amount)),
            _ if prediction.is_some() => self.assumed = None,
            _ => {}
        }
        self.plan(reading, prediction)
    }

    /// What it takes to climb out of saturation. It grows from the load and not from the last wish,
    /// so it can't run away at the maximum.
    fn escape(&mut self, Reading { load, saturated, .. }: Reading<'_>) -> Option<f64> {
        self.saturated_at = saturated.then(|| self.saturated_at.unwrap_or(load));
        let first = self.saturated_at?;
        let growth =
            SATURATED_GROWTH[FASTER_GROWTH_FROM.partition_point(|from| load > from * first)];
        let one_unit = self.policy().unit.unwrap_or(1.0);
        Some(if load > 0.0 { growth * load } else { one_unit })
    }
}
