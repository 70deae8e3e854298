//! A start from a long history, most of which is skimmed.

use std::time::{Duration, SystemTime};

use loadpred::*;

const STEP: Duration = Duration::from_mins(1);
const DAY: u32 = 1440;

fn at(step: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + STEP * step
}

fn noise(step: u32) -> f64 {
    f64::from(step.wrapping_mul(step).wrapping_mul(2_654_435_761) >> 27)
}

fn with_jobs(step: u32) -> f64 {
    let nightly = if (120..140).contains(&(step % DAY)) { 900.0 } else { 0.0 };
    let weekly = if (900..960).contains(&(step % (7 * DAY))) { 2000.0 } else { 0.0 };
    1000.0 + noise(step) + nightly + weekly
}

fn backfilled(settings: &Settings, steps: u32, load: fn(u32) -> f64) -> Result<Forecaster> {
    let mut forecaster = settings.build()?;
    let taken = forecaster.backfill((0..steps).map(|step| (at(step), load(step))))?;
    assert_eq!(taken, steps as usize);
    Ok(forecaster)
}

/// The allocation after each of these steps.
fn follow(
    forecaster: &mut Forecaster,
    steps: std::ops::Range<u32>,
    load: fn(u32) -> f64,
) -> Result<Vec<f64>> {
    let allocation = |step| {
        forecaster.observe(at(step), load(step))?;
        Ok(forecaster.last_decision().map_or(f64::NAN, |it| it.allocation))
    };
    steps.map(allocation).collect()
}

#[test]
fn the_next_day_costs_what_it_does_after_a_full_replay_and_rare_jobs_are_covered() -> Result<()> {
    let (settings, start) = (Forecaster::builder(STEP).lead(10).risk(0.05), 28 * DAY);
    let mut replayed = settings.build()?;
    follow(&mut replayed, 0..start, with_jobs)?;
    let quick =
        follow(&mut backfilled(&settings, start, with_jobs)?, start..start + DAY, with_jobs)?;
    let full = follow(&mut replayed, start..start + DAY, with_jobs)?;

    let cost = |bounds: &[f64]| -> f64 {
        let peak = |step: u32| (step + 1..=step + 10).map(with_jobs).fold(0.0, f64::max);
        let shortfalls = (start..).zip(bounds).map(|(step, bound)| peak(step) - bound);
        shortfalls.map(|short| (0.95 * short).max(-0.05 * short)).sum()
    };
    assert!(cost(&quick) < 1.02 * cost(&full), "{} and {}", cost(&quick), cost(&full));
    for (step, wanted) in [(115, 1900.0..2300.0), (895, 3000.0..3600.0), (500, 1020.0..1060.0)] {
        assert!(wanted.contains(&quick[step]), "{step}: {}", quick[step]);
    }
    Ok(())
}

#[test]
fn a_history_of_2048_steps_gives_the_bits_of_a_full_replay() -> Result<()> {
    let settings = Forecaster::builder(STEP).start_up(3).unit(10.0);
    let mut replayed = settings.build()?;
    follow(&mut replayed, 0..2048, with_jobs)?;
    assert_eq!(backfilled(&settings, 2048, with_jobs)?.to_bytes()?, replayed.to_bytes()?);
    Ok(())
}

#[cfg(feature = "backtest")]
#[test]
fn a_backtest_scores_what_a_backfill_of_its_history_goes_on_to_decide() -> Result<()> {
    let series = Series::regular("", STEP, (0..10_000).map(with_jobs).collect())?;
    let settings = Forecaster::builder(STEP).lead(10);
    let (trace, policy) = (Trace::new(vec![series.clone()])?, Policy::default());
    let backtest = backtest::Backtest::new(&trace, settings.target()?, Default::default(), policy)?;
    let rows = backtest.replay(&Builtin::default(), &series)?.rows;

    let first = rows[0].index as u32;
    let live = follow(&mut backfilled(&settings, first, with_jobs)?, first..10_000, with_jobs)?;
    let apart = rows.iter().zip(live).map(|(row, live)| (row.ordered / live - 1.0).abs());
    let mean = apart.sum::<f64>() / rows.len() as f64;
    assert!(mean < 1e-3, "{mean}");
    Ok(())
}

/// Skimmed steps have no bound, and the highest load stands in for one.
#[test]
fn a_long_hold_keeps_no_allocation_from_the_skimmed_steps() -> Result<()> {
    let settings = Forecaster::builder(STEP).hold(4000);
    let once_busy = |step| noise(step) + if step < 500 { 5000.0 } else { 1000.0 };
    let decision = backfilled(&settings, 9000, once_busy)?.last_decision();
    assert!(decision.is_some_and(|it| it.allocation < 1200.0), "{decision:?}");
    Ok(())
}

#[test]
fn a_service_that_last_worked_among_the_skimmed_steps_is_at_zero() -> Result<()> {
    let retired = |step| if step < 3 * DAY { 1000.0 + noise(step) } else { 0.0 };
    let forecaster = backfilled(&Forecaster::builder(STEP).lead(5).unit(100.0), 17 * DAY, retired)?;
    assert_eq!(forecaster.last_decision().map(|it| it.units), Some(0));
    Ok(())
}

#[test]
fn a_bad_reading_ends_a_long_history_with_a_forecast_from_those_before_it() -> Result<()> {
    let settings = Forecaster::builder(STEP).lead(5);
    let load = |step| if step == 5000 { f64::NAN } else { with_jobs(step) };
    let mut forecaster = settings.build()?;
    assert!(forecaster.backfill((0..20_000).map(|step| (at(step), load(step)))).is_err());
    assert_eq!(forecaster.last_decision(), backfilled(&settings, 5000, load)?.last_decision());
    Ok(())
}
