use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use augurs_core::{Fit, Predict};
use loadpred::{
    Builtin, Config, Fleet, Forecaster, Predictor, Series, Strategy, Target,
    correct::CorrectionConfig, parts::Last,
};
use serde_json::Value;

use crate::timing::{Timing, best_ns, time};

const STEP: Duration = Duration::from_mins(5);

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

    // It can't take a reading without a new fit.
    let ets = augurs_ets::AutoETS::non_seasonal();
    let theirs = || {
        Ok(ets.fit(history.loads())?.predict(lead, 0.9)?.point.into_iter().fold(f64::MIN, f64::max))
    };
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

/// The time for each series of a tick. Every hundredth key is checked against a separate
/// forecaster.
pub(crate) fn fleet(size: usize) -> Result<Vec<Timing>> {
    let settings = Forecaster::builder(STEP).lead(12).hold(12);
    let load =
        |key: usize, step: u32| (100 + key % 1000 + (key + step as usize).pow(2) % 17) as f64;
    let time = |step| SystemTime::UNIX_EPOCH + STEP * step;
    let (mut fleet, mut best, ticks) = (Fleet::new(settings.build()?)?, f64::INFINITY, 20);
    for step in 0..ticks {
        let start = Instant::now();
        fleet.tick(time(step), (0..size).map(|key| (key, load(key, step))));
        // The first ticks have no forecast to make.
        best = if step < ticks - 3 {
            best
        } else {
            best.min(start.elapsed().as_nanos() as f64 / size as f64)
        };
    }
    for (&key, member) in fleet.iter().step_by(100) {
        let mut alone = settings.build()?;
        (0..ticks).try_for_each(|step| alone.observe(time(step), load(key, step)).map(drop))?;
        ensure!(
            alone.last_decision() == member.last_decision(),
            "key {key} differs from a separate forecaster"
        );
    }
    Ok(vec![Timing { name: "ours", ns: best, result: Value::Null }])
}
