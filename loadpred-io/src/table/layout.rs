use std::fmt;

use super::row::Row;
use crate::{DateOrder, DecimalMark, Line, Origin, names, quoted};

/// How a table was read. It displays as a few lines, which give every column's part.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(super) origin: Origin,
    pub(super) separator: Option<u8>,
    pub(super) decimal: Option<DecimalMark>,
    pub(super) date_order: Option<DateOrder>,
    pub(super) header: Option<Row>,
    pub(super) first_line: Line,
    /// A different name for each column.
    pub(super) names: Vec<String>,
    pub(crate) times: Vec<usize>,
    pub(super) keys: Vec<usize>,
    /// The keys that only the whole table can prove.
    pub(super) doubtful: Vec<usize>,
    pub(super) values: Vec<usize>,
    pub(super) left_out: Vec<(usize, &'static str)>,
}

impl Layout {
    /// The name of the file.
    pub fn source(&self) -> &str {
        &self.origin.name
    }

    /// The name of each column that was left out, and the reason.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.left_out.iter().map(|&(at, reason)| (self.names[at].as_str(), reason))
    }

    /// Whether a row with no time is a comment, a footer, a row of totals or the header again.
    pub(super) fn is_aside(&self, row: &Row) -> bool {
        let timed = !self.times.is_empty();
        let Some(first) = row.filled().next() else { return timed };
        let is_comment = first.starts_with("# ") || first.starts_with("```") || first == "\u{1a}";
        // Digits could be a row of data with the wrong separator, unless they are in brackets.
        let is_prose = first.starts_with(['#', '(']) || !first.contains(char::is_numeric);
        let repeats = |header: &Row| header.filled().eq(row.filled());
        is_comment
            || timed && (is_prose && row.filled().count() == 1 || names::SUMMARY.name(first))
            || first.parse::<f64>().is_err() && self.header.as_ref().is_some_and(repeats)
    }

    #[inline]
    pub(super) fn check_shape(&self, row: &Row) -> Result<(), String> {
        let (found, columns) = (row.record.len(), self.names.len());
        let mut used = self.times.iter().chain(&self.keys).chain(&self.values);
        if found < columns && used.any(|at| *at >= found && !self.doubtful.contains(at)) {
            Err(format!("the row is cut short: it has {found} of {columns} cells"))
        } else if found > columns && row.width() > columns {
            Err(format!(
                "the row has {found} cells and the table has {columns} columns; quote cells that \
                 hold the separator, or check `separator` and `decimal`"
            ))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.origin.unit;
        let header = self.header.as_ref().filter(|header| header.line > 0);
        let facts = [
            self.separator.map(|mark| format!("separator {:?}", char::from(mark))),
            self.decimal.map(|mark| format!("decimal {mark:?}").to_lowercase()),
            self.date_order.map(|order| format!("date order {order:?}").to_lowercase()),
            header.map(|header| format!("header on {unit} {}", header.line)),
            Some(format!("readings from {unit} {}", self.first_line)),
        ];
        write!(f, "form: {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))?;
        for (part, of) in [("time", &self.times), ("keys", &self.keys), ("loads", &self.values)] {
            let names: Vec<_> = of.iter().map(|&at| quoted(&self.names[at])).collect();
            let names = if of.is_empty() { "none".into() } else { names.join(", ") };
            write!(f, "\n{part}: {names}")?;
        }
        let mut left_out = self.left_out();
        left_out.try_for_each(|(name, why)| write!(f, "\nleft out: {}, as {why}", quoted(name)))
    }
}
