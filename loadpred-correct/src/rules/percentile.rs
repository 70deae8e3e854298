use std::time::Duration;

use loadpred_core::{
    Error, Prediction, Predictor, Reading, Result, Series, Span, Strategy, Target,
    rolling::SlidingRank, saved::tagged,
};
use serde::{Deserialize, Serialize};

/// The settings of [`Percentile`], with the defaults of KRR's simple strategy for CPU.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PercentileConfig {
    /// From 0 to 100.
    pub percentile: f64,
    /// The trailing window.
    pub window: Span,
}

impl Default for PercentileConfig {
    fn default() -> Self {
        Self { percentile: 95.0, window: Duration::from_hours(14 * 24).into() }
    }
}

impl Strategy for PercentileConfig {
    type Predictor = Percentile;

    fn fit(&self, target: Target, _: &Series) -> Result<Percentile> {
        Ok(Percentile {
            level: Error::unless_in("percentile", self.percentile, 0.0..=100.0)? / 100.0,
            loads: SlidingRank::new(self.window.window("window", target.step())?),
            wish: None,
            margin: 0.0,
        })
    }
}

/// A percentile of a trailing window, interpolated as Prometheus' `quantile_over_time` does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Percentile {
    level: f64,
    loads: SlidingRank,
    wish: Option<f64>,
    #[serde(default, deserialize_with = "tagged::added")]
    margin: f64,
}

impl Percentile {
    /// The share that KRR adds to the maximum for memory.
    pub const MEMORY_MARGIN: f64 = 0.15;

    /// The rule as KRR runs it for memory: the window's maximum, plus this share of it.
    pub fn for_memory(self, margin: f64) -> Result<Self> {
        Ok(Self { level: 1.0, margin: Error::unless_in("margin", margin, 0.0..=1000.0)?, ..self })
    }
}

impl Predictor for Percentile {
    fn observe(&mut self, reading: Reading<'_>) {
        self.loads.push(reading.index, reading.load);
        self.wish = self.loads.quantile(self.level).map(|load| load * (1.0 + self.margin));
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
