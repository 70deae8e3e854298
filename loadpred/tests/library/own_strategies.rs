//! A third party's predictor beside the built-in ones: by name, in a fleet, in a run and in a file.

use std::time::{Duration, SystemTime};

use loadpred::{
    backtest::{Backtest, History},
    run::{Comparison, Failure, Forecasting, Observer, Training, Warning, Workers},
    *,
};
use serde::{Deserialize, Serialize};

const STEP: Duration = Duration::from_mins(5);

/// The last load plus the history's mean rise.
#[derive(Clone, Serialize, Deserialize)]
struct Drifting {
    rise: f64,
    last: Option<f64>,
}

impl Predictor for Drifting {
    fn observe(&mut self, reading: Reading<'_>) {
        self.last = Some(reading.load);
    }

    fn prediction(&self) -> Option<Prediction> {
        self.last.map(|last| Prediction::point(last + self.rise))
    }
}

impl Persist for Drifting {
    fn kind() -> String {
        "drifting".into()
    }
}

fn drifting(_: Target, history: &Series) -> Result<Drifting> {
    match history.loads() {
        [first, _, .., last] => {
            Ok(Drifting { rise: (last - first) / history.count() as f64, last: None })
        }
        few => Err(Error::TooShort { needed: 3, found: few.len() }),
    }
}

fn registry() -> Result<Registry> {
    let mut registry = Registry::default();
    registry.register("drift", Calibrate(drifting)).map(|()| registry)
}

fn trace() -> Result<Trace> {
    let rising = (0..600).map(|step| f64::from(20 * step + step * step % 7)).collect();
    Trace::new(vec![
        Series::regular("disk", STEP, rising)?,
        Series::regular("new", STEP, vec![1.0])?,
    ])
}

#[test]
fn it_is_found_by_name_and_cannot_take_anothers() -> Result<()> {
    let mut registry = registry()?;
    let chosen = registry.select(["Drift", "rules", "hpa", "drift"])?;
    let names: Vec<_> = chosen.iter().map(AnyStrategy::name).collect();
    assert_eq!(names, ["drift", "hpa", "vpa", "percentile", "n-sigma"]);
    assert!(registry.get("drfit").unwrap_err().to_string().ends_with("the others are drift"));
    for taken in ["DRIFT", "auto", "all"] {
        assert!(registry.register(taken, drifting).is_err());
    }
    Ok(())
}

#[test]
fn a_mixed_fleet_is_saved_and_needs_the_registry_to_open() -> Result<()> {
    let (registry, trace, settings) = (registry()?, trace()?, Forecaster::builder(STEP));
    let mut fleet = Fleet::new(settings.build()?)?;
    for name in ["drift", "auto", "hpa"] {
        fleet.insert(name.to_owned(), settings.fit(&registry.get(name)?, &trace.series()[0])?);
    }
    let bytes = fleet.to_bytes()?;
    let refusal = Fleet::<String>::from_bytes(&bytes).unwrap_err().to_string();
    assert!(refusal.contains("\"drift\"") && refusal.contains("Registry::open"), "{refusal}");

    let mut restored = registry.open(|| Fleet::<String>::from_bytes(&bytes))?;
    let tick = |fleet: &mut Fleet<String>| {
        let loads = ["drift", "auto", "hpa"].map(|name| (name.to_owned(), 12_001.0));
        let results = fleet.tick(SystemTime::UNIX_EPOCH + STEP * 600, loads);
        results.into_iter().map(|(_, decision)| decision).collect::<Result<Vec<_>>>()
    };
    assert_eq!(tick(&mut restored)?, tick(&mut fleet)?);
    let own =
        restored.get("drift").and_then(|it| it.predictor().downcast_ref::<Calibrated<Drifting>>());
    assert_eq!(own.map(|own| own.inner().rise.round()), Some(20.0));
    Ok(())
}

#[test]
fn one_that_cannot_be_saved_says_so() -> Result<()> {
    let forecaster = Forecaster::builder(STEP)
        .fit(&AnyStrategy::unsaved("mine", drifting), &trace()?.series()[0])?;
    assert!(
        forecaster.to_bytes().unwrap_err().to_string().contains("\"mine\" was boxed as unsaved")
    );
    Ok(())
}

#[test]
fn it_is_ranked_swept_and_trained_like_a_built_in_one() -> Result<()> {
    let (trace, target) = (trace()?, Target::peak(STEP, 1, 0.05)?);
    let strategies = registry()?.select(["hpa", "drift"])?;
    let trained = Training::default().run(&strategies[1], target, &trace, Workers::default())?;
    assert!(
        matches!(&trained.warnings[..], [Warning::NotFitted(Failure { series, .. })] if series == "new")
    );

    let backtest = Backtest::new(&trace, target, History::default(), Policy::default())?;
    let contenders = strategies.into_iter().chain([trained.model.into()]);
    let comparison = Comparison::new(&trace, backtest, contenders, Workers::parallel())?;
    let mut results = comparison.run(0)?;
    assert_eq!(results.names, ["hpa", "drift", "trained drift"]);
    assert_eq!(results.ranking.standings[2].strategy, 0);
    assert!(results.warnings.contains(&Warning::ModelSawTheTest(trace.grid().time(599))));
    comparison.equal_violations(&mut results)?;
    let slack: Vec<_> = results.sweeps.into_iter().flatten().flat_map(|it| it.slack).collect();
    assert!(slack.len() == 3 && slack[0] < 0.001 && slack[2] > 0.01, "{slack:?}");
    Ok(())
}

#[test]
fn an_observer_stops_a_run_and_the_fleet_keeps_its_members() -> Result<()> {
    struct Impatient;

    impl Observer for Impatient {
        fn should_stop(&self) -> bool {
            true
        }
    }

    let (trace, settings) = (trace()?, Forecaster::builder(STEP));
    let mut fleet = Fleet::new(settings.build()?)?;
    let mut catch_up = |workers| {
        let run = Forecasting::new(registry()?.get("drift")?, settings.clone(), workers);
        run.catch_up(&mut fleet, &trace, |_| Ok::<(), Error>(()))
    };
    assert_eq!(catch_up(Workers::default())?.len(), 1);
    assert!(matches!(catch_up(Workers::default().observed_by(&Impatient)), Err(Error::Stopped)));
    assert_eq!(fleet.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["disk"]);
    Ok(())
}
