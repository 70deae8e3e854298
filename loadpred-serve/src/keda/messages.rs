//! The messages of `externalscaler.proto`, with the fields that this service uses.

use std::collections::BTreeMap;

use prost::Message;

#[derive(Message)]
pub(super) struct ScaledObjectRef {
    #[prost(btree_map = "string, string", tag = "3")]
    pub(super) scaler_metadata: BTreeMap<String, String>,
}

#[derive(Message)]
pub(super) struct IsActiveResponse {
    #[prost(bool, tag = "1")]
    pub(super) result: bool,
}

#[derive(Message)]
pub(super) struct GetMetricsRequest {
    #[prost(message, optional, tag = "1")]
    pub(super) scaled_object_ref: Option<ScaledObjectRef>,
    #[prost(string, tag = "2")]
    pub(super) metric_name: String,
}

/// Both `GetMetricSpecResponse` and `GetMetricsResponse`.
#[derive(Message)]
pub(super) struct Metrics {
    #[prost(message, repeated, tag = "1")]
    metrics: Vec<Metric>,
}

/// Both `MetricSpec` and `MetricValue`.
#[derive(Message)]
struct Metric {
    #[prost(string, tag = "1")]
    name: String,
    /// KEDA reads this before 2.17, and since then if the float is zero.
    #[prost(int64, tag = "2")]
    whole: i64,
    #[prost(double, tag = "3")]
    float: f64,
}

impl Metrics {
    pub(super) fn of(name: String, value: u32) -> Self {
        Self { metrics: vec![Metric { name, whole: value.into(), float: value.into() }] }
    }
}
