//! Reads calendars of known events.

#[cfg(feature = "icalendar")]
mod icalendar;
mod table;

use std::{fs::File, io::Read, path::Path};

use loadpred_core::{Error, Result};
use loadpred_events::Calendar;

use crate::{Origin, ReadOptions, limits::MAX_CALENDAR_BYTES};

impl ReadOptions {
    /// Reads a file of events: a table, or with the `icalendar` feature an iCalendar file.
    ///
    /// A table has the columns `name`, `start` and `end`, and perhaps `series`, `factor`, `floor`
    /// and `ignore`. Of the options, the zone, the order of dates and the encoding count.
    pub fn read_events(&self, path: impl AsRef<Path>) -> Result<Calendar> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|cause| Error::io(&name, cause))?;
        self.read_events_from(&name, file)
    }

    /// Reads events from a stream, which errors call `name`.
    ///
    /// ```
    /// let file = "Name;Start;End;Factor\nlaunch;13.03.2027 09:00;13.03.2027 13:00;2,5\n";
    /// let calendar = loadpred_io::ReadOptions::default().read_events_from("plan.csv", file.as_bytes())?;
    /// assert_eq!(calendar.events()[0].factor, Some(2.5));
    /// # Ok::<(), loadpred_core::Error>(())
    /// ```
    pub fn read_events_from(&self, name: &str, reader: impl Read) -> Result<Calendar> {
        let (origin, mut text) = (Origin::new(name), Vec::new());
        let read = self.as_utf8(reader).take(MAX_CALENDAR_BYTES + 1).read_to_end(&mut text);
        if read.map_err(|cause| Error::io(name, cause))? as u64 > MAX_CALENDAR_BYTES {
            return Err(origin
                .error(0, format!("it is past the limit of {} MiB", MAX_CALENDAR_BYTES >> 20)));
        }
        let head = text.trim_ascii_start().get(..15).unwrap_or_default();
        Calendar::new(match head.eq_ignore_ascii_case(b"BEGIN:VCALENDAR") {
            #[cfg(feature = "icalendar")]
            true => icalendar::read(&origin, &String::from_utf8_lossy(&text), &self.zone)?,
            #[cfg(not(feature = "icalendar"))]
            true => return Err(origin.error(0, "iCalendar needs the `icalendar` feature")),
            false => table::read(&origin, &text, self)?,
        })
    }
}
