use serde::{Deserialize, Serialize};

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
    pub(super) fn forecast(&self, terms: &[f32; TERMS]) -> f32 {
        dot(terms, &self.coefficients)
    }

    /// Takes the change that followed these terms.
    #[inline(always)]
    pub(super) fn learn(&mut self, terms: &[f32; TERMS], change: f32) {
        // Dividing by the miss turns least squares into least absolute error, which seeks the
        // median.
        let change = change.clamp(-1e3, 1e3);
        let miss = (change - dot(terms, &self.coefficients)).abs();
        let weight = (miss + 0.05 + 0.03 * dot(terms, terms).sqrt()).recip();
        for (n, row) in self.products.iter_mut().enumerate() {
            let weighted = weight * terms[n];
            for (product, term) in row.iter_mut().zip(terms) {
                *product = *product * (1.0 - 1.0 / MEMORY) + (weighted * term + 1e-12);
            }
            self.targets[n] = self.targets[n] * (1.0 - 1.0 / MEMORY) + (weighted * change + 1e-12);
        }

        let mut residuals = self.targets;
        for (row, coefficient) in self.products.iter().zip(self.coefficients) {
            subtract(&mut residuals, row, coefficient);
        }
        for (n, row) in self.products.iter().enumerate() {
            let ridge = RIDGE + 0.002 * row[n];
            let step = (residuals[n] - ridge * self.coefficients[n]) * (row[n] + ridge).recip();
            self.coefficients[n] += step;
            subtract(&mut residuals, row, step);
        }
    }
}

#[inline(always)]
fn subtract(from: &mut [f32; TERMS], row: &[f32; TERMS], times: f32) {
    from.iter_mut().zip(row).for_each(|(value, term)| *value -= times * term);
}

#[inline(always)]
fn dot(a: &[f32; TERMS], b: &[f32; TERMS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_recovers_a_linear_law_despite_outliers() {
        let mut linear = Linear::default();
        for step in 0..5000 {
            let terms: [f32; TERMS] =
                std::array::from_fn(|n| 3.0 * (step as f32 * (n + 1) as f32 * 0.11).sin());
            let outlier = if step % 50 == 0 { 500.0 } else { 0.0 };
            linear.learn(&terms, 0.7 * terms[2] - 0.4 * terms[9] + outlier);
        }
        assert!(
            (linear.coefficients[2] - 0.7).abs() < 0.01
                && (linear.coefficients[9] + 0.4).abs() < 0.01
        );
    }
}
