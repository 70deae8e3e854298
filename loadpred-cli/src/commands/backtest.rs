use std::path::PathBuf;

use loadpred::{
    AnyStrategy, Model, Persist, Series,
    backtest::{Backtest, Forecast, History, Replay},
    run::{Comparison, Warning},
};

use super::standings::Standings;
use crate::{
    options::{JoiningOptions, PolicyOptions, Question, Source, Tuning},
    output::{CsvFile, Format, check_destinations, inert, warn},
    report,
};

const HEADER: &str = "series,timestamp,point,lower,upper,allocation";

/// Replays history and ranks strategies
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  loadpred backtest cpu.csv --lead 1h --strategy all\n  \
    loadpred backtest cpu.csv --strategy auto --strategy hpa --equal-violations --report cpu.html")]
pub(crate) struct Arguments {
    /// A predictor (auto, dlstm, cloud-markov, seasonal, last), perhaps with +corrected or +padded,
    /// a rule (hpa, vpa, percentile, n-sigma), `rules` or `all`; it can repeat
    /// [default: auto and the rules; with an --output, only auto or the model]
    #[arg(long, value_delimiter = ',')]
    strategy: Vec<String>,
    /// A model that `loadpred train` saved, as one more strategy
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// What is fitted on and not scored: a share, a time, or a duration from each series' start
    #[arg(long, default_value = "0.7")]
    history: History,
    /// Also compares slack at equal violations, by sweeping each strategy's own knob
    #[arg(long)]
    equal_violations: bool,
    /// How to print the ranking
    #[arg(long, default_value = "table")]
    format: Format,
    /// Writes every forecast as CSV; with several strategies, a last column names each
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Writes a row of scores for each series and strategy
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// Writes a page with the ranking and its charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    joining: JoiningOptions,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        check_destinations(&self.source.files, &[&self.output, &self.scores, &self.report])?;
        let strategies = self.strategies()?;
        let trace = self.joining.joining().apply(self.source.read()?, &strategies)?;
        let target = self.question.settings(&trace).target()?;
        let backtest = Backtest::new(&trace, target, self.history, self.policy.policy())?;
        let header =
            if strategies.len() > 1 { format!("{HEADER},strategy") } else { HEADER.into() };
        let comparison = Comparison::new(&trace, backtest, strategies, self.tuning.workers())?;

        let results = CsvFile::to(self.output.as_deref(), &header, |mut file| {
            let format = |series: &Series, replays: &[Option<&Replay>]| match self.output {
                Some(_) => rows(&comparison, series, replays),
                None => Ok(Vec::new()),
            };
            let scores = comparison.score(format, |rows| file.write(&rows?))?;
            Ok(comparison.rank(scores, self.tuning.seed.unwrap_or(0))?)
        })?;
        let is_unscored = results.ranking.standings.is_empty();
        let wants_rows_only =
            self.output.is_some() && self.scores.is_none() && self.report.is_none();
        // A table shows the warnings about its figures beside them.
        warn(results.warnings.iter().filter(|warning| match warning {
            Warning::NothingToScore => wants_rows_only,
            warning => self.format != Format::Table || !warning.is_about_the_figures(),
        }));
        if is_unscored {
            anyhow::ensure!(wants_rows_only, Warning::NothingToScore);
            return Ok(());
        }

        let sweeps =
            self.equal_violations.then(|| comparison.sweep(&results.ranking)).transpose()?;
        let sweeps = sweeps.into_iter().flatten().flatten().collect();
        let standings = Standings { target, results, sweeps };
        if let Some(path) = &self.scores {
            standings.scores()?.deliver(Some(path), Format::Csv)?;
        }
        if let Some(path) = &self.report {
            report::backtest(&self.source.title(), &standings, &comparison, &trace)?.save(path)?;
        }
        standings.table(self.format).print(self.format)
    }

    fn strategies(&self) -> anyhow::Result<Vec<AnyStrategy>> {
        let names: Vec<&str> = match (&self.output, &self.model) {
            _ if !self.strategy.is_empty() => self.strategy.iter().map(String::as_str).collect(),
            (None, _) => vec!["auto", "rules"],
            (Some(_), None) => vec!["auto"],
            (Some(_), Some(_)) => Vec::new(),
        };
        let named = self.tuning.registry()?.select(names)?;
        let model = self.model.as_ref().map(Model::load).transpose()?;
        Ok(model.map(AnyStrategy::from).into_iter().chain(named).collect())
    }
}

/// One series' forecasts. A strategy that could not be fitted has rows of empty cells.
fn rows(
    comparison: &Comparison<'_>,
    series: &Series,
    replays: &[Option<&Replay>],
) -> anyhow::Result<Vec<u8>> {
    let (name, mut formatted) = (inert(series.name()), Vec::new());
    for (strategy, replay) in comparison.names().iter().zip(replays) {
        let rows = match replay {
            Some(replay) => &replay.rows,
            None => &comparison.backtest().adopt(series, |_| None).rows,
        };
        let strategy = &[strategy][..usize::from(replays.len() > 1)];
        formatted.extend(CsvFile::format(rows.iter().map(|row| {
            let values = row.forecast.map(|Forecast { prediction: next, allocation, .. }| {
                [next.point, next.lower(), next.upper(), allocation].map(Some)
            });
            (&name, series.grid().time(row.index), values.unwrap_or_default(), strategy)
        }))?);
    }
    Ok(formatted)
}
