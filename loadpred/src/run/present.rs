use loadpred_core::{
    Error, MAX_LOAD, Prediction, Predictor, Reading, Result, Series, Strategy, Target,
};
use loadpred_correct::rules::{Hpa, HpaConfig};
use serde::Deserialize;

use super::terms::number;

/// How a series is allocated for today, which a bill is compared with. The default is Kubernetes'
/// default autoscaler.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Present {
    /// A Horizontal Pod Autoscaler.
    Hpa(HpaConfig),
    /// A fixed number of replicas.
    Replicas(u32),
    /// A fixed amount, such as a container's request.
    Request(#[serde(deserialize_with = "number")] f64),
}

impl Default for Present {
    fn default() -> Self {
        Self::Hpa(HpaConfig::default())
    }
}

impl Present {
    /// The rule, for replicas that each serve `unit`.
    pub(super) fn rule(self, unit: Option<f64>, target: Target) -> Result<PresentRule> {
        Ok(match self {
            Self::Hpa(config) => {
                let hpa = config.fit(target, &Series::regular("", target.step(), Vec::new())?)?;
                PresentRule::Hpa(hpa.in_units_of(unit))
            }
            Self::Replicas(count) => PresentRule::Fixed(f64::from(count) * unit.unwrap_or(1.0)),
            Self::Request(amount) => {
                PresentRule::Fixed(Error::unless_in("request", amount, 0.0..=MAX_LOAD)?)
            }
        })
    }
}

#[derive(Clone, Debug)]
pub(super) enum PresentRule {
    Hpa(Hpa),
    Fixed(f64),
}

impl Predictor for PresentRule {
    fn observe(&mut self, reading: Reading<'_>) {
        if let Self::Hpa(hpa) = self {
            hpa.observe(reading);
        }
    }

    fn prediction(&self) -> Option<Prediction> {
        match self {
            Self::Hpa(hpa) => hpa.prediction(),
            Self::Fixed(amount) => Some(Prediction::point(*amount)),
        }
    }
}
