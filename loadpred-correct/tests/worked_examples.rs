//! Every compensator, feature, merge and rule, on numbers that can be checked on paper.

use std::time::Duration;

use loadpred_core::*;
use loadpred_correct::{rules::*, *};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const STEP: Duration = Duration::from_secs(60);
const LOADS: [f64; 6] = [50.0, 10.0, 20.0, 15.0, 30.0, 24.0];

fn series(loads: &[f64]) -> Series {
    Series::regular("", STEP, loads.to_vec()).expect("finite loads")
}

fn stages(config: &CorrectionConfig, history: &Series) -> Result<Stages> {
    let strategy = |target, history: &Series| config.corrected(Last::default(), target, history);
    Ok(strategy.fit_and_observe(Target::peak(STEP, 1, 0.05)?, history)?.stages().expect("a result"))
}

/// Five readings give four values, of which position ⌈0.6 × 5⌉ is the third smallest.
fn third_of_four(feature: Feature) -> FeatureConfig {
    FeatureConfig { window: 5.into(), confidence: 0.6, mean_window: 2.into(), ..feature.into() }
}

fn reach(ranges: &[FeatureConfig], merge: Merge, history: &Series) -> Result<f64> {
    let stages = stages(
        &CorrectionConfig { ranges: ranges.to_vec(), merge, ..Default::default() },
        history,
    )?;
    let range = stages.range.expect("a range");
    assert_close(stages.first - range.lower, range.upper - stages.first);
    Ok(range.upper - stages.first)
}

#[track_caller]
fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() < 1e-9, "{got} is not {expected}");
}

#[test]
fn each_compensator_matches_its_example() -> Result<()> {
    let compensation = |compensation, loads: &[f64]| {
        let config = CorrectionConfig {
            compensation,
            burst_window: 4.into(),
            remedial_window: 3.into(),
            ..Default::default()
        };
        stages(&config, &series(loads)).map(|stages| stages.compensation)
    };
    // The last three shortfalls are 0, 15 and 0, with weights 1, 2 and 3.
    assert_close(compensation(Compensation::Remedial, &LOADS)?, 5.0);
    // A window of four loses only its mean, leaving −7.25, −2.25, 1.75 and 7.75. Half are positive.
    assert_close(compensation(Compensation::Burst, &LOADS)?, 1.75 + 0.4 * 6.0);
    assert_close(compensation(Compensation::Burst, &[9.0, 9.0, 9.0, 1.0])?, 2.0);
    assert_close(compensation(Compensation::Larger, &LOADS)?, 5.0);
    Ok(())
}

#[test]
fn each_feature_matches_its_example() -> Result<()> {
    let reach = |feature| reach(&[third_of_four(feature)], Merge::Mean, &series(&LOADS));
    // The changes, which are also the last value's errors, are 10, 5, 15 and 6.
    assert_close(reach(Feature::Change)?, 10.0);
    assert_close(reach(Feature::AbsoluteError)?, 10.0);
    // As shares of the load before: 1, 0.25, 1 and 0.2.
    assert_close(reach(Feature::Volatility)?, 24.0);
    // As shares of the mean of two: 10/15, 5/17.5, 15/22.5 and 6/27.
    assert_close(reach(Feature::ElasticDeviation)?, 16.0);
    Ok(())
}

#[test]
fn a_second_series_is_rescaled_by_the_means() -> Result<()> {
    // Its last five have a mean of 198, ten times the load's, and change by 0, 20, 50 and 40.
    let joined = series(&LOADS).joined(&[&series(&[1.0, 190.0, 190.0, 170.0, 220.0, 220.0])])?;
    for feature in [Feature::Change, Feature::AbsoluteError] {
        let second = FeatureConfig { source: FeatureSource::Second, ..third_of_four(feature) };
        assert_close(reach(&[second], Merge::Mean, &joined)?, 2.0);
        assert!(reach(&[second], Merge::Mean, &series(&LOADS)).is_err());
    }
    Ok(())
}

#[test]
fn each_merge_matches_its_example() -> Result<()> {
    let ranges = [Feature::Change, Feature::Volatility].map(third_of_four);
    let reach = |merge| reach(&ranges, merge, &series(&LOADS));
    assert_close(reach(Merge::Extremes)?, 24.0);
    assert_close(reach(Merge::Mean)?, 17.0);
    assert_close(reach(Merge::Weights(vec![0.75, 0.25]))?, 13.5);
    Ok(())
}

struct Fixed(f64);

impl RangeEstimator for Fixed {
    fn observe(&mut self, _: Reading<'_>, _: Option<Outcome>) {}

    fn range(&self, of: &Prediction) -> Option<Range> {
        Some(Range::around(of.point, self.0))
    }
}

#[test]
fn an_online_step_moves_weight_to_the_wider_range_after_a_violation() -> Result<()> {
    let mut merged = Merged::online(vec![Fixed(1.0), Fixed(3.0)], 0.9, 0.5)?;
    let outcome = Outcome { predicted: Prediction::point(0.0), actual: 2.5, saturated: false };
    merged.observe(series(&[2.5]).readings().next().unwrap(), Some(outcome));
    // The weights are multiplied by e^∓(0.5 × 0.9).
    assert_close(merged.weights().unwrap()[1], 1.0 / (1.0 + (-0.9_f64).exp()));
    Ok(())
}

#[test]
fn a_corrected_result_is_in_the_range_and_is_the_sum_when_that_was() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..20_000 {
        let [first, compensation, lower, width] =
            [(); 4].map(|()| f64::from(rng.random_range(0..20)));
        let inside = lower..=lower + width;
        for rule in [CorrectionRule::Compensation, CorrectionRule::Clamp] {
            let second = rule.apply(first, compensation, Range { lower, upper: lower + width });
            if inside.contains(&(first + compensation)) {
                assert_eq!(second, first + compensation);
            } else if rule == CorrectionRule::Compensation && first > lower + width {
                assert_eq!(second, first);
            } else {
                assert_eq!(
                    second,
                    if first + compensation < lower { lower } else { lower + width }
                );
            }
        }
    }
}

#[test]
fn zero_loads_never_divide() -> Result<()> {
    let mut merges = vec![Merge::Extremes, Merge::Mean, Merge::Online];
    if cfg!(feature = "merge-weights") {
        merges.extend([Merge::LeastSquares, Merge::LinearProgramme]);
    }
    for merge in merges {
        let config = CorrectionConfig { merge, ..Default::default() };
        assert_eq!(stages(&config, &series(&[0.0; 50]))?.second, 0.0);
        assert!(
            stages(&config, &series(&[0.0, 0.0, 4.0, 0.0, 0.0, 3.0].repeat(9)))?.second.is_finite()
        );
    }
    Ok(())
}

#[test]
fn bad_settings_are_refused_by_name() {
    let refused = |config: CorrectionConfig| match stages(&config, &series(&LOADS)) {
        Err(Error::Setting { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    let range = |range| CorrectionConfig { ranges: vec![range], ..Default::default() };
    assert_eq!(refused(range(FeatureConfig { window: 0.into(), ..Default::default() })), "window");
    assert_eq!(
        refused(range(FeatureConfig { confidence: 0.0, ..Default::default() })),
        "confidence"
    );
    assert_eq!(
        refused(CorrectionConfig { burst_window: 0.into(), ..Default::default() }),
        "burst_window"
    );
    let merge = Merge::Weights(vec![2.0, -1.0, 0.0, 0.0]);
    assert_eq!(refused(CorrectionConfig { merge, ..Default::default() }), "weights");
}

fn wish(rule: &impl Strategy, loads: &[f64]) -> Result<f64> {
    let predictor = rule.fit_and_observe(Target::peak(STEP, 1, 0.05)?, &series(loads))?;
    Ok(predictor.prediction().expect("a wish").upper())
}

#[test]
fn hpa_ignores_a_tenth_and_scales_down_after_five_minutes() -> Result<()> {
    let wish = |loads: &[f64]| wish(&HpaConfig::default(), loads);
    assert_eq!(wish(&[80.0, 87.0])?, 100.0);
    assert_eq!(wish(&[80.0, 96.0])?, 120.0);
    assert_eq!(wish(&[80.0, 40.0, 8.0, 8.0, 8.0, 8.0])?, 100.0);
    assert_eq!(wish(&[80.0, 40.0, 8.0, 8.0, 8.0, 8.0, 8.0])?, 50.0);
    Ok(())
}

#[test]
fn vpa_adds_its_margin_to_a_bucket_end_and_forgets_by_halves() -> Result<()> {
    // 100 is between 1.05^94 and 1.05^95, and 10 is between 1.05^47 and 1.05^48.
    let after_a_fall =
        |minutes| wish(&VpaConfig::default(), &[vec![100.0; 60_000], vec![10.0; minutes]].concat());
    // The old load's share falls to a tenth after log₂10 = 3.32 days.
    assert_close(after_a_fall(4770)?, 1.15 * 1.05_f64.powi(95));
    assert_close(after_a_fall(4800)?, 1.15 * 1.05_f64.powi(48));
    assert_eq!(wish(&VpaConfig::default(), &[0.0; 9])?, 0.0);
    Ok(())
}

#[test]
fn the_window_rules_match_their_examples() -> Result<()> {
    assert_close(
        wish(&PercentileConfig { percentile: 95.0, window: 5.into() }, &LOADS)?,
        24.0 + 0.8 * 6.0,
    );
    assert_close(wish(&NSigmaConfig { sigmas: 5.0, window: 2.into() }, &LOADS)?, 27.0 + 5.0 * 3.0);
    Ok(())
}

#[test]
fn the_rules_for_memory_cover_a_short_daily_peak_and_those_for_cpu_do_not() -> Result<()> {
    let hour = std::time::Duration::from_hours(1);
    let loads = (0..240).map(|step| if step % 24 == 5 { 200.0 } else { 100.0 }).collect();
    let (series, target) = (Series::regular("", hour, loads)?, Target::peak(hour, 1, 0.01)?);
    let wish = |rule: &mut dyn Predictor| {
        series.readings().for_each(|reading| rule.observe(reading));
        rule.prediction().map(|wish| wish.point.round())
    };
    // The buckets of 100 and 200 end at 1.05^95 and 1.05^109.
    let vpa = rules::VpaConfig::default().fit(target, &series)?;
    assert_eq!(wish(&mut vpa.clone()), Some(118.0));
    assert_eq!(wish(&mut vpa.for_memory(hour)), Some(235.0));
    let krr = rules::PercentileConfig::default().fit(target, &series)?;
    assert_eq!(wish(&mut krr.clone()), Some(100.0));
    assert_eq!(wish(&mut krr.for_memory(rules::Percentile::MEMORY_MARGIN)?), Some(230.0));
    Ok(())
}

#[test]
fn hpa_measures_its_tolerance_from_whole_replicas() -> Result<()> {
    let minute = std::time::Duration::from_mins(1);
    let series = Series::regular("", minute, vec![105.0, 98.0])?;
    let config = rules::HpaConfig { utilisation: 1.0, tolerance: 0.1, stabilisation: 0.into() };
    let mut hpa = config.fit(Target::peak(minute, 1, 0.01)?, &series)?.in_units_of(Some(100.0));
    let wish = |reading| {
        hpa.observe(reading);
        hpa.prediction().map(|wish| wish.point)
    };
    assert_eq!(series.readings().map(wish).collect::<Vec<_>>(), [Some(200.0), Some(100.0)]);
    Ok(())
}
