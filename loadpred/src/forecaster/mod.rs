mod backfill;
mod clock;
mod decision;
mod events;
mod footprint;
mod intake;
mod questions;
mod sample;
mod settings;
mod state;

use std::time::{Duration, SystemTime};

pub(crate) use clock::Clock;
pub(crate) use decision::Tally;
pub use decision::{Decision, Violations};
use intake::Arrival;
use loadpred_core::{Error, Planner, Predictor, Result, Span, Target, TimeZone, saved::tagged};
use loadpred_events::Scheduled;
pub(crate) use sample::OpenStep;
use sample::checked_time;
pub use sample::{SameStep, Sample, Taken};
use serde::Serialize;
pub use settings::Settings;
pub(crate) use state::State;

use crate::AnyPredictor;

/// A reading may be dated this far ahead of the caller's clock, or a step if that is longer.
const CLOCK_SKEW: Duration = Duration::from_mins(1);

/// Turns one series' readings into allocations, inside a live scheduler.
///
/// Call [`observe`](Self::observe) at each step, and then [`decision`](Self::decision). Readings need
/// not be tidy:
///
/// - A reading that is a little early or late counts for the nearest step. Steps are counted from the
///   first reading, except in a [`Fleet`](crate::Fleet), where they follow the clock.
/// - Of several readings in one step the highest counts, unless [`Settings::same_step`] says otherwise.
/// - A reading that arrives twice, or after a later step has begun, is ignored.
/// - A missing reading is a gap, and never a load of zero. The hold doesn't run out during a gap.
/// - A reading that is NaN, infinite, or dated outside 1970 to 3000 is an error, and changes nothing.
/// - A reading dated far in the future is dropped when a correctly dated one arrives. After several,
///   it takes three correct ones. Far means over an hour, or over twelve steps if that is less, and
///   always over two steps. After a smaller jump, readings are ignored until their times catch up.
#[derive(Clone, Debug, Serialize)]
pub struct Forecaster<P = AnyPredictor> {
    pub(crate) predictor: Scheduled<P>,
    #[serde(with = "tagged")]
    pub(crate) state: State,
}

impl Forecaster {
    /// Starts the settings of a forecaster whose readings are `step` apart.
    pub fn builder(step: Duration) -> Settings {
        Settings::new(step)
    }
}

impl<P: Predictor + Clone> Forecaster<P> {
    pub(crate) fn new(
        settings: &Settings,
        predictor: impl FnOnce(Target) -> Result<Scheduled<P>>,
    ) -> Result<Self> {
        let target = settings.target()?;
        let state = State {
            target,
            same_step: settings.same_step,
            clock: Clock::new(target.step(), settings.zone.clone())?,
            observed: None,
            open: None,
            tally: Tally::new(target),
            planner: Planner::new(settings.policy, target.step())?
                .with_start_up(settings.start_up, target.step())?,
            decision: None,
            advice: None,
        };
        Ok(Self { predictor: predictor(target)?, state })
    }

    /// Takes a reading of the total load.
    pub fn observe(&mut self, time: SystemTime, load: f64) -> Result<Taken> {
        self.observe_sample((time, load).into())
    }

    /// Takes a reading that may be saturated or have covariates.
    pub fn observe_sample(&mut self, sample: Sample<'_>) -> Result<Taken> {
        let taken = self.take(sample, Arrival::Live)?;
        if taken != Taken::Ignored {
            self.decide();
        }
        Ok(taken)
    }

    /// Says what is allocated `now`, after a failover, as an amount of load: ten replicas of 500
    /// are 5000. Nothing scales below it before there is a forecast and the hold has passed,
    /// whether a backfill comes before this call or after.
    pub fn assume_allocation(&mut self, now: SystemTime, allocation: f64) -> Result<()> {
        checked_time(now)?;
        self.state.planner.assume(now, allocation)?;
        self.decide();
        Ok(())
    }

    /// Changes any setting but the step, and keeps what it has learned of the load. A predictor
    /// that was fitted to one lead refuses another. On an error nothing changes.
    pub fn reconfigure(&mut self, settings: &Settings) -> Result<()> {
        self.check_step(settings.step)?;
        let (state, target) = (&mut self.state, settings.target()?);
        let planner = state.planner.with_policy(settings.policy, settings.step)?;
        let planner = planner.with_start_up(settings.start_up, settings.step)?;
        let mut can_decide = true;
        state.advice = None;
        if target != state.target {
            self.predictor.retarget(target)?;
            (state.target, state.tally) = (target, Tally::new(target));
            match &state.open {
                _ if state.unobserved().is_some() => {}
                Some(step) if self.predictor.can_revise() => self.predictor.revise(step.reading()),
                // Its prediction answers the old question, and the next reading brings a new one.
                _ => can_decide = false,
            }
        }
        state.clock.set_zone(settings.zone.clone())?;
        self.predictor.set_zone(&settings.zone);
        (state.planner, state.same_step) = (planner, settings.same_step);
        if can_decide {
            self.decide();
        }
        Ok(())
    }

    fn check_step(&self, step: Duration) -> Result<()> {
        let (own, other) = (Span::Time(self.step()), Span::Time(step));
        if own == other {
            Ok(())
        } else {
            Err(Error::setting("step", format!("it is {other}, and this forecaster's is {own}")))
        }
    }
}

impl<P> Forecaster<P> {
    /// What to allocate `now`. `None` if there is no reading yet, if the last one is older than the
    /// lead and half a step, or if it is dated over a step and a minute ahead: then keep the
    /// current allocation.
    pub fn decision(&self, now: SystemTime) -> Option<Decision> {
        let skew = CLOCK_SKEW.max(self.step());
        self.state
            .decision
            .filter(|decision| (decision.time - skew..=decision.expires).contains(&now))
    }

    /// The decision after the last reading, however long ago that was.
    pub fn last_decision(&self) -> Option<Decision> {
        self.state.decision
    }

    /// Its settings, to change and pass to [`Self::reconfigure`].
    pub fn settings(&self) -> Settings {
        let State { target, same_step, clock, planner, .. } = &self.state;
        let settings =
            planner.start_up().into_iter().fold(Settings::new(target.step()), Settings::start_up);
        let is_implied = target.lead() == planner.start_up().unwrap_or(0) + 1;
        (if is_implied { settings } else { settings.lead(target.lead()) })
            .risk(target.risk().get())
            .policy(planner.policy())
            .time_zone(clock.zone().clone())
            .same_step(*same_step)
    }

    /// The time between its steps.
    pub fn step(&self) -> Duration {
        self.state.target.step()
    }

    /// The clock that its load's days and weeks follow.
    pub fn time_zone(&self) -> &TimeZone {
        self.state.clock.zone()
    }

    /// The time of the step that the last reading counted for.
    pub fn newest_step(&self) -> Option<SystemTime> {
        self.state.open.as_ref().and_then(|_| self.state.clock.newest_time().try_into().ok())
    }

    /// Its predictor. A predictor that can't [revise](Predictor::revise) a reading is shown each step
    /// only when the step has ended, so it has not seen the newest one.
    pub fn predictor(&self) -> &P {
        self.predictor.inner()
    }

    /// The same forecaster with its predictor in another form, such as in an [`AnyPredictor`].
    pub fn map_predictor<Q>(self, convert: impl FnOnce(P) -> Q) -> Forecaster<Q> {
        Forecaster {
            predictor: self.predictor.map(convert),
            state: State { advice: None, ..self.state },
        }
    }

    pub(crate) fn align_to_the_clock(&mut self) {
        let latest = self.state.open.as_ref().and_then(|step| step.time.try_into().ok());
        self.state.clock.align(latest);
    }
}
