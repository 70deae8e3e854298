//! Moments of the past that stand for the present, and what followed them.

use fearless_simd::{Simd, SimdBase, SimdFloat, f32x4, f32x8, f32x16, u32x16};
use fearless_simd_macros::simd;
use loadpred_core::Horizon;

use super::Expected;
use crate::{
    past::SPAN,
    sorted::Table,
    vector::{LANES, load, peak},
};

/// How much each of the latest readings counts when two moments are compared.
const CONTEXT: [f32; 8] = [0.3, 0.2, 0.14, 0.11, 0.08, 0.07, 0.05, 0.05];

/// The lags, one for each lane, after which the last few readings looked most as they do now.
#[simd]
pub(super) fn most_similar<S: Simd>(
    simd: S,
    past: &[f32],
    known: usize,
    unit: f32,
) -> [u16; LANES] {
    let mut best = u32x16::splat(simd, u32::MAX);
    let mut lags = u32x16::from_fn(simd, |lane| lane as u32 + 1);
    for vector in 0..(known / LANES).clamp(1, SPAN / LANES - 1) {
        let then = &past[vector * LANES + 1..][..LANES + CONTEXT.len()];
        // Of equally similar moments, the nearer is fresher.
        let mut distance = f32x16::splat(simd, unit * 0.002 * vector as f32);
        for (age, weight) in CONTEXT.into_iter().enumerate() {
            distance = (load(simd, then, age) - past[age]).abs().mul_add(weight, distance);
        }
        best = best.min(distance.to_bits() & !(SPAN as u32 - 1) | lags);
        lags += LANES as u32;
    }
    best.to_array().map(|key| (key % SPAN as u32) as u16)
}

/// What followed a set of analogues. Every load is an offset from the latest one.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The median outcome.
    pub(super) level: f32,
    /// The median rise from the reading before the outcome.
    pub(super) change: f32,
    /// The mean rise from the few readings before it, added to ours.
    pub(super) smooth_change: f32,
    /// The mean outcome, where the more similar analogues count more.
    pub(super) trusted: f32,
    /// The first analogue's outcome.
    pub(super) first: f32,
    /// The outcome that is seven eighths of the way up.
    pub(super) high: f32,
    pub(super) highest: f32,
    /// The highest outcome that two analogues reach.
    pub(super) repeated_high: f32,
    /// More of the outcomes' and the rises' distributions.
    pub(super) spread: [f32; 8],
    /// The first analogue's own latest load.
    pub(super) first_now: f32,
    /// How far the analogues' loads before their latest were above ours, on average.
    pub(super) before: f32,
    /// Their median latest load, their recent loads' mean offset and distance, and their number.
    pub(super) fit: [f32; 4],
}

impl Summary {
    pub(super) const UNKNOWN: Self = {
        let nan = f32::NAN;
        Self {
            level: nan,
            change: nan,
            smooth_change: nan,
            trusted: nan,
            first: nan,
            high: nan,
            highest: nan,
            repeated_high: nan,
            spread: [nan; 8],
            first_now: nan,
            before: nan,
            fit: [nan; 4],
        }
    };

    /// A season in the place of analogues that the tape is too short for. What the network has
    /// learned of days and weeks at long steps then serves short ones too.
    pub(super) fn stand_in(expected: &Expected, unit: f32) -> Self {
        let (level, high, [now, _, error, ..]) = (expected.level, expected.peak, expected.fit);
        if (level + now).is_nan() {
            return Self::UNKNOWN;
        }
        let (change, low) = (level - now, expected.mean - error);
        Self {
            level,
            change,
            smooth_change: change,
            trusted: level,
            first: level,
            high,
            highest: high,
            repeated_high: high,
            spread: [low, low, level, change - error, high - now, high - now, change, change],
            first_now: now,
            before: now,
            fit: [now, now, now.abs().max(unit), unit / 4.0],
        }
    }

    #[simd]
    pub(super) fn of<S: Simd>(
        simd: S,
        past: &[f32],
        lags: &[usize],
        horizon: Horizon,
        unit: f32,
    ) -> Self {
        let count = lags.len();
        if count == 0 {
            return Self::UNKNOWN;
        }
        let (latest, weights) = (past[0], f32x8::from_slice(simd, &CONTEXT));
        let context = f32x8::from_slice(simd, &past[..8]);
        let mut rows = Table::EMPTY;
        let ([mut sums, mut trusted_sums], mut aparts) =
            ([f32x4::splat(simd, 0.0); 2], f32x8::splat(simd, 0.0));
        for (row, &lag) in rows.iter_mut().zip(lags) {
            let then = &past[lag..][..8];
            let apart = (f32x8::from_slice(simd, then) - context) * weights;
            let (drift, distance) = (apart.reduce_sum(), apart.abs().reduce_sum());
            let outcome = peak(simd, &past[lag - horizon.lead()..], horizon.width()) - latest;
            let (now, smooth_change) = (then[0] - latest, outcome - drift);
            *row = [outcome, outcome - now, smooth_change, now];

            let trust = (unit / (distance + 0.3 * unit)).powi(2);
            let figures = f32x4::load_array(simd, [outcome, smooth_change, distance, 1.0]);
            (sums, trusted_sums) = (sums + figures, figures.mul_add(trust, trusted_sums));
            aparts += apart;
        }
        let [trusted_outcomes, trusted_changes, trusted_distances, trusts] =
            trusted_sums.to_array();

        let ([first, .., first_now], share) = (rows[0], (count as f32).recip());
        let table = Table::sorted(simd, rows, count);
        let [levels, changes, smooth, nows] = table.columns([count; 4]);
        Self {
            level: levels.eighth(4),
            change: changes.eighth(4),
            smooth_change: sums[1] * share,
            trusted: trusted_outcomes / trusts,
            first,
            high: levels.eighth(7),
            highest: levels.eighth(8),
            repeated_high: levels.repeated_high(),
            spread: [
                levels.eighth(0),
                levels.eighth(2),
                levels.eighth(6),
                changes.eighth(1),
                changes.eighth(7),
                changes.eighth(8),
                smooth.eighth(4),
                trusted_changes / trusts,
            ],
            first_now,
            before: aparts[1] / CONTEXT[1] * share,
            fit: [
                nows.eighth(4),
                aparts.reduce_sum() * share,
                trusted_distances / trusts,
                unit * count as f32 / 8.0,
            ],
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    fn past() -> Vec<f32> {
        (0..400).map(|age| (age * age * 7 % 101) as f32).collect()
    }

    #[test]
    fn each_lane_finds_its_most_similar_moment_at_every_level() {
        let past = past();
        let distance = |lag: usize| -> f32 {
            let apart = CONTEXT
                .iter()
                .enumerate()
                .map(|(age, weight)| weight * (past[lag + age] - past[age]).abs());
            apart.sum::<f32>() + 0.002 * ((lag - 1) / LANES) as f32
        };
        for level in simd_levels::all() {
            for (lane, lag) in dispatch!(level, simd => most_similar(simd, &past, 320, 1.0))
                .into_iter()
                .enumerate()
            {
                let least = (lane + 1..=320).step_by(LANES).map(distance).fold(f32::MAX, f32::min);
                assert!(distance(lag.into()) <= 1.001 * least, "lane {lane}");
            }
        }
    }

    #[test]
    fn a_summary_has_the_plain_figures_at_every_level() {
        let (past, lags) = (past(), [30, 77, 101, 150, 299]);
        let mut outcomes =
            lags.map(|lag| past[lag - 20..lag].iter().copied().fold(0.0, f32::max) - past[0]);
        outcomes.sort_by(f32::total_cmp);
        let before = lags.iter().map(|lag| past[lag + 1] - past[1]).sum::<f32>() / 5.0;
        for level in simd_levels::all() {
            let summary =
                dispatch!(level, simd => Summary::of(simd, &past, &lags, Horizon::Within(20), 1.0));
            assert_eq!([summary.level, summary.highest], [outcomes[2], outcomes[4]]);
            assert!((summary.before - before).abs() < 1e-4);
            // The load repeats itself after 101 steps, so that analogue has nearly all the trust.
            assert!(
                (summary.trusted - (past[81..101].iter().copied().fold(0.0, f32::max) - past[0]))
                    .abs()
                    < 0.1
            );
        }
    }
}
