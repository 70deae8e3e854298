//! Small statistics of sixteen values at a time.

use fearless_simd::{Select, Simd, SimdBase, f32x16};

pub(crate) const LANES: usize = 16;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..][..LANES])
}

/// Lane by lane, the highest of the first `count` values times `sign`. It reads whole vectors, so
/// `values` has at least sixteen.
#[inline(always)]
fn highest<S: Simd>(simd: S, values: &[f32], count: usize, sign: f32) -> f32 {
    if count == 1 {
        return values[0] * sign;
    }
    let counted = f32x16::from_fn(simd, |lane| lane as f32).simd_lt(count as f32);
    let mut highest = counted.select(load(simd, values, 0) * sign, f32x16::splat(simd, f32::MIN));
    for vector in 1..count.div_ceil(LANES) {
        highest = highest.max(load(simd, values, (vector * LANES).min(count - LANES)) * sign);
    }
    highest.reduce_max()
}

#[inline(always)]
pub(crate) fn peak<S: Simd>(simd: S, values: &[f32], count: usize) -> f32 {
    highest(simd, values, count, 1.0)
}

#[inline(always)]
pub(crate) fn trough<S: Simd>(simd: S, values: &[f32], count: usize) -> f32 {
    -highest(simd, values, count, -1.0)
}

/// Up to sixteen values in rising order. With none, each of its figures is NaN.
#[derive(Clone, Copy)]
pub(crate) struct Sorted {
    values: [f32; LANES],
    count: usize,
}

impl Sorted {
    /// Sorts the first `count` values by counting the smaller ones: no branches.
    #[inline(always)]
    pub(crate) fn of(unsorted: [f32; LANES], count: usize) -> Self {
        let mut keys = [0; LANES];
        for (lane, key) in keys.iter_mut().enumerate() {
            let bits = if lane < count { unsorted[lane].to_bits() as i32 } else { i32::MAX };
            // The lane in the lowest bits breaks ties.
            *key = (bits ^ ((bits >> 31) & i32::MAX)) & !15 | lane as i32;
        }
        let mut ranks = [0u32; LANES];
        for other in keys {
            for (rank, key) in ranks.iter_mut().zip(keys) {
                *rank += u32::from(other < key);
            }
        }
        let mut values = [0.0; LANES];
        for (rank, value) in ranks.into_iter().zip(unsorted) {
            values[rank as usize % LANES] = value;
        }
        Self { values, count }
    }

    /// Sorts those of up to sixteen values that are not NaN.
    #[inline(always)]
    pub(crate) fn of_known<const N: usize>(values: [f32; N]) -> Self {
        let (mut known, mut count) = ([0.0; LANES], 0);
        for value in values {
            known[count] = value;
            count += usize::from(!value.is_nan());
        }
        if count > 3 {
            return Self::of(known, count);
        }
        let [a, b, c] = std::array::from_fn(|n| if n < count { known[n] } else { f32::MAX });
        let (low, high) = (a.min(b), a.max(b));
        known[..3].copy_from_slice(&[low.min(c), c.clamp(low, high), high.max(c)]);
        Self { values: known, count }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(crate) fn median(&self) -> f32 {
        self.eighth(4)
    }

    /// The second-highest value, or the highest where there are too few to call it a one-off.
    #[inline(always)]
    pub(crate) fn repeated_high(&self) -> f32 {
        if self.count < 3 { self.eighth(8) } else { self.values[self.count - 2] }
    }

    /// The value that has this many above it.
    pub(crate) fn ranked(&self, above: usize) -> f32 {
        self.count.checked_sub(above + 1).map_or(f32::NAN, |at| self.values[at])
    }

    /// The value this many eighths of the way from the lowest to the highest.
    #[inline(always)]
    pub(crate) fn eighth(&self, eighths: usize) -> f32 {
        if self.count == 0 {
            return f32::NAN;
        }
        let position = eighths * (self.count - 1);
        let (below, above) = (self.values[position / 8], self.values[position.div_ceil(8)]);
        below + (position % 8) as f32 / 8.0 * (above - below)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn the_statistics_equal_those_of_a_plain_sort() {
        let values: Vec<f32> = (0..70).map(|i| (i * i * 7 % 23) as f32 - 11.0).collect();
        for count in 1..=70 {
            let mut sorted = values[..count].to_vec();
            sorted.sort_by(f32::total_cmp);
            for level in simd_levels::all() {
                let ends = dispatch!(level, simd => [trough(simd, &values, count), peak(simd, &values, count)]);
                assert_eq!(ends, [sorted[0], sorted[count - 1]]);
            }
            if count <= LANES {
                let ours = Sorted::of(values[..LANES].try_into().unwrap(), count);
                assert_eq!(ours.values[..count], sorted);
                let holed = std::array::from_fn(|n| if n < count { values[n] } else { f32::NAN });
                assert_eq!(Sorted::of_known::<LANES>(holed).values[..count], sorted);
                assert_eq!(ours.eighth(4), sorted[(count - 1) / 2].midpoint(sorted[count / 2]));
            }
        }
    }
}
