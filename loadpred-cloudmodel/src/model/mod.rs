mod anchor;
mod fit;
mod predict;

use anchor::Anchoring;
use loadpred_core::{
    Hindsight, Ledger, Prediction, Predictor, Reading, Result, Tail, Target, saved::tagged,
};
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::{
    Cloud, CloudMarkovConfig,
    metric::Metric,
    mixture::Mixture,
    states::{MAX_METRICS, State, cloud_of, part},
    transitions::Transitions,
};

/// A Markov chain whose states are clouds. [`CloudMarkovConfig`] fits it.
///
/// It prints as its clouds and transitions, in the load's own units. It allocates only when it
/// meets a new cloud or transition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CloudMarkov {
    pub(crate) config: CloudMarkovConfig,
    target: Target,
    /// The predicted metric, then the others.
    pub(crate) metrics: Vec<Metric>,
    pub(crate) steps: Transitions,
    /// Only for a lead past one step that is [`Ahead::Counted`].
    counted: Option<Counted>,
    /// Of the clouds that predictions are made of.
    mixture: Mixture,
    /// The history's readings are counted already.
    hindsight: Hindsight,
    rng: Xoshiro256PlusPlus,
    /// Each metric's latest value, or with a `pace` the load's running mean.
    latest: [Option<f64>; MAX_METRICS],
    previous: Option<(i64, State)>,
    prediction: Option<Prediction>,
    #[serde(default, deserialize_with = "tagged::added")]
    tail: Option<Tail>,
    /// How much a reading counts in the running mean, if the load is counted from one.
    #[serde(default, deserialize_with = "tagged::added")]
    pub(crate) pace: Option<f64>,
    /// The current memberships, and room to work them out.
    #[serde(skip)]
    weights: [Vec<(State, f64)>; 2],
}

/// Which cloud of outcomes followed each state.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Counted {
    outcomes: Metric,
    transitions: Transitions,
    /// The state and the anchor of each open prediction.
    ledger: Ledger<(State, f64)>,
}

impl CloudMarkov {
    /// The predicted metric's clouds. They are in rising order, apart from any added after fitting.
    pub fn clouds(&self) -> &[Cloud] {
        &self.metrics[0].clouds
    }

    /// The chance that one of the [`clouds`](Self::clouds) is followed by another, in a model of
    /// one metric.
    pub fn chance(&self, from: usize, to: usize) -> f64 {
        self.steps
            .from(from as State)
            .find(|&(next, _)| next as usize == to)
            .map_or(0.0, |(_, chance)| chance)
    }

    fn anchoring(&self) -> Anchoring {
        Anchoring { basis: self.config.basis, pace: self.pace }
    }

    /// Finds the reading's state and memberships, and counts the transition if it is `learning`.
    fn follow(&mut self, reading: Reading<'_>, learning: bool) {
        let anchoring = self.anchoring();
        let ([weights, product], mut state) = (&mut self.weights, 0);
        weights.clear();
        weights.push((0, 1.0));
        for (n, metric) in self.metrics.iter_mut().enumerate() {
            let placed =
                metric.place(anchoring.value(&mut self.latest[n], reading, n), self.config.learn);
            if placed.is_new {
                let elsewhere = |state| cloud_of(state, n) != placed.state;
                self.steps.retain(|from, to, _| elsewhere(from) && elsewhere(to));
                match &mut self.counted {
                    Some(counted) => counted.transitions.retain(|from, _, _| elsewhere(from)),
                    None if n == 0 => self.mixture = Mixture::of(&metric.clouds),
                    None => {}
                }
            }
            state += part(n, placed.state);
            product.clear();
            for &(cloud, distance) in &placed.near {
                let membership = f64::from(((-distance * distance / 2.0) as f32).exp());
                product.extend(
                    weights
                        .iter()
                        .map(|&(state, weight)| (state + part(n, cloud), weight * membership)),
                );
            }
            std::mem::swap(weights, product);
        }

        let previous = self.previous.replace((reading.index, state));
        if let Some((_, from)) =
            previous.filter(|&(index, _)| learning && index.saturating_add(1) == reading.index)
        {
            self.steps.count(from, state);
        }
        let Some(counted) = &mut self.counted else { return };
        if let Some(outcome) = counted.ledger.settle(reading).filter(|_| learning) {
            let (from, anchor) = outcome.predicted;
            let placed = counted.outcomes.place(outcome.actual - anchor, true);
            if placed.is_new {
                counted.transitions.retain(|_, to, _| to as usize != placed.state);
                self.mixture = Mixture::of(&counted.outcomes.clouds);
            }
            counted.transitions.count(from, placed.state as State);
        }
        counted.ledger.record(reading.index, (state, anchoring.anchor(self.latest[0])));
    }
}

impl Predictor for CloudMarkov {
    fn observe(&mut self, reading: Reading<'_>) {
        self.follow(reading, self.config.learn && !self.hindsight.covers(reading));
        let at_once = self.target.lead() == 1 || self.counted.is_some();
        let value = if at_once { self.predict_at_once() } else { self.predict_by_powers() };
        let (anchor, risk) = (self.anchoring().anchor(self.latest[0]), self.target.risk());
        let prediction = value.map(|value| {
            let own = value.map(|value| anchor + value);
            let steadied = self.tail.as_mut().map_or(own, |tail| tail.steady(own, reading, risk));
            self.hindsight.widen(steadied, reading)
        });
        // Where nothing has ever followed the present, the load is taken to stay, with no range
        // known.
        self.prediction = prediction.or(Some(Prediction::point(reading.load)));
    }

    fn prediction(&self) -> Option<Prediction> {
        self.prediction
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        self.target.ensure_same_lead(target)?;
        self.target = target;
        Ok(())
    }
}
