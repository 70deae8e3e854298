//! A reply to a Prometheus query.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};

use super::scalar::{Load, Time};
use crate::{Frame, quoted};

#[derive(Deserialize)]
pub(super) struct Data {
    pub(super) result: Vec<Metric>,
}

/// A range query has `values`, and an instant query a `value`.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a series, as a range query gives")]
pub(super) struct Metric {
    metric: BTreeMap<String, String>,
    values: Vec<(Time, Load)>,
    value: Option<(Time, Load)>,
    #[serde(alias = "histogram")]
    histograms: Vec<IgnoredAny>,
}

impl Metric {
    /// The series, under the name that Prometheus shows: `up{job="web"}`.
    pub(super) fn into_frame(mut self) -> Result<Frame, String> {
        let mut name = self.metric.remove("__name__").unwrap_or_default();
        let labels: Vec<_> = self.metric.iter().map(|(key, is)| format!("{key}={is:?}")).collect();
        if name.is_empty() || !labels.is_empty() {
            name += &format!("{{{}}}", labels.join(","));
        }
        if !self.histograms.is_empty() || self.values.is_empty() && self.value.is_none() {
            let advice = "ask for its histogram_sum or histogram_count";
            return Err(format!("{} has histograms in place of readings; {advice}", quoted(&name)));
        }
        let readings = self.values.into_iter().chain(self.value);
        Ok(Frame::of(name, readings.map(|(time, load)| (time.0, load.0))))
    }
}

/// Whether a warning leaves the readings whole. The query engine's own start with `PromQL`. Others
/// come from storage that failed, in words that differ from server to server.
pub(super) fn is_harmless(warning: &str, is_empty: bool) -> bool {
    warning.starts_with("PromQL ") && !warning.contains("mix of")
        || warning.ends_with("annotations omitted")
        // Thanos says this of a range from before its oldest reading.
        || is_empty && warning.starts_with("No StoreAPIs matched")
}
