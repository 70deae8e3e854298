//! The product of one row and a matrix. It waits for the matrix to come from memory, so it skips
//! the matrix's rows whose factors are zero, as most are after a ReLU.

use fearless_simd::{Simd, SimdBase, SimdFloat};
use fearless_simd_macros::simd;

use super::{Columns, load, store};

/// The matrix's rows that it takes at a time. One panel's reads bring the rest of those rows into
/// the nearest cache, where the next panel finds them.
const STRETCH: usize = 32;

/// `output += left · right`, with the bits that [`product`](super::product) gives for finite values.
#[simd]
pub(crate) fn add_sparse_product<S: Simd>(
    simd: S,
    left: &[f32],
    right: &[f32],
    columns: Columns,
    output: &mut [f32],
) {
    for (left, right) in left.chunks(STRETCH).zip(right.chunks(STRETCH * columns.stride)) {
        let (mut rows, mut column) = (0, 0);
        for (row, &factor) in left.iter().enumerate() {
            rows |= u32::from(factor != 0.0) << row;
        }
        while column < columns.count {
            let (right, output) = (&right[column..], &mut output[column..]);
            column += match (columns.count - column) / S::f32s::LEN {
                12 | 24.. => panel::<S, 12>(simd, left, rows, right, columns.stride, output),
                8.. => panel::<S, 8>(simd, left, rows, right, columns.stride, output),
                6.. => panel::<S, 6>(simd, left, rows, right, columns.stride, output),
                3.. => panel::<S, 3>(simd, left, rows, right, columns.stride, output),
                _ => panel::<S, 1>(simd, left, rows, right, columns.stride, output),
            };
        }
    }
}

/// Adds to the first `V` vectors of `output`, and returns the columns that it covered. `rows` has a
/// bit for each row to take.
#[inline(always)]
fn panel<S: Simd, const V: usize>(
    simd: S,
    left: &[f32],
    mut rows: u32,
    right: &[f32],
    stride: usize,
    output: &mut [f32],
) -> usize {
    let lanes = S::f32s::LEN;
    let mut sums = [S::f32s::splat(simd, 0.0); V];
    for (v, sum) in sums.iter_mut().enumerate() {
        *sum = load(simd, output, v * lanes);
    }
    while rows != 0 {
        let row = rows.trailing_zeros() as usize;
        rows &= rows - 1;
        let (factor, right) = (left[row], &right[row * stride..][..V * lanes]);
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum = load(simd, right, v * lanes).mul_add(factor, *sum);
        }
    }
    for (v, &sum) in sums.iter().enumerate() {
        store::<S>(sum, output, v * lanes);
    }
    V * lanes
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::kernel::{Rows, Start, Term, product};

    #[test]
    fn it_gives_the_bits_of_the_full_product_at_every_level() {
        let numbers = |count| (0..count).map(|i| (i as f32).sin().max(0.0)).collect::<Vec<_>>();
        for level in simd_levels::all() {
            for (depth, width) in [(1, 1), (40, 48), (305, 192), (700, 128), (9, 300)] {
                let (columns, left) = (Columns::new(width), numbers(depth));
                let (right, start) = (numbers(depth * columns.stride), numbers(columns.stride));
                let term = Term::new(Rows::packed(&left, depth), &right);
                let (mut full, mut sparse) = (start.clone(), start);
                dispatch!(level, simd => {
                    product(simd, Start::Output, &[term], columns, &mut full);
                    add_sparse_product(simd, &left, &right, columns, &mut sparse);
                });
                assert_eq!(sparse, full);
            }
        }
    }
}
