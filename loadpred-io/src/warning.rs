use std::fmt;

use loadpred_core::{Series, Timestamp, Trace};

use crate::origin::quoted;

/// Something that a user should know about readings that could be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The names of the series that are [sparse](is_sparse).
    Sparse(Vec<String>),
    /// The names of the series that look like [counters](is_counter).
    Counter(Vec<String>),
    /// The place and the time of a row that was left out, since its date must be mistyped.
    Stray(String, Timestamp),
    /// The time of an aggregated step that was left out, since the source has only a part of it.
    Unfinished(Timestamp),
    /// What a server said about the query.
    Server(String),
}

impl Warning {
    /// The warnings that a trace's series call for.
    pub fn about(trace: &Trace) -> Vec<Self> {
        let named = |test: fn(&Series) -> bool| {
            let series = trace.series().iter().filter(|series| test(series));
            let names: Vec<_> = series.map(|series| series.name().to_owned()).collect();
            (!names.is_empty()).then_some(names)
        };
        let sparse = named(is_sparse).map(Self::Sparse);
        sparse.into_iter().chain(named(is_counter).map(Self::Counter)).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (names, problem) = match self {
            Self::Sparse(names) => {
                (names, "seldom has two readings in a row; give a longer `step`")
            }
            Self::Counter(names) => (names, "only rises; if it is a counter, forecast its rate"),
            Self::Stray(place, time) => {
                return write!(f, "{place}: left out, as {time} is far from all other times");
            }
            Self::Unfinished(time) => {
                return write!(f, "the step at {time} is left out, as only a part of it was read");
            }
            Self::Server(text) => return write!(f, "the server says {}", quoted(text)),
        };
        write!(f, "series {} ", quoted(names.first().map_or("", String::as_str)))?;
        if names.len() > 1 {
            write!(f, "(and {} more) ", names.len() - 1)?;
        }
        f.write_str(problem)
    }
}

/// Whether a series seldom has readings at neighbouring steps, so that no bound can be checked.
pub fn is_sparse(series: &Series) -> bool {
    let pairs = series.loads().array_windows().filter(|[before, load]| !(before + load).is_nan());
    series.count() > 20 && 10 * pairs.count() < series.count()
}

/// Whether a series keeps rising, however slowly, and falls only to start again from near zero.
pub fn is_counter(series: &Series) -> bool {
    let loads = series.loads().iter().filter(|load| !load.is_nan());
    let balance = loads.clone().zip(loads.skip(1)).try_fold(0_i64, |sum, (&before, &load)| {
        // A load that is switched on and off rises as often as it starts again.
        let restart = (0.0..before / 4.0).contains(&load).then_some(sum - 5);
        if load < before { restart } else { Some(sum + i64::from(load > before)) }
    });
    let is_named = series.name().split('{').next().is_some_and(|name| name.ends_with("_total"));
    balance >= Some(if is_named { 1 } else { 5 })
}
