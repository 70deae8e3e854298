//! How an option points at a column.

use std::{num::NonZeroUsize, str::FromStr};

use loadpred_core::{Error, Result};

use crate::origin::quoted;

/// A column, by its name in any letter case or else by its position, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column(String);

impl Column {
    /// Its index, if it is written as a position.
    pub(crate) fn position(&self) -> Option<usize> {
        self.0.parse::<NonZeroUsize>().ok().map(|position| position.get() - 1)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.0.to_lowercase() == name.to_lowercase()
    }

    /// Its index among `names`, or a refusal in the name of `option`.
    pub(crate) fn find(&self, option: &'static str, names: &[String]) -> Result<usize> {
        (names.iter().position(|name| *name == self.0))
            .or_else(|| names.iter().position(|name| self.is_named(name)))
            .or_else(|| self.position().filter(|&at| at < names.len()))
            .ok_or_else(|| {
                let known: Vec<_> = names.iter().take(8).map(|n| quoted(n)).collect();
                let more = if names.len() > known.len() { ", …" } else { "" };
                let (wanted, known) = (quoted(&self.0), known.join(", "));
                Error::setting(option, format!("no column is {wanted}; there are {known}{more}"))
            })
    }
}

impl FromStr for Column {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim() {
            "" => Err(Error::setting("column", "give a name, or a position counted from 1")),
            name => Ok(Self(name.to_owned())),
        }
    }
}
