//! One load's decisions as of its latest readings, and how a request finds its own.

use std::{
    collections::HashMap,
    time::{Duration, SystemTime},
};

use loadpred::{
    Decision, Selector, Span,
    parts::labels,
    run::{Following, Terms, Totals},
};

/// Why a request gets no decision.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    Stale(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) series: String,
    pub(crate) decision: Decision,
    pub(crate) terms: Terms,
    pub(crate) totals: Totals,
    fresh_from: SystemTime,
    fresh_until: SystemTime,
}

impl Row {
    pub(crate) fn is_fresh(&self, now: SystemTime) -> bool {
        (self.fresh_from..=self.fresh_until).contains(&now)
    }

    pub(crate) fn age(&self, now: SystemTime) -> Duration {
        now.duration_since(self.decision.time).unwrap_or_default()
    }

    /// How long it has been without a fresh decision.
    pub(crate) fn overdue(&self, now: SystemTime) -> Duration {
        now.duration_since(self.fresh_until).unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Board {
    rows: Vec<Row>,
    /// The rows that have each of the [`keys`].
    index: HashMap<String, Vec<usize>>,
}

/// The parts of a name by which it can be picked: its metric or a table's keys, and its labels' values.
fn keys(name: &str) -> impl Iterator<Item = &str> {
    let (metric, labels) = labels(name.trim());
    let texts = labels.into_iter().map(|(_, value)| value).chain([metric]);
    texts.flat_map(|text| text.split('/')).filter(|key| !key.is_empty())
}

impl Board {
    /// `delay` is the time from a step until it is read.
    pub(crate) fn new(following: &Following, delay: Duration) -> Self {
        let mut board = Self::default();
        for (series, forecaster) in following.fleet().iter() {
            let Some((decision, logbook)) =
                forecaster.last_decision().zip(following.logbook(series))
            else {
                continue;
            };
            for key in keys(series) {
                let rows = board.index.entry(key.into()).or_default();
                if rows.last() != Some(&board.rows.len()) {
                    rows.push(board.rows.len());
                }
            }
            // A bound may reach far ahead, but it is stood by for only one missing step.
            let step = forecaster.step();
            let patience = delay.saturating_add(2 * step + step / 4);
            let lasts = decision.expires.duration_since(decision.time).unwrap_or_default();
            board.rows.push(Row {
                series: series.clone(),
                decision,
                terms: *logbook.terms(),
                totals: logbook.totals(),
                fresh_from: decision.time - step,
                fresh_until: decision.time + lasts.min(patience),
            });
        }
        board
    }

    /// Every series, in order of name.
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The one series with a fresh decision that has this name, or else these labels.
    pub(crate) fn find(&self, wanted: &str, now: SystemTime) -> Result<&Row, Refusal> {
        let rows = self.matching(wanted)?;
        let mut fresh = rows.iter().filter(|row| row.is_fresh(now));
        match (fresh.next(), fresh.next(), rows.iter().map(|row| row.age(now)).min()) {
            (Some(row), None, _) => Ok(row),
            (Some(first), Some(second), _) => Err(Refusal::Invalid(format!(
                "`series` must pick one series, and {wanted:?} picks {:?} and {:?}",
                first.series, second.series
            ))),
            (_, _, Some(age)) => Err(Refusal::Stale(format!(
                "the last reading of {wanted:?} is {} old",
                Span::Time(Duration::from_secs(age.as_secs()))
            ))),
            _ => Err(Refusal::Unknown(format!("the query has given no series {wanted:?}"))),
        }
    }

    fn matching(&self, wanted: &str) -> Result<Vec<&Row>, Refusal> {
        if let Ok(at) = self.rows.binary_search_by(|row| row.series.as_str().cmp(wanted)) {
            return Ok(vec![&self.rows[at]]);
        }
        let selector: Selector =
            wanted.parse().map_err(|error: loadpred::Error| Refusal::Invalid(error.to_string()))?;
        let lists = keys(wanted).map(|key| self.index.get(key).map_or(&[][..], Vec::as_slice));
        Ok(match lists.min_by_key(|list| list.len()) {
            Some(shortest) => {
                let rows = shortest.iter().map(|&at| &self.rows[at]);
                rows.filter(|row| selector.matches(&row.series)).collect()
            }
            None => self.rows.iter().collect(),
        })
    }
}
