//! What both networks' inputs have in common.

use arrayvec::ArrayVec;
use loadpred_nn::{Mlp, Network, asinh_in_place};

use crate::{
    head::{self, OUTPUTS},
    quantiles::Quantiles,
    vector::LANES,
};

/// Inputs by how they are scaled. NaN is one that is not known yet.
#[derive(Default)]
pub(crate) struct Groups<const LOADS: usize, const SIZES: usize> {
    /// The loads that the [head] mixes into the median.
    pub(crate) central: ArrayVec<f32, LANES>,
    /// The loads that it mixes into the bound.
    pub(crate) high: ArrayVec<f32, LANES>,
    pub(crate) loads: ArrayVec<f32, LOADS>,
    /// Differences and errors, which have the load's unit and no level.
    pub(crate) sizes: ArrayVec<f32, SIZES>,
}

impl<const LOADS: usize, const SIZES: usize> Groups<LOADS, SIZES> {
    /// Adds each group in units of `unit`, with the loads counted from `zero`.
    #[inline(always)]
    pub(crate) fn scale_into<const N: usize>(
        &self,
        values: &mut ArrayVec<f32, N>,
        zero: f32,
        unit: f64,
    ) {
        let (Self { central, high, loads, sizes }, per_unit) = (self, unit.recip() as f32);
        for (group, zero) in [(&central[..], zero), (high, zero), (loads, zero), (sizes, 0.0)] {
            let start = values.len();
            let _ = values.try_extend_from_slice(group);
            values[start..].iter_mut().for_each(|value| *value = (*value - zero) * per_unit);
        }
    }
}

/// One question as a network sees it, and the scale of its answer.
pub(crate) struct Inputs<const WIDTH: usize> {
    pub(crate) values: [f32; WIDTH],
    anchor: f64,
    pub(crate) unit: f64,
}

impl<const WIDTH: usize> Inputs<WIDTH> {
    pub(crate) fn new(scaled: &ArrayVec<f32, WIDTH>, anchor: f64, unit: f64) -> Self {
        debug_assert!(scaled.is_full(), "there are {} inputs", scaled.len());
        let mut values = [0.0; WIDTH];
        values[..scaled.len()].copy_from_slice(scaled);
        asinh_in_place(&mut values);
        Self { values, anchor, unit }
    }

    /// The loads that a network expects.
    pub(crate) fn ask(&self, network: &Mlp) -> Option<Quantiles> {
        let mut outputs = [0.0; OUTPUTS];
        network.predict(&self.values, &mut outputs).ok()?;
        Some(self.quantiles(&outputs))
    }

    /// The loads that a network's outputs for these inputs stand for.
    pub(crate) fn quantiles(&self, outputs: &[f32; OUTPUTS]) -> Quantiles {
        let offsets = head::quantiles(&self.values, outputs);
        Quantiles::new(offsets.map(|offset| self.anchor + self.unit * f64::from(offset)))
    }

    /// The output that stands for a load.
    #[cfg(feature = "train")]
    pub(crate) fn output(&self, load: f64) -> f32 {
        ((load - self.anchor) / self.unit).clamp(-1e9, 1e9) as f32
    }
}

/// A load that would be a clear record, were there no noise and no trend.
pub(crate) fn record(lowest: f32, highest: f32) -> f32 {
    highest + 0.25 * (highest - lowest)
}
