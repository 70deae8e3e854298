use loadpred::{Config, Grid, Policy, Risk, Settings, Span, run::Joining};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::refuse;

/// The keyword arguments that the functions share.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    lead: Span,
    pub(crate) risk: f64,
    unit: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    hold: Option<Span>,
    joint: bool,
    with_series: Option<String>,
    pub(crate) config: Config,
    pub(crate) threads: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        let (unit, min, max, hold, joint, with_series, config, threads) = Default::default();
        Self {
            lead: Span::Steps(1),
            risk: Risk::default().get(),
            unit,
            min,
            max,
            hold,
            joint,
            with_series,
            config,
            threads,
        }
    }
}

impl Options {
    pub(crate) fn policy(&self) -> Policy {
        Policy { unit: self.unit, min: self.min, max: self.max, hold: self.hold }
    }

    pub(crate) fn joining(&self) -> Joining {
        let with = self.with_series.clone().map(Joining::With).unwrap_or_default();
        if self.joint { Joining::Joint } else { with }
    }

    pub(crate) fn added_to(&self, settings: Settings) -> Settings {
        settings.lead(self.lead).risk(self.risk).policy(self.policy())
    }

    pub(crate) fn on(&self, grid: &Grid) -> Settings {
        self.added_to(Settings::on(grid))
    }
}

/// Through a value, since an error in the text would name a line that the user never wrote.
pub(crate) fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(refuse)
}
