//! How errors say where a fault is, and what stands there.

use std::{fmt::Display, sync::Arc};

use loadpred_core::Error;

/// A line or a row, counted from 1. Zero is for sources that have none.
pub(crate) type Line = i64;

/// Where readings came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) name: Arc<str>,
    /// What a [`Line`] counts there.
    pub(crate) unit: &'static str,
}

impl Origin {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.into(), unit: "line" }
    }

    pub(crate) fn place(&self, line: Line) -> String {
        let Self { name, unit } = self;
        if line == 0 { name.to_string() } else { format!("{name}, {unit} {line}") }
    }

    pub(crate) fn error(&self, line: Line, problem: impl Display) -> Error {
        Error::input(self.place(line), problem)
    }
}

/// Text from a source, made fit for a terminal: quoted, escaped and cut short.
pub(crate) fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(300);
    format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
