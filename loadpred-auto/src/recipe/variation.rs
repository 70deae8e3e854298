//! New series from real ones, so that the network learns their kind and not the series themselves.

use std::time::Duration;

use loadpred_core::Series;
use rand::RngExt;

use super::{Rng, made_up, shapes};

/// The usual and the most steps of a variation.
const USUAL: usize = 11_000;
const LONGEST: usize = 50_000;

/// The loads, and the time between them.
pub(super) fn of(trace: &[&Series], rng: &mut Rng) -> (Vec<f64>, Duration) {
    let series = trace[rng.random_range(0..trace.len())];
    let mut loads = series.loads().to_vec();
    let mut step = series.grid().step();

    // A service is often the sum of several machines.
    if rng.random_bool(0.25) {
        for _ in 0..rng.random_range(1..4) {
            let other = trace[rng.random_range(0..trace.len())];
            let weight =
                rng.random::<f64>() * series.mean_step() / other.mean_step().max(f64::MIN_POSITIVE);
            let shift = rng.random_range(0..other.loads().len() / 8) as i64;
            let mut latest = other.loads()[0];
            for (index, load) in series.indices().zip(&mut loads) {
                latest = other.get(index + shift).unwrap_or(latest);
                *load += weight.min(1e6) * latest;
            }
        }
    }
    if rng.random_bool(0.1) {
        let height = series.mean_step() * super::log_uniform(rng, 2.0, 100.0);
        shapes::add_job(&mut loads, step.as_secs_f64(), height, rng);
    }

    let factor = [2, 3, 4, 5, 6, 12, 24][rng.random_range(0..7)];
    if rng.random_bool(0.25)
        && loads.len() / factor >= 300
        && step * factor as u32 <= Duration::from_hours(24)
    {
        let peaks = rng.random_bool(0.3);
        let merge = |block: &[f64]| match peaks {
            true => block.iter().copied().fold(f64::NAN, f64::max),
            false => block.iter().sum::<f64>() / factor as f64,
        };
        loads = loads[rng.random_range(0..factor)..].chunks_exact(factor).map(merge).collect();
        step *= factor as u32;
    } else if rng.random_bool(0.12) {
        // The same shapes on another clock, where their periods have to be found.
        step = Duration::from_secs(made_up::step(rng));
    }

    let first = rng.random_range(0..=loads.len().saturating_sub(USUAL).max(loads.len() / 4));
    // Only a long variation's last steps are asked about, so it may end anywhere.
    let length = rng.random_range(USUAL..=loads.len().clamp(USUAL, LONGEST));
    (loads.into_iter().skip(first).take(length).collect(), step)
}
