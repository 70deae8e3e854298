//! Ranks and quantiles of up to sixteen values.

use std::ops::Index;

use fearless_simd::{Simd, SimdBase, f32x4};

use crate::vector::LANES;

/// Up to sixteen values in rising order. With none, each of its figures is NaN.
#[derive(Clone, Copy)]
pub(crate) struct Sorted<V = [f32; LANES]> {
    values: V,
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
}

impl<V: Index<usize, Output = f32>> Sorted<V> {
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

/// Rows of four figures. Sorting all four columns together takes about as long as sorting one.
pub(crate) struct Table([[f32; 4]; LANES]);

/// One column of a [`Table`].
#[derive(Clone, Copy)]
pub(crate) struct Column<'a>(&'a Table, usize);

impl Index<usize> for Column<'_> {
    type Output = f32;

    #[inline(always)]
    fn index(&self, row: usize) -> &f32 {
        &self.0.0[row % LANES][self.1]
    }
}

impl Table {
    /// A cell with no value. It sorts last.
    pub(crate) const BLANK: f32 = f32::INFINITY;
    pub(crate) const EMPTY: [[f32; 4]; LANES] = [[Self::BLANK; 4]; LANES];

    /// Sorts each column by Batcher's odd-even merges. The rows from `count` on must be blank.
    #[inline(always)]
    pub(crate) fn sorted<S: Simd>(simd: S, mut rows: [[f32; 4]; LANES], count: usize) -> Self {
        macro_rules! order {
            ($first:literal + $($low:literal $high:literal),*) => {$(
                let low = f32x4::load_array(simd, rows[$first + $low]);
                let high = f32x4::load_array(simd, rows[$first + $high]);
                rows[$first + $low] = low.min(high).to_array();
                rows[$first + $high] = low.max(high).to_array();
            )*};
        }
        macro_rules! sort_four {
            ($first:literal) => { order!($first + 0 1, 2 3, 0 2, 1 3, 1 2) };
        }
        macro_rules! merge_fours {
            ($first:literal) => { order!($first + 0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6) };
        }
        if count > 1 {
            sort_four!(0);
        }
        if count > 4 {
            sort_four!(4);
            merge_fours!(0);
        }
        if count > 8 {
            sort_four!(8);
            sort_four!(12);
            merge_fours!(8);
            order!(0 + 0 8, 1 9, 2 10, 3 11, 4 12, 5 13, 6 14, 7 15, 4 8, 5 9, 6 10, 7 11);
            order!(0 + 2 4, 3 5, 6 8, 7 9, 10 12, 11 13, 1 2, 3 4, 5 6, 7 8, 9 10, 11 12, 13 14);
        }
        Self(rows)
    }

    /// Its columns, which have these numbers of values.
    #[inline(always)]
    pub(crate) fn columns(&self, counts: [usize; 4]) -> [Sorted<Column<'_>>; 4] {
        let column = |at: usize| Sorted { values: Column(self, at), count: counts[at] };
        [column(0), column(1), column(2), column(3)]
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn the_order_and_the_median_equal_those_of_a_plain_sort() {
        let values: [f32; LANES] = std::array::from_fn(|i| (i * i * 7 % 23) as f32 - 11.0);
        for count in 1..=LANES {
            let mut sorted = values[..count].to_vec();
            sorted.sort_by(f32::total_cmp);
            let ours = Sorted::of(values, count);
            assert_eq!(ours.values[..count], sorted);
            let holed = std::array::from_fn(|n| if n < count { values[n] } else { f32::NAN });
            assert_eq!(Sorted::of_known::<LANES>(holed).values[..count], sorted);
            assert_eq!(ours.eighth(4), sorted[(count - 1) / 2].midpoint(sorted[count / 2]));
        }
    }

    /// Fixed comparisons that sort every list of zeros and ones sort every list.
    #[test]
    fn a_table_sorts_every_column_of_zeros_and_ones_at_every_level() {
        for level in simd_levels::all() {
            for (count, bits) in (1..=LANES).flat_map(|it| (0..1 << it).map(move |bits| (it, bits)))
            {
                let mut rows = Table::EMPTY;
                (0..count).for_each(|row| rows[row] = [(bits >> row & 1) as f32; 4]);
                let Table(sorted) = dispatch!(level, simd => Table::sorted(simd, rows, count));
                let zeros = count - u32::count_ones(bits) as usize;
                assert!((0..count).all(|row| sorted[row] == [f32::from(row >= zeros); 4]));
            }
        }
    }
}
