//! Tells an odd spell, such as a storm, an outage or a false reading, from the series' own ways.
//!
//! A spell is a run of readings far outside what the last hour and the seasons have shown. It is
//! served while it lasts. Once it is over it is taken off the tape, so that it is not expected
//! again, unless its like has happened before. A spell that goes on for hours is a new level.

mod band;
mod spell;
#[cfg(test)]
mod tests;

use std::ops::Range;

use arrayvec::ArrayVec;
use band::Band;
use serde::{Deserialize, Serialize};
use spell::Spell;

use crate::{
    near::LONGEST_LEAD,
    past::{DAY, HOUR, Past, WEEK},
};

/// With fewer readings, nothing is known to be odd.
const FEWEST_READINGS: u32 = 48;
/// A first reading of this many times the highest load is not remembered, unless a second follows.
const DOUBTFUL: f64 = 20.0;
/// Readings of this many times the highest load are false, unless they go on for hours.
pub(crate) const ABSURD: f64 = 1000.0;
/// After this long, a spell is the new level.
const LONGEST_SPELL: f64 = 6.0 * HOUR;
/// How long a storm must be over, since one often comes in waves.
const AFTERMATH: f64 = HOUR;
/// How far a job may slip and still be at the same time of day.
const SLIP: f64 = HOUR / 2.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub(crate) band: Band,
    pub(crate) spell: Option<Spell>,
    /// The readings that it has judged, up to the few that it needs.
    readings: u32,
    /// The latest load that was believed.
    last: f64,
    earlier: ArrayVec<Spell, 4>,
}

/// What the latest reading has shown.
pub(crate) enum Verdict {
    NoChange,
    SpellBegan,
    /// The loads at these ages are to be forgotten.
    SpellPassed(Range<usize>),
}

impl Watch {
    pub(crate) fn new() -> Self {
        Self {
            band: Band::new(),
            spell: None,
            readings: 0,
            last: f64::NAN,
            earlier: ArrayVec::new(),
        }
    }

    /// What to remember of the latest step: its load, or the last one if it is too wild to be
    /// believed on its own.
    #[inline]
    pub(crate) fn believed(&self, past: &Past, load: f64) -> f64 {
        let excess = self.band.excess(load);
        if self.spell.is_some_and(|spell| spell.calm_for == 0) || !self.band.is_odd(excess) {
            return load;
        }
        let spell = Spell::new(past, excess);
        let is_wild = spell.exceeds(ABSURD, load)
            || (spell.exceeds(DOUBTFUL, load) && !self.earlier.iter().any(|it| it.is_like(&spell)));
        if is_wild { self.last } else { load }
    }

    /// Whether the latest load may enter the blocks, where it counts towards far bounds.
    #[inline]
    pub(crate) fn is_plausible(&self, past: &Past) -> bool {
        !self.spell.is_some_and(|spell| spell.exceeds(ABSURD, past.load_of(past.latest())))
    }

    /// The ages of a spell that the latest reading ends, if that stays its load.
    pub(crate) fn passing(&self, past: &Past) -> Option<Range<usize>> {
        self.spell?;
        let Verdict::SpellPassed(ages) = self.clone().judge(past) else { return None };
        Some(ages)
    }

    /// If the load has fallen out of its band and is still there: the steps that the spell has
    /// lasted before the latest one, and the load that it would otherwise have had.
    pub(crate) fn fall(&self, past: &Past) -> Option<(usize, f64)> {
        let spell =
            self.spell.filter(|spell| spell.size < 0.0 && self.band.excess(past.load) < 0.0)?;
        Some((spell.steps + past.missing, self.band.usual_load()))
    }

    /// Whether a storm that has passed lay within the near leads, a week ago.
    pub(crate) fn had_a_storm_a_week_ago(&self, past: &Past) -> bool {
        self.earlier.iter().any(|spell| {
            let since = past.clock.saturating_sub(spell.began) as f64 - WEEK;
            let ahead = LONGEST_LEAD as f64 * past.step + 2.0 * HOUR;
            let has_passed = spell.size > 0.0 && spell.calm_for > 0;
            has_passed && (-ahead..spell.steps as f64 * past.step + HOUR).contains(&since)
        })
    }

    /// Takes the latest reading for good.
    #[inline]
    pub(crate) fn judge(&mut self, past: &Past) -> Verdict {
        let (load, believed) = (past.load, self.believed(past, past.load));
        let excess = self.band.excess(load);
        let is_wild =
            believed != load || self.spell.is_some_and(|spell| spell.exceeds(ABSURD, load));
        let is_odd = self.band.is_odd(excess) && (self.readings == FEWEST_READINGS || is_wild);
        self.readings = FEWEST_READINGS.min(self.readings + 1);
        let verdict = match &mut self.spell {
            Some(spell) => {
                spell.steps += 1 + past.missing;
                spell.calm_for = if is_odd { 0 } else { spell.calm_for + 1 };
                spell.odd_readings += usize::from(is_odd);
                spell.size = if excess.abs() > spell.size.abs() { excess } else { spell.size };
                self.follow(past)
            }
            None if is_odd => {
                self.spell = Some(Spell::new(past, excess));
                if believed == load {
                    self.follow(past);
                }
                Verdict::SpellBegan
            }
            None => Verdict::NoChange,
        };
        if self.spell.is_none() {
            self.band.learn(past, self.last, if is_odd { 0.0 } else { excess });
        }
        self.last = believed;
        verdict
    }

    /// Ends the spell if it has passed, has happened before, or has lasted.
    fn follow(&mut self, past: &Past) -> Verdict {
        let Some(spell) = self.spell else { return Verdict::NoChange };
        let is_false = spell.exceeds(ABSURD, spell.size);
        let like = self.earlier.iter().filter(|earlier| earlier.is_like(&spell));
        let apart = |earlier: &Spell| spell.began.saturating_sub(earlier.began) as f64;
        let is_scheduled = |earlier| {
            (apart(earlier) + SLIP).rem_euclid(DAY) <= 2.0 * SLIP && apart(earlier) > SLIP
        };
        // A counter that is reset every night gives one false reading, and a backup gives many.
        if like.clone().any(is_scheduled) && (!is_false || spell.odd_readings > 1) {
            self.spell = None;
            return Verdict::NoChange;
        }
        let is_frequent = like.clone().count() >= 2 || like.clone().any(|it| apart(it) < DAY);
        if is_frequent && !is_false {
            self.band.get_used_to(spell.size);
            self.spell = None;
            return Verdict::NoChange;
        }

        let is_storm = spell.size > 0.0 && !spell.exceeds(DOUBTFUL, spell.size);
        let aftermath = if is_storm { (AFTERMATH / past.step).clamp(2.0, 60.0) } else { 1.0 };
        let has_passed = spell.calm_for as f64 >= aftermath;
        let has_lasted = spell.odd_readings as f64 > (LONGEST_SPELL / past.step).max(3.0);
        if !(has_passed || has_lasted) {
            return Verdict::NoChange;
        }
        if self.earlier.is_full() {
            self.earlier.remove(0);
        }
        self.earlier.extend(self.spell.take());
        // Where the tape is the only memory, a plausible peak must stay on it for far bounds.
        if has_passed && (!is_storm || past.has_blocks()) {
            self.last = past.load;
            return Verdict::SpellPassed(spell.calm_for..spell.steps);
        }
        if has_lasted {
            self.band.leave_the_level();
        }
        Verdict::NoChange
    }
}
