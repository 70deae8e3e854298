use std::{str::FromStr, time::Duration};

use loadpred_core::{
    Error, Result, Series, Span, TimeZone, Timestamp, Trace, parse_duration, parse_share,
};

/// The first part of a trace, which strategies are fitted on and which is not scored.
///
/// It is written `0.7`, `70%`, `7d` or `2026-03-01T12:00:00Z`. A time with no offset, such as
/// `2026-03-01 12:00` or `2026-03-01` for midnight, is on the trace's own clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum History {
    /// This share of the whole trace's span, from 0 to below 1.
    Share(f64),
    /// Everything before this time.
    Before(Timestamp),
    /// Everything before the trace's own clock shows what a clock in UTC shows at this time.
    BeforeLocal(Timestamp),
    /// This long from each series' own start.
    First(Duration),
}

impl Default for History {
    fn default() -> Self {
        Self::Share(0.7)
    }
}

impl History {
    /// The first step after the history of one of the trace's series.
    pub fn end(self, trace: &Trace, series: &Series) -> Result<i64> {
        Cut::new(self, trace).map(|cut| cut.of(series))
    }
}

impl FromStr for History {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let share = parse_share(text).map(Self::Share);
        let first = || parse_duration(text).ok().map(Self::First);
        let time = || text.parse().ok().map(Self::Before);
        let local = |rest| format!("{text}{rest}").parse().ok().map(Self::BeforeLocal);
        let local = || local("Z").or_else(|| local("T00:00Z"));
        share.or_else(first).or_else(time).or_else(local).ok_or_else(|| {
            let forms = "a share (0.7), a duration (7d) or a time (2026-03-01T00:00:00Z)";
            Error::setting("history", format!("{text:?} is not {forms}"))
        })
    }
}

/// A [`History`] on one grid.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cut {
    At(i64),
    After(i64),
}

impl Cut {
    pub(crate) fn new(history: History, trace: &Trace) -> Result<Self> {
        let (grid, span) = (trace.grid(), trace.indices());
        match history {
            History::Share(share) if (0.0..1.0).contains(&share) => {
                Ok(Self::At(span.start + (share * (span.end - span.start) as f64) as i64))
            }
            History::Share(share) => {
                let problem = format!(
                    "{share} is not a share from 0 to below 1; a duration needs a unit, as in 7d"
                );
                Err(Error::setting("history", problem))
            }
            History::Before(time) => {
                let nearest = grid.index(time);
                Ok(Self::At(nearest + i64::from(grid.time(nearest) < time)))
            }
            History::BeforeLocal(shown) => {
                let time = grid.zone().to_timestamp(TimeZone::UTC.to_datetime(shown));
                let time = time.map_err(|problem| Error::setting("history", problem))?;
                Self::new(History::Before(time), trace)
            }
            History::First(duration) => Ok(Self::After(
                Span::Time(duration).steps(grid.step()).try_into().unwrap_or(i64::MAX),
            )),
        }
    }

    /// The first step that is scored.
    pub(crate) fn of(self, series: &Series) -> i64 {
        match self {
            Self::At(index) => index,
            Self::After(steps) => series.indices().start.saturating_add(steps),
        }
    }
}

#[cfg(test)]
mod tests {
    use loadpred_core::{Grid, time_zone};

    use super::*;

    #[test]
    fn a_time_with_no_offset_is_on_the_clock_of_the_trace() {
        let (origin, tokyo) = ("2026-03-01T00:00Z".parse().unwrap(), time_zone("Asia/Tokyo"));
        let grid = Grid::new(origin, Duration::from_hours(1), tokyo.unwrap()).unwrap();
        let trace = Trace::new(vec![Series::new("cpu", grid, 0, vec![1.0; 48]).unwrap()]).unwrap();
        let end = |text: &str| text.parse::<History>()?.end(&trace, &trace.series()[0]);
        let ends = ["2026-03-02", "2026-03-02 06:00", "2026-03-02T00:00Z"].map(end);
        assert_eq!(ends.map(Result::unwrap), [15, 21, 24]);
    }
}
