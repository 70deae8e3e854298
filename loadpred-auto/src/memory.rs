use std::ops::Range;

use loadpred_core::Reading;

use crate::{
    near::Patterns,
    past::{Facts, Past},
    watch::{Verdict, Watch},
};

/// All that `auto` remembers of a series. It serves any horizon.
///
/// What a step's load changes for good is put off until the next step begins. Until then the load
/// can be revised.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub(crate) past: Past,
    pub(crate) watch: Watch,
    pub(crate) patterns: Patterns,
    /// Whether a spell was taken off the tape as the latest step began.
    pub(crate) has_forgotten: bool,
}

impl Memory {
    /// `step` is in seconds.
    pub(crate) fn new(step: f64) -> Self {
        Self::starting_from(Past::new(step))
    }

    fn starting_from(past: Past) -> Self {
        Self { patterns: Patterns::new(&past), past, watch: Watch::new(), has_forgotten: false }
    }

    /// Works out all else from the facts, by going through their latest steps again.
    pub(crate) fn rebuilt(step: f64, facts: &Facts) -> Self {
        let mut memory = Self::starting_from(Past::before_the_steps(step, facts));
        facts.readings(step).for_each(|reading| memory.observe(reading));
        memory.past = Past::from_facts(step, facts);
        memory
    }

    pub(crate) fn observe(&mut self, reading: Reading<'_>) {
        self.begin_step(reading, true);
        self.revise(reading.load);
    }

    pub(crate) fn revise(&mut self, load: f64) {
        let believed = self.believe(load);
        self.patterns.revise(&self.past, believed);
    }

    /// Forgets the spell at these ages.
    pub(crate) fn forget(&mut self, ages: Range<usize>) {
        (self.watch.spell, self.has_forgotten) = (None, true);
        self.patterns.forget(&mut self.past, ages);
    }

    /// Takes a reading, and leaves out the analogues, the correlations and the linear model. Those
    /// take most of the time, and remember only the last few thousand steps.
    pub(crate) fn skim(&mut self, reading: Reading<'_>) {
        self.begin_step(reading, false);
        let believed = self.believe(reading.load);
        self.patterns.skim(&self.past, believed);
    }

    fn believe(&mut self, load: f64) -> f64 {
        let believed = self.watch.believed(&self.past, load);
        self.past.set(load, believed);
        believed
    }

    fn begin_step(&mut self, reading: Reading<'_>, in_full: bool) {
        self.has_forgotten = false;
        if self.past.recent.known > 0 {
            self.end_step(in_full);
        }
        let clock_change = self.past.advance(reading);
        self.watch.band.advance(&self.past);
        self.patterns.follow_the_seasons(&self.past, &self.watch);
        self.patterns.advance(&self.past, clock_change);
    }

    fn end_step(&mut self, in_full: bool) {
        let verdict = self.watch.judge(&self.past);
        if self.watch.is_plausible(&self.past) {
            self.past.commit();
        }
        let is_ordinary = self.watch.spell.is_none() && matches!(verdict, Verdict::NoChange);
        if in_full {
            self.patterns.learn(&self.past, is_ordinary);
        } else {
            self.patterns.pass_over();
        }
        match verdict {
            Verdict::SpellBegan => self.patterns.remember_the_calm(),
            Verdict::SpellPassed(ages) => self.forget(ages),
            Verdict::NoChange if is_ordinary => {
                self.past.keep_precise(self.watch.band.moves.typical());
            }
            _ => {}
        }
    }
}
