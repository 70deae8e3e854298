//! What a user can say about a file that the file doesn't.

use std::{num::NonZeroUsize, str::FromStr, time::Duration};

use loadpred_core::{Error, Result, TimeZone, Timestamp};

use crate::{Aggregate, DateOrder, DecimalMark, Encoding, Separator, TimeUnit, quoted};

/// How to read files. The default suits every file that explains itself.
///
/// An error that an option can settle names its field, in backticks.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// The clock of times that have no offset, and of the trace's seasons.
    pub zone: TimeZone,
    /// The time of the first row where rows have no times, or of zero where times are counted.
    pub start: Option<Timestamp>,
    /// The time between readings; by default, the usual one in the files.
    pub step: Option<Duration>,
    /// How to read a date such as `03/04/2026`; by default, as the file proves.
    pub date_order: Option<DateOrder>,
    /// The encoding of files that have no byte-order mark; by default, UTF-8.
    pub encoding: Option<Encoding>,
    /// What stands between cells.
    pub separator: Option<Separator>,
    /// What stands before the fraction of a number.
    pub decimal: Option<DecimalMark>,
    /// Whether a row names the columns.
    pub header: Option<bool>,
    /// The column of times.
    pub time_column: Option<Column>,
    /// The columns that say which series a row belongs to.
    pub key_columns: Vec<Column>,
    /// The columns of loads. For sites: the load, then the total consumption.
    pub value_columns: Vec<Column>,
    /// What times that are plain numbers count, from `start` or else from 1970.
    pub time_unit: Option<TimeUnit>,
    /// Cells that stand for no reading, such as `-1`, besides the usual spellings.
    pub missing: Vec<String>,
    /// How several readings in one step become one; by default, different ones are refused.
    pub aggregate: Option<Aggregate>,
    /// Whether each file has series of its own, named after it, where files would otherwise join.
    pub per_file: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            zone: TimeZone::UTC,
            start: None,
            step: None,
            date_order: None,
            encoding: None,
            separator: None,
            decimal: None,
            header: None,
            time_column: None,
            key_columns: Vec::new(),
            value_columns: Vec::new(),
            time_unit: None,
            missing: Vec::new(),
            aggregate: None,
            per_file: false,
        }
    }
}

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
