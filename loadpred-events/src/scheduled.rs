use std::ops::Range;

use loadpred_core::{
    Horizon, Influence, Prediction, Predictor, Reading, Result, Series, Shared, Strategy, Target,
    TimeZone, observe_inside, saved::tagged,
};
use serde::{Deserialize, Serialize};

use crate::{Agenda, Calendar, Effects, Outlook};

/// Gives any predictor a calendar. Until it has one, it only passes everything on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scheduled<P> {
    inner: P,
    #[serde(with = "tagged")]
    events: Option<Box<Events>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Events {
    agenda: Agenda,
    /// For the predictor's own target.
    outlook: Option<Outlook>,
}

impl Events {
    fn refresh(&mut self) {
        self.outlook = self.agenda.outlook(self.agenda.target());
    }
}

impl<P> Scheduled<P> {
    /// Wraps a predictor, with no calendar yet.
    pub fn new(inner: P) -> Self {
        Self { inner, events: None }
    }

    /// The wrapped predictor, which knows only the usual load.
    pub fn inner(&self) -> &P {
        &self.inner
    }

    /// The wrapped predictor, to change its settings. A reading must go through the wrapper.
    pub fn inner_mut(&mut self) -> &mut P {
        &mut self.inner
    }

    /// The same wrapper around the predictor in another form.
    pub fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> Scheduled<Q> {
        Scheduled { inner: convert(self.inner), events: self.events }
    }

    /// Its series' view of the calendar, once it has one.
    pub fn agenda(&self) -> Option<&Agenda> {
        self.events.as_ref().map(|events| &events.agenda)
    }

    /// Sets the effects that it falls back on for a name that it has not seen.
    pub fn fall_back_on(&mut self, effects: &Shared<Effects>) {
        self.change(|agenda| agenda.fall_back_on(effects.clone()));
    }

    /// Says that its readings' local times are now those of another zone.
    pub fn set_zone(&mut self, zone: &TimeZone) {
        self.change(|agenda| agenda.retarget(agenda.target(), zone.clone()));
    }

    /// Takes a reading for the calendar alone, and gives it as the predictor should see it.
    ///
    /// Call it after the first calendar is set, with the last reading that the predictor has seen.
    pub fn take_out<'a>(&mut self, reading: Reading<'a>) -> Reading<'a> {
        self.change(|agenda| agenda.take_out(reading)).unwrap_or(reading)
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut Agenda) -> T) -> Option<T> {
        let events = self.events.as_mut()?;
        let result = change(&mut events.agenda);
        events.refresh();
        Some(result)
    }
}

impl<P: Predictor> Scheduled<P> {
    /// Replaces the events of a predictor of `target`, whose series has this name and this zone.
    /// It keeps the effects that it has learned, and [forgets](Predictor::forget) any past
    /// readings that are newly to be ignored.
    pub fn set_calendar(
        &mut self,
        calendar: &Calendar,
        series: &str,
        zone: &TimeZone,
        target: Target,
    ) {
        if self.events.is_none() && !calendar.is_empty() {
            let agenda = Agenda::new(Calendar::default(), series, zone.clone(), target);
            self.events = Some(Box::new(Events { agenda, outlook: None }));
        }
        let ignored = self.agenda().map(|agenda| agenda.newly_ignored(calendar, series));
        ignored.into_iter().flatten().for_each(|span| self.forget(span));
        self.change(|agenda| agenda.replace(calendar.clone(), series));
    }
}

fn with_effect(usual: Option<Prediction>, outlook: Option<&Outlook>) -> Option<Prediction> {
    usual.map(|usual| outlook.map_or(usual, |outlook| outlook.put_back(usual)))
}

impl<P: Predictor> Predictor for Scheduled<P> {
    fn observe(&mut self, reading: Reading<'_>) {
        let usual = self.take_out(reading);
        self.inner.observe(usual);
    }

    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        let usual = self.take_out(reading);
        self.inner.skim(usual, to_come);
    }

    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
        observe_inside(batch, |this, reading| {
            let usual = this.take_out(reading);
            Some((&mut this.inner, usual))
        });
    }

    fn prediction(&self) -> Option<Prediction> {
        with_effect(
            self.inner.prediction(),
            self.events.as_ref().and_then(|it| it.outlook.as_ref()),
        )
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        let outlook = self.agenda().and_then(|agenda| agenda.outlook(target));
        Ok(with_effect(self.inner.answer(target)?, outlook.as_ref()))
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        self.inner.retarget(target)?;
        self.change(|agenda| agenda.retarget(target, agenda.zone().clone()));
        Ok(())
    }

    fn can_revise(&self) -> bool {
        self.inner.can_revise()
    }

    fn revise(&mut self, reading: Reading<'_>) {
        let usual = self.take_out(reading);
        self.inner.revise(usual);
    }

    fn forget(&mut self, local_seconds: Range<i64>) {
        self.change(|agenda| agenda.forget(&local_seconds));
        self.inner.forget(local_seconds);
    }

    fn influence(&self) -> Option<Influence> {
        self.events.as_ref()?.outlook?.influence()
    }
}

/// The strategy that puts [`Scheduled`] around another's predictor, which it fits to the history
/// with the events taken out.
#[derive(Clone, Debug)]
pub struct Schedule<S> {
    inner: S,
    calendar: Calendar,
    borrowed: Shared<Effects>,
}

impl<S> Schedule<S> {
    /// Each predictor gets the events that concern its history's name.
    pub fn new(inner: S, calendar: Calendar) -> Self {
        Self { inner, calendar, borrowed: Shared::default() }
    }

    /// The same, with effects to fall back on for a name that a series has not seen.
    #[must_use]
    pub fn borrowing(self, borrowed: Shared<Effects>) -> Self {
        Self { borrowed, ..self }
    }

    /// The load at each step after a history, from a `forecast` of those steps that is given the
    /// history with the events taken out. `target` gives the step and the risk.
    pub fn path(
        &self,
        history: &Series,
        target: Target,
        forecast: impl FnOnce(&Series) -> Result<Vec<Option<Prediction>>>,
    ) -> Result<Vec<Option<Prediction>>> {
        let mut agenda = self.agenda(target, history);
        let usual = forecast(&agenda.take_out_all(history, |_, _| ()))?;
        let at = |ahead| Target::new(target.step(), Horizon::At(ahead), target.risk());
        let put_back = |(ahead, usual)| Ok(with_effect(usual, agenda.outlook(at(ahead)?).as_ref()));
        (1..).zip(usual).map(put_back).collect()
    }

    fn agenda(&self, target: Target, history: &Series) -> Agenda {
        let zone = history.grid().zone().clone();
        let mut agenda = Agenda::new(self.calendar.clone(), history.name(), zone, target);
        agenda.fall_back_on(self.borrowed.clone());
        agenda
    }
}

impl<S: Strategy> Strategy for Schedule<S> {
    type Predictor = Scheduled<S::Predictor>;

    fn fit(&self, target: Target, history: &Series) -> Result<Self::Predictor> {
        if self.calendar.is_empty() {
            return self.inner.fit(target, history).map(Scheduled::new);
        }
        let agenda = self.agenda(target, history);
        let inner = self.inner.fit(target, &agenda.clone().take_out_all(history, |_, _| ()))?;
        Ok(Scheduled { inner, events: Some(Box::new(Events { agenda, outlook: None })) })
    }
}
