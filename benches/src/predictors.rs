use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use augurs_core::Predict;
use augurs_ets::model::{ErrorComponent, ModelType, SeasonalComponent, TrendComponent, Unfit};
use loadpred::{
    Builtin, Config, Forecaster, Predictor, Series, Strategy, Target, correct::CorrectionConfig,
    parts::Last,
};
use serde_json::Value;

use crate::timing::{Timing, best_ns, time};

const STEP: Duration = Duration::from_mins(5);
/// Simple smoothing has forgotten what is older. `peers/predictors.py` has the same window.
const ETS_WINDOW: usize = 64;

/// A whole trace's corrected bounds. The result is the last hundred.
pub(crate) fn correction(loads: Vec<f64>) -> Result<Vec<Timing>> {
    let (series, target) = (Series::regular("", STEP, loads)?, Target::peak(STEP, 1, 0.05)?);
    let run = || {
        let mut corrected =
            CorrectionConfig::default().corrected(Last::default(), target, &series)?;
        let step = |reading| {
            corrected.observe(reading);
            corrected.stages().map(|stages| stages.second)
        };
        let mut bounds: Vec<f64> = series.readings().filter_map(step).collect();
        Ok(bounds.split_off(bounds.len() - 100))
    };
    Ok(vec![time("ours", run)?])
}

/// The time of one more reading and its prediction. The history's loads come round again.
fn step(name: &'static str, mut predictor: impl Predictor, history: &Series) -> Result<Timing> {
    history.readings().for_each(|reading| predictor.observe(reading));
    let result = predictor.prediction().map(|next| next.point).into();
    let mut readings = (history.indices().end..).zip(history.loads().iter().cycle());
    let ns = best_ns(|| {
        let (index, &load) = readings.next().context("an empty history")?;
        predictor.observe(history.grid().reading(index, load));
        Ok(predictor.prediction())
    })?;
    Ok(Timing { name, ns, result })
}

pub(crate) fn auto(loads: Vec<f64>, lead: usize) -> Result<Vec<Timing>> {
    let history = Series::regular("", STEP, loads)?;
    let ours =
        step("ours", Builtin::default().fit(Target::peak(STEP, lead, 0.05)?, &history)?, &history)?;

    let mut forecaster = Forecaster::builder(STEP).lead(lead).fit(&Builtin::default(), &history)?;
    let mut readings = (history.loads().len() as u32..).zip(history.loads().iter().cycle());
    let live = best_ns(|| {
        Ok(readings
            .next()
            .map(|(n, &load)| forecaster.observe(SystemTime::UNIX_EPOCH + STEP * n, load))
            .transpose()?)
    })?;

    // It can't take a reading without a new fit, so it gets one model, no search for the model's
    // parameters, and a short window.
    let smoothing = ModelType {
        error: ErrorComponent::Additive,
        trend: TrendComponent::None,
        season: SeasonalComponent::None,
    };
    let ets = || Unfit::new(smoothing).nmse(1).max_iterations(0);
    let window = &history.loads()[history.loads().len().saturating_sub(ETS_WINDOW)..];
    let theirs =
        || Ok(ets().fit(window)?.predict(lead, 0.9)?.point.into_iter().fold(f64::MIN, f64::max));
    Ok(vec![
        ours,
        Timing { name: "Forecaster", ns: live, result: Value::Null },
        time("augurs ETS", theirs)?,
    ])
}

pub(crate) fn cloud_markov(loads: Vec<f64>, lead: usize) -> Result<Vec<Timing>> {
    let (history, target) = (Series::regular("", STEP, loads)?, Target::peak(STEP, lead, 0.05)?);
    let timed = |name, strategy: &str| {
        step(name, strategy.parse::<Builtin>()?.fit(target, &history)?, &history)
    };
    let config = Config::default();
    let dlstm = config.dlstm.behind(Some(config.denoiser.build::<f64>()?));
    Ok(vec![
        step("ours", config.cloud_markov.fit(target, &history)?, &history)?,
        step("dlstm", dlstm.fit(target, &history)?, &history)?,
        timed("ours calibrated", "cloud-markov")?,
        timed("dlstm calibrated", "dlstm")?,
    ])
}
