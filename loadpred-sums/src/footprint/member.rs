//! The footprint of one workload.

use super::{Footprint, Parts, Totals};
use crate::{
    layout::{Layout, SLOTS, Stretch, WINDOWS},
    odds::Ladder,
};

/// With fewer moves than this, only a share of a pattern is believed.
const MOVES_TO_TRUST: usize = 32;

impl Footprint {
    /// `past` has the slots from the newest back, with NaN where there was no reading.
    pub(crate) fn of_one(stretch: Stretch, peaks: Ladder, load: f64, past: &[f64; SLOTS]) -> Self {
        let (layout, median) = (stretch.layout(), peaks[0]);
        let (course, past_peak) = course(layout, past, median);
        let mut totals = Totals { peaks, floor: load.min(median), past_peak, unexplained: 0.0 };
        let (direction, trust) = direction(layout, past);
        let explained = trust * totals.spread();
        totals.unexplained = totals.spread() - explained;
        let pattern = direction.iter().map(|share| (share * explained) as f32).collect();
        Self(Parts { stretch, totals, course, pattern })
    }
}

/// NaN if none of the slots has a reading.
fn highest(slots: &[f64]) -> f64 {
    slots.iter().copied().fold(f64::NAN, f64::max)
}

/// The course and the mean of its windows' peaks, both less the median. A gap counts as its
/// window's peak, so that nothing is saved by what is not known.
fn course(layout: Layout, past: &[f64], median: f64) -> (Vec<f32>, f64) {
    let (mut course, mut peaks) = (vec![0.0; layout.slots()], 0.0);
    for (number, window) in past[..layout.slots()].chunks(layout.slots_in_a_window).enumerate() {
        let peak = Some(highest(window)).filter(|peak| !peak.is_nan()).unwrap_or(median);
        for (kept, load) in course[number..].iter_mut().step_by(layout.windows).zip(window) {
            *kept = (load.min(peak) - median) as f32;
        }
        // Rounded like the course, so that a lone member saves exactly nothing.
        peaks += f64::from((peak - median) as f32);
    }
    (course, peaks / layout.windows as f64)
}

/// The moves from each block's peak to the next as a vector of length one, and the share of it to
/// believe. Two loads' correlation is the product of their vectors.
fn direction(layout: Layout, past: &[f64]) -> ([f64; WINDOWS], f64) {
    let peaks = past.chunks(layout.slots_in_a_block()).map(highest);
    let (mut moves, mut known) = ([0.0; WINDOWS], 0);
    for (kept, (newer, older)) in moves.iter_mut().zip(peaks.clone().zip(peaks.skip(1))) {
        if !(newer - older).is_nan() {
            (*kept, known) = (newer - older, known + 1);
        }
    }
    match moves.iter().map(|size| size * size).sum::<f64>().sqrt() {
        0.0 => (moves, 0.0),
        length => {
            let trust = known.min(MOVES_TO_TRUST) as f64 / MOVES_TO_TRUST as f64;
            (moves.map(|size| size / length), trust)
        }
    }
}
