use loadpred_core::{Predictor, Shared};
use loadpred_events::{Agenda, Calendar, Effects};

use super::Forecaster;

impl<P: Predictor + Clone> Forecaster<P> {
    /// Replaces its events with those of a calendar that concern the series of this name.
    ///
    /// It keeps what it has learned of earlier events. Past readings that are newly to be ignored
    /// are unlearned, if its predictor can [forget](Predictor::forget).
    pub fn set_calendar(&mut self, calendar: &Calendar, series: &str) {
        let (state, had_none) = (&self.state, self.calendar().is_none());
        self.predictor.set_calendar(calendar, series, state.clock.zone(), state.target);
        if let Some(step) = state.open.as_ref().filter(|_| had_none && state.unobserved().is_none())
        {
            self.predictor.take_out(step.reading());
        }
        self.decide();
    }
}

impl<P> Forecaster<P> {
    /// Its calendar, if it has ever had an event.
    pub fn calendar(&self) -> Option<&Calendar> {
        self.predictor.agenda().map(Agenda::calendar)
    }

    /// Sets the effects that it borrows for events that it has not seen.
    pub(crate) fn fall_back_on(&mut self, effects: &Shared<Effects>) {
        self.predictor.fall_back_on(effects);
        self.state.advice = None;
    }
}
