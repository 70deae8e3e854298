//! From the current memberships to a value, counted from the anchor.

use loadpred_core::{Horizon, Prediction};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{CloudMarkov, Estimator, metric::MAX_CLOUDS, states::cloud_of};

impl CloudMarkov {
    /// One multiplication, to the clouds of the next step or of the outcome.
    pub(super) fn predict_at_once(&mut self) -> Option<Prediction> {
        let transitions = self.counted.as_ref().map_or(&self.steps, |counted| &counted.transitions);
        let mut by_cloud = [0.0; MAX_CLOUDS];
        for &(state, weight) in &self.weights[0] {
            transitions
                .from(state)
                .for_each(|(to, chance)| by_cloud[cloud_of(to, 0)] += (weight * chance) as f32);
        }
        self.estimate(by_cloud)
    }

    pub(super) fn predict_by_powers(&mut self) -> Option<Prediction> {
        let (mut latest, mut value, mut peak) = (0.0, 0.0, f64::MIN);
        for _ in 0..self.target.lead() {
            let [weights, next] = &mut self.weights;
            self.steps.advance(weights, next);
            std::mem::swap(weights, next);
            let mut by_cloud = [0.0; MAX_CLOUDS];
            weights
                .iter()
                .for_each(|&(state, weight)| by_cloud[cloud_of(state, 0)] += weight as f32);
            value = self.anchoring().anchor(Some(latest)) + self.estimate(by_cloud)?.point;
            latest = self.anchoring().moved(latest, value);
            peak = peak.max(value);
        }
        Some(Prediction::point(if matches!(self.target.horizon(), Horizon::At(_)) {
            value
        } else {
            peak
        }))
    }

    /// `None` if no cloud has any weight.
    fn estimate(&mut self, mut weights: [f32; MAX_CLOUDS]) -> Option<Prediction> {
        let clouds =
            &self.counted.as_ref().map_or(&self.metrics[0], |counted| &counted.outcomes).clouds;
        let weights = &mut weights[..clouds.len()];
        let share = Some(weights.iter().sum::<f32>().recip()).filter(|share| share.is_finite())?;
        weights.iter_mut().for_each(|weight| *weight *= share);

        let risk = self.target.risk();
        let [lower, median, upper] =
            self.mixture.quantiles(weights, [risk.get(), 0.5, 1.0 - risk.get()]);
        let mut mean = |draws: bool| {
            let mut noise = || if draws { self.rng.sample(StandardNormal) } else { 0.0 };
            let offsets = clouds.iter().zip(&*weights).map(|(cloud, &weight)| {
                f64::from(weight) * (cloud.ex - median + cloud.he * noise())
            });
            median + offsets.sum::<f64>()
        };
        let point = match self.config.estimate {
            Estimator::Draw => mean(true),
            Estimator::Expectation => mean(false),
            Estimator::Median => median,
        };
        Some(Prediction::between(lower, point, upper).ordered(risk))
    }
}
