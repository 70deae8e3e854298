//! Turns local times into instants, through changes of the clocks.

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use crate::millis::{DAY, Millis, nearest, timestamp};

/// The instants of one series' times, each with any offset that was written with it, or else the
/// row of a fault. Their order tells apart the two passes of a repeated hour.
pub(super) fn instants(
    zone: &TimeZone,
    times: impl Iterator<Item = (Millis, Option<i32>)>,
) -> Result<Vec<Millis>, (usize, String)> {
    // `repeated` has the rows in a repeated hour, and how much later their second pass is.
    let (mut instants, mut repeated) = (Vec::new(), Vec::new());
    for (row, (local, written)) in times.enumerate() {
        let civil = || Offset::UTC.to_datetime(timestamp(local));
        let offset = match written.ok_or_else(|| zone.to_ambiguous_timestamp(civil()).offset()) {
            Ok(offset) => offset,
            Err(AmbiguousOffset::Unambiguous { offset }) => offset.seconds(),
            Err(AmbiguousOffset::Fold { before, after }) => {
                repeated.push((row, before.duration_since(after).as_millis() as Millis));
                before.seconds()
            }
            // Some zones skip midnight, and a plain date still names that day.
            Err(AmbiguousOffset::Gap { before, .. }) if local % DAY == 0 => before.seconds(),
            Err(_) => return Err((row, format!("the clocks skipped {}; check `zone`", civil()))),
        };
        let instant = nearest((local - 1000 * Millis::from(offset)) as f64);
        instants.push(instant.ok_or_else(|| (row, "the time is out of range".to_owned()))?);
    }
    let oldest = if instants.first() > instants.last() { instants.len() - 1 } else { 0 };
    for run in repeated.chunk_by_mut(|a, b| a.0 + 1 == b.0) {
        if oldest > 0 {
            run.reverse();
        }
        let times: Vec<_> = run.iter().map(|&(row, _)| instants[row]).collect();
        let second_pass = match times.array_windows().position(|[a, b]| b < a) {
            Some(turn) => turn + 1,
            // Hourly readings show no turn, only the same time twice.
            None if times.len() > 1 && times.first() == times.last() => times.len().div_ceil(2),
            // Rows that start in that hour and leave it without a turn are past the turn.
            None if run[0].0 == oldest && run.len() < instants.len() => 0,
            None => run.len(),
        };
        run[second_pass..].iter().for_each(|&(row, later)| instants[row] += later);
    }
    Ok(instants)
}
