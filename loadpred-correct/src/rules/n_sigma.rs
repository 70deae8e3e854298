use std::time::Duration;

use loadpred_core::{
    Error, Prediction, Predictor, Reading, Result, Series, Span, Strategy, Target,
    rolling::SlidingMoments,
};
use serde::{Deserialize, Serialize};

/// The settings of [`NSigma`], with the defaults of Borg's overcommit study.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NSigmaConfig {
    /// The standard deviations above the mean.
    pub sigmas: f64,
    /// The trailing window.
    pub window: Span,
}

impl Default for NSigmaConfig {
    fn default() -> Self {
        Self { sigmas: 5.0, window: Duration::from_hours(10).into() }
    }
}

impl Strategy for NSigmaConfig {
    type Predictor = NSigma;

    fn fit(&self, target: Target, _: &Series) -> Result<NSigma> {
        Ok(NSigma {
            sigmas: Error::unless_in("sigmas", self.sigmas, 0.0..=1000.0)?,
            loads: SlidingMoments::new(self.window.window("window", target.step())?),
            wish: None,
        })
    }
}

/// The mean of a trailing window plus some standard deviations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NSigma {
    sigmas: f64,
    loads: SlidingMoments,
    wish: Option<f64>,
}

impl Predictor for NSigma {
    fn observe(&mut self, reading: Reading<'_>) {
        self.loads.push(reading.index, reading.load);
        let moments = self.loads.mean().zip(self.loads.deviation());
        self.wish = moments.map(|(mean, deviation)| mean + self.sigmas * deviation);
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
