//! A step's load is known only when the next step begins, so the newest step stays open. A
//! predictor that can revise is shown it at once. For any other, a copy makes the decision.

use loadpred_core::{Predictor, Result, Timestamp};
use loadpred_events::Scheduled;

use super::{Decision, Forecaster, OpenStep, SameStep, Sample, Taken, clock::Placement};

/// Where a reading comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    Live,
    /// From a history, whose predictions are not needed for this many more steps.
    Earlier(usize),
}

impl Arrival {
    fn to_come(self) -> usize {
        if let Self::Earlier(steps) = self { steps } else { 0 }
    }
}

impl<P: Predictor + Clone> Forecaster<P> {
    pub(super) fn take(&mut self, sample: Sample<'_>, arrival: Arrival) -> Result<Taken> {
        let taken = self.place(sample, arrival)?;
        if taken == Taken::NewStep && self.state.same_step == SameStep::First {
            self.close_step(arrival);
        } else if taken == Taken::NewStep && arrival.to_come() == 0 && self.can_show_at_once() {
            self.show_open_step(arrival);
        }
        Ok(taken)
    }

    /// Does what [`Self::observe_sample`] does for each, and lets their predictors share the work.
    pub(crate) fn observe_together(batch: &mut [(&mut Self, Sample<'_>)]) -> Vec<Result<Taken>> {
        let (mut results, mut shown) =
            (Vec::with_capacity(batch.len()), Vec::with_capacity(batch.len()));
        for (this, sample) in batch.iter_mut() {
            let result = this.place(*sample, Arrival::Live);
            let is_shown = matches!(result, Ok(Taken::NewStep)) && this.can_show_at_once();
            if let Some(step) = this.state.open.as_ref().filter(|_| is_shown) {
                this.state.observed = Some(step.index);
                shown.push((&mut this.predictor, step.reading()));
            }
            results.push(result);
        }
        Scheduled::observe_together(&mut shown);
        for ((this, _), result) in batch.iter_mut().zip(&results) {
            if matches!(result, Ok(Taken::NewStep)) && this.state.same_step == SameStep::First {
                this.close_step(Arrival::Live);
            }
            if matches!(result, Ok(Taken::NewStep | Taken::SameStep)) {
                this.decide();
            }
        }
        results
    }

    /// Puts a reading in its step. The predictor has yet to be shown a step that this begins.
    fn place(&mut self, sample: Sample<'_>, arrival: Arrival) -> Result<Taken> {
        let is_live = arrival == Arrival::Live;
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
                if taken == Taken::SameStep && has_changed {
                    state.advice = None;
                    if state.observed == Some(open.index) {
                        self.predictor.revise(open.reading());
                    }
                }
                taken
            }
            Placement::Instead => self.begin_step(sample),
            Placement::Next => {
                self.close_step(arrival);
                self.begin_step(sample)
            }
        })
    }

    fn begin_step(&mut self, sample: Sample<'_>) -> Taken {
        let state = &mut self.state;
        let spare = state.open.take().map(|step| step.others).unwrap_or_default();
        state.open = Some(OpenStep::new(state.clock.newest(sample.load), sample, spare));
        state.planner.begin_step();
        state.advice = None;
        Taken::NewStep
    }

    /// A step that came by a jump may be taken back whole, which no predictor can do.
    fn can_show_at_once(&self) -> bool {
        self.predictor.can_revise() && !self.state.clock.has_jumped()
    }

    fn show_open_step(&mut self, arrival: Arrival) {
        if let Some(step) = self.state.unobserved() {
            match arrival.to_come() {
                0 => self.predictor.observe(step.reading()),
                to_come => self.predictor.skim(step.reading(), to_come),
            }
            self.state.observed = Some(step.index);
        }
    }

    fn close_step(&mut self, arrival: Arrival) {
        self.show_open_step(arrival);
        let state = &mut self.state;
        let Some(step) = state.open.as_mut().filter(|step| !step.closed) else { return };
        step.closed = true;
        let consult = || state.planner.consult(&self.predictor, state.target);
        let advice = state.advice.take().unwrap_or_else(consult);
        state.tally.observe(step.reading(), advice.prediction);
        if arrival.to_come() > 0 && advice.prediction.is_none() {
            state.planner.pass_over(step.reading());
        } else {
            // A backfill makes no decisions, and the hold must still hear of each step's wish.
            state.planner.plan_at(step.time, step.reading(), advice);
        }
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
        state.advice = Some(advice);
        state.decision =
            Some(Decision::new(step, state.target, advice, allocation, tally.violations()));
    }
}
