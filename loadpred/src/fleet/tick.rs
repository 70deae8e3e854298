//! One reading for each of many keys, in batches.

use std::time::SystemTime;

use loadpred_core::{Predictor, Result};

use super::Fleet;
use crate::{Decision, Forecaster};

/// The members whose predictors share their work. A multiple of the rows that the networks' kernels
/// take at a time, and few enough that what they have just read is still in the cache afterwards.
const BATCH: usize = 24;
/// Walking past this many members takes about as long as a batch saves on one.
const SPARSEST: usize = 64;

type Outcome = Result<Option<Decision>>;

impl<K: Ord + Clone, P: Predictor + Clone> Fleet<K, P> {
    /// Takes a reading for each of these keys on the caller's thread, and returns their decisions in
    /// the same order.
    ///
    /// The results are exactly those of [`Self::observe`], and come sooner, since `auto` runs its
    /// network on many series at once. To use a pool, give each thread a fleet of its own, or hand
    /// the pool [`Self::iter_mut`].
    pub fn tick(
        &mut self,
        now: SystemTime,
        loads: impl IntoIterator<Item = (K, f64)>,
    ) -> Vec<(K, Result<Option<Decision>>)> {
        self.share_effects_hourly(now);
        let (mut results, loads): (Vec<(K, Outcome)>, Vec<f64>) =
            loads.into_iter().map(|(key, load)| ((key, Ok(None)), load)).unzip();
        let mut places: Vec<usize> = (0..results.len()).collect();
        if places.len() > 1 && SPARSEST * places.len() >= self.members.len() {
            places = self.tick_in_batches(now, &loads, &mut results, places);
        }
        for at in places {
            let (key, outcome) = &mut results[at];
            let decide =
                |it: &mut Forecaster<P>| it.observe(now, loads[at]).map(|_| it.decision(now));
            *outcome = self.change(key.clone(), decide);
        }
        results
    }

    /// Walks the members and the keys side by side, which lets a batch borrow many members at once.
    /// It returns the places that it left: those of new keys, and of a key's further readings.
    fn tick_in_batches(
        &mut self,
        now: SystemTime,
        loads: &[f64],
        results: &mut [(K, Outcome)],
        mut places: Vec<usize>,
    ) -> Vec<usize> {
        places.sort_by(|&a, &b| results[a].0.cmp(&results[b].0));
        let (mut members, mut left) = (self.members.iter_mut().peekable(), Vec::new());
        for places in places.chunks(BATCH) {
            let (mut batch, mut found) = (Vec::with_capacity(BATCH), Vec::with_capacity(BATCH));
            for &at in places {
                let wanted = &results[at].0;
                while members.next_if(|(key, _)| *key < wanted).is_some() {}
                match members.next_if(|(key, _)| *key == wanted) {
                    Some((_, member)) => {
                        batch.push((&mut **member, (now, loads[at]).into()));
                        found.push(at);
                    }
                    None => left.push(at),
                }
            }
            let taken = Forecaster::observe_together(&mut batch);
            for ((at, taken), (member, _)) in found.into_iter().zip(taken).zip(batch) {
                results[at].1 = taken.map(|_| member.decision(now));
            }
        }
        left
    }
}
