use std::{fs, path::PathBuf, slice};

use loadpred::{
    AnyStrategy, Model, Persist, Settings, Span, StrategyName, TimeZone,
    run::{Failure, Forecasting, OnDamage, SettingsFile, StateFile},
};

use super::outlook::OutlookTable;
use crate::{
    options::{JoiningOptions, Known, PolicyOptions, Question, Source, Tuning, refusal},
    output::{Format, Stream, check_destinations, warn},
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
    /// A predictor (auto, dlstm, cloud-markov, seasonal, last), perhaps with +corrected, +padded or +raw,
    /// or a rule (hpa, vpa, percentile, n-sigma)
    #[arg(long, default_value_t)]
    strategy: StrategyName,
    /// A model that `loadpred train` saved, in place of a strategy
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strategy", "preset"])]
    model: Option<PathBuf>,
    /// Adds the load at each step this far ahead, with its band
    #[arg(long, value_name = "SPAN")]
    horizon: Option<Span>,
    /// Carries on from the last run with this file, and skips the readings that it has seen
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Starts afresh any series whose record in the --state is damaged, and names it
    #[arg(long, requires = "state")]
    skip_damaged: bool,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: Format,
    /// Writes the result to a file, as CSV unless the format or its name says JSON
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Writes a page with the result and its charts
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
        let (file, given) = (self.tuning.file()?, self.question.terms().or(self.policy.terms()));
        let inputs = file.paths().chain(&self.known.events).chain(&self.model);
        check_destinations(&self.source, inputs, &[&self.output, &self.report, &self.state])?;
        let services = self.known.services(given, &file, &mut self.source)?;
        let strategy = match &self.model {
            Some(path) => Model::load(path)?.into(),
            None => self.tuning.registry(&file)?.get(&self.strategy.to_string())?,
        };
        let state = self.open_state(&strategy, &file)?;
        self.source.step = self.source.step.or(state.as_ref().and_then(StateFile::step));
        let trace =
            self.joining.joining().apply(self.source.read()?, slice::from_ref(&strategy))?;
        let settings = Settings::on(trace.grid());
        let calendar = services.calendar.clone();
        let layout = OutlookTable {
            strategy: strategy.builtin_name().unwrap_or_default(),
            target: services.common.applied_to(settings.clone()).target()?,
            has_own_questions: services.has_own_questions(),
            has_units: services.any(|terms| terms.unit.is_some()),
        };
        let run = Forecasting::new(strategy, settings, self.tuning.workers());
        let run = run.serving(services).horizon(self.horizon);
        warn(&run.warnings(&trace)?);

        Stream::to(self.output.as_deref(), self.format, |stream| {
            // Paths are written as they come, since together they can be very large.
            let (is_streamed, mut kept) = (self.horizon.is_some(), report::Outlooks::default());
            let take = |outlook| -> anyhow::Result<()> {
                if is_streamed {
                    stream.write(&layout.with_path(&outlook))?;
                }
                if !is_streamed || self.report.is_some() {
                    kept.push(outlook);
                }
                Ok(())
            };
            warn(&match state {
                Some(state) => state.carry_on(&run, &trace, take)?,
                None => Failure::into_warnings(run.run(&trace, take)?, trace.series().len())?,
            });
            if let Some(path) = &self.report {
                let page = report::forecast(&self.source.title(), &layout, &kept.all, &calendar);
                page.titled(self.title.as_deref()).save(path)?;
            }
            stream.write(&layout.peaks(if is_streamed { &[] } else { &kept.all }))
        })
    }

    fn open_state(
        &self,
        strategy: &AnyStrategy,
        file: &SettingsFile,
    ) -> anyhow::Result<Option<StateFile>> {
        let Some(path) = &self.state else { return Ok(None) };
        let zone = self.source.timezone.clone().unwrap_or(TimeZone::UTC);
        let model = self.model.as_ref().map(fs::read).transpose()?.unwrap_or_default();
        let setup = self.tuning.setup(strategy, &zone, file).of_model(&model);
        let on_damage = if self.skip_damaged { OnDamage::Skip } else { OnDamage::Refuse };
        Ok(Some(StateFile::open(path, &setup, on_damage).map_err(refusal)?))
    }
}
