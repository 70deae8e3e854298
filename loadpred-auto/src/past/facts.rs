//! The past as it is saved. This schema only grows, and a new field needs a default.

use loadpred_core::Reading;
use serde::{Deserialize, Serialize};

use super::{LEVELS, Past, SPAN};

/// Each load is `base` plus an offset, in the load's own unit. Lists run from oldest to newest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Facts {
    /// How many readings there have been.
    pub(crate) readings: u32,
    /// The latest reading's step, local time and load.
    pub(crate) index: i64,
    pub(crate) local_seconds: i64,
    pub(crate) load: f64,
    /// The steps that are missing just before it.
    pub(crate) missing: usize,
    /// Its time on the clock that the blocks are numbered by.
    pub(crate) clock: i64,
    pub(crate) base: f64,
    /// An offset for each step, up to and with the latest reading's.
    pub(crate) steps: Vec<f32>,
    /// The places among them that hold only a stand-in, each as its first place and its length.
    pub(crate) holes: Vec<[usize; 2]>,
    /// These leave out the latest reading, which may still be revised.
    pub(crate) levels: Vec<LevelFacts>,
}

/// Blocks of one length. NaN is a block with no reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LevelFacts {
    pub(crate) seconds: i64,
    /// The newest block starts at `newest × seconds` on the clock, and has this many readings.
    pub(crate) newest: i64,
    pub(crate) readings: u32,
    pub(crate) means: Vec<f32>,
    pub(crate) peaks: Vec<f32>,
}

impl Past {
    pub(crate) fn facts(&self) -> Facts {
        let oldest_first = |values: &[f32]| values.iter().rev().copied().collect();
        let level = |at: usize| {
            let (strip, newest) = (self.blocks.strip(at, self.clock), self.blocks.newest(at));
            LevelFacts {
                seconds: LEVELS[at].seconds,
                newest: newest.number,
                readings: newest.readings,
                means: oldest_first(strip.means),
                peaks: oldest_first(strip.peaks),
            }
        };
        let (known, mut place, mut holes) = (self.recent.known, 0, Vec::new());
        for run in self.recent.holes.by_age()[..known].chunk_by(|a, b| a == b).rev() {
            holes.extend(run[0].then_some([place, run.len()]));
            place += run.len();
        }
        Facts {
            readings: self.readings,
            index: self.index,
            local_seconds: self.local_seconds,
            load: self.load,
            missing: self.missing,
            clock: self.clock,
            base: self.anchor,
            steps: oldest_first(&self.recent.loads.by_age()[..known]),
            holes,
            levels: self.blocks.levels().map(level).collect(),
        }
    }

    /// Takes the blocks whose lengths it keeps, and as many of the latest steps as fit.
    pub(crate) fn from_facts(step: f64, facts: &Facts) -> Self {
        let mut past = Self::with_blocks(step, facts, |_| 0);
        let Facts { readings, index, local_seconds, load, clock, .. } = *facts;
        (past.readings, past.load, past.missing) = (readings, load, facts.missing.min(SPAN));
        (past.index, past.local_seconds, past.clock) = (index, local_seconds, clock);
        past.recent.loads = facts.steps.iter().rev().copied().collect();
        past.recent.holes = facts.is_hole().into_iter().rev().collect();
        past.recent.known = facts.steps.len().min(SPAN);
        past
    }

    /// The past as it was before the first of the facts' steps.
    pub(crate) fn before_the_steps(step: f64, facts: &Facts) -> Self {
        let first = facts.time(facts.steps.len().saturating_sub(1), step);
        let later = |level: &LevelFacts| {
            let blocks = level.newest.saturating_sub(first.div_euclid(level.seconds));
            blocks.max(0) as usize + 1
        };
        let mut past = Self::with_blocks(step, facts, later);
        past.readings = facts.readings.saturating_sub(facts.steps.len() as u32).max(1);
        past.clock = facts.time(facts.steps.len(), step);
        (past.local_seconds, past.index) = (past.clock, -1);
        past.load = past.load_of(facts.steps.first().copied().unwrap_or(0.0));
        past.recent.loads = std::iter::repeat(past.offset(past.load)).collect();
        past
    }

    fn with_blocks(step: f64, facts: &Facts, left_out: impl Fn(&LevelFacts) -> usize) -> Self {
        let mut past = Self { anchor: facts.base, ..Self::new(step) };
        for at in past.blocks.levels() {
            for level in facts.levels.iter().filter(|level| level.seconds == LEVELS[at].seconds) {
                let skipped = left_out(level);
                let blocks = level.means.iter().copied().zip(level.peaks.iter().copied());
                let number = level.newest.saturating_sub(skipped as i64);
                past.blocks.fill(at, number, level.readings, blocks.rev().skip(skipped));
            }
        }
        past
    }
}

impl Facts {
    /// The steps as readings, oldest first, to show to [`Past::before_the_steps`].
    pub(crate) fn readings(&self, step: f64) -> impl Iterator<Item = Reading<'static>> {
        let steps = self.steps.iter().zip(self.is_hole()).enumerate();
        steps.filter(|(_, (_, is_hole))| !is_hole).map(move |(place, (&offset, _))| Reading {
            index: place as i64,
            local_seconds: self.time(self.steps.len() - 1 - place, step),
            load: self.base + f64::from(offset),
            saturated: false,
            others: &[],
        })
    }

    fn time(&self, age: usize, step: f64) -> i64 {
        self.clock.saturating_sub((age as f64 * step) as i64)
    }

    fn is_hole(&self) -> Vec<bool> {
        let mut is_hole = vec![false; self.steps.len()];
        for &[first, length] in &self.holes {
            is_hole.iter_mut().skip(first).take(length).for_each(|place| *place = true);
        }
        is_hole
    }
}
