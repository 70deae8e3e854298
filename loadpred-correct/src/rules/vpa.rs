use std::time::Duration;

use loadpred_core::{
    Error, Prediction, Predictor, Reading, Result, Series, Span, Strategy, Target, saved::tagged,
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
            peaks: None,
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
    #[serde(default, deserialize_with = "tagged::added")]
    peaks: Option<Peaks>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Peaks {
    steps: i64,
    /// The step at which the present interval ends, and the bucket of its peak so far.
    open: Option<(i64, f64)>,
}

impl Vpa {
    /// The rule as the recommender runs it for memory, on readings that are `step` apart: only each
    /// day's peak enters the histogram.
    #[must_use]
    pub fn for_memory(self, step: Duration) -> Self {
        let steps = Span::Time(Duration::from_hours(24)).steps(step).min(i32::MAX as usize) as i64;
        Self { peaks: Some(Peaks { steps, open: None }), ..self }
    }

    /// Adds a sample of this step to a bucket, or with a `count` of −1 takes one out.
    fn count(&mut self, index: i64, end: f64, count: f64) {
        let weight = count * self.weight_at(index);
        match self.buckets.binary_search_by(|(other, _)| other.total_cmp(&end)) {
            Ok(at) => self.buckets[at].1 += weight,
            Err(at) => self.buckets.insert(at, (end, weight)),
        }
        self.total += weight;
    }

    /// A peak is dated at its interval's end, and a higher one takes its place.
    fn count_peak(&mut self, Peaks { steps, open }: Peaks, index: i64, end: f64) {
        let until = match open {
            Some((until, peak)) if index < until && end <= peak => return,
            Some((until, peak)) if index < until => {
                self.count(until, peak, -1.0);
                until
            }
            Some((until, _)) => {
                index.saturating_add(steps - index.saturating_sub(until) % steps.max(1))
            }
            None => index.saturating_add(steps),
        };
        self.count(until, end, 1.0);
        self.peaks = Some(Peaks { steps, open: Some((until, end)) });
    }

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
        let end = BUCKET_RATIO.powf(reading.load.max(0.0).log(BUCKET_RATIO).floor() + 1.0);
        match self.peaks {
            Some(peaks) => self.count_peak(peaks, reading.index, end),
            None => self.count(reading.index, end, 1.0),
        }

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
