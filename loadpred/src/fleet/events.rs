//! One calendar for a whole fleet, whose members learn from each other.

use std::{fmt, time::SystemTime};

use loadpred_core::{Predictor, Shared};
use loadpred_events::{Calendar, Effects};
use serde::Serialize;

use super::Fleet;
use crate::Forecaster;

#[derive(Clone, Debug)]
pub(super) struct Sharing<K> {
    /// A key need have no name until the fleet has a calendar, or is saved.
    name: fn(&K) -> String,
    /// The hour since 1970 in which effects were last shared.
    hour: Option<u64>,
}

impl<K> Default for Sharing<K> {
    fn default() -> Self {
        Self { name: |_| String::new(), hour: None }
    }
}

/// A key that is text or a number is its own name. Any other has none.
fn name<K: Serialize>(key: &K) -> String {
    let mut name = String::new();
    let written = fmt::write(&mut name, format_args!("{}", fmt::from_fn(|f| key.serialize(f))));
    written.map(|()| name).unwrap_or_default()
}

impl<K> Sharing<K> {
    pub(super) fn member<P: Predictor + Clone>(
        &self,
        template: &Forecaster<P>,
        key: &K,
    ) -> Box<Forecaster<P>> {
        let mut member = Box::new(template.clone());
        self.introduce(&mut member, template, key);
        member
    }

    pub(super) fn introduce<P: Predictor + Clone>(
        &self,
        member: &mut Forecaster<P>,
        template: &Forecaster<P>,
        key: &K,
    ) {
        if let Some(calendar) = template.calendar() {
            member.set_calendar(calendar, &(self.name)(key));
        }
    }
}

impl<K: Ord + Serialize, P> Fleet<K, P> {
    pub(crate) fn restored(template: Forecaster<P>) -> Self {
        Self { sharing: Sharing { name, hour: None }, ..Self::empty(template) }
    }
}

impl<K: Ord, P: Predictor + Clone> Fleet<K, P> {
    /// Replaces the events of all its members, and of those to come, as
    /// [`Forecaster::set_calendar`] does. A key that is text or a number is its series' name.
    ///
    /// ```
    /// use loadpred::{Event, Fleet, Forecaster, Timestamp};
    /// use std::time::Duration;
    ///
    /// let mut fleet = Fleet::<String>::new(Forecaster::builder(Duration::from_secs(60)).build()?)?;
    /// let noon: Timestamp = "2027-03-01T12:00:00Z".parse().expect("a time");
    /// let launch = Event::new("launch", noon..noon + Duration::from_hours(4)).factor(3.0);
    ///
    /// fleet.set_calendar(&fleet.calendar().with(launch.series("web-*".parse()?))?);
    /// fleet.set_calendar(&fleet.calendar().without(|event| event.name == "launch"));
    /// assert!(fleet.calendar().is_empty());
    /// # Ok::<(), loadpred::Error>(())
    /// ```
    pub fn set_calendar(&mut self, calendar: &Calendar)
    where
        K: Serialize,
    {
        self.sharing = Sharing { name, hour: None };
        self.template.set_calendar(calendar, "");
        self.members.iter_mut().for_each(|(key, member)| member.set_calendar(calendar, &name(key)));
    }

    /// Its events.
    pub fn calendar(&self) -> Calendar {
        self.template.calendar().cloned().unwrap_or_default()
    }

    /// Lets each member borrow what the others have learned of events that it has not seen.
    /// [`Self::tick`] and [`Self::observe`] do so once an hour.
    pub fn share_effects(&mut self) {
        let pooled = Shared::new(self.effects());
        let all = self.members.values_mut().chain([&mut self.template]);
        all.for_each(|member| member.fall_back_on(&pooled));
    }

    pub(crate) fn effects(&self) -> Effects {
        let mut pooled = Effects::default();
        let agendas = self.members.values().filter_map(|member| member.predictor.agenda());
        agendas.for_each(|agenda| pooled.include(agenda.effects()));
        pooled
    }

    pub(super) fn share_effects_hourly(&mut self, now: SystemTime) {
        if self.template.calendar().is_some() {
            let hour =
                now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs() / 3600;
            if self.sharing.hour.replace(hour) != Some(hour) {
                self.share_effects();
            }
        }
    }
}
