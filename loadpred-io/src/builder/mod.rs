//! Gathers readings in any order, and lays them on a grid.

mod daily;
mod merge;
mod omit;
mod place;

use std::{fmt::Display, sync::Arc};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use loadpred_core::{Error, Result, Timestamp, Trace};

use crate::{Batch, Frame, Layout, Origin, ReadOptions, Warning, limits, quoted};

/// A trace, and what was found out in reading it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The readings.
    pub trace: Trace,
    /// How each table was read.
    pub layouts: Vec<Layout>,
    /// What was left out, or looks wrong.
    pub warnings: Vec<Warning>,
}

/// Turns readings into a [`Trace`], by the same rules as for files.
///
/// Readings may come in any order and a little early or late. One that is NaN or infinite is a
/// gap. Series keep the order in which they first appear.
///
/// ```
/// let mut builder = loadpred_io::TraceBuilder::new(&Default::default());
/// builder.push("web", "2026-03-13T10:05:01Z".parse()?, 14.0)?;
/// builder.push("web", "2026-03-13T10:00:00Z".parse()?, 12.0)?;
/// assert_eq!(builder.build()?.series()[0].loads(), [12.0, 14.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct TraceBuilder {
    options: ReadOptions,
    frames: Vec<(Origin, Frame)>,
    series: IndexMap<String, Vec<Part>, RandomState>,
    sources: Vec<Arc<str>>,
    layouts: Vec<Layout>,
    warnings: Vec<Warning>,
}

/// A frame, and one of its columns.
type Part = (usize, usize);

impl TraceBuilder {
    /// A builder that follows the options' `zone`, `step` and `aggregate`.
    pub fn new(options: &ReadOptions) -> Self {
        Self { options: options.clone(), ..Self::default() }
    }

    /// Adds one reading.
    pub fn push(&mut self, series: &str, time: Timestamp, load: f64) -> Result<()> {
        if let Some(&(at, _)) = self.series.get(series).and_then(|parts| parts.last())
            && let Frame { times, columns, .. } = &mut self.frames[at].1
            && let [loads] = &mut columns[..]
        {
            Arc::make_mut(times).push(time.as_millisecond());
            loads.push(load);
            return Ok(());
        }
        self.push_columns([time], [(series, vec![load])])
    }

    /// Adds whole series that share their `times`, such as the columns of a data frame.
    pub fn push_columns(
        &mut self,
        times: impl IntoIterator<Item = Timestamp>,
        columns: impl IntoIterator<Item = (impl Into<String>, Vec<f64>)>,
    ) -> Result<()> {
        let times = Arc::new(times.into_iter().map(Timestamp::as_millisecond).collect::<Vec<_>>());
        let (names, columns): (Vec<String>, Vec<_>) =
            columns.into_iter().map(|(name, loads)| (name.into(), loads)).unzip();
        if let Some(at) = columns.iter().position(|loads| loads.len() != times.len()) {
            let (name, loads) = (quoted(&names[at]), columns[at].len());
            return Err(self.error(format!("{name} has {loads} loads for {} times", times.len())));
        }
        self.insert(&Origin::new("the data"), Frame { times, columns, ..Frame::default() }, &names)
    }

    pub(crate) fn add(&mut self, origin: Origin, batch: Batch) -> Result<()> {
        self.layouts.extend(batch.layout);
        self.warnings.extend(batch.warnings);
        batch
            .frames
            .into_iter()
            .try_for_each(|frame| self.insert(&origin, frame, &batch.columns))?;
        self.sources.push(origin.name);
        Ok(())
    }

    fn insert(&mut self, origin: &Origin, frame: Frame, names: &[String]) -> Result<()> {
        for at in 0..frame.columns.len() {
            let name = match (frame.key.as_str(), names) {
                ("", [_, ..]) => names[at].clone(),
                (key, [] | [_]) => key.to_owned(),
                (key, _) => format!("{key}/{}", names[at]),
            };
            self.series.entry(name).or_default().push((self.frames.len(), at));
        }
        self.frames.push((origin.clone(), frame));
        limits::check_series(self.series.len()).map_err(|problem| origin.error(0, problem))
    }

    /// A fault of all the sources together.
    fn error(&self, problem: impl Display) -> Error {
        match &self.sources[..] {
            [] => Error::input("the data", problem),
            [first, .., last] if first != last => {
                Error::input(format!("{first} to {last}"), problem)
            }
            [first, ..] => Error::input(first, problem),
        }
    }
}
