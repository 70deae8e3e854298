//! How an [`Auto`] is saved: its weights, then its facts, then a cache of what follows from them.

mod format1;

use loadpred_core::{
    Prediction, Reading, Target,
    saved::{is_format_1, tagged},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_bytes::ByteBuf;

use crate::{
    Auto, Weights,
    far::Ladder,
    memory::Memory,
    near::Patterns,
    past::{Facts, Past},
    watch::Watch,
};

/// Raise it when any type in [`Cache`] changes its fields or their meaning. A cache of another
/// layout is dropped, and worked out again from the facts.
const LAYOUT: u32 = 1;

/// Up to this many readings take less room than the memory that follows from them.
pub(crate) const FIRST_READINGS: usize = 48;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FirstReading {
    index: i64,
    local_seconds: i64,
    pub(crate) load: f64,
}

impl From<Reading<'_>> for FirstReading {
    fn from(Reading { index, local_seconds, load, .. }: Reading<'_>) -> Self {
        Self { index, local_seconds, load }
    }
}

impl From<FirstReading> for Reading<'_> {
    fn from(FirstReading { index, local_seconds, load }: FirstReading) -> Self {
        Self { index, local_seconds, load, saturated: false, others: &[] }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    weights: Weights,
    #[serde(with = "tagged")]
    record: Record,
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(with = "tagged::rows")]
    target: Target,
    prediction: Option<Prediction>,
    /// Every reading of a young series, which then has no other part.
    #[serde(with = "tagged::rows")]
    readings: Vec<FirstReading>,
    facts: Option<Facts>,
    layout: u32,
    /// A [`Cache`], in postcard.
    cache: ByteBuf,
}

#[derive(Serialize, Deserialize)]
struct Cache {
    watch: Watch,
    patterns: Patterns,
    has_forgotten: bool,
    ladder: Ladder,
}

impl Auto {
    fn saved(&self) -> postcard::Result<Saved> {
        let Memory { past, watch, patterns, has_forgotten } = &self.memory;
        let mut record = Record {
            target: self.target,
            prediction: self.prediction,
            readings: Vec::new(),
            facts: None,
            layout: LAYOUT,
            cache: ByteBuf::new(),
        };
        if self.first_readings.len() == past.readings as usize {
            record.readings = self.first_readings.to_vec();
        } else {
            let cache = (watch, patterns, has_forgotten, &self.ladder);
            (record.facts, record.cache) =
                (Some(past.facts()), postcard::to_stdvec(&cache)?.into());
        }
        Ok(Saved { weights: self.weights.clone(), record })
    }

    fn restored(Saved { weights, record }: Saved) -> Self {
        let Record { target, prediction, readings, facts, layout, cache } = record;
        let step = target.step().as_secs_f64();
        let Some(facts) = facts.filter(|facts| !facts.steps.is_empty()) else {
            let mut auto = Self::new(weights, target);
            for reading in readings {
                auto.remember(reading.into());
                // Rungs are kept for some steps, so the answers depend on when they were made.
                auto.refresh_the_ladder();
            }
            return Self { prediction, ..auto };
        };
        let cache = (layout == LAYOUT).then(|| postcard::from_bytes(&cache).ok()).flatten();
        let Some(Cache { watch, patterns, has_forgotten, ladder }) = cache else {
            let rebuilt = Self::with_memory(weights, target, Memory::rebuilt(step, &facts));
            return Self { prediction, ..rebuilt };
        };
        let memory =
            Memory { past: Past::from_facts(step, &facts), watch, patterns, has_forgotten };
        Self { prediction, ladder, ..Self::with_memory(weights, target, memory) }
    }
}

impl Serialize for Auto {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.saved().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Auto {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = match is_format_1() {
            true => format1::Auto::deserialize(deserializer)?.into(),
            false => Saved::deserialize(deserializer)?,
        };
        Ok(Self::restored(saved))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use loadpred_core::{Predictor, Series, Strategy};

    use super::*;

    /// At one-minute steps the tape holds one night and no whole week, so the blocks must serve.
    #[test]
    fn after_a_change_of_layout_a_nightly_and_a_weekly_job_are_still_covered() {
        const DAY: usize = 1440;
        let load = |at: usize| {
            let nightly = if (120..140).contains(&(at % DAY)) { 900.0 } else { 0.0 };
            let weekly = if (900..960).contains(&(at % (7 * DAY))) { 2000.0 } else { 0.0 };
            (1000 + at * at % 23) as f64 + nightly + weekly
        };
        let minute = Duration::from_secs(60);
        let series = Series::regular("", minute, (0..29 * DAY).map(load).collect()).unwrap();
        let (target, stop) = (Target::peak(minute, 10, 0.05).unwrap(), 27 * DAY + 600);
        let before = Weights::shipped().fit_and_observe(target, &series.before(stop as i64));

        let mut saved = before.unwrap().saved().unwrap();
        (saved.record.layout, saved.record.cache) = (LAYOUT + 1, vec![7; 100].into());
        let mut auto = Auto::restored(saved);
        let mut bounds = vec![f64::NAN; stop];
        for reading in series.slice(stop as i64..i64::MAX).readings() {
            auto.observe(reading);
            bounds.push(auto.prediction().unwrap().upper());
        }
        for (at, wanted) in [(115, 1900.0..2300.0), (895, 3000.0..3600.0), (500, 1015.0..1060.0)] {
            assert!(wanted.contains(&bounds[28 * DAY + at]), "{at}: {}", bounds[28 * DAY + at]);
        }
    }
}
