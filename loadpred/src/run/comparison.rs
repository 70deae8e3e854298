use std::collections::HashMap;

use loadpred_backtest::{Backtest, Replay};
use loadpred_core::{
    Error, Prediction, Predictor, Reading, Result, Series, Shared, Target, Timestamp, Trace,
};
use loadpred_events::{Effects, Schedule};

use super::{
    Failure, Results, SeriesScores, Services, Terms, Workers,
    prepared::{Prepared, idle_device},
    workers::mean_length,
};
use crate::{AnyPredictor, AnyStrategy};

/// Forecasts made elsewhere: for each series' name, each with the time of the last reading it used.
pub type ForecastTable = HashMap<String, Vec<(Timestamp, Prediction)>>;

/// What takes part in a [`Comparison`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contender {
    /// A strategy, which is fitted and replayed.
    Strategy(AnyStrategy),
    /// A name, and forecasts of the same target that are scored as they are.
    Table(String, ForecastTable),
}

impl From<AnyStrategy> for Contender {
    fn from(strategy: AnyStrategy) -> Self {
        Self::Strategy(strategy)
    }
}

#[derive(Debug)]
enum Entrant {
    Strategy(Prepared),
    Table(ForecastTable),
}

/// One series' own terms.
pub(super) struct Job {
    pub(super) terms: Terms,
    pub(super) backtest: Backtest,
}

/// Backtests of several contenders on every series of a trace.
#[derive(Debug)]
pub struct Comparison<'a> {
    pub(super) trace: &'a Trace,
    backtest: Backtest,
    services: Services,
    /// What all the series' histories teach of the events.
    effects: Shared<Effects>,
    names: Vec<String>,
    entrants: Vec<Entrant>,
    pub(super) workers: Workers<'a>,
}

impl<'a> Comparison<'a> {
    /// Prepares the contenders. If the workers have a GPU, this trains the contenders' networks on
    /// it.
    pub fn new(
        trace: &'a Trace,
        backtest: Backtest,
        contenders: impl IntoIterator<Item: Into<Contender>>,
        workers: Workers<'a>,
    ) -> Result<Self> {
        let enter = |contender| match contender {
            Contender::Table(name, table) => Ok((name, Entrant::Table(table))),
            Contender::Strategy(strategy) => {
                let histories = trace.series().iter().map(|series| backtest.history(series));
                let prepared = Prepared::new(strategy, backtest.target(), histories, workers)?;
                Ok((prepared.strategy.name().to_owned(), Entrant::Strategy(prepared)))
            }
        };
        let (names, entrants) =
            contenders.into_iter().map(Into::into).map(enter).collect::<Result<_>>()?;
        let (services, effects) = Default::default();
        Ok(Self { trace, backtest, services, effects, names, entrants, workers })
    }

    /// The same comparison, where each series has its own terms and events.
    pub fn serving(self, services: Services) -> Result<Self> {
        let all = self.trace.series();
        let cut = all.iter().map(|series| self.backtest.first_scored(series)).min().unwrap_or(0);
        let effects = Shared::new(Effects::of(&services.calendar, all, cut)?);
        Ok(Self {
            backtest: services.backtest(&services.common, &self.backtest)?,
            services,
            effects,
            ..self
        })
    }

    /// Its series' terms and events.
    pub fn services(&self) -> &Services {
        &self.services
    }

    /// The terms of one series.
    pub fn backtest_of(&self, series: &Series) -> Result<Backtest> {
        Ok(self.job(series)?.backtest)
    }

    pub(super) fn job(&self, series: &Series) -> Result<Job> {
        let terms = self.services.terms(series.name());
        let backtest = self.services.backtest(&terms, &self.backtest);
        Ok(Job { terms, backtest: backtest.map_err(|error| self.services.blame(series, error))? })
    }

    /// The terms that its series have in common.
    pub fn backtest(&self) -> &Backtest {
        &self.backtest
    }

    /// The contenders' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The strategy at this place among the contenders, if it is one.
    pub fn strategy(&self, contender: usize) -> Option<&AnyStrategy> {
        let Entrant::Strategy(prepared) = self.entrants.get(contender)? else { return None };
        Some(&prepared.strategy)
    }

    /// Scores and ranks them all. `seed` decides the bootstrap.
    pub fn run(&self, seed: u64) -> Result<Results> {
        self.rank(self.score(|_, _| (), Ok::<(), Error>)?, seed)
    }

    /// Scores each series. `convert` gets its replays on a worker's thread, with `None` for one
    /// that failed, and `take` gets the results in the trace's order.
    pub fn score<T: Send, E: From<Error>>(
        &self,
        convert: impl Fn(&Series, &[Option<&Replay>]) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Vec<SeriesScores>, E> {
        let work = |series| {
            let attempt = |(contender, name): (usize, &String)| match self.replay(contender, series)
            {
                Err(error) if self.strategy(contender).is_some() => {
                    Failure::of(series, name, error).map(Err)
                }
                replay => replay.map(Ok),
            };
            let attempts: Vec<_> =
                self.names.iter().enumerate().map(attempt).collect::<Result<_>>()?;
            let replays: Vec<_> = attempts.iter().map(|attempt| attempt.as_ref().ok()).collect();
            let job = self.job(series)?;
            let (converted, accounts) =
                (convert(series, &replays), self.accounts(series, &job, &replays)?);
            Ok((
                converted,
                SeriesScores { accounts, ..self.scores_of(series, &job.backtest, attempts) },
            ))
        };
        let (mut all, steps) = (Vec::new(), mean_length(self.trace));
        self.workers.each("replaying", self.trace.series(), steps, work, |result: Result<_>| {
            let (converted, scores) = result?;
            all.push(scores);
            take(converted)
        })?;
        Ok(all)
    }

    /// Ranks the scores that [`Self::score`] gave.
    pub fn rank(&self, scores: Vec<SeriesScores>, seed: u64) -> Result<Results> {
        let risk = self.backtest.target().risk();
        let mut results = Results::new(self.names.clone(), scores, risk, seed)?;
        results.warnings.extend(self.services.warnings(self.trace));
        results.warnings.extend(idle_device(self.strategies(), self.workers));
        Ok(results)
    }

    /// One contender's forecasts for one series.
    pub fn replay(&self, contender: usize, series: &Series) -> Result<Replay> {
        let job = self.job(series)?;
        let table = match self.entrants.get(contender) {
            Some(Entrant::Strategy(strategy)) => {
                return self.replay_on(&job, strategy, series);
            }
            Some(Entrant::Table(table)) => table.get(series.name()),
            None => {
                return Err(Error::setting("contender", format!("there is no number {contender}")));
            }
        };
        let mut by_step = HashMap::new();
        for &(time, prediction) in table.into_iter().flatten() {
            if by_step.insert(series.grid().index(time), prediction).is_some() {
                let problem =
                    "two were made at one step; give one row for the peak within the lead";
                return Err(Error::input(format!("the forecasts of {:?}", series.name()), problem));
            }
        }
        Ok(job.backtest.adopt(series, |index| by_step.get(&index).copied()))
    }

    pub(super) fn strategies(&self) -> impl Iterator<Item = &AnyStrategy> {
        (0..self.entrants.len()).filter_map(|contender| self.strategy(contender))
    }

    pub(super) fn replay_on(
        &self,
        job: &Job,
        prepared: &Prepared,
        series: &Series,
    ) -> Result<Replay> {
        self.workers.check()?;
        let stoppable = |target: Target, history: &Series| {
            Ok(Stoppable(prepared.fit_on(&job.terms, target, history)?, self.workers))
        };
        let calendar = self.services.calendar.clone();
        job.backtest
            .replay(&Schedule::new(stoppable, calendar).borrowing(self.effects.clone()), series)
    }

    fn scores_of(
        &self,
        series: &Series,
        backtest: &Backtest,
        attempts: Vec<Result<Replay, Failure>>,
    ) -> SeriesScores {
        let later = series.slice(self.backtest.first_scored(series)..i64::MAX);
        let first = series.grid().time(later.indices().start);
        let trained_until = self.strategies().filter_map(|it| Some(it.as_model()?.trained_until()));
        SeriesScores {
            series: series.name().into(),
            scores: backtest.score_attempts(series, &attempts),
            accounts: Vec::new(),
            failures: attempts.into_iter().filter_map(Result::err).collect(),
            replayed: later.count(),
            seen_until: trained_until.max().filter(|&until| first < until),
        }
    }
}

/// A predictor that does no more work once the run is to stop.
struct Stoppable<'a>(AnyPredictor, Workers<'a>);

impl Predictor for Stoppable<'_> {
    fn observe(&mut self, reading: Reading<'_>) {
        if self.1.check().is_ok() {
            self.0.observe(reading);
        }
    }

    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        if self.1.check().is_ok() {
            self.0.skim(reading, to_come);
        }
    }

    fn prediction(&self) -> Option<Prediction> {
        self.0.prediction()
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        self.0.answer(target)
    }
}
