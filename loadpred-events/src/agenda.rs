use std::ops::Range;

use loadpred_core::{Grid, Reading, Series, Shared, Target, TimeZone, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Calendar, Effects, Event, Outlook,
    effect::{Effect, FIRST_DOUBT},
    running::{Running, carried, corrected},
    usual::Usual,
};

/// How far a given factor may be from the truth, as a logarithm.
const DOUBT_OF_A_FACTOR: f64 = 0.04;

/// One series' view of a calendar: its events, its usual load, and what it has learned.
///
/// [`Scheduled`](crate::Scheduled) puts one around a predictor. Use it directly for a forecaster
/// that is no [`Predictor`](loadpred_core::Predictor).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agenda {
    calendar: Calendar,
    series: String,
    /// It serves for its zone.
    clock: Grid,
    target: Target,
    /// The series' unfinished events before place `next` of the calendar, which is past the lead.
    open: Vec<usize>,
    next: usize,
    usual: Usual,
    effects: Effects,
    borrowed: Shared<Effects>,
    running: Option<Running>,
    /// It is learned from when the next step begins, so that it can be revised until then.
    latest: Option<Step>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Step {
    index: i64,
    /// In milliseconds since 1970.
    time: i64,
    local_seconds: i64,
    load: f64,
    /// With the effect taken out.
    shown: f64,
    /// The place of the event that sets the effect, and its correction after this step.
    leader: Option<(usize, f64)>,
}

/// What one event expects of one step.
#[derive(Clone, Copy)]
struct Guess {
    place: usize,
    load: f64,
    doubt: f64,
}

impl Agenda {
    /// The agenda of the series of this name, whose readings' local times are those of `zone`.
    pub fn new(calendar: Calendar, series: &str, zone: TimeZone, target: Target) -> Self {
        let (open, next, effects, borrowed, running, latest) = Default::default();
        let (clock, usual) = (Grid::of(target, zone), Usual::new(target.step()));
        let series = series.into();
        Self {
            calendar,
            series,
            clock,
            target,
            open,
            next,
            usual,
            effects,
            borrowed,
            running,
            latest,
        }
    }

    /// Its calendar.
    pub fn calendar(&self) -> &Calendar {
        &self.calendar
    }

    /// What it has learned from its own series.
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// Sets what it falls back on for a name that it has not seen.
    pub fn fall_back_on(&mut self, effects: Shared<Effects>) {
        self.borrowed = effects;
    }

    /// Changes the events, and keeps what it has learned.
    pub(crate) fn replace(&mut self, calendar: Calendar, series: &str) {
        (self.calendar, self.series) = (calendar, series.into());
        self.reconsider();
    }

    pub(crate) fn retarget(&mut self, target: Target, zone: TimeZone) {
        if target.step() != self.target.step() {
            self.usual = Usual::new(target.step());
        }
        (self.target, self.clock) = (target, Grid::of(target, zone));
        self.reconsider();
    }

    pub(crate) fn target(&self) -> Target {
        self.target
    }

    pub(crate) fn zone(&self) -> &TimeZone {
        self.clock.zone()
    }

    /// The local times of those of a calendar's events that are newly to be ignored.
    pub(crate) fn newly_ignored(&self, calendar: &Calendar, series: &str) -> Vec<Range<i64>> {
        let is_new = |event: &&Event| {
            event.ignore && event.series.matches(series) && !self.calendar.contains(event)
        };
        let local = |event: &Event| {
            self.clock.local_seconds(event.start)..self.clock.local_seconds(event.end)
        };
        calendar.events().iter().filter(is_new).map(local).collect()
    }

    pub(crate) fn forget(&mut self, local_seconds: &Range<i64>) {
        self.usual.forget(local_seconds);
    }

    /// Takes a reading, and gives it as it would have been with no event. A second reading for a
    /// step takes the place of the first.
    pub fn take_out<'a>(&mut self, reading: Reading<'a>) -> Reading<'a> {
        let Reading { index, local_seconds, load, .. } = reading;
        let time = self.time_of(reading);
        match self.latest {
            Some(latest) if latest.index == index => {}
            Some(latest) if latest.time <= time => self.learn(latest),
            _ => self.start_over(time),
        }
        let step =
            self.consider(Step { index, time, local_seconds, load, shown: load, leader: None });
        Reading { load: step.shown, ..reading }
    }

    /// A whole series as it would have been with no event. `after` hears of each step.
    pub fn take_out_all(&mut self, series: &Series, mut after: impl FnMut(&Self, i64)) -> Series {
        series.with_loads(|reading| {
            let usual = self.take_out(reading).load;
            after(self, reading.index);
            usual
        })
    }

    /// What events do to a question, as of the latest reading. `None` if there is none in its time.
    pub fn outlook(&self, target: Target) -> Option<Outlook> {
        let (latest, step) = (self.latest?, self.step());
        let (last, width) = (target.lead() as i64, target.horizon().width() as i64);
        let at = |ahead: i64| latest.time.saturating_add(ahead.saturating_mul(step));
        let times = at(last - width + 1)..at(last + 1);
        let events = || self.during(times.clone());
        events().next()?;

        let mut outlook = Outlook::new(self.usual.offset(), self.usual.misfit(), target.risk());
        let steps_to = |time: i64| (time - latest.time).div_euclid(step);
        let edges = events().flat_map(|(_, event)| {
            let Range { start, end } = event.times();
            [steps_to(start), steps_to(end + step - 1)]
        });
        let regular = (last - width + 1..last).step_by(self.usual.stride()).chain([last]);
        for ahead in regular.chain(edges.map(|ahead| ahead.clamp(last - width + 1, last))) {
            let seconds = (at(ahead) - latest.time) / 1000;
            let local_seconds = latest.local_seconds.saturating_add(seconds);
            let usual = self.usual.at(local_seconds);
            match self.guess(at(ahead), usual) {
                Some(guess) => {
                    let Guess { place, load, doubt } = self.correct(guess, latest, seconds as f64);
                    // The predictor may see an edge sooner, and must not bring it into a quiet day.
                    let usual =
                        if load < 0.5 * usual { self.usual.around(local_seconds) } else { usual };
                    outlook.include(usual, load, doubt, self.calendar.events().get(place));
                }
                None => outlook.include(usual, usual, 0.0, None),
            }
        }
        let floors = events().filter_map(|(_, event)| Some((event.floor?, event)));
        if let Some((_, event)) = floors.max_by(|a, b| a.0.total_cmp(&b.0)) {
            outlook.include_floor(event);
        }
        Some(outlook)
    }

    fn step(&self) -> i64 {
        self.target.step().as_millis() as i64
    }

    /// An hour of the local clock comes twice when the clocks go back. The steps since the latest
    /// reading tell which is meant.
    fn time_of(&self, Reading { index, local_seconds, .. }: Reading<'_>) -> i64 {
        let offset = |seconds: i64| {
            let time = Timestamp::from_second(seconds).unwrap_or_default();
            self.clock.local_seconds(time) - time.as_second()
        };
        let near = self.latest.map_or_else(
            || local_seconds.saturating_sub(offset(local_seconds)),
            |it| {
                it.time.saturating_add(index.saturating_sub(it.index).saturating_mul(self.step()))
                    / 1000
            },
        );
        let seconds = local_seconds.saturating_sub(offset(near));
        1000 * seconds.clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second())
    }

    fn start_over(&mut self, time: i64) {
        self.next = self.calendar.first_unfinished(time);
        self.open.clear();
    }

    fn reconsider(&mut self) {
        if let Some(latest) = self.latest {
            self.start_over(latest.time);
            self.consider(Step { shown: latest.load, leader: None, ..latest });
        }
    }

    /// Brings the open events up to a time, so that a reading's cost doesn't grow with the calendar.
    fn move_on(&mut self, time: i64) {
        let reach = time.saturating_add(self.step().saturating_mul(self.target.lead() as i64 + 1));
        let events = self.calendar.events();
        while let Some(event) = events.get(self.next).filter(|it| it.times().start < reach) {
            self.open.extend(event.series.matches(&self.series).then_some(self.next));
            self.next += 1;
        }
        self.open.retain(|&place| events.get(place).is_some_and(|it| it.times().end > time));
    }

    /// The series' events in these times, which are not before the latest reading, with their places.
    fn during(&self, times: Range<i64>) -> impl Iterator<Item = (usize, &Event)> {
        let events = self.calendar.events();
        let open = self.open.iter().filter_map(|&place| Some((place, events.get(place)?)));
        let later = events.iter().enumerate().skip(self.next);
        let later = later.take_while(move |(_, event)| event.times().start < times.end);
        let own = later.filter(|(_, event)| event.series.matches(&self.series));
        open.chain(own).filter(move |(_, event)| event.overlaps(&times))
    }

    /// Of the events in the step at this time, that which expects the most.
    fn guess(&self, time: i64, usual: f64) -> Option<Guess> {
        let guess = |(place, event): (usize, &Event)| {
            let (load, doubt) = match event.factor {
                Some(factor) => (factor * usual, DOUBT_OF_A_FACTOR),
                None if event.learns() => self.learned(event, time, usual),
                None => (usual, 0.0),
            };
            Guess { place, load, doubt }
        };
        let events = self.during(time..time.saturating_add(self.step()));
        events.map(guess).max_by(|a, b| a.load.total_cmp(&b.load))
    }

    /// The load that earlier events of this name suggest, and its doubt. The fleet's effect is the
    /// first guess, and the series' own corrects it.
    fn learned(&self, event: &Event, time: i64, usual: f64) -> (f64, f64) {
        let (level, misfit) = (self.usual.level(), self.usual.misfit());
        let effects =
            [&*self.borrowed, &self.effects].into_iter().filter_map(|it| it.get(&event.name));
        effects.fold((usual, FIRST_DOUBT), |(prior, _), effect| {
            (
                level * effect.expect(event.progress(time), usual / level, prior / level, misfit),
                effect.doubt(),
            )
        })
    }

    /// A guess for some seconds ahead, as the readings of its event have corrected it.
    fn correct(&self, guess: Guess, latest: Step, ahead: f64) -> Guess {
        let Some((_, correction)) = latest.leader.filter(|(place, _)| *place == guess.place) else {
            return guess;
        };
        let (event, offset) = (&self.calendar.events()[guess.place], self.usual.offset());
        let elapsed = (latest.time - event.times().start).max(0) as f64 / 1000.0;
        // An outage ends without notice, so it never lowers the allocation.
        let correction = if event.ignore { correction.max(0.0) } else { correction };
        let (correction, doubt_left) = carried(correction, elapsed, ahead, self.target.step());
        let load = (guess.load + offset) * correction.exp() - offset;
        Guess {
            load: load.max(guess.load.min(latest.load)),
            doubt: guess.doubt * doubt_left,
            ..guess
        }
    }

    /// Makes a step the latest one, and works out its effect.
    fn consider(&mut self, mut step: Step) -> Step {
        self.move_on(step.time);
        if self.usual.is_empty() {
            let factor = self.guess(step.time, 1.0).map_or(1.0, |guess| guess.load);
            self.usual.push(step.local_seconds, step.load / factor, true);
        }
        let (usual, offset) = (self.usual.at(step.local_seconds), self.usual.offset());
        if let Some(Guess { place, load, .. }) = self.guess(step.time, usual) {
            let event = &self.calendar.events()[place];
            let running = self.running.as_ref().filter(|running| running.event == *event);
            let surprise = ((step.load.max(0.0) + offset) / (load + offset)).ln();
            let before = running.map_or(0.0, |running| running.correction);
            let correction = corrected(before, surprise, self.usual.misfit(), event);
            let scale = (load + offset) / (usual + offset) * correction.exp();
            step.shown = ((step.load + offset) / scale - offset).max(step.load.min(0.0));
            step.leader = Some((place, correction));
        }
        *self.latest.insert(step)
    }

    /// Takes a step for good.
    fn learn(&mut self, step: Step) {
        let leader =
            step.leader.and_then(|(place, it)| Some((self.calendar.events().get(place)?, it)));
        let ends = step.time.saturating_add(self.step());
        let mut finish = |running: Option<Running>| {
            if let Some(Running { event, seen, .. }) = running.filter(|it| !it.event.ignore) {
                self.effects.learn(&event.name, seen, &self.calendar);
            }
        };
        finish(self.running.take_if(|it| leader.is_none_or(|(event, _)| *event != it.event)));
        if let Some((event, correction)) = leader {
            let running = self.running.get_or_insert_with(|| Running {
                event: event.clone(),
                correction,
                seen: Effect::beginning(event.times().start),
            });
            let [load, usual] = [step.load.max(0.0), self.usual.at(step.local_seconds)]
                .map(|load| load / self.usual.level());
            running.seen.record(event.progress(step.time)..event.progress(ends), load, usual);
            running.correction = correction;
            finish(self.running.take_if(|_| ends >= event.times().end));
        }
        self.usual.push(step.local_seconds, step.shown, leader.is_none());
    }
}
