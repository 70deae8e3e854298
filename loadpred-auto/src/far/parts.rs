use std::array;

use crate::{
    past::{Ages, DAY, Past, WEEK},
    sorted::Sorted,
    vector::LANES,
};

/// A stretch that ends now, cut into up to sixteen equal parts. The newest is first, and NaN is one
/// that is not known.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub(super) means: [f32; LANES],
    pub(super) peaks: [f32; LANES],
    /// The steps in each.
    pub(super) length: f64,
    /// The rise from one part to the next, by each pair of means that are half the stretch apart.
    pub(super) slopes: [f32; LANES / 2],
}

impl Parts {
    pub(super) fn of_the_last(steps: f64, past: &Past) -> Self {
        // Whole days or weeks keep the seasons out of the slope.
        let mut whole = [WEEK, DAY].into_iter().map(|seconds| seconds / past.step);
        let whole = whole.find(|&period| steps >= 4.0 * period).unwrap_or(1.0);
        let length = (steps / LANES as f64 / whole).ceil().max(1.0) * whole;
        let count = ((steps / length) as usize).clamp(1, LANES);
        let each = |figure: fn(&Past, Ages) -> f32| -> [f32; LANES] {
            let part = |n: usize| figure(past, Ages::ending(n as f64 * length, length));
            array::from_fn(|n| if n < count { part(n) } else { f32::NAN })
        };
        let (means, peaks, apart) = (each(Past::mean), each(Past::peak), count.div_ceil(2));
        let slope = |n: usize| (means[n] - means[(n + apart).min(LANES - 1)]) / apart as f32;
        Self { means, peaks, length, slopes: array::from_fn(slope) }
    }

    pub(super) fn slope(&self) -> f32 {
        Sorted::of_known(self.slopes).median()
    }
}

/// The parts' values as they would be now, along a line of this slope.
pub(super) fn brought_to_now(values: [f32; LANES], slope: f32) -> [f32; LANES] {
    array::from_fn(|n| values[n] + slope * (n as f32 + 0.5))
}
