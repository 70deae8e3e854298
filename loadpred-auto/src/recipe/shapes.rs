//! The shapes that made-up loads are built from.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Rng, log_uniform};
use crate::past::DAY;

/// Adds a shape of some height to loads that are some seconds apart.
pub(super) type Shape = fn(&mut [f64], f64, f64, &mut Rng);

pub(super) fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// In steps: on the clock, or the load's own.
fn period(length: usize, step: f64, rng: &mut Rng) -> f64 {
    let clock = [DAY, DAY, DAY, DAY, 7.0 * DAY, 3600.0, 3600.0, 900.0, 4.0 * 3600.0]
        [rng.random_range(0..9)]
        / step;
    let own = log_uniform(rng, 3.0, (length as f64 / 4.0).clamp(4.0, 1000.0));
    match rng.random_range(0..10) {
        0..5 if length > 20_000 && DAY / step < length as f64 => DAY / step,
        0..6 if (3.0..length as f64 / 2.0).contains(&clock) => clock,
        6 => own,
        _ => own.round(),
    }
}

pub(super) fn add_season(loads: &mut [f64], step: f64, height: f64, rng: &mut Rng) {
    let period = period(loads.len(), step, rng);
    let waves: Vec<_> = (1..rng.random_range(2..6))
        .map(|n| (f64::from(n), normal(rng) / f64::from(n), rng.random_range(0.0..TAU)))
        .collect();
    let (wander, mut strength) = (rng.random_range(-0.2_f64..0.3).max(0.0), 0.0);
    for (at, load) in loads.iter_mut().enumerate() {
        strength += -strength / period + wander * normal(rng) / period.sqrt();
        let wave = |&(n, size, phase): &(f64, f64, f64)| {
            size * (TAU * n * at as f64 / period + phase).sin()
        };
        *load += height.powf(0.8) * strength.exp() * waves.iter().map(wave).sum::<f64>();
    }
}

pub(super) fn add_office_hours(loads: &mut [f64], step: f64, height: f64, rng: &mut Rng) {
    let (opens, open_for) =
        (f64::from(rng.random_range(0..14)), f64::from(rng.random_range(2..11)));
    let ramp = if rng.random() { 1e-6 } else { rng.random_range(0.2..3.0) };
    let (first_day, workdays) =
        (rng.random_range(0..7), [4, 5, 5, 5, 6, 7][rng.random_range(0..6)]);
    let (weekend, spread) =
        (rng.random_range(-0.6_f64..0.6).max(0.0), rng.random_range(-0.15_f64..0.2).max(0.0));
    let days: Vec<f64> = (0..=(loads.len() as f64 * step / DAY) as usize)
        .map(|day| if (day + first_day) % 7 < workdays { 1.0 } else { weekend } * (spread * normal(rng)).exp())
        .collect();
    for (at, load) in loads.iter_mut().enumerate() {
        let day = at as f64 * step / DAY;
        let hour = if step < DAY { day.fract() * 24.0 + 1e-4 } else { opens + open_for / 2.0 };
        *load += height
            * days[day as usize]
            * ((hour - opens).min(opens + open_for - hour) / ramp).clamp(0.0, 1.0);
    }
}

pub(super) fn add_job(loads: &mut [f64], step: f64, height: f64, rng: &mut Rng) {
    let period = period(loads.len(), step, rng);
    let width = log_uniform(rng, 1.0, (period / 6.0).max(1.5)) as usize;
    // Half of all jobs are as regular as a clock. The others vary, slip and skip.
    let fickle = if rng.random() { 0.0 } else { 1.0 };
    let [spread, jitter, skipped] =
        [0.4, 1.0, 0.2].map(|most: f64| fickle * rng.random_range(-most..most).max(0.0));
    let (mut start, end) =
        (rng.random_range(0.0..period).floor(), loads.len() as f64 * rng.random_range(0.3..6.0));
    // Some jobs grow while they run.
    let grows = rng.random_bool(0.2);
    while start < end.min(loads.len() as f64) {
        let size =
            if rng.random_bool(skipped) { 0.0 } else { height * (spread * normal(rng)).exp() };
        let first = (start + jitter * normal(rng)).round() as usize;
        for (age, load) in (1..=width).zip(loads.iter_mut().skip(first)) {
            *load += size * if grows { age as f64 / width as f64 } else { 1.0 };
        }
        start += period;
    }
}

pub(super) fn add_new_job(loads: &mut [f64], step: f64, height: f64, rng: &mut Rng) {
    let first = rng.random_range(0..loads.len());
    add_job(&mut loads[first..], step, height, rng);
}

pub(super) fn add_bursts(loads: &mut [f64], _: f64, height: f64, rng: &mut Rng) {
    let (chance, lasts, fade) = (
        log_uniform(rng, 3e-4, 0.03),
        log_uniform(rng, 1.0, 30.0),
        rng.random_range(0.6_f64..1.4).min(1.0),
    );
    let mut burst = 0.0;
    for load in loads {
        burst *= if rng.random_bool(lasts.recip()) { 0.0 } else { fade };
        if rng.random_bool(chance) {
            burst += height * (0.5 * normal(rng)).exp();
        }
        *load += burst;
    }
}

pub(super) fn add_shifts(loads: &mut [f64], _: f64, height: f64, rng: &mut Rng) {
    let (chance, mut level) = (log_uniform(rng, 2e-4, 3e-3), 0.0);
    for load in loads {
        if rng.random_bool(chance) {
            level = height * normal(rng);
        }
        *load += level;
    }
}

pub(super) fn add_trend(loads: &mut [f64], _: f64, height: f64, rng: &mut Rng) {
    let (chance, mut slope, mut level) = (log_uniform(rng, 1e-5, 3e-3), height / 150.0, 0.0);
    for load in loads {
        if rng.random_bool(chance) {
            slope = height / 150.0 * normal(rng);
        }
        level += slope;
        *load += level;
    }
}

/// Memory that fills until it is collected.
pub(super) fn add_saw(loads: &mut [f64], _: f64, height: f64, rng: &mut Rng) {
    let (steps, spread, mut level) = (log_uniform(rng, 5.0, 500.0), rng.random::<f64>(), 0.0);
    for load in loads {
        level = (level + (1.0 + spread * normal(rng)).max(0.0) / steps).fract();
        *load += height * level;
    }
}

pub(super) fn add_drift(loads: &mut [f64], _: f64, height: f64, rng: &mut Rng) {
    let (memory, mut level) = (log_uniform(rng, 2.0, 3000.0), 0.0);
    for load in loads {
        level += -level / memory + height.sqrt() * normal(rng) / memory.sqrt();
        *load += level;
    }
}

/// Lifts the shape above zero, and adds noise of one of several kinds.
pub(super) fn add_noise(loads: &mut [f64], rng: &mut Rng) {
    let lowest = loads.iter().copied().fold(f64::MAX, f64::min);
    let base = if rng.random_bool(0.15) {
        log_uniform(rng, 1e3, 1e7)
    } else {
        log_uniform(rng, 2.0, 300.0)
    };
    let (kind, skew, rare) =
        (rng.random_range(0..12), rng.random_range(0.3..1.2), log_uniform(rng, 0.01, 1.0));
    for load in loads {
        let (shape, noise) = (*load - lowest, normal(rng));
        *load = match kind {
            0..6 => base + shape + noise,
            6 | 7 => base + shape + noise * (1.0 + shape / base),
            8 => base + shape + (skew * noise).exp(),
            9 => (base + shape + noise * skew / 2.0).round(),
            10 => rand_distr::Poisson::new(rare * (1.0 + shape))
                .map_or(0.0, |counts| rng.sample(counts)),
            _ => shape * (1.0 + 0.03 * noise),
        }
        .max(0.0);
    }
}
