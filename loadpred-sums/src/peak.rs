use loadpred_core::{Result, Risk, odds::interpolate};
use serde::{Deserialize, Serialize};

use crate::{
    layout::Stretch,
    odds::{Ladder, ODDS, odds_against, risk_at},
};

/// How high a [`Footprint`](crate::Footprint)'s load may rise within the lead.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peak {
    pub(crate) stretch: Stretch,
    /// As the footprint gave them. A calibration learns from these, so it never applies twice.
    pub(crate) uncalibrated: Ladder,
    pub(crate) bounds: Ladder,
}

impl Peak {
    pub(crate) fn new(stretch: Stretch, bounds: Ladder) -> Self {
        Self { stretch, uncalibrated: bounds, bounds }
    }

    /// The peak is as likely to be above this as below.
    pub fn median(&self) -> f64 {
        self.bounds[0]
    }

    /// The load that the peak exceeds at this risk.
    pub fn bound(&self, risk: Risk) -> f64 {
        interpolate(&ODDS, &self.bounds, odds_against(risk.get()))
    }

    /// The chance that the peak exceeds a capacity. It is 1 if the capacity is NaN.
    pub fn chance_above(&self, capacity: f64) -> f64 {
        risk_at(interpolate(&self.bounds, &ODDS, capacity)).min(1.0)
    }

    /// The chance that any of several resources exceeds its capacity. The chances are added, which
    /// errs on the safe side however the resources are related.
    pub fn chance_of_any(peaks_and_capacities: impl IntoIterator<Item = (Self, f64)>) -> f64 {
        let chance = |(peak, capacity): (Self, f64)| peak.chance_above(capacity);
        peaks_and_capacities.into_iter().map(chance).fold(0.0, |sum, one| (sum + one).min(1.0))
    }

    /// A bound for each of several resources, such that the chance of exceeding any is at most
    /// `risk`. They share it equally.
    pub fn bounds_of_all<const N: usize>(peaks: [Self; N], risk: Risk) -> Result<[f64; N]> {
        let share = Risk::new(risk.get() / N.max(1) as f64)?;
        Ok(peaks.map(|peak| peak.bound(share)))
    }
}
