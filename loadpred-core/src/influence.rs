use std::{fmt, ops::Deref};

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

/// A known event that bears on a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// What it is called.
    pub name: EventName,
    /// The least to allocate for it, whatever the prediction.
    pub floor: Option<f64>,
}

/// The first 64 bytes of an event's name, which can be copied without allocating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventName(ArrayString<64>);

impl From<&str> for EventName {
    fn from(name: &str) -> Self {
        Self(ArrayString::from(&name[..name.floor_char_boundary(64)]).unwrap_or_default())
    }
}

impl Deref for EventName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for EventName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}
