//! The vector arithmetic under both networks, for whichever instruction set the machine has.

mod activation;
mod aligned;
mod asinh;
mod product;
mod sparse;

pub use activation::Activation;
pub(crate) use activation::{sigmoid, tanh};
pub(crate) use aligned::Aligned;
pub use asinh::asinh_in_place;
use fearless_simd::{Simd, SimdBase};
pub(crate) use product::{Columns, Rows, Start, Term, add_transposed_product, product};
pub(crate) use sparse::add_sparse_product;

/// The lanes of the widest vector. Rows are padded to this with zeros, so no loop has a remainder.
pub(crate) const LANES: usize = 16;

pub(crate) fn padded(width: usize) -> usize {
    width.next_multiple_of(LANES)
}

/// How far apart rows of this width start. At a multiple of eight cache lines, a narrow panel of
/// them would crowd into a few of the cache's sets and evict itself.
pub(crate) fn stride(width: usize) -> usize {
    padded(width) + if padded(width).is_multiple_of(8 * LANES) { LANES } else { 0 }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[at..][..S::f32s::LEN])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vector: S::f32s, values: &mut [f32], at: usize) {
    vector.store_slice(&mut values[at..][..S::f32s::LEN]);
}

/// Where each vector of a padded row starts.
#[inline(always)]
pub(crate) fn vectors<S: Simd>(width: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..width / S::f32s::LEN).map(|vector| vector * S::f32s::LEN)
}
