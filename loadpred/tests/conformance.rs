//! Everything built in passes the checks that users run on their own implementations.

use loadpred::backtest::conformance;
use loadpred::{
    Builtin, Config, StrategyName, Summable,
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
