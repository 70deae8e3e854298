//! What a series' load has been: its latest steps one by one, and coarser blocks further back.
//!
//! These are the facts. All else that `auto` remembers can be worked out from them.

mod blocks;
mod facts;
mod recent;
mod strip;
mod tape;

use std::{iter, ops::Range};

use blocks::Blocks;
pub(crate) use blocks::LEVELS;
pub(crate) use facts::{Facts, LevelFacts};
use loadpred_core::Reading;
use recent::Recent;
pub(crate) use strip::{Ages, Strip, mean};
pub(crate) use tape::{SPAN, Tape};

pub(crate) const HOUR: f64 = 3600.0;
pub(crate) const DAY: f64 = 24.0 * HOUR;
pub(crate) const WEEK: f64 = 7.0 * DAY;
/// Of a longer gap only the part of a week counts, so that a wrong date can't wipe the memory.
const LONGEST_GAP: f64 = 60.0 * DAY;
/// Past this many typical moves from the anchor, an `f32` offset starts to lose them.
const FURTHEST_OFFSET: f64 = 1e5;

/// Loads are `f32` offsets from an `f64` anchor, so small changes on a large level survive.
#[derive(Clone, Debug)]
pub(crate) struct Past {
    /// In seconds.
    pub(crate) step: f64,
    pub(crate) readings: u32,
    pub(crate) anchor: f64,
    /// The latest load as it was read. The tape may hold a stand-in for a wild one.
    pub(crate) load: f64,
    /// The steps that are missing before the latest reading, up to the tape's length.
    pub(crate) missing: usize,
    /// The latest reading's local time, less any whole weeks that were skipped.
    pub(crate) clock: i64,
    pub(crate) recent: Recent,
    index: i64,
    local_seconds: i64,
    blocks: Blocks,
}

impl Past {
    pub(crate) fn new(step: f64) -> Self {
        Self {
            step,
            readings: 0,
            anchor: 0.0,
            load: 0.0,
            missing: 0,
            clock: 0,
            recent: Recent::new(),
            index: 0,
            local_seconds: 0,
            blocks: Blocks::new(step),
        }
    }

    /// Moves on to a reading's step, and returns the steps by which the clocks have changed.
    #[inline]
    pub(crate) fn advance(&mut self, reading: Reading<'_>) -> i64 {
        let (mut steps, mut shift) = (1.0, 0);
        if self.readings == 0 {
            self.clock = reading.local_seconds;
        } else {
            let mut passed = reading.local_seconds.saturating_sub(self.local_seconds) as f64;
            steps = reading.index.saturating_sub(self.index).max(1) as f64;
            let gained = passed - steps * self.step;
            if gained.abs() > DAY || passed > LONGEST_GAP.max(64.0 * self.step) {
                passed = passed.rem_euclid(WEEK);
                steps = (passed / self.step).round().max(1.0);
            } else if gained.abs() > 60.0 {
                shift = (gained / self.step).round() as i64;
            }
            self.clock = self.clock.saturating_add(passed as i64);
        }
        (self.index, self.local_seconds) = (reading.index, reading.local_seconds);
        self.readings = self.readings.checked_add(1).unwrap_or(1 << 31);
        self.missing = (steps as usize - 1).min(SPAN);
        self.recent.advance(self.missing);
        self.recent.loads.shift(shift);
        self.recent.holes.shift(shift);
        self.blocks.advance(self.clock);
        shift
    }

    /// Sets the latest step's load, and what is remembered of it.
    #[inline]
    pub(crate) fn set(&mut self, load: f64, remembered: f64) {
        if self.readings == 1 {
            self.anchor = load;
        }
        self.load = load;
        self.recent.loads.by_age_mut()[0] = self.offset(remembered);
        self.recent.draw_line(1..self.missing + 1);
    }

    /// Adds the latest load to its blocks, after which it can't be set again.
    #[inline]
    pub(crate) fn commit(&mut self) {
        self.blocks.add(self.latest());
    }

    /// Takes a stretch off the tape. The blocks keep it.
    pub(crate) fn erase(&mut self, ages: Range<usize>) {
        self.recent.erase(ages);
    }

    /// Takes the readings of these local times off the tape and out of the blocks, all but the
    /// latest. It returns whether any such time is remembered.
    pub(crate) fn erase_everywhere(&mut self, local_seconds: Range<i64>) -> bool {
        let age = |time: i64| (self.local_seconds.saturating_sub(time) as f64 / self.step).floor();
        let (newest, oldest) = (age(local_seconds.end) + 1.0, age(local_seconds.start));
        let ages = Ages { newest: newest.max(1.0), oldest: oldest.min(self.age()) };
        if ages.newest > ages.oldest {
            return false;
        }
        if ages.newest < self.recent.known as f64 {
            self.erase(ages.newest as usize..ages.oldest as usize + 1);
        }
        // A block that held some of them is made again from the finer strip, if that reaches it.
        for (finer, level) in self.blocks.levels().enumerate() {
            let strip = self.blocks.strip(level, self.clock);
            let remade = |slot: usize| {
                let oldest = (strip.elapsed + slot as f64 * strip.steps).floor();
                let block = Ages { newest: (oldest - strip.steps + 1.0).max(1.0), oldest };
                let finer = self.strips().nth(finer).filter(|finer| finer.reach() >= oldest);
                (slot, finer.map_or([f32::NAN; 2], |it| [it.mean(block), it.peak(block)]))
            };
            let blocks: Vec<_> = strip.slots(ages).map(remade).collect();
            blocks.into_iter().for_each(|(slot, block)| self.blocks.replace(level, slot, block));
        }
        true
    }

    /// Moves the anchor to the latest load, if moves of this size would soon be rounded away.
    #[inline]
    pub(crate) fn keep_precise(&mut self, typical_move: f64) {
        let amount = self.latest();
        if typical_move > 0.0 && f64::from(amount.abs()) > FURTHEST_OFFSET * typical_move {
            self.anchor += f64::from(amount);
            self.recent.loads.by_age_mut().iter_mut().for_each(|value| *value -= amount);
            self.blocks.lower_by(amount);
        }
    }

    /// The latest load as it is remembered, as an offset.
    #[inline]
    pub(crate) fn latest(&self) -> f32 {
        self.recent.loads.by_age()[0]
    }

    #[inline]
    pub(crate) fn offset(&self, load: f64) -> f32 {
        (load - self.anchor) as f32
    }

    #[inline]
    pub(crate) fn load_of(&self, offset: f32) -> f64 {
        self.anchor + f64::from(offset)
    }

    /// The offset of a load that has grown by a factor.
    #[inline]
    pub(crate) fn grown(&self, offset: f32, factor: f32) -> f32 {
        if factor == 1.0 { offset } else { self.offset(self.load_of(offset) * f64::from(factor)) }
    }

    pub(crate) fn has_blocks(&self) -> bool {
        !self.blocks.levels().is_empty()
    }

    /// Every resolution, finest first.
    #[inline]
    pub(crate) fn strips(&self) -> impl Iterator<Item = Strip<'_>> {
        let blocks = self.blocks.levels().map(|level| self.blocks.strip(level, self.clock));
        iter::once(self.tape()).chain(blocks)
    }

    #[inline]
    fn tape(&self) -> Strip<'_> {
        let loads = &self.recent.loads.by_age()[..self.recent.known];
        Strip {
            means: loads,
            peaks: loads,
            holes: self.recent.holes.by_age(),
            steps: 1.0,
            elapsed: 0.25,
            capacity: SPAN,
            number: self.index,
        }
    }

    /// The finest strip that reaches this many steps back, or else the coarsest.
    #[inline]
    pub(crate) fn reaching(&self, age: f64) -> Strip<'_> {
        self.strip_for(Ages { newest: age, oldest: age })
    }

    /// The strip to read a stretch from: the coarsest that has eight slots in it, if that reaches
    /// far enough.
    #[inline]
    pub(crate) fn strip_for(&self, ages: Ages) -> Strip<'_> {
        let (mut chosen, mut reach) = (None, self.tape().reach());
        for level in self.blocks.levels() {
            let steps = self.blocks.steps(level);
            if reach >= ages.oldest && 8.0 * steps > ages.steps() {
                break;
            }
            (chosen, reach) = (Some(level), (LEVELS[level].capacity() - 1) as f64 * steps);
        }
        chosen.map_or_else(|| self.tape(), |level| self.blocks.strip(level, self.clock))
    }

    /// The steps since the oldest moment that is remembered.
    pub(crate) fn age(&self) -> f64 {
        let age = |strip: Strip<'_>| (strip.means.len() as f64 - 1.0) * strip.steps + strip.elapsed;
        let is_full = |strip: &Strip<'_>| strip.means.len() == strip.capacity;
        let finest = self.strips().find(|strip| !is_full(strip));
        finest.or_else(|| self.strips().last()).map_or(0.0, age)
    }

    #[inline]
    pub(crate) fn peak(&self, ages: Ages) -> f32 {
        self.strip_for(ages).peak(ages)
    }

    #[inline]
    pub(crate) fn trough(&self, ages: Ages) -> f32 {
        self.strip_for(ages).lowest_mean(ages)
    }

    #[inline]
    pub(crate) fn mean(&self, ages: Ages) -> f32 {
        self.strip_for(ages).mean(ages)
    }
}

#[cfg(test)]
mod tests;
