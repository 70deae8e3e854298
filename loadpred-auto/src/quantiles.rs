use std::{array, sync::LazyLock};

use loadpred_core::odds::{interpolate, log_odds};
use serde::{Deserialize, Serialize};

use crate::near::Recurring;

/// The quantile that each of the network's outputs learns.
pub(crate) const LEVELS: [f32; 15] =
    [0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.975, 0.99, 0.997, 0.999, 0.9997];

pub(crate) static ODDS: LazyLock<[f64; LEVELS.len()]> =
    LazyLock::new(|| LEVELS.map(|level| log_odds(level.into())));

/// A distribution of loads: one for each of the levels, in rising order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Quantiles([f64; LEVELS.len()]);

impl Quantiles {
    /// Sorting keeps quantiles from crossing, and never makes their pinball loss worse.
    pub(crate) fn new(mut loads: [f64; LEVELS.len()]) -> Self {
        loads.sort_unstable_by(f64::total_cmp);
        Self(loads)
    }

    /// The higher of the two at each level.
    pub(crate) fn highest(&self, other: &Self) -> Self {
        Self(array::from_fn(|n| self.0[n].max(other.0[n])))
    }

    /// The lower of the two at each level.
    pub(crate) fn lowest(&self, other: &Self) -> Self {
        Self(array::from_fn(|n| self.0[n].min(other.0[n])))
    }

    /// With every bound at a risk of a tenth or less set by a peak's earlier runs. For three runs
    /// of normal noise, the least that it allows at 5% is about the true quantile.
    pub(crate) fn covering(&self, peak: Recurring, usual_move: f64) -> Self {
        Self::new(array::from_fn(|n| {
            let above = |spreads: f64| peak.least + ODDS[n] * (usual_move + spreads * peak.spread);
            if LEVELS[n] < 0.9 { self.0[n] } else { self.0[n].max(above(0.5)).min(above(1.25)) }
        }))
    }

    /// This share of the way to another distribution.
    pub(crate) fn towards(&self, other: &Self, share: f64) -> Self {
        Self(array::from_fn(|n| self.0[n] + share * (other.0[n] - self.0[n])))
    }

    /// The quantile at any level: straight lines in the log odds, carried on past both ends.
    pub(crate) fn at(&self, level: f64) -> f64 {
        interpolate(&ODDS, &self.0, log_odds(level))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logistic_distribution_is_exact_at_every_level() {
        let mut outputs = LEVELS.map(|level| f64::from(level / (1.0 - level)).ln());
        outputs.swap(3, 9);
        for level in [1e-6, 0.02, 0.5, 0.93, 0.99999_f64] {
            assert!(
                (Quantiles::new(outputs).at(level) - (level / (1.0 - level)).ln()).abs() < 1e-3
            );
        }
    }
}
