//! The default strategy on kinds of series that forecasters often fail on, at several steps and
//! sizes.

use std::time::Duration;

use loadpred::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A level of 1,000 with noise of 10, plus a shape.
fn noisy(steps: usize, shape: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(steps as u64);
    (0..steps)
        .map(|step| 1000.0 + shape(step) + 10.0 * rng.sample::<f64, _>(rand_distr::StandardNormal))
        .collect()
}

fn bounds(series: &Series, lead: usize, risk: f64) -> Result<Vec<f64>> {
    let mut predictor =
        Builtin::default().fit(Target::peak(series.grid().step(), lead, risk)?, series)?;
    let mut bounds = vec![f64::NAN; series.loads().len()];
    for reading in series.readings() {
        predictor.observe(reading);
        bounds[reading.index as usize] =
            predictor.prediction().map_or(f64::NAN, |next| next.upper());
    }
    Ok(bounds)
}

fn regular(seconds: usize, loads: Vec<f64>) -> Result<Series> {
    Series::regular("", Duration::from_secs(seconds as u64), loads)
}

#[track_caller]
fn assert_between(values: &[f64], low: f64, high: f64, case: impl std::fmt::Debug) {
    let odd = values.iter().find(|value| !(low..=high).contains(value));
    assert!(odd.is_none(), "{case:?}: {odd:?} is not between {low} and {high}");
}

#[test]
fn a_job_on_any_schedule_is_covered_before_it_starts_and_not_between() -> Result<()> {
    // The step in seconds; the period, the job's length and the lead in steps; the job's size.
    for case @ (step, period, length, lead, size) in [
        (1, 45, 3, 5, 500.0),
        (15, 5760, 40, 20, 3000.0),
        (60, 97, 2, 1, 800.0),
        (60, 1440, 15, 30, 10_000.0),
        (300, 48, 1, 6, 400.0),
        (300, 2016, 12, 12, 2000.0),
        (900, 96, 1, 4, 1000.0),
        (3600, 168, 3, 2, 700.0),
        (86_400, 7, 1, 1, 300.0),
    ] {
        let periods = (600 / period).max(7);
        let job = |at: usize| {
            if (period / 3..period / 3 + length).contains(&(at % period)) { size } else { 0.0 }
        };
        let bounds = bounds(&regular(step, noisy((periods + 1) * period, job))?, lead, 0.05)?;
        let start = periods * period + period / 3;
        assert_between(
            &[bounds[start - lead.div_ceil(2)]],
            1000.0 + 0.95 * size,
            1000.0 + 1.4 * size,
            case,
        );
        assert_between(&[bounds[start + period / 2]], 1000.0, 1050.0 + 0.05 * size, case);
    }
    Ok(())
}

#[test]
fn monday_is_expected_and_saturday_is_not() -> Result<()> {
    for step in [60, 300, 900, 3600] {
        let hour = 3600 / step;
        let office = |at: usize| {
            if at / hour / 24 % 7 < 5 && (8..18).contains(&(at / hour % 24)) { 2000.0 } else { 0.0 }
        };
        let bounds = bounds(&regular(step, noisy(36 * 24 * hour, office))?, hour, 0.05)?;
        let before_opening = |day: usize| bounds[(day * 24 + 8) * hour - hour.div_ceil(2)];
        assert_between(&[before_opening(35)], 2900.0, 3800.0, step);
        assert_between(&[before_opening(33)], 1000.0, 1500.0, step);
    }
    Ok(())
}

#[test]
fn a_daily_job_follows_the_clocks_back_and_through_a_gap() -> Result<()> {
    // New York's clocks go back on 1 November, the eleventh day.
    let grid = Grid::new(
        "2026-10-22T00:00:00Z".parse().unwrap(),
        Duration::from_mins(10),
        time_zone("America/New_York")?,
    )?;
    let runs = |at: usize| grid.reading(at as i64, 0.0).local_seconds % 86_400 / 1200 == 30;
    let load = |at: usize| {
        if (1000..1060).contains(&at) { f64::NAN } else { f64::from(runs(at)) * 3000.0 }
    };
    let bounds = bounds(&Series::new("", grid.clone(), 0, noisy(14 * 144, load))?, 3, 0.05)?;
    let before: Vec<_> =
        (1100..14 * 144).filter(|&at| runs(at) && !runs(at - 1)).map(|at| bounds[at - 2]).collect();
    assert_between(&before, 3850.0, 5200.0, "daily");
    Ok(())
}

#[test]
fn jumps_are_followed_and_wild_readings_are_forgotten() -> Result<()> {
    for step in [10, 300, 3600] {
        let after = |shape: &dyn Fn(usize) -> f64, steps: usize| {
            bounds(&regular(step, noisy(2500, shape))?, 1, 0.05)
                .map(|all| all[1500 + steps..].to_vec())
        };
        assert_between(&after(&|at| if at < 1500 { 0.0 } else { 1e7 }, 4)?, 1e7, 2e7, ("up", step));
        assert_between(
            &after(&|at| if at < 1500 { 4000.0 } else { 0.0 }, 72)?,
            980.0,
            1250.0,
            ("down", step),
        );
        assert_between(
            &after(&|at| if at == 1500 { 4.3e9 } else { 0.0 }, 72)?,
            980.0,
            1250.0,
            ("wrapped", step),
        );
    }
    Ok(())
}

#[test]
fn on_average_the_bound_rises_with_the_lead_and_as_the_risk_shrinks() -> Result<()> {
    let series = regular(300, noisy(4000, |at| 100.0 * (at as f64 / 45.0).sin()))?;
    let mean =
        |lead, risk| bounds(&series, lead, risk).map(|bounds| bounds[500..].iter().sum::<f64>());
    let by_lead = [1, 3, 12, 72, 288].map(|lead| mean(lead, 0.05).unwrap());
    let by_risk = [0.5, 0.1, 0.01, 0.001].map(|risk| mean(6, risk).unwrap());
    assert!(by_lead.is_sorted() && by_risk.is_sorted(), "{by_lead:?} {by_risk:?}");
    Ok(())
}

#[test]
fn the_path_follows_the_day_ahead() -> Result<()> {
    let daily = |at: usize| 400.0 * (at as f64 * std::f64::consts::TAU / 96.0).sin();
    let path = Builtin::default().path(&regular(900, noisy(960, daily))?, 96, Risk::new(0.05)?)?;
    for (at, next) in (960..).zip(path.into_iter().map(Option::unwrap)) {
        assert_between(
            &[next.lower(), next.point, next.upper()],
            900.0 + daily(at),
            1100.0 + daily(at),
            at,
        );
    }
    Ok(())
}
