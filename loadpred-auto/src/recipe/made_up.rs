//! Made-up loads, for the steps, lengths and shapes that the traces have too few of.

use std::f64::consts::TAU;

use rand::RngExt;

use super::{
    Rng, log_uniform,
    shapes::{self, Shape, normal},
};
use crate::past::DAY;

const LONGEST: f64 = 100_000.0;

/// In seconds.
pub(super) fn step(rng: &mut Rng) -> u64 {
    const STEPS: [u64; 24] = [
        1, 5, 10, 15, 30, 60, 60, 60, 60, 60, 120, 300, 300, 300, 300, 300, 600, 900, 1800, 3600,
        3600, 3600, 21_600, 86_400,
    ];
    STEPS[rng.random_range(0..STEPS.len())]
}

pub(super) fn loads(step: f64, rng: &mut Rng) -> Vec<f64> {
    let length = match rng.random_range(0..10) {
        0 => rng.random_range(40.0..1500.0),
        1 | 2 => rng.random_range(1500.0..10_000.0),
        // Short steps need a long series to see a day or a week repeat.
        _ => (DAY * log_uniform(rng, 8.0, 70.0) / step).max(log_uniform(rng, 500.0, 15_000.0)),
    };
    let mut loads = vec![0.0; length.min(LONGEST) as usize];
    if rng.random() {
        service(&mut loads, step, rng);
    } else {
        assorted(&mut loads, step, rng);
    }
    loads
}

/// Any few shapes added up. Their sizes are in units of the noise.
fn assorted(loads: &mut [f64], step: f64, rng: &mut Rng) {
    let shapes: [(f64, Shape); 10] = [
        (0.35, shapes::add_season),
        (0.25, shapes::add_office_hours),
        (0.38, shapes::add_job),
        (0.1, shapes::add_job),
        (0.1, shapes::add_new_job),
        (0.15, shapes::add_bursts),
        (0.2, shapes::add_shifts),
        (0.15, shapes::add_trend),
        (0.08, shapes::add_saw),
        (0.2, shapes::add_drift),
    ];
    for (chance, add) in shapes {
        if rng.random_bool(chance) {
            let tallest = if rng.random_bool(0.2) { 1e5 } else { 500.0 };
            add(loads, step, log_uniform(rng, 2.0, tallest), rng);
        }
    }
    shapes::add_noise(loads, rng);
}

/// A load that people drive: it follows the day and the week, grows, and is noisier when higher.
fn service(loads: &mut [f64], step: f64, rng: &mut Rng) {
    match rng.random_range(0..20) {
        0..9 => add_daily_wave(loads, step, rng),
        9..15 => {
            loads.fill(if rng.random_bool(0.35) { 0.0 } else { log_uniform(rng, 0.01, 1.0) });
            shapes::add_office_hours(loads, step, 1.0, rng);
        }
        15..19 => loads.fill(1.0),
        _ => shapes::add_job(loads, step, 1.0, rng),
    }
    let shapes: [(f64, Shape); 3] =
        [(0.24, shapes::add_job), (0.08, shapes::add_new_job), (0.12, shapes::add_bursts)];
    for (chance, add) in shapes {
        if rng.random_bool(chance) {
            add(loads, step, log_uniform(rng, 0.2, 10.0), rng);
        }
    }
    let growth = match rng.random_range(0..10) {
        0..3 => log_uniform(rng, 0.02, 3.0),
        3 => -log_uniform(rng, 0.02, 0.8),
        _ => 0.0,
    } / loads.len() as f64;
    let noise = if rng.random_bool(0.8) {
        log_uniform(rng, 0.005, 0.12)
    } else {
        log_uniform(rng, 1e-4, 0.3)
    };
    let wander =
        if rng.random_bool(0.6) { 0.0 } else { noise * log_uniform(rng, 0.3, 5.0) }.min(0.4);
    let (memory, mut mood) = (log_uniform(rng, 3.0, 3000.0), 0.0);
    for (at, load) in loads.iter_mut().enumerate() {
        if wander > 0.0 {
            mood += -mood / memory + wander * normal(rng) * (2.0 / memory).sqrt();
        }
        *load *= (1.0 + growth * at as f64) * (1.0 + mood + noise * normal(rng)).max(0.0);
    }
}

fn add_daily_wave(loads: &mut [f64], step: f64, rng: &mut Rng) {
    let depth = rng.random_range(0.05..0.95);
    let bend = rng.random_range(-0.5_f64..0.5).max(0.0);
    let [phase, second_phase] = [(); 2].map(|()| rng.random_range(0.0..TAU));
    let weekend = if rng.random() { 1.0 } else { rng.random_range(0.2..1.3) };
    let first_day = rng.random_range(0..7);
    for (at, load) in loads.iter_mut().enumerate() {
        let day = at as f64 * step / DAY;
        let angle = TAU * day.fract();
        let wave =
            ((angle + phase).sin() + bend * (2.0 * angle + second_phase).sin()) / (1.0 + bend);
        *load +=
            (1.0 + depth * wave) * if (day as usize + first_day) % 7 < 5 { 1.0 } else { weekend };
    }
}
