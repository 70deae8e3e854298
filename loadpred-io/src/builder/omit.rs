//! Leaves out readings that would mislead: mistyped dates, and steps that are unfinished.

use std::{collections::HashMap, time::Duration};

use loadpred_core::Grid;

use super::{Part, TraceBuilder};
use crate::millis::{cover, timestamp};
use crate::{Aggregate, DAY, Extent, Millis, Warning, gaps::sorted};

/// More rows than this in a series are believed, wherever they lie.
const MOST_STRAYS: usize = 3;
/// Rows may come back after a pause, but hardly one that is so near a year.
const LONGEST_PAUSE: Millis = 300 * DAY;

impl TraceBuilder {
    /// Drops the few rows that lie far outside the times where rows are dense.
    pub(super) fn drop_strays(&mut self, step: Duration) {
        let step = step.min(Duration::from_hours(366 * 24)).as_millis() as Millis;
        let near = DAY.max(20 * step);
        let axes: Vec<_> = self.frames.iter().map(|(_, frame)| &frame.times[..]).collect();
        let dense = axes.iter().filter_map(|times| {
            let times = sorted(times);
            let runs = times.windows(MOST_STRAYS + 1).map(|run| (run[0], run[MOST_STRAYS]));
            let mut runs = runs.filter(|(first, last)| last - first <= near);
            runs.next().into_iter().chain(runs.next_back()).reduce(cover)
        });
        let rows: usize = axes.iter().map(|times| times.len()).sum();
        let median = || sorted(&axes.concat()).get(rows / 2).map(|&time| (time, time));
        let Some((first, last)) = dense.reduce(cover).or_else(median) else { return };

        let mut strays: Vec<(usize, usize)> = Vec::new();
        for (at, times) in axes.iter().enumerate() {
            let hole = |row: usize| Some(times.get(row + 1)? - times.get(row.checked_sub(1)?)?);
            let found = (0..times.len()).filter(|&row| {
                let outside = (first - times[row]).max(times[row] - last);
                let interrupts = || hole(row).is_some_and(|hole| hole.abs() < 3 * step);
                outside > near && (outside > LONGEST_PAUSE || interrupts())
            });
            let found: Vec<_> = found.map(|row| (at, row)).collect();
            strays.extend(found.iter().filter(|_| found.len() <= MOST_STRAYS));
        }
        for &(at, row) in strays.iter().filter(|_| 2 * strays.len() < rows) {
            let (origin, frame) = &mut self.frames[at];
            frame.columns.iter_mut().for_each(|loads| loads[row] = f64::NAN);
            let time = timestamp(frame.times[row]);
            self.warnings.push(Warning::Stray(origin.place(frame.line(row)), time));
        }
    }

    /// The extent of each frame's source. A series may end in a step that its source has in full.
    pub(super) fn source_extents(&self, extents: &[Option<Extent>]) -> Vec<Option<Extent>> {
        let mut sources = HashMap::new();
        for ((origin, _), &extent) in self.frames.iter().zip(extents) {
            let whole = sources.entry(&origin.name).or_insert(extent);
            *whole = whole.iter().copied().chain(extent).reduce(cover);
        }
        self.frames.iter().map(|(origin, _)| sources[&origin.name]).collect()
    }

    /// A series' unfinished steps, if its sources run from `first` to `last` at this `cadence`.
    pub(super) fn unfinished(
        &self,
        parts: &[Part],
        (first, last): Extent,
        cadence: Option<Millis>,
        (grid, index): (&Grid, impl Fn(Millis) -> i64),
    ) -> Vec<i64> {
        let (aggregate, step) = (self.options.aggregate, grid.step().as_millis() as Millis);
        let ends = [(first, 1), (last, -1)].into_iter().filter(|&(end, inward)| {
            let mut rows = [0; 4];
            for entry in self.readings(parts).take_while(|_| aggregate == Some(Aggregate::Sum)) {
                let depth = (index(entry.time) - index(end)) * inward;
                rows.get_mut(depth as usize).into_iter().for_each(|count| *count += 1);
            }
            let past = end - grid.time(index(end)).as_millisecond();
            let is_cut = match cadence {
                // One more reading was due in the step, give or take some jitter.
                Some(cadence) if inward == 1 => past >= cadence,
                Some(cadence) => past + cadence + cadence / 4 < step,
                // A lone reading is no sum.
                None => rows[0] == 1,
            };
            // A source may also be cut between the rows of one moment.
            let lacks_rows = rows[0] < rows[1] && rows[1..] == [rows[1]; 3];
            lacks_rows || is_cut && aggregate.and(self.options.step).is_some()
        });
        ends.map(|(end, _)| index(end)).collect()
    }
}
