//! The one file of settings that `forecast`, `backtest`, `serve` and Python share.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use loadpred_core::{Error, Result, Selector, Span, TimeZone, time_zone};
use serde::{Deserialize, Deserializer, de};
use toml::de::{DeTable, Deserializer as Toml};

use super::{Services, Terms};
use crate::{Config, strategies::Resource};

/// The keys that are not the strategies' settings.
const OWN_KEYS: [&str; 4] = ["events", "load", "prometheus", "timezone"];

/// A TOML file of loads, their series' terms, and the strategies' settings.
///
/// ```
/// use loadpred::run::SettingsFile;
///
/// let text = r#"
/// [[load]]
/// name = "cpu"
/// unit = "500m"
///
/// [[load.series]]
/// match = { service = "checkout" }
/// unit = 2
/// "#;
/// let file = SettingsFile::parse(text, "shop.toml")?;
/// let services = file.services(None, Default::default())?;
/// assert_eq!(services.terms(r#"{service="checkout"}"#).unit, Some(2.0));
/// assert_eq!(services.terms(r#"{service="search"}"#).unit, Some(0.5));
/// # Ok::<(), loadpred::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SettingsFile {
    /// The server that the loads' queries go to.
    pub prometheus: Option<Server>,
    /// A file of events.
    pub events: Option<PathBuf>,
    /// The name of the local clock.
    pub timezone: Option<String>,
    /// Each kind of load.
    #[serde(rename = "load")]
    pub loads: Vec<Load>,
    /// The rest of the file, which is a [`Config`].
    #[serde(skip)]
    pub strategies: String,
    #[serde(skip)]
    path: Option<PathBuf>,
}

/// A Prometheus server.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Server {
    /// Its address.
    pub url: String,
    /// A file that holds a bearer token.
    pub token_file: Option<PathBuf>,
}

/// One kind of load, such as requests or memory, of many series.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Load {
    /// What it is picked by, among several.
    #[serde(default)]
    pub name: String,
    /// The query that gives its series.
    pub query: Option<String>,
    /// The time between readings.
    #[serde(default, deserialize_with = "duration")]
    pub step: Option<std::time::Duration>,
    /// How far back to ask.
    #[serde(default, deserialize_with = "duration")]
    pub since: Option<std::time::Duration>,
    /// The terms of all its series.
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(default)]
    series: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(rename = "match", alias = "name", deserialize_with = "selector")]
    selector: Selector,
    #[serde(flatten)]
    terms: Terms,
}

fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<std::time::Duration>, D::Error> {
    match Span::deserialize(from)? {
        Span::Time(time) => Ok(Some(time)),
        Span::Steps(_) => Err(de::Error::custom("give a duration with its unit, such as \"1m\"")),
    }
}

fn selector<'de, D: Deserializer<'de>>(from: D) -> Result<Selector, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a name such as \"web-*\", or labels such as { service = \"web\" }"
    )]
    enum Written {
        Name(String),
        Labels(BTreeMap<String, String>),
    }
    match Written::deserialize(from)? {
        Written::Name(name) => name.parse().map_err(de::Error::custom),
        Written::Labels(labels) => Ok(labels
            .iter()
            .fold(Selector::default(), |all, (key, value)| all.with_label(key, value))),
    }
}

/// An error quotes the line that is at fault, and an address there may hold a password.
fn without_secret(line: &str) -> String {
    match line.split_once("://") {
        Some((before, rest)) if rest.contains(['@', '?']) => format!("{before}://[secret]"),
        _ => line.into(),
    }
}

impl SettingsFile {
    /// Reads a file. The paths in it count from its own folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, place) = (path.as_ref(), path.as_ref().display().to_string());
        let text = fs::read_to_string(path).map_err(|cause| Error::io(&place, cause))?;
        let mut file = Self::parse(&text, &place)?;
        let token = file.prometheus.as_mut().and_then(|server| server.token_file.as_mut());
        for named in token.into_iter().chain(&mut file.events) {
            *named = path.with_file_name("").join(&named);
        }
        Ok(Self { path: Some(path.into()), ..file })
    }

    /// Reads a text. An unknown setting is refused with its line, and `place` names the text.
    pub fn parse(text: &str, place: &str) -> Result<Self> {
        let refusal = |mut error: toml::de::Error| {
            error.set_input(Some(text));
            let message = error.to_string();
            Error::input(place, message.lines().map(without_secret).collect::<Vec<_>>().join("\n"))
        };
        let file: Self = toml::from_str(text).map_err(refusal)?;
        let mut rest = DeTable::parse(text).map_err(refusal)?;
        let own = OWN_KEYS.into_iter().filter_map(|key| rest.get_mut().remove(key)).count();
        Config::deserialize(Toml::from(rest.clone())).map_err(refusal)?;
        // A saved state holds this text, so it must not change when only the terms do.
        let strategies = match own {
            0 => text.to_owned(),
            _ => toml::Table::deserialize(Toml::from(rest)).map_err(refusal)?.to_string(),
        };
        Ok(Self { strategies, ..file })
    }

    /// The files that it was read from and that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let token = self.prometheus.iter().flat_map(|server| &server.token_file);
        self.path.iter().chain(&self.events).chain(token)
    }

    /// The local clock, if it names one.
    pub fn zone(&self) -> Result<Option<TimeZone>> {
        self.timezone.as_deref().map(time_zone).transpose()
    }

    /// The load of this name. With no name it is the only one, or one with no settings.
    pub fn load(&self, name: Option<&str>) -> Result<Load> {
        let named = self.loads.iter().filter(|load| name.is_none_or(|name| load.name == name));
        match (named.collect::<Vec<_>>().as_slice(), name) {
            ([load], _) => Ok((*load).clone()),
            ([], None) => Ok(Load::default()),
            _ => {
                let names: Vec<_> = self.loads.iter().map(|load| &load.name).collect();
                Err(Error::setting(
                    "load",
                    format!("name exactly one of the file's loads, {names:?}"),
                ))
            }
        }
    }

    /// The terms of a [load](Self::load)'s series, with no events yet. `given` goes before the
    /// load's own terms, and those of single series go before both.
    pub fn services(&self, name: Option<&str>, given: Terms) -> Result<Services> {
        let Load { name, query, terms, series, .. } = self.load(name)?;
        let mut common = given.or(terms);
        common.resource = common
            .resource
            .or_else(|| [name].iter().chain(&query).find_map(|it| Resource::named_in(it)));
        let series = series.into_iter().map(|it| (it.selector, it.terms)).collect();
        Ok(Services { series, ..Services::new(common) })
    }
}
