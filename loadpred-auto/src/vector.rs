//! The extremes of a stretch of loads, sixteen at a time.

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

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn the_extremes_equal_those_of_a_plain_sort() {
        let values: Vec<f32> = (0..70).map(|i| (i * i * 7 % 23) as f32 - 11.0).collect();
        for count in 1..=70 {
            let mut sorted = values[..count].to_vec();
            sorted.sort_by(f32::total_cmp);
            for level in simd_levels::all() {
                let ends = dispatch!(level, simd => [trough(simd, &values, count), peak(simd, &values, count)]);
                assert_eq!(ends, [sorted[0], sorted[count - 1]]);
            }
        }
    }
}
