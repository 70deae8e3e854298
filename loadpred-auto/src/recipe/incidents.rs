//! What goes wrong: with the load itself, which is then the truth, and with its readings.

use std::ops::Range;

use rand::RngExt;

use super::{Rng, log_uniform, questions::ASKED_STEPS};
use crate::past::{DAY, HOUR};

/// A stretch of some seconds. It starts among the steps that are asked about, or in the days
/// before them.
fn stretch(length: usize, step: f64, seconds: f64, rng: &mut Rng) -> Range<usize> {
    let before = if rng.random() { 0.0 } else { log_uniform(rng, 1.0, 15.0) * DAY / step };
    let start = rng.random_range(length.saturating_sub(ASKED_STEPS + before as usize)..length);
    start..length.min(start.saturating_add((seconds / step).max(1.0) as usize))
}

/// Storms, outages, odd days, lasting changes of level and retirements. It returns the steps at
/// which they begin.
pub(super) fn add_to_the_load(loads: &mut [f64], step: f64, rng: &mut Rng) -> Vec<usize> {
    // The chance, the range of the length in hours, and the range of the factor.
    const KINDS: [(f64, [f64; 2], [f64; 2]); 8] = [
        (0.4, [0.05, 5.0], [1.5, 30.0]),
        (0.4, [0.1, 5.0], [0.0, 0.0]),
        (0.15, [0.1, 5.0], [0.02, 0.6]),
        (0.2, [1.0, 24.0], [1.3, 3.0]),
        (0.15, [8.0, 30.0], [0.05, 0.7]),
        (0.2, [1e9, 1e9], [0.03, 0.7]),
        (0.15, [1e9, 1e9], [1.4, 20.0]),
        (0.08, [1e9, 1e9], [0.0, 0.0]),
    ];
    let mut onsets = Vec::new();
    for (chance, [shortest, longest], [least, most]) in KINDS {
        if rng.random_bool(chance) {
            let seconds = HOUR * log_uniform(rng, shortest, longest);
            let factor = if most == 0.0 { 0.0 } else { log_uniform(rng, least, most) };
            let steps = stretch(loads.len(), step, seconds, rng);
            onsets.push(steps.start);
            let ramp = if rng.random_bool(0.7) { 1.0 } else { log_uniform(rng, 1.0, 20.0) };
            for (age, load) in (1..).zip(&mut loads[steps]) {
                *load *= 1.0 + (factor - 1.0) * (f64::from(age) / ramp).min(1.0);
            }
        }
    }
    onsets
}

/// The loads as they are read: with false readings, gaps, and perhaps none while they are zero.
pub(super) fn misread(truth: &[f64], step: f64, rng: &mut Rng) -> Vec<f64> {
    let mut shown = truth.to_vec();
    if rng.random_bool(0.2) {
        let steps = if rng.random_bool(0.8) { 1.0 } else { log_uniform(rng, 1.0, 6.0) };
        let (steps, factor) =
            (stretch(shown.len(), step, steps * step, rng), log_uniform(rng, 5.0, 1e8));
        shown[steps].iter_mut().for_each(|load| *load = (*load * factor).clamp(-1e29, 1e29));
    }
    for _ in 0..if rng.random_bool(0.25) { rng.random_range(1..6) } else { 0 } {
        let seconds = step * log_uniform(rng, 1.0, 600.0);
        shown[stretch(truth.len(), step, seconds, rng)].fill(f64::NAN);
    }
    if rng.random_bool(0.15) {
        shown.iter_mut().filter(|load| **load == 0.0).for_each(|load| *load = f64::NAN);
    }
    shown
}
