use serde::{Deserialize, Serialize};

use crate::{
    Ledger, Prediction, Reading, Risk, Series, Target,
    hindsight::violations_in,
    rolling::{SlidingRank, Volatility},
};

/// The latest errors that are pooled.
const ERRORS: usize = 2016;
/// The share of a pooled margin that follows the errors' recent size, and not their quantile.
const BY_SIZE: f64 = 0.25;

/// Steadies the upper end of a range that was learned from one series' history.
///
/// A history has few rare peaks, too few to learn in which situations they come. So the learned
/// margin is mixed with one that pools all recent errors, whatever their situation. The fewer
/// violations the history had to show, the more the pooled one counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tail {
    pooled_share: f64,
    points: Ledger<f64>,
    errors: SlidingRank,
    count: u32,
    size: Volatility,
}

impl Tail {
    /// The two margins count equally if the history had `even_at` violations to show.
    pub fn new(target: Target, history: &Series, even_at: f64) -> Self {
        Self {
            pooled_share: (1.0 + (violations_in(history, target) / even_at).sqrt()).recip(),
            points: Ledger::new(target.horizon()),
            errors: SlidingRank::new(ERRORS),
            count: 0,
            size: Volatility::default(),
        }
    }

    /// Takes each reading, with the prediction that was made after it, and steadies that.
    pub fn steady(
        &mut self,
        prediction: Prediction,
        reading: Reading<'_>,
        risk: Risk,
    ) -> Prediction {
        let outcome = self.points.settle(reading);
        if let Some(error) = outcome.map(|it| it.actual - it.predicted).filter(|it| it.is_finite())
        {
            self.count = self.count.saturating_add(1);
            self.errors.push(self.count.into(), error);
            self.size.push(error);
        }
        self.points.record(reading.index, prediction.point);

        let rank = ((1.0 - risk.get()) * ERRORS.min(self.count as usize) as f64).ceil();
        let has_tail = prediction.range.is_some() && risk.get() < 0.5;
        let Some(quantile) = self.errors.nth_smallest(rank as usize).filter(|_| has_tail) else {
            return prediction;
        };
        // What a Laplace error of that size exceeds at this risk.
        let by_size = -(2.0 * risk.get()).ln() * self.size.get();
        let pooled = prediction.point + (1.0 - BY_SIZE) * quantile.max(0.0) + BY_SIZE * by_size;
        let upper = prediction.upper() + self.pooled_share * (pooled - prediction.upper());
        Prediction::between(prediction.lower(), prediction.point, upper)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    /// The bound of a predictor that is sure of a load of zero, on Laplace noise of mean size 1.
    fn bound_after(history: usize) -> f64 {
        let (step, mut rng) = (Duration::from_mins(1), Xoshiro256PlusPlus::seed_from_u64(0));
        let noise = (0..20_000).map(|_| rng.random::<f64>().ln() - rng.random::<f64>().ln());
        let series = Series::regular("", step, noise.collect()).unwrap();
        let target = Target::peak(step, 1, 0.01).unwrap();
        let mut tail = Tail::new(target, &series.before(history as i64), 4.0);
        let sure = Prediction::between(0.0, 0.0, 0.0);
        let bounds = series.readings().map(|reading| tail.steady(sure, reading, target.risk()));
        bounds.skip(10_000).map(|bound| bound.upper()).sum::<f64>() / 10_000.0
    }

    #[test]
    fn the_pooled_margin_counts_less_after_a_longer_history() {
        // The noise exceeds ln 50 at 1%. These histories had 0, 4 and 36 violations to show.
        for (history, share) in [(0, 1.0), (400, 0.5), (3600, 0.25)] {
            assert!((bound_after(history) / 50_f64.ln() / share - 1.0).abs() < 0.06, "{history}");
        }
    }
}
