//! Events from iCalendar, with their repeat rules and zones.

use std::{ops::Range, str::FromStr};

use calcard::{
    Entry, Parser,
    common::timezone::Tz,
    icalendar::{
        ICalendar, ICalendarComponent, ICalendarProperty as Property, ICalendarStatus,
        dates::{CalendarEvent, TimeOrDelta},
    },
};
use indexmap::IndexMap;
use loadpred_core::{Error, Result, TimeZone, Timestamp};
use loadpred_events::{Calendar, Event};

use crate::{Origin, names, parse_amount, quoted};

/// A rule with no end is followed for this many repeats, which is 27 years of days.
const MOST_REPEATS: usize = 10_000;
/// Nothing is scheduled from the start of the year 2100 on.
const LATEST_SECOND: i64 = 4_102_444_800;

pub(super) fn read(origin: &Origin, text: &str, zone: &TimeZone) -> Result<Vec<Event>> {
    // The parser closes what is left open.
    if !text.trim_end().to_ascii_uppercase().ends_with("END:VCALENDAR") {
        return Err(origin.error(0, "it doesn't end with END:VCALENDAR; is it cut short?"));
    }
    let (mut parser, mut events) = (Parser::new(text), Vec::new());
    loop {
        let calendar = match parser.entry() {
            Entry::ICalendar(calendar) => calendar,
            Entry::Eof => return Ok(events),
            Entry::InvalidLine(line) => {
                return Err(origin.error(0, format!("{} is no line of iCalendar", quoted(&line))));
            }
            _ => return Err(origin.error(0, "a BEGIN has no END to match; is the file cut short?")),
        };
        for series in by_uid(&calendar) {
            let first = series.components.iter().find(|it| it.component_type.is_event());
            let (name, uid) = first.map_or(("", ""), |it| {
                (text_of(it, &Property::Summary), it.uid().unwrap_or_default())
            });
            let refusal = |problem| {
                origin.error(line_of(text, uid), format!("the event {}: {problem}", quoted(name)))
            };
            events.extend(expand(&series, zone).map_err(refusal)?);
            if events.len() > Calendar::MAX_EVENTS {
                return Ok(events);
            }
        }
    }
}

/// Each event with the changes to its single repeats, as a calendar of its own, so that one endless
/// rule can't use up the repeats of all.
fn by_uid(calendar: &ICalendar) -> impl Iterator<Item = ICalendar> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (place, event) in
        calendar.components.iter().enumerate().filter(|(_, it)| it.component_type.is_event())
    {
        let mut event = event.clone();
        // A change is matched to its repeat by this number too, and calendars raise it for a change.
        event.entries.retain(|entry| entry.name != Property::Sequence);
        groups.entry(calendar.components[place].uid().ok_or(place)).or_default().push(event);
    }
    groups.into_values().map(|events| ICalendar {
        components: calendar.timezones().cloned().chain(events).collect(),
    })
}

fn expand(series: &ICalendar, zone: &TimeZone) -> Result<Vec<Event>, String> {
    let zones = series.build_tz_resolver();
    let named =
        series.components.iter().flat_map(|it| &it.entries).filter_map(|entry| entry.tz_id());
    if let Some(unknown) = named.into_iter().find(|name| zones.resolve(name).is_none()) {
        return Err(format!("its time zone {} is unknown", quoted(unknown)));
    }
    let local = zone.iana_name().and_then(|name| Tz::from_str(name).ok()).unwrap_or(Tz::UTC);
    let expanded = series.expand_dates(local, MOST_REPEATS);
    if let Some(fault) = expanded.errors.first() {
        return Err(fault.error.to_string());
    }
    let mut events = Vec::new();
    for CalendarEvent { comp_id, start, end } in expanded.events {
        let end = match end {
            TimeOrDelta::Time(end) => Some(end),
            TimeOrDelta::Delta(length) => start.checked_add_signed(length),
        };
        let times = [Some(start), end].map(|time| Timestamp::from_second(time?.timestamp()).ok());
        let (Some(source), [Some(start), Some(end)]) = (series.component_by_id(comp_id), times)
        else {
            continue;
        };
        // One that takes no time is a reminder.
        if start != end
            && start.as_second() < LATEST_SECOND
            && source.status() != Some(&ICalendarStatus::Cancelled)
        {
            events.push(event(source, start..end)?);
        }
    }
    Ok(events)
}

/// A line of its description such as `factor: 3` stands for a table's column.
fn event(source: &ICalendarComponent, times: Range<Timestamp>) -> Result<Event, String> {
    let mut event = Event::new(text_of(source, &Property::Summary).trim(), times);
    let description = without_markup(text_of(source, &Property::Description));
    for (key, value) in description.lines().filter_map(|line| line.split_once([':', '='])) {
        let (key, value) =
            (key.trim_matches(|it: char| !it.is_alphabetic()).to_lowercase(), value.trim());
        let amount = parse_amount(value.trim_end_matches(['x', '×']));
        let set = match key.as_str() {
            "series" => value.parse().map(|series| event.series = series),
            "factor" => amount.map(|factor| event.factor = Some(factor)),
            // A meeting may be on the third floor.
            "floor" if amount.is_err() && value.contains(char::is_alphabetic) => Ok(()),
            "floor" => amount.map(|floor| event.floor = Some(floor)),
            "ignore" => {
                event.ignore = ["true", "yes"].iter().any(|yes| value.eq_ignore_ascii_case(yes));
                Ok(())
            }
            _ => Ok(()),
        };
        set.map_err(|refusal| format!("{key}: {refusal}"))?;
    }
    event.check().map(|()| event).map_err(|refusal| match refusal {
        Error::Input { problem, .. } => problem,
        refusal => refusal.to_string(),
    })
}

/// Calendar programs save a formatted description as HTML.
fn without_markup(description: &str) -> String {
    let mut pieces = description.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap_or(("", piece));
        let name = tag.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty());
        text.extend(name.filter(|name| names::has("br p li div", name)).map(|_| '\n'));
        text += after;
    }
    text.replace("&nbsp;", " ").replace("&quot;", "\"")
}

fn text_of<'a>(source: &'a ICalendarComponent, property: &Property) -> &'a str {
    source.property(property).and_then(|entry| entry.values.first()?.as_text()).unwrap_or_default()
}

/// Zero if no line has this id.
fn line_of(text: &str, uid: &str) -> crate::Line {
    let is_it = |line: &str| line.strip_prefix("UID:").is_some_and(|own| own.trim() == uid);
    text.lines().position(is_it).map_or(0, |at| at as crate::Line + 1)
}
