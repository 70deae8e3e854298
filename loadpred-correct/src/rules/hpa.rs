use std::time::Duration;

use loadpred_core::{
    Error, Prediction, Predictor, Reading, Result, Series, Span, Strategy, Target,
    rolling::SlidingMax, saved::tagged,
};
use serde::{Deserialize, Serialize};

/// The settings of [`Hpa`], with Kubernetes' defaults.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HpaConfig {
    /// The share of the allocation that the load should fill.
    pub utilisation: f64,
    /// A utilisation within this share of the target changes nothing.
    pub tolerance: f64,
    /// It scales down only to the highest wish of this long.
    pub stabilisation: Span,
}

impl Default for HpaConfig {
    fn default() -> Self {
        Self { utilisation: 0.8, tolerance: 0.1, stabilisation: Duration::from_mins(5).into() }
    }
}

impl Strategy for HpaConfig {
    type Predictor = Hpa;

    fn fit(&self, target: Target, _: &Series) -> Result<Hpa> {
        let earlier = match self.stabilisation {
            Span::Steps(steps) => steps,
            Span::Time(time) => time.div_duration_f64(target.step()) as usize,
        };
        Ok(Hpa {
            utilisation: Error::unless_in("utilisation", self.utilisation, 0.001..=10.0)?,
            tolerance: Error::unless_in("tolerance", self.tolerance, 0.0..=1.0)?,
            recent: SlidingMax::new(
                Error::unless_in("stabilisation", earlier, 0..=Span::MAX_STEPS)? + 1,
            ),
            wish: None,
            unit: None,
        })
    }
}

/// Kubernetes' Horizontal Pod Autoscaler: the last load divided by a target utilisation.
///
/// Its limit on the rate of scaling up, a doubling every 15 seconds, is left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hpa {
    utilisation: f64,
    tolerance: f64,
    recent: SlidingMax,
    wish: Option<f64>,
    #[serde(default, deserialize_with = "tagged::added")]
    unit: Option<f64>,
}

impl Hpa {
    /// The same rule for replicas that each serve `unit`. Kubernetes measures its tolerance from
    /// the whole replicas that it has.
    #[must_use]
    pub fn in_units_of(self, unit: Option<f64>) -> Self {
        Self { unit: unit.filter(|unit| unit.is_normal() && *unit > 0.0), ..self }
    }
}

impl Predictor for Hpa {
    fn observe(&mut self, reading: Reading<'_>) {
        let needed = reading.load / self.utilisation;
        let whole = self.unit.map_or(needed, |unit| (needed / unit).ceil() * unit);
        let current = self.wish.unwrap_or(whole);
        let tolerated = (needed - current).abs() <= self.tolerance * current.abs();
        let desired = if tolerated { current } else { whole };
        self.recent.push(reading.index, desired);
        self.wish = self.recent.max().map(|highest| current.min(highest).max(desired));
    }

    fn prediction(&self) -> Option<Prediction> {
        self.wish.map(Prediction::point)
    }

    fn answer(&self, _: Target) -> Result<Option<Prediction>> {
        Ok(self.prediction())
    }

    fn retarget(&mut self, _: Target) -> Result<()> {
        Ok(())
    }
}
