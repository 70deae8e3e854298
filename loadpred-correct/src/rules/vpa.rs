use std::time::Duration;

use loadpred_core::{
    Error, Prediction, Predictor, Reading, Result, Series, Span, Strategy, Target,
};
use serde::{Deserialize, Serialize};

const BUCKET_RATIO: f64 = 1.05;
/// Weights double each half-life. After this many they are all scaled back, long before overflow.
const MAX_DOUBLINGS: f64 = 30.0;

/// The settings of [`Vpa`], with the Kubernetes recommender's defaults.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VpaConfig {
    /// From 0 to 100.
    pub percentile: f64,
    /// The share that is added to it.
    pub margin: f64,
    /// The age at which a reading counts half.
    pub half_life: Span,
}

impl Default for VpaConfig {
    fn default() -> Self {
        Self { percentile: 90.0, margin: 0.15, half_life: Duration::from_hours(24).into() }
    }
}

impl Strategy for VpaConfig {
    type Predictor = Vpa;

    fn fit(&self, target: Target, _: &Series) -> Result<Vpa> {
        Ok(Vpa {
            level: Error::unless_in("percentile", self.percentile, 0.0..=100.0)? / 100.0,
            margin: Error::unless_in("margin", self.margin, 0.0..=1000.0)?,
            half_life: self.half_life.window("half_life", target.step())? as f64,
            buckets: Vec::new(),
            total: 0.0,
            reference: None,
            wish: None,
        })
    }
}

/// Kubernetes' Vertical Pod Autoscaler: a margin over a percentile of a decaying histogram.
///
/// As there, the percentile is the end of its bucket. Kubernetes' first bucket has a width in
/// cores; here every bucket ends 5% above the last, so that any unit works.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vpa {
    level: f64,
    margin: f64,
    half_life: f64,
    /// The end and the weight of each bucket in use, in rising order.
    buckets: Vec<(f64, f64)>,
    total: f64,
    /// The step at which a reading's weight is 1.
    reference: Option<i64>,
    wish: Option<f64>,
}

impl Vpa {
    fn weight_at(&mut self, index: i64) -> f64 {
        let age = index.saturating_sub(*self.reference.get_or_insert(index));
        let doublings = age as f64 / self.half_life;
        if doublings < MAX_DOUBLINGS {
            return doublings.exp2();
        }
        self.buckets.retain_mut(|(_, weight)| {
            *weight *= (-doublings).exp2();
            *weight > 1e-12
        });
        self.total = self.buckets.iter().map(|(_, weight)| weight).sum();
        self.reference = Some(index);
        1.0
    }
}

impl Predictor for Vpa {
    fn observe(&mut self, reading: Reading<'_>) {
        let weight = self.weight_at(reading.index);
        let end = BUCKET_RATIO.powf(reading.load.max(0.0).log(BUCKET_RATIO).floor() + 1.0);
        match self.buckets.binary_search_by(|(other, _)| other.total_cmp(&end)) {
            Ok(at) => self.buckets[at].1 += weight,
            Err(at) => self.buckets.insert(at, (end, weight)),
        }
        self.total += weight;

        let mut above = 0.0;
        let bucket = self.buckets.iter().rev().find(|(_, weight)| {
            above += weight;
            above > (1.0 - self.level) * self.total
        });
        self.wish = bucket.or(self.buckets.first()).map(|(end, _)| end * (1.0 + self.margin));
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
