use std::time::{Duration, Instant};

use loadpred_core::{
    Planner, Policy, Prediction, Predictor, Result, Series, Strategy, Target, Trace,
};

use crate::{History, Scores, history::Cut};

/// The terms on which strategies are replayed and scored.
#[derive(Clone, Debug)]
pub struct Backtest {
    target: Target,
    cut: Cut,
    planner: Planner,
}

/// What a strategy said after one reading, from that reading and earlier ones only.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The reading's step.
    pub index: i64,
    /// `None` until there is a prediction.
    pub forecast: Option<Forecast>,
}

/// A prediction, and what a live forecaster would have allocated for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// The outcome's median and range.
    pub prediction: Prediction,
    /// The allocation, in the load's own unit.
    pub allocation: f64,
}

/// One strategy's run over one series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Replay {
    /// A row for each reading after the history.
    pub rows: Vec<Row>,
    /// The mean time of a reading, its prediction and its allocation. It leaves out fitting.
    pub step_time: Duration,
}

impl Backtest {
    /// Checks the terms against the trace.
    pub fn new(trace: &Trace, target: Target, history: History, policy: Policy) -> Result<Self> {
        let cut = Cut::new(history, trace)?;
        Ok(Self { target, cut, planner: Planner::new(policy, target.step())? })
    }

    /// The question that strategies answer.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The same terms for another question at the same step.
    pub fn with_target(&self, target: Target) -> Self {
        Self { target, ..self.clone() }
    }

    /// The first step after a series' history.
    pub fn first_scored(&self, series: &Series) -> i64 {
        self.cut.of(series)
    }

    /// The part of a series that strategies are fitted on.
    pub fn history(&self, series: &Series) -> Series {
        series.before(self.first_scored(series))
    }

    /// Fits `strategy` on the series' history, and walks through the rest.
    pub fn replay(&self, strategy: &impl Strategy, series: &Series) -> Result<Replay> {
        let mut predictor = strategy.fit(self.target, &self.history(series))?;
        let started = Instant::now();
        let rows = self.walk(series, |reading| {
            predictor.observe(reading);
            predictor.prediction()
        });
        Ok(Replay { rows, step_time: started.elapsed().div_f64(series.count().max(1) as f64) })
    }

    /// Takes forecasts that were made elsewhere, by the step after which each was made, so that
    /// they get the same policy and scores.
    pub fn adopt(&self, series: &Series, forecast: impl Fn(i64) -> Option<Prediction>) -> Replay {
        Replay {
            rows: self.walk(series, |reading| forecast(reading.index)),
            step_time: Duration::ZERO,
        }
    }

    /// Scores replays of one series on the same steps: those at which every one of them has a
    /// forecast, and the whole lead that follows has readings.
    pub fn score(&self, series: &Series, replays: &[&Replay]) -> Vec<Scores> {
        Scores::on_common_steps(series, self.target, replays)
    }

    /// Like [`Self::score`], in the form that a [`Ranking`](crate::Ranking) takes: `None` for a
    /// strategy that could not be fitted, or gave no forecast and would leave the others no step.
    pub fn score_attempts<E>(
        &self,
        series: &Series,
        attempts: &[Result<Replay, E>],
    ) -> Vec<Option<Scores>> {
        let answers = |replay: &&Replay| replay.rows.iter().any(|row| row.forecast.is_some());
        let replays: Vec<_> =
            attempts.iter().map(|attempt| attempt.as_ref().ok().filter(answers)).collect();
        let scored: Vec<&Replay> = replays.iter().flatten().copied().collect();
        let mut scores = self.score(series, &scored).into_iter();
        replays.iter().map(|replay| replay.and_then(|_| scores.next())).collect()
    }

    fn walk(
        &self,
        series: &Series,
        mut predict: impl FnMut(loadpred_core::Reading<'_>) -> Option<Prediction>,
    ) -> Vec<Row> {
        let (cut, mut planner) = (self.cut.of(series), self.planner.clone());
        let rows = series.readings().map(|reading| {
            planner.begin_step();
            let prediction = predict(reading).filter(Prediction::is_finite);
            let allocation = planner.plan(reading, prediction).amount;
            let forecast = prediction.map(|prediction| Forecast { prediction, allocation });
            Row { index: reading.index, forecast }
        });
        rows.filter(|row| row.index >= cut).collect()
    }
}
