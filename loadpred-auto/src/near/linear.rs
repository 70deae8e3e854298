use fearless_simd::{Simd, SimdBase, SimdFloat, f32x16};
use serde::{Deserialize, Serialize};

use crate::vector::{LANES, load};

pub(super) const TERMS: usize = 32;
/// The steps over which an example fades.
const MEMORY: f32 = 700.0;
const RIDGE: f32 = 4.0;

/// This series' own linear forecast of its next change, fitted as it runs.
///
/// It keeps the normal equations and takes one Gauss–Seidel sweep a step. Unlike recursive least
/// squares, that can't blow up in `f32` when the load stands still.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Linear {
    products: [[f32; TERMS]; TERMS],
    targets: [f32; TERMS],
    coefficients: [f32; TERMS],
}

impl Linear {
    #[inline(always)]
    pub(super) fn forecast<S: Simd>(&self, simd: S, terms: &[f32; TERMS]) -> f32 {
        dot(simd, terms, &self.coefficients)
    }

    /// Takes the change that followed these terms.
    #[inline(always)]
    pub(super) fn learn<S: Simd>(&mut self, simd: S, terms: &[f32; TERMS], change: f32) {
        // Dividing by the miss turns least squares into least absolute error, which seeks the
        // median.
        let change = change.clamp(-1e3, 1e3);
        let miss = (change - self.forecast(simd, terms)).abs();
        let weight = (miss + 0.05 + 0.03 * dot(simd, terms, terms).sqrt()).recip();
        fade_and_add(simd, &mut self.targets, terms, weight * change);
        let mut residuals = halves(simd, &self.targets);
        for (n, row) in self.products.iter_mut().enumerate() {
            fade_and_add(simd, row, terms, weight * terms[n]);
            subtract(simd, &mut residuals, row, self.coefficients[n]);
        }

        // Each step waits for the one before, so that one's share is taken off a single value.
        let (mut residual, mut left) = (residuals[0][0], [0.0; TERMS]);
        for (n, row) in self.products.iter().enumerate() {
            let ridge = RIDGE + 0.002 * row[n];
            let step = (residual - ridge * self.coefficients[n]) * (row[n] + ridge).recip();
            self.coefficients[n] += step;
            store(residuals, &mut left);
            residual = left[(n + 1) % TERMS] - step * row[(n + 1) % TERMS];
            subtract(simd, &mut residuals, row, step);
        }
    }
}

type Halves<S> = [f32x16<S>; 2];

#[inline(always)]
fn halves<S: Simd>(simd: S, values: &[f32; TERMS]) -> Halves<S> {
    [load(simd, values, 0), load(simd, values, LANES)]
}

#[inline(always)]
fn store<S: Simd>([low, high]: Halves<S>, values: &mut [f32; TERMS]) {
    low.store_slice(&mut values[..LANES]);
    high.store_slice(&mut values[LANES..]);
}

#[inline(always)]
fn fade_and_add<S: Simd>(simd: S, sums: &mut [f32; TERMS], terms: &[f32; TERMS], times: f32) {
    let mut faded = halves(simd, sums);
    for (sum, terms) in faded.iter_mut().zip(halves(simd, terms)) {
        // The constant keeps an idle load's sums from turning subnormal and slow.
        *sum = sum.mul_add(1.0 - 1.0 / MEMORY, terms.mul_add(times, 1e-12));
    }
    store(faded, sums);
}

#[inline(always)]
fn subtract<S: Simd>(simd: S, from: &mut Halves<S>, row: &[f32; TERMS], times: f32) {
    let [low, high] = halves(simd, row);
    *from = [low.mul_add(-times, from[0]), high.mul_add(-times, from[1])];
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32; TERMS], b: &[f32; TERMS]) -> f32 {
    let (a, b) = (halves(simd, a), halves(simd, b));
    a[0].mul_add(b[0], a[1] * b[1]).reduce_sum()
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn it_recovers_a_linear_law_despite_outliers_at_every_level() {
        for level in simd_levels::all() {
            let mut linear = Linear::default();
            for step in 0..5000 {
                let terms: [f32; TERMS] =
                    std::array::from_fn(|n| 3.0 * (step as f32 * (n + 1) as f32 * 0.11).sin());
                let outlier = if step % 50 == 0 { 500.0 } else { 0.0 };
                let change = 0.7 * terms[2] - 0.4 * terms[9] + outlier;
                dispatch!(level, simd => linear.learn(simd, &terms, change));
            }
            assert!((linear.coefficients[2] - 0.7).abs() < 0.01);
            assert!((linear.coefficients[9] + 0.4).abs() < 0.01);
        }
    }
}
