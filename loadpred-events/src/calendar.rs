use std::collections::{BTreeMap, HashSet};

use loadpred_core::{Error, Result, Shared};
use serde::{Deserialize, Serialize};

use crate::Event;

/// Events in order of their start. Copies are cheap, and a saved fleet holds it once.
///
/// Where events overlap, the one that expects the most load sets the effect, and the highest floor
/// holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calendar(Shared<Sorted>);

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Sorted {
    events: Vec<Event>,
    /// For each event, the latest end of it and of all before it.
    ends: Vec<i64>,
    /// For each name, the start of its last event.
    last_starts: BTreeMap<String, i64>,
}

impl Calendar {
    /// The most events that it takes.
    pub const MAX_EVENTS: usize = 1_000_000;

    /// Checks the events, which may come in any order.
    pub fn new(events: impl IntoIterator<Item = Event>) -> Result<Self> {
        let mut events: Vec<_> = events.into_iter().take(Self::MAX_EVENTS + 1).collect();
        if events.len() > Self::MAX_EVENTS {
            let problem = format!("it has more events than the limit of {}", Self::MAX_EVENTS);
            return Err(Error::input("the calendar", problem));
        }
        events.iter().try_for_each(Event::check)?;
        events.sort_by_key(|event| event.start);
        Ok(Self::of_sorted(events))
    }

    fn of_sorted(events: Vec<Event>) -> Self {
        let latest_end = |latest: &mut i64, event: &Event| {
            *latest = event.times().end.max(*latest);
            Some(*latest)
        };
        let ends = events.iter().scan(i64::MIN, latest_end).collect();
        let last_starts = events.iter().map(|it| (it.name.clone(), it.times().start)).collect();
        Self(Shared::new(Sorted { events, ends, last_starts }))
    }

    /// The same calendar with one more event.
    pub fn with(&self, event: Event) -> Result<Self> {
        Self::new(self.events().iter().cloned().chain([event]))
    }

    /// The same calendar without some events.
    #[must_use]
    pub fn without(&self, is_withdrawn: impl Fn(&Event) -> bool) -> Self {
        Self::of_sorted(self.events().iter().filter(|it| !is_withdrawn(it)).cloned().collect())
    }

    /// Its events.
    pub fn events(&self) -> &[Event] {
        &self.0.events
    }

    /// Whether it has no event.
    pub fn is_empty(&self) -> bool {
        self.events().is_empty()
    }

    /// For each choice of series that picks none of these, its first event.
    pub fn unmatched<'a>(&self, series: impl IntoIterator<Item = &'a str>) -> Vec<&Event> {
        let (series, mut tried) = (Vec::from_iter(series), HashSet::new());
        let is_unmatched = |event: &&Event| {
            tried.insert(event.series.to_string())
                && !series.iter().any(|name| event.series.matches(name))
        };
        self.events().iter().filter(is_unmatched).collect()
    }

    /// The place before which every event has ended by this time.
    pub(crate) fn first_unfinished(&self, time: i64) -> usize {
        self.0.ends.partition_point(|&end| end <= time)
    }

    pub(crate) fn contains(&self, event: &Event) -> bool {
        let later = &self.events()[self.events().partition_point(|it| it.start < event.start)..];
        later.iter().take_while(|it| it.start == event.start).any(|it| it == event)
    }

    pub(crate) fn comes_again(&self, name: &str, after: i64) -> bool {
        self.0.last_starts.get(name).is_some_and(|&start| start > after)
    }
}
