//! The first rows of a table, and what their cells look like.

use foldhash::HashSet;
use loadpred_core::Result;

use super::row::{Row, Rows};
use crate::number::{Quantity, is_missing};
use crate::time::{Day, parse_date};

const MOST_ROWS: usize = 2000;
/// A very wide table stops at this much text, once it has [`FEWEST_ROWS`].
const MOST_BYTES: usize = 256 << 10;
const FEWEST_ROWS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Missing,
    Number,
    /// With or without a time of day.
    Date,
    /// A time of day, a date with no year, or both.
    Yearless,
    Text,
}

impl Kind {
    pub(super) fn of(cell: &str, markers: &[String]) -> Self {
        if fast_float2::parse::<f64, _>(cell).is_ok_and(f64::is_finite) {
            return Self::Number;
        }
        let has_digit = cell.contains(|c: char| c.is_ascii_digit());
        match has_digit.then(|| parse_date(cell)).flatten().map(|written| written.day) {
            _ if is_missing(cell, markers) => Self::Missing,
            // 12,5 and 12.5 Mi are numbers, and 12 May is not.
            Some(Day::NamedMonth(..)) => Self::Yearless,
            _ if Quantity::parse(cell).is_some() => Self::Number,
            Some(day) if day.has_year() => Self::Date,
            Some(_) => Self::Yearless,
            None => Self::Text,
        }
    }
}

pub(super) struct Preview {
    pub(super) rows: Vec<Seen>,
    /// Whether the table has no more rows.
    pub(super) complete: bool,
}

pub(super) struct Seen {
    pub(super) row: Row,
    kinds: Vec<Kind>,
}

impl Preview {
    pub(super) fn of(mut next: impl Rows, markers: &[String]) -> Result<Self> {
        let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
        while rows.len() < if bytes < MOST_BYTES { MOST_ROWS } else { FEWEST_ROWS } {
            if !next(&mut row)? {
                return Ok(Self { rows, complete: true });
            }
            bytes += row.record.as_slice().len() + row.record.len();
            let kinds = row.cells().map(|cell| Kind::of(cell, markers)).collect();
            rows.push(Seen { row: row.clone(), kinds });
        }
        Ok(Self { rows, complete: false })
    }
}

impl Seen {
    pub(super) fn kind(&self, at: usize) -> Kind {
        self.kinds.get(at).copied().unwrap_or(Kind::Missing)
    }

    pub(super) fn columns_of(&self, kind: Kind) -> impl Iterator<Item = usize> {
        (0..self.kinds.len()).filter(move |&at| self.kinds[at] == kind)
    }

    pub(super) fn has_time(&self, at: usize) -> bool {
        matches!(self.kind(at), Kind::Date | Kind::Yearless | Kind::Number)
    }

    pub(super) fn has_number_besides(&self, column: Option<usize>) -> bool {
        self.columns_of(Kind::Number).any(|at| Some(at) != column)
    }
}

/// The number of different cells that `rows` have in a column.
pub(super) fn distinct<'a>(rows: impl IntoIterator<Item = &'a Seen>, at: usize) -> usize {
    rows.into_iter().map(|seen| seen.row.cell(at)).collect::<HashSet<_>>().len()
}

/// For each column, the number of its cells of this kind.
pub(super) fn tally(rows: &[Seen], kind: Kind) -> Vec<usize> {
    let mut counts = vec![0; rows.iter().map(|seen| seen.kinds.len()).max().unwrap_or(0)];
    rows.iter().flat_map(|seen| seen.columns_of(kind)).for_each(|at| counts[at] += 1);
    counts
}
