//! What events of one name have done to a load.

use std::{collections::BTreeMap, ops::Range};

use loadpred_core::{Result, Series, Target};
use serde::{Deserialize, Serialize};

use crate::{Agenda, Calendar, usual::OFFSET};

/// The parts that an event is cut into: a quarter of an hour each, if it lasts a day.
const PARTS: usize = 96;
/// What an occurrence still counts for after each later one.
const FADING: f32 = 0.95;
/// How far from the usual load an event is taken to be before any is seen, as a logarithm.
pub(crate) const FIRST_DOUBT: f64 = 0.12;
/// The most names that one series remembers.
const MOST_NAMES: usize = 32;

/// Sums over occurrences. Loads are shares of their series' level, so several series' can be added.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Effect {
    /// For each part: the load and the usual load, times their weight, and that weight.
    parts: Vec<[f32; 3]>,
    /// The occurrences, and the first two powers of the logarithm of their whole effect.
    moments: [f32; 3],
    /// When the latest began.
    latest: i64,
}

fn part(progress: f64) -> usize {
    ((progress * PARTS as f64 + 1e-6) as usize).min(PARTS - 1)
}

fn add(sums: &mut [f32; 3], more: [f32; 3]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

impl Effect {
    pub(crate) fn beginning(start: i64) -> Self {
        Self { parts: vec![[0.0; 3]; PARTS], moments: [0.0; 3], latest: start }
    }

    /// Takes a reading that covers this much of the event.
    pub(crate) fn record(&mut self, progress: Range<f64>, load: f64, usual: f64) {
        let (first, last) = (part(progress.start), part(progress.end - 1e-4));
        let reading = [load.min(1e9) as f32, usual as f32, 1.0];
        self.parts[first..=last.max(first)].iter_mut().for_each(|sums| add(sums, reading));
    }

    /// Turns one occurrence's readings into sums in which it counts once.
    fn finished(mut self) -> Self {
        let mut whole = [0.0; 3];
        for sums in self.parts.iter_mut().filter(|sums| sums[2] > 0.0) {
            let [load, usual, _] = sums.map(|sum| sum / sums[2]);
            add(&mut whole, [load, usual, 1.0]);
            // A holiday on a Sunday says little of what one does to a Monday.
            *sums = [load, usual, 1.0].map(|value| value * (usual + OFFSET as f32).powi(2));
        }
        let effect =
            ((whole[0] + OFFSET as f32 * whole[2]) / (whole[1] + OFFSET as f32 * whole[2])).ln();
        let seen = whole[2] / PARTS as f32;
        self.moments =
            if seen > 0.0 { [seen, seen * effect, seen * effect * effect] } else { [0.0; 3] };
        self
    }

    fn sums(&mut self) -> impl Iterator<Item = &mut [f32; 3]> {
        self.parts.iter_mut().chain([&mut self.moments])
    }

    fn include(&mut self, other: &Self) {
        let more = other.parts.iter().chain([&other.moments]);
        self.sums().zip(more).for_each(|(sums, more)| add(sums, *more));
        self.latest = self.latest.max(other.latest);
    }

    /// The load to expect at this point of an event. It and the two given loads are shares of the
    /// level. A difference from `prior` that chance could have made counts for little, where
    /// `misfit` is how far an ordinary load strays.
    pub(crate) fn expect(&self, progress: f64, usual: f64, prior: f64, misfit: f64) -> f64 {
        let Some(&[load, then, weight]) = self.parts.get(part(progress)).filter(|it| it[2] > 0.0)
        else {
            return prior;
        };
        let [load, then] = [load, then].map(|sum| f64::from(sum / weight));
        let scaled = (usual + OFFSET) * (load + OFFSET) / (then + OFFSET) - OFFSET;
        // A holiday that quietens a Monday does nothing to a Sunday.
        let seen = scaled.max(usual.min(load));
        let (count, difference) =
            (f64::from(self.moments[0]), ((seen + OFFSET) / (prior + OFFSET)).ln());
        let chance = (self.scatter() / count + misfit * misfit) / count.sqrt();
        let trust = difference.powi(4) / (difference.powi(4) + chance * chance + 1e-24);
        (prior + OFFSET) * (trust * difference).exp() - OFFSET
    }

    /// The sum of the squared distances of the occurrences from their mean.
    fn scatter(&self) -> f64 {
        let [count, sum, squares] = self.moments.map(f64::from);
        (squares - sum * sum / count).max(0.0)
    }

    /// How far the next occurrence may be from that, as a logarithm.
    pub(crate) fn doubt(&self) -> f64 {
        ((self.scatter() + FIRST_DOUBT.powi(2)) / (f64::from(self.moments[0]) + 1.0)).sqrt()
    }
}

/// What has been learned of events, by name. A series that has seen none of a name borrows that of
/// its fleet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effects(BTreeMap<String, Effect>);

impl Effects {
    /// What these series' histories teach of a calendar's events. It needs no predictor.
    pub fn of<'a>(
        calendar: &Calendar,
        histories: impl IntoIterator<Item = &'a Series>,
        before: i64,
    ) -> Result<Self> {
        let mut pooled = Self::default();
        for history in histories.into_iter().filter(|_| !calendar.is_empty()) {
            let (grid, name) = (history.grid(), history.name());
            let target = Target::peak(grid.step(), 1, 0.5)?;
            let mut agenda = Agenda::new(calendar.clone(), name, grid.zone().clone(), target);
            for reading in history.readings().take_while(|reading| reading.index < before) {
                agenda.take_out(reading);
            }
            pooled.include(agenda.effects());
        }
        Ok(pooled)
    }

    /// Adds what another series has learned.
    pub fn include(&mut self, other: &Self) {
        for (name, effect) in &other.0 {
            self.entry(name, effect).include(effect);
        }
    }

    fn entry(&mut self, name: &str, like: &Effect) -> &mut Effect {
        self.0.entry(name.into()).or_insert_with(|| Effect::beginning(like.latest))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Effect> {
        self.0.get(name)
    }

    /// Takes an occurrence that has ended. With too many names, one that is not due again goes.
    pub(crate) fn learn(&mut self, name: &str, occurrence: Effect, calendar: &Calendar) {
        let now = occurrence.latest;
        let effect = self.entry(name, &occurrence);
        effect.sums().for_each(|sums| *sums = sums.map(|sum| FADING * sum));
        effect.include(&occurrence.finished());
        if self.0.len() > MOST_NAMES {
            let worth =
                |(name, it): &(&String, &Effect)| (calendar.comes_again(name, now), it.latest);
            let least = self.0.iter().min_by_key(worth).map(|(name, _)| name.clone());
            self.0.remove(&least.unwrap_or_default());
        }
    }
}
