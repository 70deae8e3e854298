//! Times and loads in JSON, which may each be a number or a string.

use loadpred_core::TimeZone;
use serde::Deserialize;
use serde_json::Value;

use crate::{Millis, millis::nearest, parse_time};

/// Unix seconds, or a date.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Time(pub(super) Millis);

/// NaN where there is none.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Load(pub(super) f64);

impl TryFrom<Value> for Time {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let date = || Some(parse_time(value.as_str()?, &TimeZone::UTC).ok()?.as_millisecond());
        let time = value.as_f64().map_or_else(date, |seconds| nearest(seconds * 1000.0));
        time.map(Self).ok_or("expected a time")
    }
}

impl TryFrom<Value> for Load {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let load = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        load.or(value.is_null().then_some(f64::NAN)).map(Self).ok_or("expected a number")
    }
}
