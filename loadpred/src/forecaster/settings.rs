use std::time::Duration;

use loadpred_core::{Grid, Policy, Result, Risk, Series, Span, Strategy, Target, TimeZone};

use loadpred_events::Scheduled;

use crate::{Builtin, Forecaster, SameStep};

/// The question that a [`Forecaster`] answers, and the policy by which it allocates. The settings
/// are checked when the forecaster is built.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Settings {
    pub(super) step: Duration,
    lead: Option<Span>,
    pub(super) start_up: Option<Span>,
    pub(super) risk: f64,
    pub(crate) policy: Policy,
    pub(super) zone: TimeZone,
    pub(super) same_step: SameStep,
}

impl Settings {
    /// Settings for readings that are `step` apart. They start with a lead of one step, a risk of
    /// 1% and the UTC clock, and with no unit, limits or hold.
    pub fn new(step: Duration) -> Self {
        let (policy, same_step) = Default::default();
        Self {
            step,
            lead: None,
            start_up: None,
            risk: Risk::default().get(),
            policy,
            zone: TimeZone::UTC,
            same_step,
        }
    }

    /// Like [`Self::new`], with the step and the time zone of a trace's or a series' grid.
    pub fn on(grid: &Grid) -> Self {
        Self::new(grid.step()).time_zone(grid.zone().clone())
    }

    /// How far ahead the allocation must last, in steps or as a duration: the time that new
    /// capacity takes to arrive, plus the time between decisions.
    pub fn lead(self, lead: impl Into<Span>) -> Self {
        Self { lead: Some(lead.into()), ..self }
    }

    /// How long a new replica takes to serve. Unless a lead is given, the lead is one step longer.
    /// The forecaster then looks ahead before it scales down, and keeps replicas that it may soon
    /// need again.
    pub fn start_up(self, start_up: impl Into<Span>) -> Self {
        Self { start_up: Some(start_up.into()), ..self }
    }

    /// The chance that the peak within the lead exceeds the bound.
    pub fn risk(self, risk: f64) -> Self {
        Self { risk, ..self }
    }

    /// The load that one replica can serve.
    pub fn unit(self, unit: f64) -> Self {
        Self { policy: Policy { unit: Some(unit), ..self.policy }, ..self }
    }

    /// The least to allocate, as an amount of load.
    pub fn min(self, min: f64) -> Self {
        Self { policy: Policy { min: Some(min), ..self.policy }, ..self }
    }

    /// The most to allocate, as an amount of load.
    pub fn max(self, max: f64) -> Self {
        Self { policy: Policy { max: Some(max), ..self.policy }, ..self }
    }

    /// How long the bound must stay lower before the allocation follows it down.
    pub fn hold(self, hold: impl Into<Span>) -> Self {
        Self { policy: Policy { hold: Some(hold.into()), ..self.policy }, ..self }
    }

    /// Sets the unit, both limits and the hold at once.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// The clock that the load's days and weeks follow. See [`time_zone`](crate::time_zone).
    pub fn time_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    /// What counts when several readings fall in one step.
    pub fn same_step(self, same_step: SameStep) -> Self {
        Self { same_step, ..self }
    }

    /// Builds a forecaster with the default strategy, `auto`.
    pub fn build(&self) -> Result<Forecaster> {
        self.build_with(&Builtin::default())
    }

    /// Builds a forecaster with another strategy. For one that needs a history, use [`Self::fit`].
    pub fn build_with<S: Strategy<Predictor: Clone>>(
        &self,
        strategy: &S,
    ) -> Result<Forecaster<S::Predictor>> {
        self.fit(strategy, &Series::regular("", self.step, Vec::new())?)
    }

    /// Fits a strategy to `history`, and builds a forecaster that has observed that history.
    pub fn fit<S: Strategy<Predictor: Clone>>(
        &self,
        strategy: &S,
        history: &Series,
    ) -> Result<Forecaster<S::Predictor>> {
        let mut forecaster =
            Forecaster::new(self, |target| strategy.fit(target, history).map(Scheduled::new))?;
        forecaster.backfill_series(history)?;
        Ok(forecaster)
    }

    /// The question that these settings ask.
    pub fn target(&self) -> Result<Target> {
        let start_up = self.start_up.map_or(0, |start_up| start_up.steps(self.step));
        let lead = self.lead.unwrap_or(Span::Steps(start_up.saturating_add(1)));
        Target::peak(self.step, lead, self.risk)
    }
}
