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
    parts: Vec<Part>,
    count: f32,
    /// The sum of the squares by which the occurrences differ, in logarithms.
    scatter: f32,
    /// When the latest began.
    latest: i64,
}

/// The load and the usual load, each times its weight.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Part {
    load: f32,
    usual: f32,
    weight: f32,
}

impl Part {
    fn at(progress: f64) -> usize {
        ((progress * PARTS as f64 + 1e-6) as usize).min(PARTS - 1)
    }

    fn add(&mut self, other: Self) {
        *self = Self {
            load: self.load + other.load,
            usual: self.usual + other.usual,
            weight: self.weight + other.weight,
        };
    }

    fn times(self, factor: f32) -> Self {
        Self { load: factor * self.load, usual: factor * self.usual, weight: factor * self.weight }
    }

    /// The mean load and the mean usual load, if it has had a reading.
    fn means(self) -> Option<[f64; 2]> {
        (self.weight > 0.0).then(|| [self.load, self.usual].map(|sum| f64::from(sum / self.weight)))
    }

    fn expect(self, usual: f64) -> Option<f64> {
        let [load, then] = self.means()?;
        let scaled = (usual + OFFSET) * (load + OFFSET) / (then + OFFSET) - OFFSET;
        // A holiday that quietens a Monday does nothing to a Sunday.
        Some(scaled.max(usual.min(load)))
    }
}

impl Effect {
    pub(crate) fn beginning(start: i64) -> Self {
        Self { parts: vec![Part::default(); PARTS], count: 0.0, scatter: 0.0, latest: start }
    }

    /// Takes a reading that covers this much of the event.
    pub(crate) fn record(&mut self, progress: Range<f64>, load: f64, usual: f64) {
        let (first, last) = (Part::at(progress.start), Part::at(progress.end - 1e-4));
        let reading =
            Part { load: load.min(1e6) as f32, usual: usual.min(1e6) as f32, weight: 1.0 };
        self.parts
            .iter_mut()
            .take(last.max(first) + 1)
            .skip(first)
            .for_each(|part| part.add(reading));
    }

    /// Turns one occurrence's readings into sums in which it counts once.
    fn finished(mut self) -> Self {
        for part in &mut self.parts {
            if let Some([_, usual]) = part.means() {
                // A holiday on a Sunday says little of what one does to a Monday.
                *part = part.times((usual + OFFSET).powi(2) as f32 / part.weight);
                self.count += 1.0 / PARTS as f32;
            }
        }
        self
    }

    fn fade(&mut self) {
        self.parts.iter_mut().for_each(|part| *part = part.times(FADING));
        (self.count, self.scatter) = (FADING * self.count, FADING * self.scatter);
    }

    fn include(&mut self, other: &Self) {
        let (mut seen, mut expected) = (0.0, 0.0);
        for (part, other) in self.parts.iter_mut().zip(&other.parts) {
            if let Some((load, guess)) =
                other.means().and_then(|[load, usual]| Some((load, part.expect(usual)?)))
            {
                (seen, expected) = (seen + load + OFFSET, expected + guess + OFFSET);
            }
            part.add(*other);
        }
        let miss = if seen > 0.0 { (seen / expected).ln() as f32 } else { 0.0 };
        let overlap = self.count * other.count / (self.count + other.count).max(f32::MIN_POSITIVE);
        self.scatter += other.scatter + overlap * miss * miss;
        (self.count, self.latest) = (self.count + other.count, self.latest.max(other.latest));
    }

    /// The load to expect at this point of an event. It and the two given loads are shares of the
    /// level. A difference from `prior` that chance could have made counts for little, where
    /// `misfit` is how far an ordinary load strays.
    pub(crate) fn expect(&self, progress: f64, usual: f64, prior: f64, misfit: f64) -> f64 {
        let Some(seen) = self.parts.get(Part::at(progress)).and_then(|part| part.expect(usual))
        else {
            return prior;
        };
        let difference = ((seen + OFFSET) / (prior + OFFSET)).ln();
        let chance =
            (f64::from(self.scatter / self.count) + misfit * misfit) / f64::from(self.count.sqrt());
        let trust = difference.powi(4) / (difference.powi(4) + chance * chance + 1e-24);
        (prior + OFFSET) * (trust * difference).exp() - OFFSET
    }

    /// How far the next occurrence may be from that, as a logarithm.
    pub(crate) fn doubt(&self) -> f64 {
        ((f64::from(self.scatter) + FIRST_DOUBT.powi(2)) / f64::from(self.count + 1.0)).sqrt()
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
        effect.fade();
        effect.include(&occurrence.finished());
        if self.0.len() > MOST_NAMES {
            let worth =
                |(name, it): &(&String, &Effect)| (calendar.comes_again(name, now), it.latest);
            let least = self.0.iter().min_by_key(worth).map(|(name, _)| name.clone());
            self.0.remove(&least.unwrap_or_default());
        }
    }
}
