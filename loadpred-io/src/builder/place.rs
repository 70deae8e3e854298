//! Chooses the grid, and gives each reading its step.

use std::{mem::take, time::Duration};

use loadpred_core::{Grid, Result, Series, Span, Trace};

use super::{Findings, Part, TraceBuilder};
use crate::limits::{GAPS_PER_READING, MAX_GAPS, MAX_GRID_STEPS};
use crate::millis::{cover, timestamp};
use crate::{Extent, Gaps, Millis, Warning};

impl TraceBuilder {
    /// Lays the readings on a grid whose step 0 is the first reading.
    ///
    /// A reading goes to the nearest step. Given both a step and an aggregate, it goes to the
    /// step that it falls in, so that each step sums up the time until the next. An unfinished
    /// step is left out, and so is a row whose date is far from all the others.
    pub fn build(self) -> Result<Trace> {
        Ok(self.lay()?.trace)
    }

    /// Like [`build`](Self::build), with any warnings.
    pub fn examine(self) -> Result<Findings> {
        let mut findings = self.lay()?;
        findings.warnings.extend(Warning::about(&findings.trace));
        Ok(findings)
    }

    fn lay(mut self) -> Result<Findings> {
        let gaps = Gaps::of(self.frames.iter().map(|(_, frame)| &frame.times[..]));
        let step = self.options.step.map_or_else(|| gaps.step(), Ok);
        self.drop_strays(*step.as_ref().unwrap_or(&Duration::ZERO));
        let (extents, (first, _)) = self.extents()?;
        let step = step.map_err(|problem| self.error(problem))?;
        let grid = Grid::new(timestamp(first), step, self.options.zone.clone())?;
        self.check_size(&extents, step)?;
        let step = step.as_millis() as Millis;
        let sums_up = self.options.step.is_some() && self.options.aggregate.is_some();
        let early = if sums_up { 0 } else { step / 2 };
        let index = |time: Millis| (time - first + early).div_euclid(step);
        let (sources, cadence) = (self.source_extents(&extents), gaps.quantile(0.5));

        let is_regular = |times: &[Millis]| times.is_sorted_by(|a, b| b - a == step);
        let regular: Vec<_> = self.frames.iter().map(|(_, f)| is_regular(&f.times)).collect();
        let mut series = Vec::new();
        for (name, parts) in take(&mut self.series) {
            let (from, to) = extent(&extents, &parts).unwrap_or((first, first));
            let source = extent(&sources, &parts).unwrap_or((first, first));
            let unfinished = self.unfinished(&parts, source, cadence, (&grid, index));
            let (start, mut loads) = match parts[..] {
                // The loads lie on the grid as they are.
                [(at, column)] if regular[at] => {
                    let frame = &mut self.frames[at].1;
                    (index(*frame.times.first().unwrap_or(&from)), take(&mut frame.columns[column]))
                }
                _ => {
                    let slot = |time| (index(time) - index(from)) as usize;
                    (index(from), self.merge(&name, &parts, slot(to) + 1, slot)?)
                }
            };
            parts.iter().for_each(|part| self.frames[part.0].1.columns[part.1] = Vec::new());
            for at in unfinished {
                loads.get_mut((at - start) as usize).into_iter().for_each(|load| *load = f64::NAN);
                let warning = Warning::Unfinished(grid.time(at));
                self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
            }
            loads.iter_mut().filter(|load| load.is_infinite()).for_each(|load| *load = f64::NAN);
            loads.shrink_to_fit();
            let start = if loads.iter().all(|load| load.is_nan()) { 0 } else { start };
            series.push(Series::new(name, grid.clone(), start, loads)?);
        }
        let unfinished = "no step is whole; give readings that cover one, or leave out `aggregate`";
        let trace = Trace::new(series).map_err(|_| self.error(unfinished))?;
        Ok(Findings { trace, layouts: self.layouts, warnings: self.warnings })
    }

    /// The extent of each frame's readings, and of them all.
    pub(crate) fn extents(&self) -> Result<(Vec<Option<Extent>>, Extent)> {
        let extents: Vec<_> = self.frames.iter().map(|(_, frame)| frame.extent()).collect();
        let whole = extents.iter().flatten().copied().reduce(cover);
        Ok((extents, whole.ok_or_else(|| self.error("there are no readings"))?))
    }

    pub(super) fn check_size(&self, extents: &[Option<Extent>], step: Duration) -> Result<()> {
        let steps = |(first, last): Extent| first.abs_diff(last) / step.as_millis() as u64 + 1;
        let whole = extents.iter().flatten().copied().reduce(cover).unwrap_or_default();
        let cells = self.series.values().filter_map(|parts| extent(extents, parts)).map(steps);
        let rows = self.frames.iter().map(|(_, frame)| frame.times.len() * frame.columns.len());
        let allowed = MAX_GAPS + (GAPS_PER_READING + 1) * rows.sum::<usize>() as u64;
        let limit = if steps(whole) > MAX_GRID_STEPS {
            format!("{MAX_GRID_STEPS} steps")
        } else if cells.sum::<u64>() > allowed {
            format!("{MAX_GAPS} empty steps")
        } else {
            return Ok(());
        };
        let (first, last, step) = (timestamp(whole.0), timestamp(whole.1), Span::Time(step));
        Err(self.error(format!(
            "readings from {first} to {last} in steps of {step} are past the limit of {limit}; \
             check those times, or pass a longer `step` with `aggregate`"
        )))
    }
}

fn extent(extents: &[Option<Extent>], parts: &[Part]) -> Option<Extent> {
    parts.iter().filter_map(|&(at, _)| extents[at]).reduce(cover)
}
