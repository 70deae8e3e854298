use loadpred_core::{Error, Hindsight, Ledger, Result, Series, Strategy, Tail, Target};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use super::Counted;
use crate::{
    Ahead, CloudMarkov, CloudMarkovConfig, metric::Metric, mixture::Mixture, states::MAX_METRICS,
    transitions::Transitions,
};

const FEWEST_READINGS: usize = 12;
/// See [`Hindsight::new`]. It was measured on the training traces.
const OVERFIT: f64 = 0.3;
/// See [`Tail::new`]. It was measured on the training traces.
const EVEN_AT: f64 = 400.0;

impl Strategy for CloudMarkovConfig {
    type Predictor = CloudMarkov;

    fn fit(&self, target: Target, history: &Series) -> Result<CloudMarkov> {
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

        let fit_metric = |metric| {
            let mut latest = None;
            let values = history.readings().map(|reading| self.value(&mut latest, reading, metric));
            Metric::fit(values.collect(), self)
        };
        let metrics: Vec<Metric> = (0..count).map(fit_metric).collect();
        let counted = (self.ahead == Ahead::Counted && target.lead() > 1).then(|| {
            let outcomes = history.outcomes(target.horizon()).into_iter().zip(history.loads());
            let outcomes = Metric::fit(
                outcomes.map(|(outcome, &load)| outcome - self.anchor(load)).collect(),
                self,
            );
            Counted {
                outcomes,
                transitions: transitions.clone(),
                ledger: Ledger::new(target.horizon()),
            }
        });
        let mut model = CloudMarkov {
            config: *self,
            target,
            mixture: Mixture::of(
                &counted.as_ref().map_or(&metrics[0], |counted| &counted.outcomes).clouds,
            ),
            metrics,
            steps: transitions,
            counted,
            hindsight: Hindsight::new(target, history, OVERFIT),
            rng: Xoshiro256PlusPlus::seed_from_u64(self.seed),
            latest: Default::default(),
            previous: None,
            prediction: None,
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
