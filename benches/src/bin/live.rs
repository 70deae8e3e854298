//! Times a start from a history and a fleet's tick. It uses only what the release has too, so
//! `benches/compare` builds it against both.
//!
//! ```text
//! live backfill STEPS LEAD
//! live tick SERIES STEPS
//! ```
//!
//! It prints the nanoseconds and a bound, by which the two builds are checked to agree.

use std::{
    env,
    f64::consts::TAU,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, bail, ensure};
use loadpred::{Fleet, Forecaster};

const MINUTE: Duration = Duration::from_mins(1);
const TIMED_RUNS: u32 = 3;

fn time(step: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + MINUTE * step
}

/// A daily wave with noise.
fn load(key: u32, step: u32) -> f64 {
    let hash = (u64::from(key) << 32 | u64::from(step)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let noise = ((hash ^ hash >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 56) as f64;
    1000.0 + 400.0 * (TAU * f64::from(step) / 1440.0).sin() + noise / 2.0
}

fn bound(forecaster: &Forecaster) -> Result<f64> {
    Ok(forecaster.last_decision().context("there is no decision")?.allocation)
}

fn backfill(steps: u32, lead: usize) -> Result<(Duration, f64)> {
    let history: Vec<_> = (0..steps).map(|step| (time(step), load(0, step))).collect();
    let mut best = (Duration::MAX, f64::NAN);
    for _ in 0..TIMED_RUNS {
        let (start, mut forecaster) =
            (Instant::now(), Forecaster::builder(MINUTE).lead(lead).build()?);
        forecaster.backfill(history.iter().copied())?;
        best = (best.0.min(start.elapsed()), bound(&forecaster)?);
    }
    Ok(best)
}

/// The time for each series. They have the same history, and then loads of their own.
fn tick(series: u32, steps: u32) -> Result<(Duration, f64)> {
    let settings = Forecaster::builder(MINUTE).lead(12).hold(12);
    let (mut fleet, mut alone) = (Fleet::new(settings.build()?)?, settings.build()?);
    alone.backfill((0..steps).map(|step| (time(step), load(0, step))))?;
    (0..series).for_each(|key| fleet.insert(key, alone.clone()));

    // Some work comes round every sixteen steps, so a small fleet is timed over such rounds.
    let (ticks, runs) = if series <= 10_000 { (16, TIMED_RUNS) } else { (1, 3) };
    let (mut best, mut next, last) = (Duration::MAX, steps, series - 1);
    for _ in 0..runs {
        let mut taken = Duration::ZERO;
        for step in next..next + ticks {
            let loads: Vec<_> = (0..series).map(|key| (key, load(key, step))).collect();
            let start = Instant::now();
            fleet.tick(time(step), loads);
            taken += start.elapsed();
            alone.observe(time(step), load(last, step))?;
        }
        (best, next) = (best.min(taken / ticks / series), next + ticks);
    }
    let member = fleet.get(&last).context("a key is lost")?;
    ensure!(member.last_decision() == alone.last_decision(), "it differs from a lone forecaster");
    Ok((best, bound(member)?))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (taken, bound) = match &arguments[..] {
        [job, steps, lead] if job == "backfill" => backfill(steps.parse()?, lead.parse()?)?,
        [job, series, steps] if job == "tick" => tick(series.parse()?, steps.parse()?)?,
        _ => bail!("give `backfill STEPS LEAD` or `tick SERIES STEPS`"),
    };
    println!("{} {bound}", taken.as_nanos());
    Ok(())
}
