use std::time::{Duration, Instant};

use loadpred_core::{
    Advice, Planner, Policy, Prediction, Predictor, Reading, Result, Series, Strategy, Target,
    Trace,
};

use crate::{Bill, ClosedLoop, History, Scores, closed_loop::Market, history::Cut};

/// Replays strategies on a trace and scores them, all with the same target, history and policy.
#[derive(Clone, Debug)]
pub struct Backtest {
    target: Target,
    cut: Cut,
    planner: Planner,
    market: Option<Market>,
}

/// What a strategy said after one reading, from that reading and earlier ones only.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The reading's step.
    pub index: i64,
    /// `None` until there is a prediction.
    pub forecast: Option<Forecast>,
    /// What is allocated after the reading, whether or not there is a prediction.
    pub ordered: f64,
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
    /// The mean time of a reading, its prediction and its allocation. It leaves out the history.
    pub step_time: Duration,
}

impl Backtest {
    /// Checks the terms against the trace.
    pub fn new(trace: &Trace, target: Target, history: History, policy: Policy) -> Result<Self> {
        let cut = Cut::new(history, trace)?;
        Ok(Self { target, cut, planner: Planner::new(policy, target.step())?, market: None })
    }

    /// The same terms, with replicas that take time to start and are paid for. The policy then
    /// looks ahead before it scales down.
    pub fn in_closed_loop(self, terms: ClosedLoop) -> Result<Self> {
        let planner = self.planner.with_start_up(Some(terms.start_up), self.target.step())?;
        Ok(Self { planner, market: Some(Market::new(terms, self.target)?), ..self })
    }

    /// The same terms with no replicas, so that strategies see the whole demand and have no bill.
    pub fn in_open_loop(&self) -> Self {
        Self { market: None, ..self.clone() }
    }

    /// The same terms with another policy.
    pub fn with_policy(self, policy: Policy) -> Result<Self> {
        Ok(Self { planner: self.planner.with_policy(policy, self.target.step())?, ..self })
    }

    /// Its policy.
    pub fn policy(&self) -> Policy {
        self.planner.policy()
    }

    /// A series' history, and the terms on which to try settings out on it. The first tenth is not
    /// scored.
    pub fn rehearsal(&self, series: &Series) -> (Self, Series) {
        let history = self.history(series);
        let cut = Cut::After(history.loads().len() as i64 / 10);
        (Self { cut, ..self.clone() }, history)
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

    /// Fits `strategy` on the series' history, lets it [skim](Predictor::skim) that history as a
    /// backfill would, and walks through the rest.
    pub fn replay(&self, strategy: &impl Strategy, series: &Series) -> Result<Replay> {
        let history = self.history(series);
        let mut predictor = strategy.fit(self.target, &history)?;
        // The bounds within the hold are part of the first allocation that is scored.
        let hold = self.policy().hold.map_or(0, |hold| hold.steps(self.target.step()));
        let (mut to_come, cut) = (history.count().saturating_sub(hold), self.first_scored(series));
        let mut started = None;
        let rows = self.walk(series, |reading, planner| {
            started = started.or_else(|| (reading.index >= cut).then(Instant::now));
            predictor.skim(reading, to_come);
            to_come = to_come.saturating_sub(1);
            planner.consult(&predictor, self.target)
        });
        let taken = started.map_or(Duration::ZERO, |started| started.elapsed());
        Ok(Replay { step_time: taken.div_f64(rows.len().max(1) as f64), rows })
    }

    /// Takes forecasts that were made elsewhere, by the step after which each was made, so that
    /// they get the same policy and scores.
    pub fn adopt(&self, series: &Series, forecast: impl Fn(i64) -> Option<Prediction>) -> Replay {
        Replay {
            rows: self.walk(series, |reading, _| forecast(reading.index).into()),
            step_time: Duration::ZERO,
        }
    }

    /// What a replay's allocations cost. `None` unless the loop is closed.
    pub fn bill(&self, series: &Series, replay: &Replay) -> Option<Bill> {
        Some(self.market?.bill(series, &replay.rows, self.policy().unit.unwrap_or(1.0)))
    }

    /// The cheapest allocations within the policy's limits that serve all the load, from one who
    /// knows the future. `None` unless the loop is closed.
    pub fn foresight(&self, series: &Series) -> Option<Replay> {
        let orders = self.market?.foresight(series);
        let unheld =
            self.in_open_loop().with_policy(Policy { hold: None, ..self.policy() }).ok()?;
        let order = |index: i64| orders[(index - series.indices().start) as usize];
        Some(unheld.adopt(series, |index| Some(Prediction::point(order(index)))))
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
        mut advise: impl FnMut(Reading<'_>, &Planner) -> Advice,
    ) -> Vec<Row> {
        let (cut, mut planner) = (self.cut.of(series), self.planner.clone());
        let mut replicas = self.market.map(|market| market.replicas());
        let rows = series.readings().map(|demand| {
            // The history is what was recorded, whatever this strategy would have served of it.
            let mut replicas = replicas.as_mut().filter(|_| demand.index >= cut);
            let reading = replicas.as_mut().map_or(demand, |replicas| replicas.seen(demand));
            planner.begin_step();
            let advice = advise(reading, &planner);
            let allocation = planner.plan(reading, advice).amount;
            if let Some(replicas) = replicas {
                replicas.order(reading.index, allocation);
            }
            let forecast = advice.prediction.map(|prediction| Forecast { prediction, allocation });
            Row { index: reading.index, forecast, ordered: allocation }
        });
        rows.filter(|row| row.index >= cut).collect()
    }
}
