use std::slice;

use loadpred_auto::Recipe;
use loadpred_backtest::History;
use loadpred_core::{Result, Series, Target, Trace};

use super::{
    Failure, Warning, Workers,
    prepared::{Prepared, idle_device},
    workers::mean_length,
};
use crate::{AnyStrategy, Model, strategies::Method};

/// Turns a strategy into a [`Model`] of a trace.
///
/// `auto` adapts its near network to all the series, and the result serves any series, step, lead
/// and risk. Any other strategy fits each series by name, for one lead.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// What to learn from, so that the rest can test the model. `None` is everything.
    pub history: Option<History>,
    /// How `auto` adapts. Its device is that of the workers.
    pub recipe: Recipe,
}

/// The result of a [`Training`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// Warnings about the settings, and about series that could not be fitted.
    pub warnings: Vec<Warning>,
}

impl Default for Training {
    fn default() -> Self {
        Self { history: None, recipe: Recipe::adapting() }
    }
}

impl Training {
    /// Trains `strategy` for `target`.
    pub fn run(
        &self,
        strategy: &AnyStrategy,
        target: Target,
        trace: &Trace,
        workers: Workers<'_>,
    ) -> Result<Trained> {
        let earlier = self.history.map(|history| {
            let before = |series: &Series| Ok(series.before(history.end(trace, series)?));
            Trace::new(trace.series().iter().map(before).collect::<Result<_>>()?)
        });
        let earlier = earlier.transpose()?;
        let trace = earlier.as_ref().unwrap_or(trace);
        let mut warnings = Vec::from_iter(Warning::about_risk(target.risk()));

        let auto = strategy.as_builtin().filter(|it| it.name.method() == Some(Method::Auto));
        let (strategy, series) = if let Some(mut auto) = auto.cloned() {
            let recipe = Recipe { device: workers.device, ..self.recipe.clone() };
            auto.weights = recipe.train(slice::from_ref(trace), workers.following("adapting"))?;
            (auto.into(), &trace.series()[..1])
        } else {
            warnings.extend(idle_device([strategy], workers));
            (strategy.clone(), trace.series())
        };

        let prepared = Prepared::new(strategy, target, series, workers)?;
        let (mut predictors, mut failures) = (Vec::new(), Vec::new());
        let fit = |series| (series, prepared.fit_on(&Default::default(), target, series));
        workers.each(
            "fitting",
            series,
            mean_length(trace),
            fit,
            |(series, fitted)| -> Result<()> {
                match fitted {
                    Ok(predictor) => predictors.push((series.name().to_owned(), predictor)),
                    Err(error) => {
                        failures.push(Failure::of(series, prepared.strategy.name(), error)?);
                    }
                }
                Ok(())
            },
        )?;
        warnings.extend(Failure::into_warnings(failures, series.len())?);
        let model = Model::new(predictors, trace.grid().time(trace.indices().end - 1))?;
        Ok(Trained { model, warnings })
    }
}
