//! The generators and the chain, on data whose truth is known.

use std::time::Duration;

use loadpred_cloudmodel::*;
use loadpred_core::{Horizon, Predictor, Result, Risk, Series, Strategy, Target};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const STEP: Duration = Duration::from_secs(60);
const MATRIX: [[f64; 3]; 3] = [[0.8, 0.15, 0.05], [0.3, 0.5, 0.2], [0.1, 0.3, 0.6]];
const CENTRES: [f64; 3] = [20.0, 50.0, 85.0];

fn series(loads: &[f64]) -> Series {
    Series::regular("", STEP, loads.to_vec()).expect("finite loads")
}

fn start(config: CloudMarkovConfig, horizon: Horizon, history: &Series) -> Result<CloudMarkov> {
    config.fit_and_observe(Target::new(STEP, horizon, Risk::default())?, history)
}

fn point(model: &CloudMarkov) -> f64 {
    model.prediction().expect("a prediction").point
}

/// The published method on levels, with clouds as wide as the states of [`chain`].
fn of_levels() -> CloudMarkovConfig {
    let (basis, centre) = (Basis::Levels, Centre::Mean);
    CloudMarkovConfig {
        basis,
        centre,
        widest: 0.25,
        overlap: 0.5,
        ..CloudMarkovConfig::published()
    }
}

/// It ends at the centre of the first state.
fn chain() -> Series {
    let (mut rng, mut state) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    let next = |_| {
        let draw: f64 = rng.random();
        state = usize::from(draw > MATRIX[state][0]) + usize::from(draw > 1.0 - MATRIX[state][2]);
        Cloud { ex: CENTRES[state], en: 2.0, he: 0.2, side: Side::Both }.forward(&mut rng).value
    };
    series(&(0..50_000).map(next).chain([CENTRES[0]]).collect::<Vec<_>>())
}

#[test]
fn the_backward_generator_recovers_a_cloud_from_a_million_drops() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for side in [Side::Both, Side::Above, Side::Below] {
        let cloud = Cloud { ex: 25.0, en: 3.0, he: 0.6, side };
        let drops: Vec<f64> = (0..1_000_000).map(|_| cloud.forward(&mut rng).value).collect();
        let found = Cloud::backward(&drops, side).unwrap();
        assert!(
            (found.ex - 25.0).abs() < 0.01
                && (found.en - 3.0).abs() < 0.01
                && (found.he - 0.6).abs() < 0.02,
            "{found:?}"
        );
    }
}

#[test]
fn membership_and_overlap_match_worked_examples() {
    let cloud = |ex, en| Cloud { ex, en, he: 0.0, side: Side::Both };
    assert_eq!(cloud(10.0, 2.0).membership(14.0), (-2.0_f64).exp());
    assert_eq!(Cloud { side: Side::Above, ..cloud(10.0, 2.0) }.membership(9.0), 0.0);
    // 4 to 16 and 13 to 19 share 3 of the shorter's 6.
    assert_eq!(cloud(10.0, 2.0).overlap(&cloud(16.0, 1.0)), 0.5);
    // Two values have a variance below En².
    assert_eq!(Cloud::backward(&[1.0, 3.0], Side::Both).unwrap().he, 0.0);
}

#[test]
fn fitting_recovers_the_states_and_the_matrix_of_a_chain() -> Result<()> {
    let model = start(of_levels(), Horizon::At(1), &chain())?;
    assert_eq!(model.clouds().len(), 3, "{model}");
    for (from, cloud) in model.clouds().iter().enumerate() {
        assert!((cloud.ex - CENTRES[from]).abs() < 0.1 && (cloud.en - 2.0).abs() < 0.1, "{model}");
        assert!(
            (0..3).all(|to| (model.chance(from, to) - MATRIX[from][to]).abs() < 0.015),
            "{model}"
        );
    }
    Ok(())
}

#[test]
fn a_published_cloud_is_of_changes_and_sits_at_their_peak() -> Result<()> {
    // A rise has a triangular density that peaks at 14, and a mean of 18.
    let (mut rng, mut load) = (Xoshiro256PlusPlus::seed_from_u64(0), 0.0);
    let rises = rand_distr::Triangular::new(10.0, 30.0, 14.0).unwrap();
    let next = |_| {
        load += rng.sample(rises);
        load
    };
    let history = series(&(0..20_000).map(next).collect::<Vec<_>>());
    let config = CloudMarkovConfig { widest: 1.0, overlap: 0.5, ..CloudMarkovConfig::published() };
    for (config, ex) in
        [(config, 14.0), (CloudMarkovConfig { centre: Centre::Mean, ..config }, 18.0)]
    {
        let model = start(config, Horizon::At(1), &history)?;
        assert!(model.clouds().last().is_some_and(|cloud| (cloud.ex - ex).abs() < 1.0), "{model}");
    }
    Ok(())
}

#[test]
fn two_steps_ahead_is_the_square_of_the_matrix_either_way() -> Result<()> {
    // The first row of the square is 0.69, 0.21 and 0.10.
    for (ahead, estimate) in [
        (Ahead::Powers, Estimator::Expectation),
        (Ahead::Counted, Estimator::Expectation),
        (Ahead::Powers, Estimator::Draw),
    ] {
        let config = CloudMarkovConfig { ahead, estimate, ..of_levels() };
        let got = point(&start(config, Horizon::At(2), &chain())?);
        assert!((got - 32.8).abs() < 0.6, "{ahead:?} {estimate:?}: {got}");
    }
    Ok(())
}

#[test]
fn a_metric_that_leads_makes_the_joint_model_better() -> Result<()> {
    let leader = chain();
    let follower = series(&[&[20.0], leader.loads()].concat());
    let error = |own: &Series, history: Series| -> Result<f64> {
        let mut model = CloudMarkovConfig::default()
            .fit(Target::peak(STEP, 1, 0.05)?, &history.before(30_000))?;
        let errors = history.readings().filter_map(|reading| {
            model.observe(reading);
            Some((point(&model) - own.get(reading.index + 1)?).abs())
        });
        Ok(errors.skip(30_000).sum())
    };
    let single = error(&leader, leader.clone())? + error(&follower, follower.clone())?;
    let joint = error(&leader, leader.joined(&[&follower])?)?
        + error(&follower, follower.joined(&[&leader])?)?;
    assert!(joint < 0.8 * single, "{joint} against {single}");
    Ok(())
}

#[test]
fn a_load_that_leaves_the_fitted_range_is_followed() -> Result<()> {
    let config = CloudMarkovConfig { basis: Basis::Levels, ..Default::default() };
    let ramp: Vec<f64> = (0..5000).map(f64::from).chain([900.0, 9000.0].repeat(20)).collect();
    let ramp = series(&ramp);
    let mut model = config.fit(Target::peak(STEP, 1, 0.05)?, &ramp.before(100))?;
    for reading in ramp.readings() {
        model.observe(reading);
        assert!(
            reading.index >= 5000 || (point(&model) - reading.load).abs() < 15.0,
            "{reading:?}"
        );
    }
    assert!((point(&model) - 900.0).abs() < 15.0, "{model}");
    Ok(())
}

#[test]
fn noise_is_counted_from_a_running_mean_and_a_walk_from_its_last_reading() -> Result<()> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let noise: Vec<f64> = (0..5000).map(|_| rng.random_range(-1.0..1.0)).collect();
    let walk = noise.iter().scan(0.0, |load, change| {
        *load += change;
        Some(*load)
    });
    for (loads, basis) in [(&noise, "distances from its mean"), (&walk.collect(), "changes")] {
        let model = start(CloudMarkovConfig::default(), Horizon::At(1), &series(loads))?;
        assert!(model.to_string().starts_with(&format!("Clouds of the load's {basis}")), "{model}");
    }
    Ok(())
}

#[test]
fn counts_forget_an_old_habit() -> Result<()> {
    let history =
        series(&[[1.0, 5.0, 9.0].repeat(1000), [1.0, 9.0, 5.0].repeat(100), vec![1.0]].concat());
    let next = |forget| {
        let config = CloudMarkovConfig {
            basis: Basis::Levels,
            forget,
            half_life: 50.into(),
            ..Default::default()
        };
        start(config, Horizon::At(1), &history).map(|model| point(&model).round())
    };
    assert_eq!([next(false)?, next(true)?], [5.0, 9.0]);
    Ok(())
}

#[test]
fn a_constant_history_is_one_state_and_a_dead_end_stays_put() -> Result<()> {
    for config in [CloudMarkovConfig::default(), of_levels()] {
        let constant = start(config, Horizon::Within(3), &series(&[42.0; 50]))?;
        assert_eq!(constant.clouds().len(), 1);
        assert!((point(&constant) - 42.0).abs() < 1e-9);

        let dead_end = series(&[&[42.0; 50][..], &[1e6]].concat());
        assert!((point(&start(config, Horizon::At(2), &dead_end)?) - 1e6).abs() < 1.0);
    }
    Ok(())
}

#[test]
fn too_many_metrics_are_refused_with_the_limit() -> Result<()> {
    let one = series(&[1.0; 50]);
    let refusal =
        start(CloudMarkovConfig::default(), Horizon::At(1), &one.joined(&[&one; 6])?).unwrap_err();
    assert_eq!(refusal.to_string(), "joint: there are 7 metrics, and the limit is 6");
    Ok(())
}
