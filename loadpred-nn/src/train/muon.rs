//! Muon's direction: the momentum of a whole matrix, with its singular values brought near 1.
//!
//! Inputs that nearly repeat each other leave Adam crawling along their small differences. This
//! gives every direction the same pace.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::kernel::{Aligned, Columns, Rows, Start, Term, add_transposed_product, product};

/// The odd quintic of Jordan and others, which lifts small singular values fastest.
pub(crate) const QUINTIC: [f32; 3] = [3.4445, -4.775, 2.0315];
pub(crate) const ITERATIONS: usize = 5;

/// This makes a step as long as Adam's usually is, so that both can share a rate.
pub(crate) fn pace(rate: f32, inputs: usize, units: usize) -> f32 {
    0.2 * rate * (inputs.max(units) as f32).sqrt()
}

/// Replaces `matrix`, whose rows have `columns` padded values, by Newton–Schulz iteration.
#[simd]
pub(crate) fn orthogonalise<S: Simd>(
    simd: S,
    matrix: &mut [f32],
    columns: usize,
    [gram, factor, next]: &mut [Aligned; 3],
) {
    let [linear, cubic, quintic] = QUINTIC;
    let scale = (matrix.iter().map(|value| value * value).sum::<f32>().sqrt() + 1e-20).recip();
    matrix.iter_mut().for_each(|value| *value *= scale);
    let wide = Columns { count: columns, stride: columns };
    for _ in 0..ITERATIONS {
        let (gram, factor) = (gram.reuse(columns * columns), factor.reuse(columns * columns));
        gram.fill(0.0);
        let left = Rows::packed(matrix, columns);
        add_transposed_product(simd, Term::new(left, matrix), wide, gram);
        let square = Term::new(Rows::packed(gram, columns), gram);
        product(simd, Start::Zero, &[square], wide, factor);
        factor
            .iter_mut()
            .zip(&*gram)
            .for_each(|(factor, gram)| *factor = cubic * gram + quintic * *factor);
        factor.iter_mut().step_by(columns + 1).for_each(|diagonal| *diagonal += linear);
        product(simd, Start::Zero, &[Term::new(left, factor)], wide, next.reuse(matrix.len()));
        matrix.copy_from_slice(next);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn singular_values_of_any_size_come_out_near_one() {
        for level in simd_levels::all() {
            let mut matrix = vec![0.0; 20 * 16];
            (0..16).for_each(|n| matrix[(n + 3) * 16 + n] = -((n * n + 5) as f32));
            dispatch!(level, simd => orthogonalise(simd, &mut matrix, 16, &mut Default::default()));
            let expected =
                |at: usize| if at / 16 == at % 16 + 3 { -1.25..=-0.65 } else { 0.0..=0.0 };
            assert!(
                matrix.iter().enumerate().all(|(at, value)| expected(at).contains(value)),
                "{matrix:?}"
            );
        }
    }
}
