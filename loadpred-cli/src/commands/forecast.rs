use std::{fs, path::PathBuf, slice, time::SystemTime};

use loadpred::{
    Builtin, Error, Forecaster, Model, Persist, Series, Settings, Span, StrategyName, TimeZone,
};

use super::{
    outlook::{Forecast, Outlook},
    state::State,
};
use crate::{
    failures::Failures,
    options::{Joining, PolicyOptions, Question, Source, Tuning},
    output::{Format, check_destinations},
    parallel::each_series,
    prepared::Prepared,
    report,
};

const EXAMPLES: &str = "\
Examples:
  loadpred forecast cpu.csv --lead 10m --risk 1% --unit 500 --hold 1h
  loadpred forecast cpu.csv --horizon 1d --report tomorrow.html";

/// Gives each series' coming peak, its bound and the allocation
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A predictor (auto, dlstm, cloud-markov, seasonal, last), perhaps with +corrected or +padded,
    /// or a rule (hpa, vpa, percentile, n-sigma)
    #[arg(long, default_value_t)]
    strategy: StrategyName,
    /// A model that `loadpred train` saved, in place of a strategy
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strategy", "config", "preset"])]
    model: Option<PathBuf>,
    /// Adds the load at each step this far ahead, with its band
    #[arg(long, value_name = "SPAN")]
    horizon: Option<Span>,
    /// Carries on from the last run with this file, and skips the readings that it has seen
    #[arg(long, value_name = "FILE", conflicts_with = "horizon")]
    state: Option<PathBuf>,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: Format,
    /// Writes the result to a file, as CSV unless the format or its name says JSON
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Writes a page with the result and its charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    joining: Joining,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(mut self) -> anyhow::Result<()> {
        check_destinations(&self.source.files, &[&self.output, &self.report, &self.state])?;
        let strategy = match &self.model {
            Some(path) => Model::load(path)?.into(),
            None => Builtin::new(self.strategy, self.tuning.strategies()?),
        };
        let given = self.strategy_as_given(strategy.name)?;
        let saved =
            self.state.as_ref().map(|path| State::open(path, &given)).transpose()?.flatten();
        let trace = match &saved {
            Some(state) => state.read(&mut self.source)?,
            None => self.source.read()?,
        };
        let trace = self.joining.join(trace, slice::from_ref(&strategy))?;
        let target = self.question.target(&trace)?;
        let settings =
            Forecaster::builder(target.step()).lead(target.lead()).risk(target.risk().get());
        let settings = settings.policy(self.policy.policy()).time_zone(trace.grid().zone().clone());
        let steps =
            self.horizon.map(|horizon| horizon.window("horizon", target.step())).transpose()?;
        let mut state = saved.map_or_else(|| State::new(given, &settings), Ok)?;
        let now = SystemTime::try_from(trace.grid().time(trace.now()))?;

        self.tuning.warn_of_an_idle_device(slice::from_ref(&strategy));
        let new = trace.series().iter().filter(|series| state.fleet.get(series.name()).is_none());
        let prepared = Prepared::new(&strategy, self.tuning.device, target, new)?;
        let work = |series: &Series| {
            let forecaster = resume(state.fleet.get(series.name()), &settings, &prepared, series)?;
            let decision = forecaster
                .last_decision()
                .ok_or_else(|| Error::input("the source", "it has no readings"))?;
            let path =
                steps.map(|steps| strategy.path(series, steps, target.risk())).transpose()?;
            Ok((
                decision,
                path.unwrap_or_default(),
                self.state.is_some().then(|| Box::new(forecaster)),
            ))
        };
        let (mut forecasts, mut kept, mut failures) = (Vec::new(), Vec::new(), Failures::default());
        each_series("forecasting", trace.series(), work, |series, result| match result {
            Ok((decision, path, forecaster)) => {
                forecasts.push(Forecast {
                    series,
                    decision,
                    path,
                    is_stale: decision.expires < now,
                });
                kept.extend(forecaster.map(|forecaster| (series.name().to_owned(), forecaster)));
                Ok(())
            }
            Err(error) => failures.note(series, strategy.name, error),
        })?;
        failures.report(trace.series().len())?;

        if let Some(path) = &self.state {
            kept.into_iter().for_each(|(name, forecaster)| state.fleet.insert(name, *forecaster));
            state.fleet.drop_idle(now.min(SystemTime::now()), State::FORGETS_AFTER);
            state.save(path)?;
        }
        let outlook = Outlook {
            strategy: strategy.name,
            target,
            has_units: self.policy.policy().unit.is_some(),
            forecasts,
        };
        if let Some(path) = &self.report {
            report::forecast(&self.source.title(), &outlook).save(path)?;
        }
        outlook.table(self.horizon.is_some()).deliver(self.output.as_deref(), self.format)
    }

    fn strategy_as_given(&self, name: StrategyName) -> anyhow::Result<String> {
        // A saved file ends with its checksum.
        let model = self.model.as_ref().map(fs::read).transpose()?.unwrap_or_default();
        let checksum = model.last_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes));
        let zone = self.source.timezone.as_ref().and_then(TimeZone::iana_name).unwrap_or("UTC");
        Ok(format!("{name}\nmodel: {checksum}\nzone: {zone}\n{}", self.tuning.as_given()?))
    }
}

/// Carries a saved forecaster on, or fits a new one.
fn resume(
    saved: Option<&Forecaster>,
    settings: &Settings,
    strategy: &Prepared<'_>,
    series: &Series,
) -> loadpred::Result<Forecaster> {
    let Some(mut forecaster) = saved.cloned() else { return settings.fit(strategy, series) };
    forecaster.reconfigure(settings)?;
    forecaster.backfill_series(series)?;
    Ok(forecaster)
}
