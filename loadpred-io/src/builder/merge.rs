//! Settles what happens when two readings get the same step.

use loadpred_core::{Error, Result};

use super::{Part, TraceBuilder};
use crate::{Aggregate, Millis, millis::timestamp, quoted};

/// A reading, and where it came from.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) time: Millis,
    load: f64,
    frame: usize,
    row: usize,
}

impl TraceBuilder {
    /// The readings of a series, without its gaps.
    pub(super) fn readings(&self, parts: &[Part]) -> impl Iterator<Item = Entry> {
        parts.iter().flat_map(|&(frame, column)| {
            let rows = &self.frames[frame].1;
            let rows = rows.times.iter().zip(&rows.columns[column]).enumerate();
            rows.map(move |(row, (&time, &load))| Entry { time, load, frame, row })
                .filter(|entry| entry.load.is_finite())
        })
    }

    /// One load for each of `slots`, from the readings that `slot` sends there.
    pub(super) fn merge(
        &self,
        name: &str,
        parts: &[Part],
        slots: usize,
        slot: impl Fn(Millis) -> usize,
    ) -> Result<Vec<f64>> {
        let (mut loads, mut counts) = (vec![f64::NAN; slots], vec![0_u32; slots]);
        for entry in self.readings(parts) {
            let at = slot(entry.time);
            counts[at] = counts[at].saturating_add(1);
            loads[at] = match (self.options.aggregate, loads[at]) {
                (_, so_far) if so_far.is_nan() => entry.load,
                (Some(Aggregate::Max), so_far) => so_far.max(entry.load),
                (Some(_), so_far) => so_far + entry.load,
                (None, so_far) if so_far == entry.load => so_far,
                (None, _) => {
                    let earlier = self.readings(parts).find(|other| slot(other.time) == at);
                    return Err(self.clash(name, earlier.unwrap_or(entry), entry));
                }
            };
        }
        if self.options.aggregate == Some(Aggregate::Mean) {
            loads.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= f64::from(count));
        }
        Ok(loads)
    }

    fn clash(&self, name: &str, earlier: Entry, later: Entry) -> Error {
        let (origin, frame) = &self.frames[later.frame];
        let source = &self.frames[earlier.frame].0.name;
        let (fault, remedy) = if later.time != earlier.time {
            (format!("at {}, in the same step", timestamp(earlier.time)), "a shorter `step`")
        } else if *source != origin.name {
            (format!("in {source}"), "`per_file` if each file has its own series")
        } else {
            let remedy = "`key_columns` if they are two series, or `zone` if the clocks went back";
            ("at the same time".to_owned(), remedy)
        };
        let (Entry { load, time, .. }, other) = (later, earlier.load);
        let (name, time) = (quoted(name), timestamp(time));
        let problem = format!(
            "{name} has two values, {load} at {time} and {other} {fault}; pass `aggregate` max, \
             mean or sum, or {remedy}"
        );
        origin.error(frame.line(later.row), problem)
    }
}
