//! Everything built in passes the checks that users run on their own implementations.

use std::time::Duration;

use loadpred::backtest::conformance;
use loadpred::{
    Builtin, Config, Predictor, Series, Strategy, StrategyName, Summable, Target,
    correct::{BurstPadding, Feature, FeatureConfig, RemedialPadding},
    wavelet::DenoiserConfig,
};

#[test]
fn every_strategy_conforms() {
    for name in StrategyName::all() {
        assert_eq!(conformance::strategy(&Builtin::new(name, Config::default())), Ok(()), "{name}");
    }
}

#[test]
fn a_raw_strategy_gives_its_predictors_own_point() -> loadpred::Result<()> {
    let (minute, config) = (Duration::from_mins(1), Config::published());
    let loads = (0..300).map(|step| f64::from(100 + step * step % 7)).collect();
    let (history, target) = (Series::regular("", minute, loads)?, Target::peak(minute, 1, 0.05)?);
    let own = config.cloud_markov.fit_and_observe(target, &history)?.prediction();
    for (name, is_own) in [("cloud-markov+raw", true), ("cloud-markov", false)] {
        let named =
            Builtin::new(name.parse()?, config.clone()).fit_and_observe(target, &history)?;
        assert_eq!(named.prediction() == own, is_own, "{name}");
    }
    Ok(())
}

#[test]
fn a_summable_strategy_conforms() {
    assert_eq!(conformance::strategy(&Summable(Builtin::default())), Ok(()));
}

#[test]
fn every_part_conforms() {
    assert_eq!(conformance::denoiser(&mut DenoiserConfig::default().build().unwrap()), Ok(()));
    assert_eq!(conformance::compensator(|_| BurstPadding::new(50)), Ok(()));
    assert_eq!(conformance::compensator(|_| RemedialPadding::new(12)), Ok(()));
    for feature in
        [Feature::Change, Feature::Volatility, Feature::AbsoluteError, Feature::ElasticDeviation]
    {
        assert_eq!(
            conformance::range_estimator(|target| FeatureConfig::from(feature).build(target)),
            Ok(())
        );
    }
}
