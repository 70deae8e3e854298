use std::path::PathBuf;

use loadpred::{
    AnyStrategy, Model, Persist, Policy, Series, Settings,
    backtest::{Backtest, Forecast, History, Replay},
    run::{Comparison, SettingsFile, Warning},
};

use super::{bills, standings::Standings};
use crate::{
    options::{BillOptions, JoiningOptions, Known, PolicyOptions, Question, Source, Tuning},
    output::{CsvFile, Format, check_destinations, inert, warn},
    report,
};

const HEADER: &str = "series,timestamp,point,lower,upper,allocation";

/// Replays history and ranks strategies
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  loadpred backtest cpu.csv --lead 1h --strategy all\n  \
    loadpred backtest cpu.csv --unit 500 --start-up 3m --price 0.08 --tune --report bill.html\n  \
    loadpred backtest cpu.csv --strategy auto --strategy hpa --equal-violations --report cpu.html")]
pub(crate) struct Arguments {
    /// A predictor (auto, dlstm, cloud-markov, seasonal, last), perhaps with +corrected, +padded or +raw,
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
    /// Also compares slack at equal violations, with each rule tuned to each series' history
    #[arg(long)]
    equal_violations: bool,
    /// With a start-up, adds each rule with the settings that cost least on each series' history
    #[arg(long)]
    tune: bool,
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
    /// The page's heading [default: the files' names, or the query]
    #[arg(long, requires = "report")]
    title: Option<String>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    bill: BillOptions,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    known: Known,
    #[command(flatten)]
    joining: JoiningOptions,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(mut self) -> anyhow::Result<()> {
        let file = self.tuning.file()?;
        let inputs = file.paths().chain(&self.known.events).chain(&self.model);
        check_destinations(&self.source, inputs, &[&self.output, &self.scores, &self.report])?;
        let given = self.question.terms().or(self.policy.terms()).or(self.bill.terms());
        let services = self.known.services(given, &file, &mut self.source)?;
        anyhow::ensure!(
            services.any(|terms| terms.start_up.is_some())
                || !self.tune && self.bill.terms() == Default::default(),
            "a bill needs --start-up: the time that a new replica takes to serve"
        );
        let strategies = self.strategies(&file)?;
        let trace = self.joining.joining().apply(self.source.read()?, &strategies)?;
        let target = services.common.applied_to(Settings::on(trace.grid())).target()?;
        let backtest = Backtest::new(&trace, target, self.history, Policy::default())?;
        let header =
            if strategies.len() > 1 { format!("{HEADER},strategy") } else { HEADER.into() };
        let comparison = Comparison::new(&trace, backtest, strategies, self.tuning.workers())?;
        let comparison = comparison.serving(services)?;

        let mut results = CsvFile::to(self.output.as_deref(), &header, |mut file| {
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

        if self.tune || self.equal_violations {
            comparison.tune_the_rules(&mut results)?;
        }
        if self.equal_violations {
            comparison.equal_violations(&mut results)?;
        }
        let standings = Standings { target, results, services: comparison.services() };
        if let Some(path) = &self.scores {
            standings.scores()?.deliver(Some(path), Format::Csv)?;
        }
        if let Some(path) = &self.report {
            let page = report::backtest(&self.source.title(), &standings, &comparison, &trace)?;
            page.titled(self.title.as_deref()).save(path)?;
        }
        let mut table = match standings.results.accounts[..] {
            [] => standings.table(self.format),
            _ => bills::ranking(&standings, self.format),
        };
        table.notes.extend(standings.some_settings());
        let saving = bills::Saving::of(&standings.results);
        table.notes.splice(..0, saving.map(|it| it.verdict(&comparison, &trace)));
        table.print(self.format)
    }

    fn strategies(&self, file: &SettingsFile) -> anyhow::Result<Vec<AnyStrategy>> {
        let names: Vec<&str> = match (&self.output, &self.model) {
            _ if !self.strategy.is_empty() => self.strategy.iter().map(String::as_str).collect(),
            (None, _) => vec!["auto", "rules"],
            (Some(_), None) => vec!["auto"],
            (Some(_), Some(_)) => Vec::new(),
        };
        let named = self.tuning.registry(file)?.select(names)?;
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
