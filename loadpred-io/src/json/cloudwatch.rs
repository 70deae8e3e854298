//! What `aws cloudwatch get-metric-data` and `get-metric-statistics` print.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;

use super::scalar::{Load, Time};
use crate::{Batch, Frame, quoted};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct MetricData {
    id: String,
    label: String,
    timestamps: Vec<Time>,
    values: Vec<Load>,
    status_code: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Datapoint {
    timestamp: Time,
    #[serde(default)]
    extended_statistics: BTreeMap<String, f64>,
    /// Each number is a statistic.
    #[serde(flatten)]
    fields: BTreeMap<String, serde_json::Value>,
}

/// A series for each result, named by its label, and by its id too where queries share the label.
pub(super) fn metric_data(results: Vec<MetricData>, batch: &mut Batch) -> Result<(), String> {
    let mut ids: HashMap<String, HashSet<String>> = HashMap::new();
    for result in &results {
        ids.entry(result.label.clone()).or_default().insert(result.id.clone());
    }
    for MetricData { id, label, timestamps, values, status_code } in results {
        batch.pages.push((quoted(format!("{id} {label}").trim()), status_code != "PartialData"));
        let name = match ids[&label].len() {
            _ if label.is_empty() => id,
            1 => label,
            _ => format!("{id}/{label}"),
        };
        if matches!(&*status_code, "Forbidden" | "InternalError") {
            return Err(format!("CloudWatch answered {status_code} for {}", quoted(&name)));
        } else if timestamps.len() != values.len() {
            return Err(format!("{} has unequal numbers of Timestamps and Values", quoted(&name)));
        }
        let readings = timestamps.iter().zip(values).map(|(time, load)| (time.0, load.0));
        batch.frames.push(Frame::of(name, readings));
    }
    Ok(())
}

/// A series for each statistic that was asked for.
pub(super) fn statistics(label: &str, points: Vec<Datapoint>) -> impl Iterator<Item = Frame> {
    let mut series: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for Datapoint { timestamp, extended_statistics, fields } in points {
        let usual = fields.into_iter().filter_map(|(name, load)| Some((name, load.as_f64()?)));
        for (statistic, load) in usual.chain(extended_statistics) {
            series.entry(format!("{label}/{statistic}")).or_default().push((timestamp.0, load));
        }
    }
    series.into_iter().map(|(name, readings)| Frame::of(name, readings))
}
