//! Matrix products. Each output is one chain of multiply-adds in a fixed order, so a row's bits
//! don't depend on the rows beside it. A general matrix library rounds differently by shape.

use std::array;

use fearless_simd::{Simd, SimdBase, SimdFloat};
use fearless_simd_macros::simd;

use super::{LANES, load, padded, store, stride};

/// The depth of a transposed product at a time, so that a panel of it stays in the nearest cache.
const DEPTH: usize = 96;

/// Rows of `width` values that start `stride` apart.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) count: usize,
    pub(crate) width: usize,
    pub(crate) stride: usize,
}

impl<'a> Rows<'a> {
    /// Rows with nothing between them.
    #[inline(always)]
    pub(crate) fn packed(values: &'a [f32], width: usize) -> Self {
        Self { values, count: values.len() / width, width, stride: width }
    }

    /// `count` of them, from row `first` on.
    #[inline(always)]
    pub(crate) fn part(self, first: usize, count: usize) -> Self {
        Self { values: &self.values[first * self.stride..], count, ..self }
    }
}

/// The columns of a product's right side and of its output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns {
    /// Padded to whole vectors.
    pub(crate) count: usize,
    pub(crate) stride: usize,
}

impl Columns {
    pub(crate) fn new(width: usize) -> Self {
        Self { count: padded(width), stride: stride(width) }
    }
}

/// `left · right`
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub(crate) left: Rows<'a>,
    pub(crate) right: &'a [f32],
    /// Whether to read `right` from its end. A matrix that just outgrows the cache is mostly still
    /// there if each use starts where the last one ended.
    pub(crate) backwards: bool,
}

impl<'a> Term<'a> {
    #[inline(always)]
    pub(crate) fn new(left: Rows<'a>, right: &'a [f32]) -> Self {
        Self { left, right, backwards: false }
    }
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Zero,
    EachRow(&'a [f32]),
    Output,
}

struct Job<'a> {
    start: Start<'a>,
    terms: &'a [Term<'a>],
    rows: usize,
    columns: Columns,
}

/// `output = start + Σ terms`, for one or more terms with the same number of rows.
#[simd]
pub(crate) fn product<S: Simd>(
    simd: S,
    start: Start<'_>,
    terms: &[Term<'_>],
    columns: Columns,
    output: &mut [f32],
) {
    panels::<S, false>(simd, &Job { start, terms, rows: terms[0].left.count, columns }, output);
}

/// `output += leftᵀ · right`
#[simd]
pub(crate) fn add_transposed_product<S: Simd>(
    simd: S,
    Term { left, right, .. }: Term<'_>,
    columns: Columns,
    output: &mut [f32],
) {
    for first in (0..left.count).step_by(DEPTH) {
        let left = left.part(first, DEPTH.min(left.count - first));
        let terms = &[Term::new(left, &right[first * columns.stride..])];
        let job = Job { start: Start::Output, terms, rows: left.width, columns };
        panels::<S, true>(simd, &job, output);
    }
}

/// Covers the output with tiles that have enough separate sums to hide a multiply-add's latency,
/// and few enough to stay in registers.
#[inline(always)]
fn panels<S: Simd, const TRANSPOSED: bool>(simd: S, job: &Job<'_>, output: &mut [f32]) {
    let (lanes, count, backwards) = (S::f32s::LEN, job.columns.count, job.terms[0].backwards);
    let many_registers = lanes == LANES || cfg!(target_arch = "aarch64");
    let mut left = count / lanes;
    macro_rules! panel {
        ($rows:literal x $vectors:literal) => {{
            let column = if backwards { (left - $vectors) * lanes } else { count - left * lanes };
            panel::<S, $rows, $vectors, TRANSPOSED>(simd, job, column, output);
            left -= $vectors;
        }};
    }
    while left > 0 {
        match left {
            16 | 32.. if job.rows == 1 && many_registers => panel!(1 x 16),
            12 | 24 if job.rows == 1 => panel!(1 x 12),
            13 if job.rows == 1 => panel!(1 x 13),
            8.. if job.rows == 1 => panel!(1 x 8),
            6.. if job.rows == 1 => panel!(1 x 6),
            4.. if many_registers && left % 4 == 0 => panel!(6 x 4),
            3.. if many_registers => panel!(8 x 3),
            2 if many_registers => panel!(8 x 2),
            2.. => panel!(6 x 2),
            _ => panel!(8 x 1),
        }
    }
}

/// Fills `V` vectors of every row, `R` rows at a time.
#[inline(always)]
fn panel<S: Simd, const R: usize, const V: usize, const TRANSPOSED: bool>(
    simd: S,
    job: &Job<'_>,
    column: usize,
    output: &mut [f32],
) {
    let mut row = 0;
    while row < job.rows {
        row += match job.rows - row {
            left if left >= R => tile::<S, R, V, TRANSPOSED>(simd, job, row, column, output),
            4.. if R > 4 => tile::<S, 4, V, TRANSPOSED>(simd, job, row, column, output),
            2.. if R > 2 => tile::<S, 2, V, TRANSPOSED>(simd, job, row, column, output),
            _ => tile::<S, 1, V, TRANSPOSED>(simd, job, row, column, output),
        };
    }
}

/// Returns the rows that it covered.
#[inline(always)]
fn tile<S: Simd, const R: usize, const V: usize, const TRANSPOSED: bool>(
    simd: S,
    job: &Job<'_>,
    row: usize,
    column: usize,
    output: &mut [f32],
) -> usize {
    let (lanes, stride) = (S::f32s::LEN, job.columns.stride);
    let mut sums = [[S::f32s::splat(simd, 0.0); V]; R];
    for (r, sums) in sums.iter_mut().enumerate() {
        let first = match job.start {
            Start::Zero => continue,
            Start::EachRow(values) => &values[column..][..V * lanes],
            Start::Output => &output[(row + r) * stride + column..][..V * lanes],
        };
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum = load(simd, first, v * lanes);
        }
    }

    for &Term { left, right, backwards } in job.terms {
        let depth = if TRANSPOSED { left.count } else { left.width };
        // Slicing the rows once takes their bounds checks out of the loop.
        let left_rows: [&[f32]; R] = array::from_fn(
            #[inline(always)]
            |r| if TRANSPOSED { &[] } else { &left.values[(row + r) * left.stride..][..depth] },
        );
        for nth in 0..depth {
            let k = if !TRANSPOSED && backwards { depth - 1 - nth } else { nth };
            let right = &right[k * stride + column..][..V * lanes];
            let left_column =
                if TRANSPOSED { &left.values[k * left.stride + row..][..R] } else { &[] };
            for (r, sums) in sums.iter_mut().enumerate() {
                let factor = if TRANSPOSED { left_column[r] } else { left_rows[r][k] };
                for (v, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, right, v * lanes).mul_add(factor, *sum);
                }
            }
        }
    }

    for (r, sums) in sums.iter().enumerate() {
        let output = &mut output[(row + r) * stride + column..][..V * lanes];
        for (v, &sum) in sums.iter().enumerate() {
            store::<S>(sum, output, v * lanes);
        }
    }
    R
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn both_products_equal_the_plain_sums_at_every_level() {
        // Small whole numbers make every sum exact.
        let numbers =
            |count: usize| (0..count).map(|i| (i * i % 11) as f32 - 5.0).collect::<Vec<_>>();
        let sizes =
            [(1, 5, 336), (1, 9, 256), (1, 7, 208), (3, 1, 16), (13, 9, 128), (205, 19, 80)];
        for level in simd_levels::all() {
            for (count, width, wide) in sizes {
                let columns = Columns::new(wide);
                let (stride, values) = (columns.stride, numbers(count * 20));
                let right = numbers(count.max(width) * stride);
                let left = Rows { values: &values, count, width, stride: 20 };
                let term = Term { backwards: width % 4 == 1, ..Term::new(left, &right) };
                let cells = |rows| (0..rows).flat_map(|r| (0..wide).map(move |c| (r, c)));

                let (start, mut got) = (Start::EachRow(&right), vec![f32::NAN; count * stride]);
                dispatch!(level, simd => product(simd, start, &[term; 2], columns, &mut got));
                for (r, c) in cells(count) {
                    let sum: f32 =
                        (0..width).map(|k| values[r * 20 + k] * right[k * stride + c]).sum();
                    assert_eq!(got[r * stride + c], right[c] + 2.0 * sum);
                }

                let mut got = vec![1.0; width * stride];
                dispatch!(level, simd => add_transposed_product(simd, term, columns, &mut got));
                for (r, c) in cells(width) {
                    let sum: f32 =
                        (0..count).map(|k| values[k * 20 + r] * right[k * stride + c]).sum();
                    assert_eq!(got[r * stride + c], 1.0 + sum);
                }
            }
        }
    }
}
