//! An `Auto` as format 1 has it, and the facts that it holds. Postcard reads fields in order, so
//! the parts that are not needed are still spelt out.
#![expect(dead_code, reason = "fields that are read past")]

use loadpred_core::{Prediction, Target};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::{Record, Saved};
use crate::{
    Weights,
    past::{Facts, LEVELS, LevelFacts, mean},
};

#[derive(Deserialize)]
pub(super) struct Auto {
    weights: Weights,
    target: Target,
    memory: Memory,
    prediction: Option<Prediction>,
}

type RunningMean = (f64, u32, u32);
type Volatility = ([RunningMean; 3], f64, u8);
type Misses = [f32; 6];

#[derive(Deserialize)]
struct Memory {
    step: f64,
    readings: u32,
    index: i64,
    local_seconds: i64,
    load: f64,
    counters: (f64, i32, u32, u32),
    running_means: (RunningMean, Volatility, [RunningMean; 4]),
    scales: (f64, Vec<RunningMean>),
    /// Offsets from `anchor`. The newest is at `newest`, and `known` of them run back from it.
    tape: Vec<f32>,
    newest: usize,
    known: usize,
    anchor: f64,
    periods: (Vec<i8>, usize, Vec<f32>, [u16; 16]),
    similar: [u16; 16],
    day: Profile,
    week: Profile,
    linear: ([[f32; 32]; 32], [[f32; 32]; 3]),
    misses: [Misses; 19],
}

/// The usual mean and peak of each slot of a period, as offsets. NaN is a slot that was never seen.
#[derive(Deserialize)]
struct Profile {
    step: f64,
    slot_seconds: f64,
    means: Vec<f32>,
    peaks: Vec<f32>,
    visit: (i64, [f32; 3]),
    errors: (f32, [RunningMean; 4]),
}

impl Profile {
    fn at(&self, seconds: f64) -> Option<(f32, f32)> {
        let slot = ((seconds + self.step / 4.0) / self.slot_seconds).floor() as i64;
        let slot = slot.checked_rem_euclid(self.means.len() as i64)? as usize;
        Some((*self.means.get(slot)?, *self.peaks.get(slot)?))
    }
}

impl Memory {
    fn steps(&self) -> &[f32] {
        self.tape.get(self.newest..).and_then(|tape| tape.get(..self.known)).unwrap_or_default()
    }

    /// The mean and the peak at a time: from the tape, or else what a profile had learned of it.
    fn at(&self, seconds: f64, profile: &Profile) -> Option<(f32, f32)> {
        let age = ((self.local_seconds as f64 - seconds) / self.step).ceil();
        match self.steps().get(age as usize) {
            _ if age < 1.0 || age >= f64::from(self.readings).max(self.known as f64) => None,
            Some(&load) => Some((load, load)),
            None => profile.at(seconds),
        }
    }

    fn level(&self, seconds: i64, blocks: usize) -> LevelFacts {
        let profile = if seconds < 1800 { &self.day } else { &self.week };
        let newest = (self.local_seconds + (self.step / 4.0) as i64).div_euclid(seconds);
        // A profile stands for the last three weeks at most.
        let age = f64::from(self.readings) * self.step;
        let age = age.min(22.0 * 86_400.0).max(self.known as f64 * self.step);
        let blocks = blocks.min((age / seconds as f64) as usize + 1) as i64;
        let samples = (seconds as f64 / self.step).clamp(1.0, 300.0) as u32;
        let mut readings = 0;
        let block = |number: i64| {
            let time =
                |n| (number * seconds) as f64 + f64::from(n) * seconds as f64 / f64::from(samples);
            let (means, peaks): (Vec<_>, Vec<_>) =
                (0..samples).filter_map(|n| self.at(time(n), profile)).unzip();
            readings = means.len() as u32;
            (mean(&means), peaks.into_iter().fold(f32::NAN, f32::max))
        };
        let (means, peaks) = (newest - blocks + 1..=newest).map(block).unzip();
        LevelFacts { seconds, newest, readings, means, peaks }
    }
}

impl From<Auto> for Saved {
    fn from(Auto { weights, target, memory, prediction }: Auto) -> Self {
        let facts = Facts {
            readings: memory.readings,
            index: memory.index,
            local_seconds: memory.local_seconds,
            load: memory.load,
            missing: 0,
            clock: memory.local_seconds,
            base: memory.anchor,
            steps: memory.steps().iter().rev().copied().collect(),
            holes: Vec::new(),
            levels: LEVELS.iter().map(|it| memory.level(it.seconds, it.capacity())).collect(),
        };
        // No cache has the layout 0.
        let (facts, layout, cache) = (Some(facts), 0, ByteBuf::new());
        Self {
            weights,
            record: Record { target, prediction, readings: vec![], facts, layout, cache },
        }
    }
}
