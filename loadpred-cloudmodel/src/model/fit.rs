use loadpred_core::{Error, Hindsight, Ledger, Predictor, Result, Series, Strategy, Tail, Target};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{Counted, anchor::Anchoring};
use crate::{
    Ahead, Basis, CloudMarkov, CloudMarkovConfig, metric::Metric, mixture::Mixture,
    states::MAX_METRICS, transitions::Transitions,
};

const FEWEST_READINGS: usize = 12;
/// See [`Hindsight::new`]. It was measured on the training traces.
const OVERFIT: f64 = 0.3;
/// The same for a bound that a [`Tail`] has steadied, and see [`Tail::new`].
const OVERFIT_WITH_A_TAIL: f64 = 0.1;
const EVEN_AT: f64 = 400.0;
/// The running means that [`Basis::Deviations`] tries, besides the reading before.
const PACES: [f64; 3] = [0.5, 0.25, 0.1];

impl Strategy for CloudMarkovConfig {
    type Predictor = CloudMarkov;

    fn fit(&self, target: Target, history: &Series) -> Result<CloudMarkov> {
        let plain = self.fit_at(None, target, history)?;
        if self.basis != Basis::Deviations {
            return Ok(plain);
        }
        let outcomes = history.outcomes(target.horizon());
        let scored = |model: CloudMarkov| (error(model.clone(), history, &outcomes), model);
        let mut best = scored(plain);
        for pace in PACES {
            let slower = scored(self.fit_at(Some(pace), target, history)?);
            if slower.0 >= best.0 {
                break;
            }
            best = slower;
        }
        Ok(best.1)
    }
}

/// The point's summed absolute error. There is an outcome for each of the history's steps.
fn error(mut model: CloudMarkov, history: &Series, outcomes: &[f64]) -> f64 {
    let errors = history.readings().filter_map(|reading| {
        model.observe(reading);
        let outcome = outcomes[(reading.index - history.indices().start) as usize];
        Some((outcome - model.prediction()?.point).abs()).filter(|error| !error.is_nan())
    });
    errors.sum()
}

impl CloudMarkovConfig {
    fn fit_at(&self, pace: Option<f64>, target: Target, history: &Series) -> Result<CloudMarkov> {
        Error::unless_in("widest", self.widest, 0.01..=1.0)?;
        Error::unless_in("overlap", self.overlap, 0.0..=1.0)?;
        let half_life = self.half_life.window("half_life", target.step())? as f64;
        let transitions = Transitions::new(if self.forget { half_life } else { f64::INFINITY });
        let needed = FEWEST_READINGS + target.lead();
        let Some(last) = history.readings().next_back().filter(|_| history.count() >= needed)
        else {
            return Err(Error::TooShort { needed, found: history.count() });
        };
        let count = 1 + if self.joint { last.others.len() } else { 0 };
        if count > MAX_METRICS {
            return Err(Error::setting(
                "joint",
                format!("there are {count} metrics, and the limit is {MAX_METRICS}"),
            ));
        }

        let anchoring = Anchoring { basis: self.basis, pace };
        let fit_metric = |metric| {
            let mut latest = None;
            let values =
                history.readings().map(|reading| anchoring.value(&mut latest, reading, metric));
            Metric::fit(values.collect(), self)
        };
        let metrics: Vec<Metric> = (0..count).map(fit_metric).collect();
        let counted = (self.ahead == Ahead::Counted && target.lead() > 1).then(|| {
            let (outcomes, mut latest) = (history.outcomes(target.horizon()), None);
            let rises = history.readings().map(|reading| {
                anchoring.value(&mut latest, reading, 0);
                outcomes[(reading.index - history.indices().start) as usize]
                    - anchoring.anchor(latest)
            });
            let outcomes = Metric::fit(rises.collect(), self);
            Counted {
                outcomes,
                transitions: transitions.clone(),
                ledger: Ledger::new(target.horizon()),
            }
        });
        let overfit = if self.pooled_tail { OVERFIT_WITH_A_TAIL } else { OVERFIT };
        let mut model = CloudMarkov {
            config: *self,
            target,
            mixture: Mixture::of(
                &counted.as_ref().map_or(&metrics[0], |counted| &counted.outcomes).clouds,
            ),
            metrics,
            steps: transitions,
            counted,
            hindsight: Hindsight::new(target, history, overfit),
            rng: Xoshiro256PlusPlus::seed_from_u64(self.seed),
            latest: Default::default(),
            previous: None,
            prediction: None,
            pace,
            tail: self.pooled_tail.then(|| Tail::new(target, history, EVEN_AT)),
            weights: Default::default(),
        };
        history.readings().for_each(|reading| model.follow(reading, true));
        (model.latest, model.previous) = Default::default();
        if let Some(counted) = &mut model.counted {
            counted.ledger = Ledger::new(target.horizon());
        }
        Ok(model)
    }
}
