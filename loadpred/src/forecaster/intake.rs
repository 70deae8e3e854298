//! A step's load is known only when the next step begins, so the newest step stays open. A
//! predictor that can revise is shown it at once. For any other, a copy makes the decision.

use loadpred_core::{Predictor, Result, Timestamp};
use loadpred_events::Scheduled;

use super::{Decision, Forecaster, OpenStep, SameStep, Sample, Taken, clock::Placement};

impl<P: Predictor + Clone> Forecaster<P> {
    pub(super) fn take(&mut self, sample: Sample<'_>, is_live: bool) -> Result<Taken> {
        let (time, state) = (sample.checked()?, &mut self.state);
        let Some(open) = &mut state.open else {
            state.clock.start_at(time);
            return Ok(self.begin_step(sample));
        };
        let last = Timestamp::try_from(open.time).unwrap_or(time);
        Ok(match state.clock.place(time, last, state.observed, is_live) {
            Placement::Late => Taken::Ignored,
            Placement::Newest if !is_live && sample.time <= open.time => Taken::Ignored,
            Placement::Newest => {
                let before = (open.load, open.saturated);
                let taken = open.revise(sample, state.same_step);
                let has_changed = before != (open.load, open.saturated) || !open.others.is_empty();
                if taken == Taken::SameStep && has_changed && state.observed == Some(open.index) {
                    self.predictor.revise(open.reading());
                }
                taken
            }
            Placement::Instead => self.begin_step(sample),
            Placement::Next => {
                self.close_step();
                self.begin_step(sample)
            }
        })
    }

    fn begin_step(&mut self, sample: Sample<'_>) -> Taken {
        let state = &mut self.state;
        let spare = state.open.take().map(|step| step.others).unwrap_or_default();
        state.open = Some(OpenStep::new(state.clock.newest(sample.load), sample, spare));
        state.planner.begin_step();
        if state.same_step == SameStep::First {
            self.close_step();
        } else if self.predictor.can_revise() && !state.clock.has_jumped() {
            // A step that came by a jump may be taken back whole, which no predictor can do.
            self.show_open_step();
        }
        Taken::NewStep
    }

    fn show_open_step(&mut self) {
        if let Some(step) = self.state.unobserved() {
            self.predictor.observe(step.reading());
            self.state.observed = Some(step.index);
        }
    }

    fn close_step(&mut self) {
        self.show_open_step();
        let state = &mut self.state;
        let Some(step) = state.open.as_mut().filter(|step| !step.closed) else { return };
        step.closed = true;
        let advice = state.planner.consult(&self.predictor, state.target);
        state.tally.observe(step.reading(), advice.prediction);
        // A backfill makes no decisions, and the hold must still hear of each step's wish.
        state.planner.plan_at(step.time, step.reading(), advice);
    }

    /// Asks the predictor something, as of the newest step.
    pub(super) fn up_to_date<T>(&self, ask: impl FnOnce(&Scheduled<P>) -> T) -> T {
        let Some(step) = self.state.unobserved() else { return ask(&self.predictor) };
        let mut copy = self.predictor.clone();
        copy.observe(step.reading());
        ask(&copy)
    }

    pub(super) fn decide(&mut self) {
        let advice = self.up_to_date(|it| self.state.planner.consult(it, self.state.target));
        let state = &mut self.state;
        let Some(step) = &state.open else { return };
        let mut tally = state.tally.clone();
        if !step.closed {
            tally.observe(step.reading(), None);
        }
        // A wrongly dated reading must not stay in the hold. A true one enters it when its step
        // closes.
        let planner =
            if state.clock.has_jumped() { &mut state.planner.clone() } else { &mut state.planner };
        let allocation = planner.plan_at(step.time, step.reading(), advice);
        state.decision =
            Some(Decision::new(step, state.target, advice, allocation, tally.violations()));
    }
}
