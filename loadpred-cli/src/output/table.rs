use std::{fmt, path::Path};

use loadpred::{Timestamp, parts::Rounded};
use serde_json::Value;

use super::{CsvFile, Stream, inert, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Csv,
    Json,
}

/// One value. People see it rounded, and programs get all of it.
#[derive(Clone, Debug)]
pub(crate) enum Cell {
    Empty,
    Text(String),
    Count(u64),
    Number(f64),
    /// Shown to people as a percentage.
    Share(f64),
}

/// A small result with named columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
    /// Shown to people only.
    pub(crate) notes: Vec<String>,
}

impl Table {
    /// Adds a row of named cells. The first row's names become the columns.
    pub(crate) fn push(&mut self, cells: impl IntoIterator<Item = (impl Into<String>, Cell)>) {
        let (names, row): (Vec<_>, _) = cells.into_iter().unzip();
        if self.rows.is_empty() {
            self.columns = names.into_iter().map(Into::into).collect();
        }
        self.rows.push(row);
    }

    pub(crate) fn print(&self, format: Format) -> anyhow::Result<()> {
        self.deliver(None, format)
    }

    /// Saves it if there is a path, and prints it otherwise.
    pub(crate) fn deliver(&self, path: Option<&Path>, format: Format) -> anyhow::Result<()> {
        Stream::to(path, format, |stream| stream.write(self))
    }

    pub(super) fn csv(&self, with_header: bool) -> anyhow::Result<Vec<u8>> {
        let cells = |row: &Vec<Cell>| row.iter().map(|cell| cell.value(inert)).collect::<Vec<_>>();
        let header = CsvFile::format(with_header.then_some(&self.columns))?;
        Ok([header, CsvFile::format(self.rows.iter().map(cells))?].concat())
    }

    pub(super) fn json(&self) -> serde_json::Result<String> {
        let object = |row: &Vec<Cell>| {
            let values = row.iter().map(|cell| cell.value(str::to_owned));
            Value::Object(self.columns.iter().cloned().zip(values).collect())
        };
        serde_json::to_string_pretty(&self.rows.iter().map(object).collect::<Vec<_>>())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.rows.iter().map(|row| row.iter().map(Cell::to_string).collect());
        let lines: Vec<Vec<String>> = [self.columns.clone()].into_iter().chain(body).collect();
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.columns.len())
            .map(|column| (width(column).min(200), self.is_text(column)))
            .collect();
        for line in lines.iter().filter(|_| !self.rows.is_empty()) {
            let align = |(text, &(width, left)): (&String, _)| {
                if left { format!("{text:<width$}") } else { format!("{text:>width$}") }
            };
            writeln!(
                f,
                "{}",
                line.iter().zip(&widths).map(align).collect::<Vec<_>>().join("  ").trim_end()
            )?;
        }
        if !self.notes.is_empty() {
            writeln!(
                f,
                "{}{}",
                if self.rows.is_empty() { "" } else { "\n" },
                self.notes.join("\n")
            )?;
        }
        Ok(())
    }
}

impl Table {
    pub(crate) fn is_text(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Text(_)))
    }
}

impl Cell {
    pub(crate) fn text(text: impl fmt::Display) -> Self {
        Self::Text(text.to_string())
    }

    fn value(&self, escape: fn(&str) -> String) -> Value {
        match self {
            Self::Empty => Value::Null,
            Self::Text(text) => escape(text).into(),
            Self::Count(count) => (*count).into(),
            Self::Number(number) | Self::Share(number) => (*number).into(),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => f.write_str(&printable(text)),
            Self::Count(count) => count.fmt(f),
            Self::Number(number) => Rounded(*number).fmt(f),
            Self::Share(share) => write!(f, "{:.2}%", 100.0 * share),
        }
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<Timestamp> for Cell {
    fn from(time: Timestamp) -> Self {
        Self::text(time)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
