//! Finds the aggregated steps of which a source has only a part.

use std::{collections::HashMap, sync::Arc};

use super::{Part, TraceBuilder};
use crate::{
    Aggregate,
    gaps::Gaps,
    millis::{Extent, Millis, cover},
};

pub(super) struct Coverage {
    /// A series may start or end in a step that its source has in full.
    sources: HashMap<Arc<str>, Extent>,
    /// The usual time between readings.
    cadence: Option<Millis>,
    step: Millis,
}

impl Coverage {
    pub(super) fn new(
        of: &TraceBuilder,
        extents: &[Option<Extent>],
        gaps: &Gaps,
        step: Millis,
    ) -> Self {
        let mut sources = HashMap::new();
        for ((origin, _), &extent) in of.frames.iter().zip(extents) {
            let Some(extent) = extent else { continue };
            let whole = sources.entry(origin.name.clone()).or_insert(extent);
            *whole = cover(*whole, extent);
        }
        Self { sources, cadence: gaps.quantile(0.5), step }
    }

    /// A series' unfinished steps, on a grid that starts at `zero`.
    pub(super) fn unfinished(
        &self,
        of: &TraceBuilder,
        parts: &[Part],
        zero: Millis,
        index: impl Fn(Millis) -> i64,
    ) -> Vec<i64> {
        let sources = parts.iter().filter_map(|&(at, _)| self.sources.get(&of.frames[at].0.name));
        let (Some(aggregate), Some((first, last))) =
            (of.options.aggregate, sources.copied().reduce(cover))
        else {
            return Vec::new();
        };
        let ends = [(first, 1), (last, -1)].into_iter().filter(|&(end, inward)| {
            let (past, at) = ((end - zero) % self.step, index(end));
            let mut counts = [0; 4];
            for entry in of.readings(parts).filter(|_| aggregate == Aggregate::Sum) {
                let depth = (index(entry.time) - at) * inward;
                counts.get_mut(depth as usize).into_iter().for_each(|count| *count += 1);
            }
            let [own, usual, ..] = counts;
            let is_cut = match self.cadence {
                // One more reading was due in the step.
                Some(cadence) if inward == 1 => past >= cadence,
                Some(cadence) => past + cadence * 3 / 2 <= self.step,
                // A lone reading is no sum.
                None => own == 1,
            };
            // A source may also be cut between the rows of one moment.
            is_cut && of.options.step.is_some() || own < usual && counts[1..] == [usual; 3]
        });
        ends.map(|(end, _)| index(end)).collect()
    }
}
