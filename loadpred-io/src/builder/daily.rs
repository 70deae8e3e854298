//! Averages readings into the days of the local calendar.

use std::{collections::HashMap, time::Duration};

use loadpred_core::{Grid, Result, Series, TimeZone, Trace, daily_means};

use super::{Findings, TraceBuilder};
use crate::millis::{DAY, Millis, timestamp};

impl TraceBuilder {
    /// Averages the readings into local days, whatever the step.
    ///
    /// The grid is in UTC and has each date at its midnight, since local days differ in length.
    pub fn build_daily(self) -> Result<Trace> {
        Ok(self.build_sites(None)?.trace)
    }

    /// Like [`build_daily`](Self::build_daily). The series of the same name among `totals` becomes
    /// each reading's one [other](loadpred_core::Reading) value: the site's total consumption.
    pub fn build_sites(mut self, totals: Option<Self>) -> Result<Findings> {
        let mut trace = self.days(None)?;
        if let Some(mut totals) = totals.filter(|totals| totals.extents().is_ok()) {
            let totals = totals.days(Some(trace.grid()))?;
            let by_name: HashMap<_, _> = totals.series().iter().map(|t| (t.name(), t)).collect();
            let none = &Series::new("", trace.grid().clone(), 0, Vec::new())?;
            trace = trace.map(|site| site.joined(&[by_name.get(site.name()).unwrap_or(&none)]))?;
        }
        Ok(Findings { trace, layouts: self.layouts, warnings: self.warnings })
    }

    /// Builds on a daily `grid` that exists already, or else on one from the first reading.
    fn days(&mut self, grid: Option<&Grid>) -> Result<Trace> {
        let day = Duration::from_hours(24);
        self.drop_strays(day);
        let (extents, (first, _)) = self.extents()?;
        self.check_size(&extents, day)?;
        let offset = |time| Millis::from(self.options.zone.to_offset(timestamp(time)).seconds());
        let date = |time: Millis| (time + 1000 * offset(time)).div_euclid(DAY);
        let own = Grid::new(timestamp(date(first) * DAY), day, TimeZone::UTC)?;
        let grid = grid.unwrap_or(&own);
        let series = self.series.iter().map(|(name, parts)| {
            // Readings at one instant are settled first, so that a repeated row has no weight.
            let mut times: Vec<_> = self.readings(parts).map(|entry| entry.time).collect();
            times.sort_unstable();
            times.dedup();
            let rank = |time| times.partition_point(|&other| other < time);
            let loads = self.merge(name, parts, times.len(), rank)?;
            let (start, means) = daily_means(times.iter().copied().map(date).zip(loads));
            Series::new(name, grid.clone(), grid.index(timestamp(start * DAY)), means)
        });
        Trace::new(series.collect::<Result<_>>()?)
    }
}
