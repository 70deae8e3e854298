//! Asks a Prometheus server for a range of readings, a page at a time.

mod address;
mod client;
mod secret;

use std::{fmt, ops::RangeInclusive, sync::Arc, time::Duration};

use loadpred_core::{Error, Grid, Result, Span, TimeZone, Timestamp, Trace};

use crate::limits::MAX_GRID_STEPS;
use crate::millis::{common_divisor, timestamp};
use crate::{Aggregate, Millis, ReadOptions, Readings, TraceBuilder, Warning, quoted};
use client::Client;
pub use secret::{Header, Token};

/// Prometheus refuses a range that has more points for each series.
const PAGE_POINTS: Millis = 11_000;

/// A range query to Prometheus, or to a server with its API such as Thanos or Mimir.
///
/// ```no_run
/// let query = "sum by (service) (rate(http_requests_total[5m]))";
/// let mut request = loadpred_io::Prometheus::new("http://localhost:8080/prometheus", query);
/// request.headers.push("X-Scope-OrgID: shop".parse()?);
/// let trace = request.fetch()?;
/// # Ok::<(), loadpred_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Prometheus {
    /// The server's address, without `/api/v1`. It may have `user:password@` and parameters.
    pub url: String,
    /// An expression in Prometheus's query language.
    pub query: String,
    /// How far to look back; 30 days by default.
    pub since: Duration,
    /// Where to look back from; now by default.
    pub until: Option<Timestamp>,
    /// The time between readings; 5 minutes by default.
    pub step: Duration,
    /// How the query's values since the step before become a reading; by default, the last counts.
    pub aggregate: Option<Aggregate>,
    /// The most time between the values that are aggregated; 15 seconds by default.
    pub resolution: Duration,
    /// Values that stand for no reading, such as `-1`.
    pub missing: Vec<String>,
    /// Whether to use a reply which says that it is partial; by default, it is refused.
    pub allow_partial: bool,
    /// The clock of the trace's seasons; UTC by default.
    pub zone: TimeZone,
    /// A bearer token to send with each request.
    pub token: Option<Token>,
    /// Further headers to send.
    pub headers: Vec<Header>,
    /// How long to wait for a connection, for an answer, and for its body; a minute by default.
    pub timeout: Duration,
    /// How often to ask again after a failure that may pass; 3 times by default.
    pub retries: u32,
}

impl Prometheus {
    /// A query with the default settings.
    pub fn new(url: impl Into<String>, query: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            query: query.into(),
            since: Duration::from_hours(30 * 24),
            until: None,
            step: Duration::from_mins(5),
            aggregate: None,
            resolution: Duration::from_secs(15),
            missing: Vec::new(),
            allow_partial: false,
            zone: TimeZone::UTC,
            token: None,
            headers: Vec::new(),
            timeout: Duration::from_mins(1),
            retries: 3,
        }
    }

    /// Fetches the readings. The range's end is the trace's [`now`](Trace::now).
    pub fn fetch(&self) -> Result<Trace> {
        self.fetch_with(|_| {})
    }

    /// Refuses an address that is none, without asking anything of it.
    pub fn check(&self) -> Result<()> {
        Client::new(self).map(drop)
    }

    /// Asks once for the query's values at each step of a range, which may be none. Unlike a
    /// [trace](Self::fetch) they are not checked, so one odd series fails no other.
    pub fn fetch_range(&self, range: RangeInclusive<Timestamp>) -> Result<Readings> {
        let [first, last] = [range.start(), range.end()].map(|time| time.as_millisecond());
        let page = Client::new(self)?.range(first, last, self.step.as_millis() as Millis)?;
        let mut all = Readings::new();
        for frame in page.frames {
            let times = frame.times.iter().map(|&time| timestamp(time));
            let readings = times.zip(frame.columns.into_iter().flatten());
            all.entry(frame.key).or_default().extend(readings.filter(|it| range.contains(&it.0)));
        }
        Ok(all)
    }

    /// Fetches the readings, and passes on the server's warnings.
    pub fn fetch_with(&self, mut warn: impl FnMut(&str)) -> Result<Trace> {
        // The grid checks the step before any request is made.
        Grid::new(Timestamp::UNIX_EPOCH, self.step, TimeZone::UTC)?;
        let step = self.step.as_millis() as Millis;
        let fine = match (self.aggregate, self.resolution.min(self.step).as_millis() as Millis) {
            (None, _) => step,
            (Some(Aggregate::Sum), _) => {
                let problem = "a sum would depend on `resolution`; use increase in the `query`";
                return Err(Error::setting("aggregate", problem));
            }
            (_, 0) => return Err(Error::setting("resolution", "it must be at least 1ms")),
            (_, resolution) => common_divisor(step, resolution),
        };
        if self.since.as_millis() / fine as u128 >= MAX_GRID_STEPS.into() {
            let problem = format!("it is past the limit of {MAX_GRID_STEPS} steps; shorten it");
            return Err(Error::setting("since", problem));
        }
        // On whole steps, two runs ask about the same instants, and caches can answer.
        let until = self.until.unwrap_or_else(Timestamp::now).as_millisecond();
        let end = until - until.rem_euclid(step);
        let mut first = end - self.since.as_millis() as Millis / step * step - (step - fine);

        let (zone, aggregate) = (self.zone.clone(), self.aggregate);
        let options = ReadOptions { zone, step: Some(self.step), aggregate, ..Default::default() };
        let (client, mut builder) = (Client::new(self)?, TraceBuilder::new(&options));
        while first <= end {
            // Both ends are inclusive.
            let last = end.min(first + (PAGE_POINTS - 1) * fine);
            let mut page = client.range(first, last, fine)?;
            for warning in page.warnings.drain(..) {
                if let Warning::Server(text) = warning {
                    warn(&client.redact(&text));
                }
            }
            for frame in &mut page.frames {
                let times = Arc::make_mut(&mut frame.times).iter_mut().filter(|_| fine < step);
                times.for_each(|time| *time += (end - *time).rem_euclid(step));
            }
            builder.add(client.origin.clone(), page)?;
            first = last + fine;
        }
        if builder.extents().is_err() {
            let (query, since) = (quoted(&self.query), Span::Time(self.since));
            let problem = format!("{query} has no readings in {since}; check `query` and `since`");
            return Err(client.origin.error(0, problem));
        }
        let trace = builder.build()?;
        let now = trace.grid().index(timestamp(end));
        Ok(trace.with_now(now))
    }
}

/// The address may hold a password.
impl fmt::Debug for Prometheus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prometheus").field("query", &self.query).finish_non_exhaustive()
    }
}
