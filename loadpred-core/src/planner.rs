use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::{
    Allocation, Allocator, Cause, Error, Horizon, Influence, MAX_LOAD, Policy, Prediction,
    Predictor, Reading, Result, Span, Target, saved::tagged,
};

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
/// the load is held at its allocation. Given a start-up time, it looks ahead before it scales down.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Planner {
    allocator: Allocator,
    highest_in_warm_up: f64,
    /// The load at which the present run of saturated steps began.
    saturated_at: Option<f64>,
    assumed: Option<Assumed>,
    /// The steps that a new replica takes to serve.
    #[serde(default, deserialize_with = "tagged::added")]
    start_up: Option<usize>,
    /// The allocations after the step before and after this one.
    #[serde(default, deserialize_with = "tagged::added")]
    ordered: [f64; 2],
}

/// All that a [`Planner`] takes from a predictor. A bare prediction turns into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// The answer to the predictor's own target, if it is finite.
    pub prediction: Option<Prediction>,
    /// The known event that bears on it.
    pub influence: Option<Influence>,
    /// The bound over a longer lead, if the allocation would otherwise fall.
    later: Option<f64>,
}

impl From<Option<Prediction>> for Advice {
    fn from(prediction: Option<Prediction>) -> Self {
        Self { prediction: prediction.filter(Prediction::is_finite), influence: None, later: None }
    }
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
        let (saturated_at, assumed, start_up, ordered) = Default::default();
        Ok(Self { allocator, highest_in_warm_up: 0.0, saturated_at, assumed, start_up, ordered })
    }

    /// The same planner for replicas that take this long to serve.
    pub fn with_start_up(self, start_up: Option<Span>, step: Duration) -> Result<Self> {
        let steps = |span: Span| match span.steps(step) {
            0 => Ok(0),
            _ => span.window("start_up", step),
        };
        Ok(Self { start_up: start_up.map(steps).transpose()?, ..self })
    }

    /// Its start-up time, in steps.
    pub fn start_up(&self) -> Option<usize> {
        self.start_up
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
        self.ordered = [amount; 2];
        Ok(())
    }

    /// Moves on to the next step that has a reading.
    pub fn begin_step(&mut self) {
        self.allocator.begin_step();
        self.ordered[0] = self.ordered[1];
    }

    /// Asks a predictor of `target` for all that planning this step needs.
    ///
    /// A replica that is let go costs a start-up's time to bring back, and the start is taken to
    /// cost as much again. So it is kept if it may be needed within that long after the lead.
    pub fn consult(&self, predictor: &impl Predictor, target: Target) -> Advice {
        let advice = Advice { influence: predictor.influence(), ..predictor.prediction().into() };
        let start_up = self.start_up.filter(|&steps| steps > 0);
        let later = start_up.zip(advice.prediction).and_then(|(start_up, prediction)| {
            (self.allocator.rounded_up(prediction.upper()) < self.ordered[0]).then_some(())?;
            let horizon = Horizon::Within(target.lead() + 2 * start_up + 1);
            let further = Target::new(target.step(), horizon, target.risk()).ok()?;
            Some(predictor.answer(further).ok()?.filter(Prediction::is_finite)?.upper())
        });
        Advice { later, ..advice }
    }

    /// The allocation after this step's reading. A step may be planned more than once.
    pub fn plan(&mut self, reading: Reading<'_>, advice: impl Into<Advice>) -> Allocation {
        let Advice { prediction, influence, later } = advice.into();
        self.highest_in_warm_up =
            if prediction.is_none() { self.highest_in_warm_up.max(reading.load) } else { 0.0 };
        let assumed = self.assumed.map_or(0.0, |assumed| assumed.amount);
        let (mut wish, mut cause) = match prediction {
            Some(prediction) if influence.is_some() => (prediction.upper(), Cause::Event),
            Some(prediction) => (prediction.upper(), Cause::Bound),
            None => ((WARM_UP_HEADROOM * self.highest_in_warm_up).max(assumed), Cause::WarmUp),
        };
        for (other, reason) in [
            (influence.and_then(|event| event.floor), Cause::Event),
            (self.escape(reading), Cause::Saturation),
            (later.map(|later| later.min(self.ordered[0])), Cause::LookAhead),
        ] {
            if let Some(other) = other.filter(|&other| other > self.allocator.rounded_up(wish)) {
                (wish, cause) = (other, reason);
            }
        }
        let mut allocation = self.allocator.allocate(wish);
        if allocation.cause == Cause::Bound {
            allocation.cause = cause;
        }
        self.ordered[1] = allocation.amount;
        allocation
    }

    /// Takes a step of a history that has no prediction and needs no allocation. Unlike
    /// [`Self::plan`], it leaves nothing in the hold.
    pub fn pass_over(&mut self, reading: Reading<'_>) {
        self.highest_in_warm_up = self.highest_in_warm_up.max(reading.load);
    }

    /// Like [`Self::plan`], for a reading that may be older than an [assumed](Self::assume)
    /// allocation.
    pub fn plan_at(
        &mut self,
        time: SystemTime,
        reading: Reading<'_>,
        advice: impl Into<Advice>,
    ) -> Allocation {
        let advice = advice.into();
        match self.assumed {
            Some(assumed) if time <= assumed.time => drop(self.allocator.allocate(assumed.amount)),
            _ if advice.prediction.is_some() => self.assumed = None,
            _ => {}
        }
        self.plan(reading, advice)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SeasonalConfig, Series, Strategy};

    /// The replicas after each step of a load that repeats exactly, with a start-up of one step.
    fn replicas(period: [f64; 12]) -> Vec<(u64, Cause)> {
        let (step, policy) =
            (Duration::from_mins(1), Policy { unit: Some(1.0), ..Policy::default() });
        let series = Series::regular("", step, period.repeat(3)).unwrap();
        let target = Target::peak(step, 2, 0.01).unwrap();
        let mut predictor =
            SeasonalConfig { period: Some(12.into()) }.fit(target, &series).unwrap();
        let planner = Planner::new(policy, step).unwrap();
        let mut planner = planner.with_start_up(Some(1.into()), step).unwrap();
        let plan = |reading| {
            predictor.observe(reading);
            planner.begin_step();
            let Allocation { units, cause, .. } =
                planner.plan(reading, planner.consult(&predictor, target));
            (units, cause)
        };
        series.readings().map(plan).collect::<Vec<_>>().split_off(24)
    }

    #[test]
    fn it_keeps_replicas_through_a_short_lull_and_lets_them_go_in_a_long_one() {
        let got = replicas([1., 1., 9., 1., 1., 1., 5., 1., 1., 1., 1., 1.]);
        let units: Vec<u64> = got.iter().map(|(units, _)| *units).collect();
        assert_eq!(units, [9, 9, 5, 5, 5, 5, 1, 1, 1, 1, 1, 1]);
        assert_eq!([got[2].1, got[4].1], [Cause::LookAhead, Cause::Bound]);
    }
}
