//! Reads saved replies of Prometheus and CloudWatch.

mod cloudwatch;
mod prometheus;
mod scalar;

use std::{collections::HashSet, io::Read};

use loadpred_core::{Error, Result};
use serde::Deserialize;

use crate::{Batch, Origin, ReadOptions, Warning, number::marker_values, quoted};

/// Any of the replies. An untagged enum would hold each one twice, and lose the line of a fault.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a reply of Prometheus or CloudWatch")]
pub(crate) struct Reply {
    pub(crate) status: Option<String>,
    data: Option<prometheus::Data>,
    pub(crate) error_type: Option<String>,
    error: Option<String>,
    warnings: Option<Vec<String>>,
    is_partial: bool,

    #[serde(rename = "MetricDataResults")]
    results: Option<Vec<cloudwatch::MetricData>>,
    #[serde(rename = "NextToken")]
    next_token: Option<String>,
    #[serde(rename = "Messages")]
    messages: Option<Vec<serde_json::Value>>,
    #[serde(rename = "Label")]
    label: String,
    #[serde(rename = "Datapoints")]
    points: Option<Vec<cloudwatch::Datapoint>>,
}

impl Reply {
    /// Refuses a reply which says that it lacks readings.
    pub(crate) fn check_whole(&self) -> Result<(), String> {
        let is_empty = self.data.as_ref().is_some_and(|data| data.result.is_empty());
        let mut warnings = self.warnings.iter().flatten();
        let said = (warnings.find(|warning| !prometheus::is_harmless(warning, is_empty)).cloned())
            .or_else(|| Some(self.messages.as_ref()?.first()?["Value"].to_string()))
            .or(self.is_partial.then(|| "isPartial".into()));
        let refuse = |said: String| format!("the reply is partial, as it says {}", quoted(&said));
        said.map(refuse).map_or(Ok(()), |problem| Err(problem + "; ask again"))
    }

    /// Adds its series to `batch`, with gaps for the `missing` loads.
    pub(crate) fn add_to(self, batch: &mut Batch, missing: &[String]) -> Result<(), String> {
        let (known, markers) = (batch.frames.len(), marker_values(missing));
        batch.warnings.extend(self.warnings.into_iter().flatten().map(Warning::Server));
        if let Some(error) = self.error {
            let kind = self.error_type.unwrap_or_else(|| "error".into());
            return Err(format!("the query failed ({}): {}", kind.escape_debug(), quoted(&error)));
        } else if let Some(data) = self.data.filter(|_| self.status.as_deref() != Some("error")) {
            for metric in data.result {
                batch.frames.push(metric.into_frame()?);
            }
        } else if let Some(results) = self.results {
            cloudwatch::metric_data(results, batch)?;
            batch.pages.push(("the reply".into(), self.next_token.is_none_or(|t| t.is_empty())));
        } else {
            let points = self.points.ok_or("this JSON is no reply of Prometheus or CloudWatch")?;
            batch.frames.extend(cloudwatch::statistics(&self.label, points));
        }
        let loads = batch.frames[known..].iter_mut().flat_map(|frame| &mut frame.columns[0]);
        loads.filter(|load| markers.contains(load)).for_each(|load| *load = f64::NAN);
        Ok(())
    }
}

/// Whether text that starts with `head` is JSON. A header such as `{pod="web"}` or `[ms]` is not.
pub(crate) fn is_json(head: &[u8]) -> bool {
    // A reply with something pasted above it gets a better message as JSON than as a table.
    let fields = [&b"\"resultType\":"[..], b"\"MetricDataResults\":"];
    let marks: Vec<_> = head.iter().filter(|byte| !byte.is_ascii_whitespace()).take(2).collect();
    matches!(marks[..], [b'{', b'"' | b'}'] | [b'[', b'{'])
        || fields.iter().any(|field| memchr::memmem::find(head, field).is_some())
}

/// Reads one reply, or several pages one after the other.
pub(crate) fn read(origin: &Origin, text: impl Read, options: &ReadOptions) -> Result<Batch> {
    let mut batch = Batch::default();
    for reply in serde_json::Deserializer::from_reader(text).into_iter::<Reply>() {
        let reply = reply.map_err(|fault| match fault.is_io() {
            true => Error::io(&origin.name, fault.into()),
            false => origin.error(0, format!("not the JSON of Prometheus or CloudWatch: {fault}")),
        })?;
        let added = reply.check_whole().and_then(|()| reply.add_to(&mut batch, &options.missing));
        added.map_err(|problem| origin.error(0, problem))?;
    }
    Ok(batch)
}

/// Refuses pages whose last one is in none of the sources.
pub(crate) fn check_pages(sources: &[(Origin, Batch)]) -> Result<()> {
    let pages = sources.iter().flat_map(|(_, batch)| &batch.pages);
    let ended: HashSet<_> = pages.filter(|(_, is_last)| *is_last).map(|(name, _)| name).collect();
    for (origin, batch) in sources.iter().rev() {
        if let Some((name, _)) = batch.pages.iter().find(|(name, _)| !ended.contains(name)) {
            return Err(origin.error(0, format!("{name} is partial, as its last page is missing")));
        }
    }
    Ok(())
}
