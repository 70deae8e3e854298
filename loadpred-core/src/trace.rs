use std::ops::Range;

use crate::{Error, Grid, Result, Series};

/// Series on one grid, in the order of their source.
#[derive(Clone, Debug)]
pub struct Trace {
    series: Vec<Series>,
    indices: Range<i64>,
    now: i64,
}

impl Trace {
    /// Refuses series on different grids, and a trace with no reading at all.
    pub fn new(series: Vec<Series>) -> Result<Self> {
        if let Some(other) = series.iter().find(|other| other.grid() != series[0].grid()) {
            let problem = format!("it is not on the same grid as {:?}", series[0].name());
            return Err(Error::input(format!("series {:?}", other.name()), problem));
        }
        let spans = series.iter().map(Series::indices).filter(|span| !span.is_empty());
        let indices = spans
            .reduce(|all, span| all.start.min(span.start)..all.end.max(span.end))
            .ok_or_else(|| Error::input("the trace", "there are no readings"))?;
        Ok(Self { series, now: indices.end - 1, indices })
    }

    /// The same trace, known to have no further readings up to step `now`.
    ///
    /// The present is never before the last reading.
    pub fn with_now(self, now: i64) -> Self {
        Self { now: now.max(self.indices.end - 1), ..self }
    }

    /// A trace of what `change` makes of each series, with the same [`now`](Self::now).
    pub fn map(&self, change: impl FnMut(&Series) -> Result<Series>) -> Result<Self> {
        let changed = Self::new(self.series.iter().map(change).collect::<Result<_>>()?)?;
        let now = changed.grid().index(self.grid().time(self.now));
        Ok(changed.with_now(now))
    }

    /// The same trace, where each series has all the other series as its
    /// [`others`](crate::Reading).
    pub fn joint(&self) -> Result<Self> {
        self.map(|series| {
            let others = self.series.iter().filter(|other| !std::ptr::eq(*other, series));
            series.joined(&others.collect::<Vec<_>>())
        })
    }

    /// The grid that its series share.
    pub fn grid(&self) -> &Grid {
        self.series[0].grid()
    }

    /// The steps from the first reading of any series to the last.
    pub fn indices(&self) -> Range<i64> {
        self.indices.clone()
    }

    /// The step that counts as the present: the end of the range that a server was asked for, or
    /// else the last reading. A series that ended long before it is stale.
    pub fn now(&self) -> i64 {
        self.now
    }

    /// Its series.
    pub fn series(&self) -> &[Series] {
        &self.series
    }

    /// Gives up its series.
    pub fn into_series(self) -> Vec<Series> {
        self.series
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_present_is_the_last_reading_or_later_and_outlasts_a_change() {
        let series = Series::regular("cpu", Duration::from_mins(1), vec![1.0; 3]).unwrap();
        let trace = Trace::new(vec![series]).unwrap();
        assert_eq!((trace.now(), trace.clone().with_now(0).now()), (2, 2));
        let late = trace.with_now(9);
        assert_eq!(late.joint().unwrap().now(), 9);
        assert_eq!(late.map(|series| Ok(series.before(1))).unwrap().now(), 9);
    }
}
