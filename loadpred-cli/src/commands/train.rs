use std::{io::Write, path::PathBuf, slice};

use loadpred::{AnyPredictor, Persist, StrategyName, backtest::History, run::Training};

use crate::{
    options::{JoiningOptions, Question, Source, Tuning},
    output::{check_destinations, printable, warn},
};

/// Fits a strategy and saves it, for --model
///
/// `auto` adapts its network to all the series, and the result serves any series, step, lead
/// and risk. Other strategies fit each series by name, for one lead.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  loadpred train fleet.csv --output fleet.model")]
pub(crate) struct Arguments {
    /// A predictor (auto, dlstm, cloud-markov), perhaps with +corrected or +padded
    #[arg(long, default_value_t)]
    strategy: StrategyName,
    /// Where to save the model
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// What to learn from, so that the rest can test the model: a share, a time, or a duration from
    /// each series' start [default: everything]
    #[arg(long)]
    history: Option<History>,
    /// The examples that `auto` learns from, at least 409600
    #[arg(long, value_name = "N", default_value_t = Training::default().recipe.examples)]
    examples: usize,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    joining: JoiningOptions,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let file = self.tuning.file()?;
        check_destinations(&self.source, file.paths(), &[&Some(self.output.clone())])?;
        let strategy = self.tuning.registry(&file)?.get(&self.strategy.to_string())?;
        let trace =
            self.joining.joining().apply(self.source.read()?, slice::from_ref(&strategy))?;
        let mut training = Training::default();
        training.history = self.history;
        training.recipe.examples = self.examples;
        training.recipe.seed = self.tuning.seed.unwrap_or(0);

        let target =
            self.question.terms().applied_to(loadpred::Settings::on(trace.grid())).target()?;
        let trained = training.run(&strategy, target, &trace, self.tuning.workers())?;
        warn(&trained.warnings);
        trained.model.save(&self.output)?;
        eprintln!("saved {}; use it with --model", self.output.display());
        let described = |(series, predictor): (&str, &AnyPredictor)| {
            Some(format!("{}\n{}\n", printable(series), predictor.cloud_markov()?))
        };
        let printed: String = trained.model.predictors().filter_map(described).collect();
        Ok(std::io::stdout().write_all(printed.as_bytes())?)
    }
}
