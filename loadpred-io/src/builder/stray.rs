//! Leaves out rows with a mistyped date, which would move the present or the start.

use std::time::Duration;

use super::TraceBuilder;
use crate::{
    Warning,
    gaps::sorted,
    millis::{DAY, Millis, cover, timestamp},
};

/// More rows than this in a series are believed, wherever they lie.
const MOST_STRAYS: usize = 3;
/// Rows may come back after a pause, but hardly one that is so near a year.
const LONGEST_PAUSE: Millis = 300 * DAY;

impl TraceBuilder {
    pub(super) fn drop_strays(&mut self, step: Duration) {
        let step = step.min(Duration::from_hours(366 * 24)).as_millis() as Millis;
        let near = DAY.max(20 * step);
        let axes = || self.frames.iter().map(|(_, frame)| &frame.times[..]);
        let dense = axes().filter_map(|times| {
            let times = sorted(times);
            let runs = times.windows(MOST_STRAYS + 1).map(|run| (run[0], run[MOST_STRAYS]));
            let mut runs = runs.filter(|(first, last)| last - first <= near);
            runs.next().into_iter().chain(runs.next_back()).reduce(cover)
        });
        let rows: usize = axes().map(<[_]>::len).sum();
        let median = || sorted(&axes().collect::<Vec<_>>().concat()).get(rows / 2).map(|&t| (t, t));
        let Some((first, last)) = dense.reduce(cover).or_else(median) else { return };

        let mut strays: Vec<(usize, usize)> = Vec::new();
        for (at, times) in axes().enumerate() {
            let interrupts = |row: usize| {
                row > 0 && times.get(row + 1).is_some_and(|t| (t - times[row - 1]).abs() < 3 * step)
            };
            let is_stray = |&row: &usize| {
                let outside = (first - times[row]).max(times[row] - last);
                outside > near && (outside > LONGEST_PAUSE || interrupts(row))
            };
            let found: Vec<_> = (0..times.len()).filter(is_stray).map(|row| (at, row)).collect();
            strays.extend(found.iter().filter(|_| found.len() <= MOST_STRAYS));
        }
        for &(at, row) in strays.iter().filter(|_| 2 * strays.len() < rows) {
            let (origin, frame) = &mut self.frames[at];
            frame.columns.iter_mut().for_each(|loads| loads[row] = f64::NAN);
            let time = timestamp(frame.times[row]);
            self.warnings.push(Warning::Stray(origin.place(frame.line(row)), time));
        }
    }
}
