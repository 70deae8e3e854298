use loadpred_core::{
    Compensator, Ledger, Prediction, Predictor, Range, RangeEstimator, Reading, Result, Target,
};
use serde::{Deserialize, Serialize};

use crate::floor::Floor;

/// How a compensated prediction is brought into its range.
///
/// The rules differ only where the first prediction is above the range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CorrectionRule {
    /// The compensation changes as little as it can, and never goes below zero.
    #[default]
    Compensation,
    /// The sum is clamped to the range.
    Clamp,
}

impl CorrectionRule {
    /// The second prediction.
    pub fn apply(self, first: f64, compensation: f64, range: Range) -> f64 {
        match self {
            Self::Compensation if first >= range.upper => first,
            _ => (first + compensation).max(range.lower).min(range.upper),
        }
    }
}

/// Each stage of a [`Corrected`] result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stages {
    /// The wrapped predictor's point.
    pub first: f64,
    /// What the compensator would add.
    pub compensation: f64,
    /// The estimated range, once there is one.
    pub range: Option<Range>,
    /// The result, which is the bound.
    pub second: f64,
}

/// Adds a compensation to a predictor's point, and corrects the sum with a range.
///
/// The result rarely exceeds the plain sum, so the range's confidence does not bound the risk. For
/// that, use [`Calibrated`](crate::Calibrated).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Corrected<P, C, R> {
    inner: P,
    compensator: C,
    estimator: R,
    rule: CorrectionRule,
    ledger: Ledger,
    floor: Floor,
    stages: Option<Stages>,
}

impl<P, C, R> Corrected<P, C, R> {
    /// Wraps a predictor that answers `target`.
    pub fn new(
        inner: P,
        compensator: C,
        estimator: R,
        rule: CorrectionRule,
        target: Target,
    ) -> Self {
        let ledger = Ledger::new(target.horizon());
        Self { inner, compensator, estimator, rule, ledger, floor: Floor::default(), stages: None }
    }

    /// How the latest result came about.
    pub fn stages(&self) -> Option<Stages> {
        self.stages
    }

    /// The wrapped predictor.
    pub fn inner(&self) -> &P {
        &self.inner
    }

    /// The range estimator.
    pub fn estimator(&self) -> &R {
        &self.estimator
    }
}

impl<P: Predictor, C: Compensator, R: RangeEstimator> Predictor for Corrected<P, C, R> {
    fn observe(&mut self, reading: Reading<'_>) {
        let matured = self.ledger.settle(reading);
        self.floor.observe(reading.load);
        self.compensator.observe(reading, matured);
        self.estimator.observe(reading, matured);
        self.inner.observe(reading);
        self.stages = self.inner.prediction().map(|prediction| {
            self.ledger.record(reading.index, prediction);
            let (first, compensation) = (prediction.point, self.compensator.compensation());
            let range = self.estimator.range(&prediction);
            let second = range
                .map_or(first + compensation, |range| self.rule.apply(first, compensation, range));
            Stages { first, compensation, range, second }
        });
    }

    /// The lower end mirrors the bound around the point.
    fn prediction(&self) -> Option<Prediction> {
        let Stages { first, second, .. } = self.stages?;
        let point = first.min(second);
        Some(self.floor.apply(Prediction::between(point - (second - point), point, second)))
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        self.inner.retarget(target)?;
        self.ledger = Ledger::new(target.horizon());
        Ok(())
    }

    fn forget(&mut self, local_seconds: std::ops::Range<i64>) {
        self.inner.forget(local_seconds);
    }
}
