use std::path::PathBuf;

use loadpred::{
    Calendar, Config, Error, Result, TimeZone,
    io::ReadOptions,
    run::{Joining, Services, SettingsFile, Terms},
    strategies::with_toml,
};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::{raise, refuse};

/// The keyword arguments that the functions share.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    #[serde(flatten)]
    terms: Terms,
    #[serde(default)]
    joint: bool,
    with_series: Option<String>,
    config: Option<Config>,
    settings: Option<PathBuf>,
    load: Option<String>,
    events: Option<Events>,
    pub(crate) threads: Option<usize>,
    #[serde(skip)]
    file: SettingsFile,
}

/// A file of events, or a frame of them as CSV.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Events {
    Path(PathBuf),
    Table(String),
}

impl Events {
    pub(crate) fn read(&self, zone: &TimeZone) -> Result<Calendar> {
        let options = ReadOptions { zone: zone.clone(), ..ReadOptions::default() };
        match self {
            Self::Path(path) => options.read_events(path),
            Self::Table(text) => options.read_events_from("the events", text.as_bytes()),
        }
    }
}

impl Options {
    pub(crate) fn read(json: &str) -> PyResult<Self> {
        let options: Self = from_json(json)?;
        let file = options.settings.as_ref().map(SettingsFile::open).transpose().map_err(raise)?;
        Ok(Self { file: file.unwrap_or_default(), ..options })
    }

    pub(crate) fn config(&self) -> PyResult<Config> {
        let of_the_file = || with_toml(&Config::default(), &self.file.strategies, "settings");
        self.config.clone().map_or_else(of_the_file, Ok).map_err(raise)
    }

    pub(crate) fn joining(&self) -> Joining {
        let with = self.with_series.clone().map(Joining::With).unwrap_or_default();
        if self.joint { Joining::Joint } else { with }
    }

    pub(crate) fn common_terms(&self) -> Result<Terms> {
        Ok(self.terms.or(self.file.load(self.load.as_deref())?.terms))
    }

    /// Events with no offset are on the clock of `zone`.
    pub(crate) fn services(&self, zone: &TimeZone) -> Result<Services> {
        if let Some(named) = self.file.timezone.as_ref().filter(|&it| zone.iana_name() != Some(it))
        {
            return Err(Error::setting(
                "timezone",
                format!("the settings have {named:?}; pass that"),
            ));
        }
        let mut services = self.file.services(self.load.as_deref(), self.terms)?;
        let of_the_file = self.file.events.clone().map(Events::Path);
        if let Some(events) = self.events.as_ref().or(of_the_file.as_ref()) {
            services.calendar = events.read(zone)?;
        }
        Ok(services)
    }
}

/// Through a value, since an error in the text would name a line that the user never wrote.
pub(crate) fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(refuse)
}
