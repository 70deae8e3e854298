//! Reads times: first as they are written, and then, once a whole file is known, as instants.

mod count;
mod local;
mod reader;
mod spelling;
mod words;
mod written;

use loadpred_core::{Error, Result, TimeZone, Timestamp};

use crate::{Origin, ReadOptions, Runs, millis::timestamp, quoted};
pub(crate) use count::epoch_unit;
pub(crate) use reader::TimeReader;
pub(crate) use spelling::parse as parse_date;
pub(crate) use written::Day;

/// Reads a time in any spelling that a table may use. One with no offset is on the clock of `zone`.
///
/// ```
/// use loadpred_core::time_zone;
///
/// let time = loadpred_io::parse_time("13 March 2026, 11:40 PM", &time_zone("Europe/Berlin")?)?;
/// assert_eq!(time.to_string(), "2026-03-13T22:40:00Z");
/// # Ok::<(), loadpred_core::Error>(())
/// ```
pub fn parse_time(text: &str, zone: &TimeZone) -> Result<Timestamp> {
    let options = ReadOptions { zone: zone.clone(), ..ReadOptions::default() };
    let (mut reader, mut stamps) = (TimeReader::new(&options), Runs::default());
    let read = reader.read(text.trim(), 0).map(|stamp| stamps.push(stamp));
    let is_certain = read.is_ok() && reader.settle(&Origin::new(text)).is_ok();
    let instants = reader.instants(&stamps).ok().filter(|_| is_certain);
    let problem = "not one certain time; write it like 2026-03-13T23:40:00Z";
    instants.map(|all| timestamp(all[0])).ok_or_else(|| Error::input(quoted(text), problem))
}
