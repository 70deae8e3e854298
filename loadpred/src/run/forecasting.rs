use std::{collections::HashMap, time::SystemTime};

use loadpred_core::{
    Error, Prediction, Result, Series, Shared, Span, Strategy, Target, Timestamp, Trace,
};
use loadpred_events::{Effects, Schedule};

use super::{
    Failure, Services, Warning, Workers,
    prepared::{Prepared, idle_device},
    workers::mean_length,
};
use crate::{AnyStrategy, Decision, Fleet, Forecaster, Settings};

/// Brings a forecaster for each series of a trace up to the trace's end.
#[derive(Clone, Debug)]
#[must_use]
pub struct Forecasting<'a> {
    strategy: AnyStrategy,
    pub(super) settings: Settings,
    services: Services,
    horizon: Option<Span>,
    workers: Workers<'a>,
}

/// What is coming for one series.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outlook<'a> {
    /// The series, as the trace has it.
    pub series: &'a Series,
    /// The question that was asked of it.
    pub target: Target,
    /// The decision after its last reading.
    pub decision: Decision,
    /// Whether that reading is more than a lead before the trace's present. Then don't act on it.
    pub is_stale: bool,
    /// The load at each step after that reading, if a horizon was asked for.
    pub path: Vec<Option<Prediction>>,
}

impl Outlook<'_> {
    /// The time of its last reading, and then of each step of the path.
    pub fn times(&self) -> impl Iterator<Item = Timestamp> {
        let last =
            self.series.grid().starting_at(self.decision.time.try_into().unwrap_or_default());
        (0..=self.path.len() as i64).map(move |ahead| last.time(ahead))
    }
}

impl<'a> Forecasting<'a> {
    /// A run of one strategy, whose settings have the trace's step.
    pub fn new(strategy: AnyStrategy, settings: Settings, workers: Workers<'a>) -> Self {
        Self { strategy, settings, services: Services::default(), horizon: None, workers }
    }

    /// Gives each series its own terms and events.
    pub fn serving(self, services: Services) -> Self {
        Self { settings: services.common.applied_to(self.settings), services, ..self }
    }

    /// Also asks for each series' path, this far ahead.
    pub fn horizon(self, horizon: Option<Span>) -> Self {
        Self { horizon, ..self }
    }

    /// Warnings about running these settings on a trace.
    pub fn warnings(&self, trace: &Trace) -> Result<Vec<Warning>> {
        let about_risk = Warning::about_risk(self.settings.target()?.risk());
        let idle = idle_device([&self.strategy], self.workers);
        Ok(about_risk.into_iter().chain(idle).chain(self.services.warnings(trace)).collect())
    }

    /// Fits each series, and hands its outlook to `take` in the trace's order. It keeps nothing, so
    /// its memory doesn't grow with the series or their paths.
    pub fn run<'t, E: From<Error>>(
        &self,
        trace: &'t Trace,
        take: impl FnMut(Outlook<'t>) -> Result<(), E>,
    ) -> Result<Vec<Failure>, E> {
        self.follow(trace, None, take)
    }

    /// Like [`Self::run`], but a series that is in the fleet carries on from where it was, with
    /// these settings, and skips the readings that it has seen. The others join the fleet.
    pub fn catch_up<'t, E: From<Error>>(
        &self,
        fleet: &mut Fleet<String>,
        trace: &'t Trace,
        take: impl FnMut(Outlook<'t>) -> Result<(), E>,
    ) -> Result<Vec<Failure>, E> {
        self.follow(trace, Some(fleet), take)
    }

    fn follow<'t, E: From<Error>>(
        &self,
        trace: &'t Trace,
        mut fleet: Option<&mut Fleet<String>>,
        mut take: impl FnMut(Outlook<'t>) -> Result<(), E>,
    ) -> Result<Vec<Failure>, E> {
        let (target, is_kept, now) = (self.settings.target()?, fleet.is_some(), present(trace));
        let steps = self.horizon.map(|span| span.window("horizon", target.step())).transpose()?;
        let calendar = &self.services.calendar;
        let mut effects = Effects::of(calendar, trace.series(), i64::MAX)?;
        fleet.iter().for_each(|fleet| effects.include(&fleet.effects()));
        let effects = Shared::new(effects);
        let members = fleet.iter_mut().flat_map(|fleet| fleet.iter_mut());
        let mut members: HashMap<_, _> = members.map(|(key, it)| (key.as_str(), it)).collect();
        let jobs: Vec<_> =
            trace.series().iter().map(|it| (it, members.remove(it.name()))).collect();
        let new = jobs.iter().filter(|(_, member)| member.is_none()).map(|&(series, _)| series);
        let strategy = Prepared::new(self.strategy.clone(), target, new, self.workers)?;

        let outlook = |series: &'t Series, forecaster: &mut Forecaster| -> Result<_> {
            forecaster.backfill_series(series)?;
            let decision = forecaster.last_decision();
            let decision =
                decision.ok_or_else(|| Error::input("the source", "it has no readings"))?;
            let target = forecaster.settings().target()?;
            let path = match steps {
                None => Vec::new(),
                // A fleet's member has seen more than this trace, so only it can answer.
                Some(steps) if is_kept || !self.strategy.refits_for_a_path() => {
                    forecaster.path(steps, target.risk().get())?
                }
                Some(steps) => {
                    let strategy = self.services.terms(series.name()).suited(&self.strategy);
                    let usual = |history: &Series| strategy.path(history, steps, target.risk());
                    Schedule::new((), calendar.clone())
                        .borrowing(effects.clone())
                        .path(series, target, usual)?
                }
            };
            Ok(Outlook { series, target, decision, is_stale: decision.expires < now, path })
        };
        let work = |series: &'t Series, member: Option<&mut Forecaster>| -> Result<_> {
            let terms = self.services.terms(series.name());
            let blame = |error| self.services.blame(series, error);
            if let Some(member) = member {
                terms.impose(member, &self.strategy, self.settings.clone()).map_err(blame)?;
                member.set_calendar(calendar, series.name());
                member.fall_back_on(&effects);
                return Ok((outlook(series, member)?, None));
            }
            let fit = |target: Target, history: &Series| strategy.fit_on(&terms, target, history);
            let schedule = Schedule::new(fit, calendar.clone()).borrowing(effects.clone());
            let settings = terms.applied_to(self.settings.clone());
            let mut fresh =
                Forecaster::new(&settings, |target| schedule.fit(target, series)).map_err(blame)?;
            fresh.align_to_the_clock();
            Ok((outlook(series, &mut fresh)?, is_kept.then(|| Box::new(fresh))))
        };
        let (mut joined, mut failures) = (Vec::new(), Vec::new());
        self.workers.each(
            "forecasting",
            jobs,
            mean_length(trace) + steps.unwrap_or(0),
            |(series, member)| (series, work(series, member)),
            |(series, result)| match result {
                Ok((outlook, fresh)) => {
                    joined.extend(fresh.map(|fresh| (series.name().to_owned(), fresh)));
                    take(outlook)
                }
                Err(error) => {
                    failures.push(Failure::of(series, self.strategy.name(), error)?);
                    Ok(())
                }
            },
        )?;
        if let Some(fleet) = fleet {
            joined.into_iter().for_each(|(name, fresh)| fleet.insert_boxed(name, fresh));
        }
        Ok(failures)
    }
}

pub(super) fn present(trace: &Trace) -> SystemTime {
    trace.grid().time(trace.now()).try_into().unwrap_or(SystemTime::UNIX_EPOCH)
}
