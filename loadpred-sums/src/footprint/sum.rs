//! The peak of a sum. For one workload, or for copies of one, it is the predictor's own.
//!
//! ```text
//! median = Σ medians − SAVED·(Σ past peaks − past peak of the sum) + (1 − ρ)·REVERTING·(past peak of the sum − Σ medians)
//! margin = ρ^1.5·Σ margins + (1 − ρ)·log odds·(BY_MOVE·mean move + BY_RECORD·record)
//! ```
//!
//! `ρ` is the spread of the sum as a share of the summed spreads: 1 for loads that move together,
//! and `1/√n` for `n` like ones that are independent. The lower it is, the more the sum's own past
//! speaks. The constants minimise the pinball loss on random sets of the training traces.

use std::array;

use super::Parts;
use crate::{
    Peak,
    layout::WINDOWS,
    odds::{ODDS, rising},
};

const SAVED: f64 = 0.75;
const REVERTING: f64 = 0.2;
const BY_MOVE: f64 = 0.1;
const BY_RECORD: f64 = 0.045;

/// The peak of `own + factor·other`, without building that sum.
pub(super) fn peak(own: &Parts, factor: f32, other: &Parts) -> Peak {
    let totals = own.totals.plus(factor.into(), other.totals);
    let past = PastPeaks::of(own, factor, other);
    let summed = own.pattern.iter().zip(&other.pattern).map(|(own, other)| own + factor * other);
    let length = summed.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    let together = match totals.spread() {
        ..=0.0 => 1.0,
        spread => ((length + totals.unexplained) / spread).clamp(0.0, 1.0),
    };
    let apart = 1.0 - together;

    let medians = totals.peaks[0];
    let saved = (totals.past_peak - past.mean).max(0.0);
    let median = (medians - SAVED * saved + apart * REVERTING * past.mean).max(totals.floor);
    let slope = apart * (BY_MOVE * past.mean_move + BY_RECORD * past.record);
    let share = together * together.sqrt();
    let bounds = array::from_fn(|n| median + share * (totals.peaks[n] - medians) + slope * ODDS[n]);
    Peak::new(own.stretch, rising(bounds))
}

/// The peaks of the summed course in its past windows.
struct PastPeaks {
    mean: f64,
    /// From one window to the next.
    mean_move: f64,
    /// How far the highest is above the mean.
    record: f64,
}

impl PastPeaks {
    fn of(own: &Parts, factor: f32, other: &Parts) -> Self {
        let windows = own.stretch.layout().windows;
        // Few windows would make short rows, which don't fill a vector, so several rows go as one.
        let width = WINDOWS / windows * windows;
        let mut peaks = [f32::MIN; WINDOWS];
        for (own, other) in own.course.chunks(width).zip(other.course.chunks(width)) {
            for (peak, (own, other)) in peaks.iter_mut().zip(own.iter().zip(other)) {
                *peak = higher(*peak, own + factor * other);
            }
        }
        let (peaks, other_rows) = peaks[..width].split_at_mut(windows);
        for row in other_rows.chunks(windows) {
            peaks.iter_mut().zip(row).for_each(|(peak, &other)| *peak = higher(*peak, other));
        }

        let mean = peaks.iter().copied().map(f64::from).sum::<f64>() / windows as f64;
        let moves = peaks.array_windows().map(|[newer, older]| f64::from(newer - older).abs());
        Self {
            mean,
            mean_move: moves.sum::<f64>() / (windows - 1) as f64,
            record: f64::from(peaks.iter().copied().fold(f32::MIN, higher)) - mean,
        }
    }
}

/// One instruction, where `f32::max` must also look for NaN.
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
