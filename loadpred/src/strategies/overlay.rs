use loadpred_core::{Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use toml::{Table, Value};

/// Settings such as a [`Config`](crate::Config), with those that a TOML text gives in their place.
///
/// An unknown setting is refused with its line, and `place` names the text in that error.
///
/// ```
/// use loadpred::{Config, strategies::with_toml};
///
/// let config = with_toml(&Config::published(), "dlstm.hidden = 32", "mine.toml")?;
/// assert_eq!((config.dlstm.hidden, config.dlstm.window), (32, 2));
/// # Ok::<(), loadpred::Error>(())
/// ```
pub fn with_toml<T: Serialize + DeserializeOwned>(base: &T, text: &str, place: &str) -> Result<T> {
    let refusal = |error: &dyn std::error::Error| Error::input(place, error.to_string().trim_end());
    // Only a direct read knows the lines, so it goes first for its errors.
    toml::from_str::<T>(text).map_err(|error| refusal(&error))?;
    let mut table = Table::try_from(base).map_err(|error| refusal(&error))?;
    overlay(&mut table, text.parse().map_err(|error| refusal(&error))?);
    table.try_into().map_err(|error| refusal(&error))
}

fn overlay(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(base)), Value::Table(changes)) => overlay(base, changes),
            (_, change) => drop(base.insert(key, change)),
        }
    }
}
