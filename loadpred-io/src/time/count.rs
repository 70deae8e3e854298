//! Reads times that are plain numbers.

use loadpred_core::Timestamp;

use super::spelling;
use super::written::{Day, Written};
use crate::{DAY, ReadOptions, TimeUnit, millis::nearest};

/// 1 January 1970 as a spreadsheet's serial date.
const EXCEL_EPOCH: f64 = 25_569.0;

const NO_UNIT: &str = "is a time with no unit; pass `time_unit` s, ms, us, ns, m, h or d (it \
    counts from `start`), or excel for a spreadsheet's serial date";

/// The milliseconds in the unit that makes `count` a Unix time between 1985 and 2128.
pub(crate) fn epoch_unit(count: f64) -> Option<f64> {
    [1e3, 1.0, 1e-3, 1e-6].into_iter().find(|unit| (5e11..5e12).contains(&(count * unit)))
}

/// The time in a `cell` that has the number `count`.
#[inline]
pub(super) fn parse(cell: &str, count: f64, given: &ReadOptions) -> Result<Written, &'static str> {
    // A spreadsheet that shows 1.77345E+12 has dropped the digits that tell the times apart.
    if cell.as_bytes().get(1) == Some(&b'.') && cell.find("E+").is_some_and(|digits| digits <= 7) {
        return Err("is a time that lost its last digits; export it in full");
    }
    let start = given.start.map_or(0, Timestamp::as_millisecond) as f64;
    let counted = |unit: f64| (count * unit + start, Some(0));
    let (millis, offset) = match (given.time_unit, epoch_unit(count)) {
        (None, Some(unit)) => (count * unit, Some(0)),
        (None, None) => return parse_compact(cell).ok_or(NO_UNIT),
        (Some(TimeUnit::Nanosecond), _) => counted(1e-6),
        (Some(TimeUnit::Microsecond), _) => counted(1e-3),
        (Some(TimeUnit::Millisecond), _) => counted(1.0),
        (Some(TimeUnit::Second), _) => counted(1e3),
        (Some(TimeUnit::Minute), _) => counted(6e4),
        (Some(TimeUnit::Hour), _) => counted(3.6e6),
        (Some(TimeUnit::Day), _) => counted(DAY as f64),
        // Serial dates are saved with too few digits for milliseconds.
        (Some(TimeUnit::Excel), _) => (((count - EXCEL_EPOCH) * 86_400.0).round() * 1000.0, None),
    };
    let millis = nearest(millis).ok_or("is out of range for a time; check `time_unit`")?;
    let day = Day::Known(millis.div_euclid(DAY));
    Ok(Written { day, millis: millis.rem_euclid(DAY) as u32, offset })
}

/// Reads `20260313`, `202603132340` or `20260313234000`.
fn parse_compact(cell: &str) -> Option<Written> {
    let (date, time) = cell.split_at_checked(8)?;
    let plausible = matches!(time.len(), 0 | 4 | 6) && matches!(date.get(..2), Some("19" | "20"));
    plausible.then(|| spelling::parse_iso(&format!("{date}T{time:0<6}")))?
}
