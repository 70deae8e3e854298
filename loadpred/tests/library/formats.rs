//! Files that earlier releases stored open whole, and give the decisions that they gave then.
//!
//! `stored/bounds.1.txt` was written by the release that stored the files. Each line has a name,
//! the bound as it was saved, and the bound after each of the next 24 readings.

use std::time::{Duration, SystemTime};

use loadpred::*;
use serde::{Deserialize, Serialize};

const HOUR: Duration = Duration::from_hours(1);
/// The text has six decimals, and another processor may round differently.
const ROUNDING: f64 = 1e-4;
/// `auto` works its memory out again from the facts, and takes up this release's weights.
const ANOTHER_AUTO: f64 = 0.03;

fn load(step: u32) -> f64 {
    f64::from(100 + step * step % 7 + step % 24)
}

fn history(steps: u32) -> Result<Series> {
    Series::regular("cpu", HOUR, (0..steps).map(load).collect())
}

fn path(name: &str) -> String {
    format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn bound<P>(forecaster: &Forecaster<P>) -> f64 {
    forecaster.last_decision().and_then(|it| it.prediction).map_or(f64::NAN, |it| it.upper())
}

/// The largest share by which the saved bound, and then any later one, differs from the release's.
fn drift<P: Predictor + Clone>(name: &str, forecaster: &mut Forecaster<P>, from: u32) -> [f64; 2] {
    let mut lines = include_str!("../stored/bounds.1.txt").lines().map(str::split_whitespace);
    let line = lines.find_map(|mut words| (words.next() == Some(name)).then_some(words));
    let mut then = line.into_iter().flatten().map(|word| word.parse::<f64>().expect("a number"));
    let mut apart = |now: f64| (now / then.next().expect("a bound") - 1.0).abs();
    let saved = apart(bound(forecaster));
    let later = (from..from + 24).map(|step| {
        let taken = forecaster.observe(SystemTime::UNIX_EPOCH + HOUR * step, load(step));
        assert_eq!(taken.ok(), Some(Taken::NewStep));
        apart(bound(forecaster))
    });
    [saved, later.max_by(f64::total_cmp).unwrap_or(f64::NAN)]
}

#[track_caller]
fn assert_within(drift: [f64; 2], limits: [f64; 2], name: &str) {
    assert!(drift[0] <= limits[0] && drift[1] <= limits[1], "{name}: {drift:?}");
}

#[test]
fn a_fleet_of_every_strategy_carries_on_as_it_did() -> Result<()> {
    let opened = Fleet::<String>::load(path("fleet.1"))?;
    // The same must hold once it has been saved again.
    for mut fleet in [Fleet::<String>::from_bytes(&opened.to_bytes()?)?, opened] {
        assert_eq!(fleet.iter().len(), 19);
        for (name, forecaster) in fleet.iter_mut() {
            assert_eq!(forecaster.predictor().name(), name);
            let later = if name.starts_with("auto") { YOUNG_AUTO } else { ROUNDING };
            assert_within(drift(name, forecaster, 100), [ROUNDING, later], name);
        }
    }
    let mut lone: Forecaster = Forecaster::load(path("forecaster.1"))?;
    assert_within(drift("forecaster", &mut lone, 100), [ROUNDING; 2], "forecaster");
    Ok(())
}

/// With only a hundred readings, the two releases' weights are further apart.
const YOUNG_AUTO: f64 = 0.08;

#[test]
fn each_kind_of_model_forecasts_as_it_did() -> Result<()> {
    for (name, steps, limit) in [
        ("model", 100, ROUNDING),
        ("markov-model", 100, ROUNDING),
        ("adapted-model", 1500, ANOTHER_AUTO),
    ] {
        let opened = Model::load(path(&format!("{name}.1")))?;
        for model in [Model::from_bytes(&opened.to_bytes()?)?, opened] {
            let mut forecaster = Forecaster::builder(HOUR).lead(3).fit(&model, &history(steps)?)?;
            assert_within(drift(name, &mut forecaster, steps), [limit; 2], name);
        }
    }
    Ok(())
}

#[derive(Clone, Serialize, Deserialize)]
struct Smoothed(Option<f64>);

impl Predictor for Smoothed {
    fn observe(&mut self, reading: Reading<'_>) {
        self.0 = Some(self.0.map_or(reading.load, |mean| 0.7 * mean + 0.3 * reading.load));
    }

    fn prediction(&self) -> Option<Prediction> {
        self.0.map(Prediction::point)
    }
}

/// A user's own saved type, which holds ours.
#[derive(Serialize, Deserialize)]
struct Scheduler {
    region: String,
    fleet: Fleet<u32, Calibrated<Smoothed>>,
    spare: Forecaster,
}

impl Persist for Scheduler {
    fn kind() -> String {
        "scheduler".into()
    }
}

#[test]
fn a_users_own_predictor_and_type_carry_on_as_they_did() -> Result<()> {
    let opened = Scheduler::load(path("scheduler.1"))?;
    for mut scheduler in [Scheduler::from_bytes(&opened.to_bytes()?)?, opened] {
        assert_eq!(scheduler.region, "north");
        assert_within(drift("own", scheduler.fleet.entry(7), 100), [ROUNDING; 2], "own");
        let of_auto = drift("mature-auto", &mut scheduler.spare, 1500);
        assert_within(of_auto, [ROUNDING, ANOTHER_AUTO], "auto");
    }
    Ok(())
}

/// It was saved after 27 days of minutes, when only its profiles knew of the weekly job.
#[test]
fn auto_of_format_1_still_covers_a_nightly_and_a_weekly_job() -> Result<()> {
    const DAY: u32 = 1440;
    let mut forecaster: Forecaster = Forecaster::load(path("jobs.1"))?;
    let mut bounds = Vec::new();
    for at in 27 * DAY + 600..29 * DAY {
        let nightly = if (120..140).contains(&(at % DAY)) { 900 } else { 0 };
        let weekly = if (900..960).contains(&(at % (7 * DAY))) { 2000 } else { 0 };
        let time = SystemTime::UNIX_EPOCH + Duration::from_mins(at.into());
        forecaster.observe(time, f64::from(1000 + (at % 1009).pow(2) % 23 + nightly + weekly))?;
        bounds.extend((at >= 28 * DAY).then(|| bound(&forecaster)));
    }
    for (at, wanted) in [(115, 1900.0..2300.0), (895, 3000.0..3600.0), (500, 1015.0..1060.0)] {
        assert!(wanted.contains(&bounds[at]), "{at}: {}", bounds[at]);
    }
    Ok(())
}

/// The settings with which the fleet of this format was fitted.
fn stored_settings() -> Config {
    let mut config = Config::default();
    let Config { dlstm, cloud_markov, .. } = &mut config;
    (dlstm.inputs, dlstm.training) = (nn::DlstmInputs::Scales, nn::Training::default());
    (dlstm.window, dlstm.layers, dlstm.hidden) = (12, 2, 16);
    (cloud_markov.widest, cloud_markov.overlap, cloud_markov.pooled_tail) = (0.08, 0.9, false);
    cloud_markov.basis = cloudmodel::Basis::Changes;
    config
}

/// A fleet of every strategy, as this format stored it at step 100.
fn every_strategy() -> Result<Fleet<String>> {
    let settings =
        Forecaster::builder(HOUR).lead(3).unit(2.0).hold(4).time_zone(time_zone("Europe/Berlin")?);
    let mut fleet = Fleet::new(settings.build()?)?;
    for strategy in Registry::new(stored_settings()).select(["all"])? {
        fleet.insert(strategy.name().into(), settings.fit(&strategy, &history(100)?)?);
    }
    fleet.entry("young".into()).backfill_series(&history(100)?.slice(80..100))?;
    Ok(fleet)
}

/// If this fails, a saved type has changed. Give a new field a default, or raise `auto`'s layout.
#[test]
fn a_fleet_of_format_2_carries_on_as_a_fresh_one_does() -> Result<()> {
    let (mut stored, mut fresh) = (Fleet::<String>::load(path("fleet.2"))?, every_strategy()?);
    assert_eq!(stored.iter().len(), 20);
    for ((name, stored), (_, fresh)) in stored.iter_mut().zip(fresh.iter_mut()) {
        for step in 100..124 {
            let time = SystemTime::UNIX_EPOCH + HOUR * step;
            stored.observe(time, load(step)).and(fresh.observe(time, load(step)))?;
            // `dlstm` is trained again here, and rounding grows in training.
            assert!((bound(stored) / bound(fresh) - 1.0).abs() < 0.01, "{name} at {step}");
        }
    }
    Ok(())
}

#[test]
#[ignore = "run it once for a new format, to store that format's file"]
fn store_the_current_format() -> Result<()> {
    every_strategy()?.save(path(&format!("fleet.{FORMAT_VERSION}")))
}
