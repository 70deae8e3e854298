//! Tells the columns that name a row's series from those with loads, and from remarks.

use foldhash::HashSet;

use super::preview::{Kind, Seen, distinct};
use crate::names::{BUILD, REMARK, ROW_NUMBER, TIME, VERSION, is_id, is_key};
use crate::time::parse_date;

pub(super) const NO_KEY: &str = "it has no loads, and tells no series apart";

/// Keys come first in practice, and trying every column of a wide table would be slow.
const MAX_TRIED: usize = 16;

/// The rows of data in a preview.
pub(super) struct Body<'a> {
    pub(super) rows: Vec<&'a Seen>,
    pub(super) names: &'a [String],
    pub(super) times: &'a [usize],
    /// Whether the table has no more rows.
    pub(super) complete: bool,
}

impl Body<'_> {
    pub(super) fn count(&self, at: usize, kind: Kind) -> usize {
        self.rows.iter().filter(|row| row.kind(at) == kind).count()
    }

    fn cells(&self, at: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |seen| seen.row.cell(at))
    }

    /// Whether a column has at most one value for this many rows.
    fn recurs(&self, at: usize, rows: usize) -> bool {
        distinct(self.rows.iter().copied(), at) * rows <= self.rows.len()
    }

    /// Whether a column holds loads, if it is no key. Stray text in it is then refused by line.
    pub(super) fn is_numeric(&self, at: usize) -> bool {
        let (name, numbers) = (&self.names[at], self.count(at, Kind::Number));
        let others = self.rows.len() - numbers - self.count(at, Kind::Missing);
        let is_steady = || self.recurs(at, 8) && self.cells(at).all(|cell| cell != "0");
        match (numbers, others) {
            _ if VERSION.name(name) || BUILD.name(name) && is_steady() => false,
            (1.., 0) => true,
            _ => numbers * 3 >= others && !REMARK.name(name) && (others == 0 || !is_key(name)),
        }
    }

    /// Whether a column has amounts such as `<100` or `1m5s`, to be refused and not passed over.
    pub(super) fn has_amounts(&self, at: usize) -> bool {
        let is_amount = |cell: &&str| {
            // Capitals may be a currency or ISO 8601's mark of a duration, but Q1 is a label.
            let rest = cell.trim_start_matches(|c: char| c.is_ascii_uppercase());
            let is_marked = cell.len() - rest.len() <= 3 && rest.starts_with([' ', '$']);
            let amount = if is_marked || cell.starts_with("PT") { rest } else { cell };
            let first = amount.chars().find(|c| c.is_alphanumeric());
            first.is_some_and(char::is_numeric) && cell.matches('.').count() < 2
        };
        let (name, filled) = (&self.names[at], self.rows.len() - self.count(at, Kind::Missing));
        self.count(at, Kind::Text) * 2 > filled
            && self.cells(at).filter(is_amount).count() * 10 >= filled * 9
            && !(is_key(name) || [REMARK, VERSION, BUILD, TIME].iter().any(|w| w.name(name)))
    }

    /// Why a column below a header is no part of the table, if it is not.
    pub(super) fn padding(&self, at: usize) -> Option<&'static str> {
        let (name, numbers) = (&self.names[at], self.cells(at).map(|c| c.parse::<u64>().ok()));
        if name.is_empty() && self.count(at, Kind::Missing) == self.rows.len() {
            return Some("it is empty");
        }
        let rises = at == 0 && numbers.is_sorted_by(|a, b| a.is_some() && a < b);
        let counts = rises && (name.is_empty() || ROW_NUMBER.name(name) && self.clashes(&[]) == 0);
        (counts && self.rows.len() > 1).then_some("it numbers the rows")
    }

    /// The keys among the `free` columns, and those of them that only the whole table can prove.
    pub(super) fn keys(&self, free: &[usize], loads_are_known: bool) -> (Vec<usize>, Vec<usize>) {
        let (rows, is_named) = (self.rows.len(), |at: &usize| is_key(&self.names[*at]));
        let (mut codes, mut text) = (free.to_vec(), free.to_vec());
        codes.retain(|&at| self.is_numeric(at));
        text.retain(|&at| codes.binary_search(&at).is_err() && self.count(at, Kind::Date) == 0);
        text.retain(|&at| !REMARK.name(&self.names[at]));
        text.sort_by_cached_key(|&at| self.has_amounts(at));
        // Numbers are keys only if a column of loads is left.
        if !loads_are_known && !codes.is_empty() {
            codes.remove(codes.iter().rposition(|at| !is_named(at)).unwrap_or(codes.len() - 1));
        }
        codes.truncate(MAX_TRIED);
        let is_code = |cell: &str| cell.trim_end_matches(".0").chars().all(char::is_alphanumeric);
        codes.retain(|&at| self.cells(at).all(|cell| !cell.is_empty() && is_code(cell)));

        let (mut keys, text): (Vec<_>, Vec<_>) = text.into_iter().partition(is_named);
        let has_named_text = !keys.is_empty();
        for &at in codes.iter().filter(|at| is_named(at)) {
            // In a wide table, "node" is as likely a series as a key.
            let is_no_series = self.times.first() > Some(&at) || is_id(&self.names[at]);
            let is_long = has_named_text || self.clashes(&[]) * 3 > rows;
            keys.extend((is_long || is_no_series && self.recurs(at, 2)).then_some(at));
        }
        // Numbers must explain many clashes: a few are mistakes, or a repeated hour.
        let numbered = codes.iter().filter(|&&at| self.recurs(at, 2)).map(|&at| (at, rows / 3));
        for (at, tolerated) in text.iter().take(MAX_TRIED).map(|&at| (at, 0)).chain(numbered) {
            // A table that is sorted by series may show only its first one here.
            let is_open = !self.complete && !self.times.is_empty() && text.contains(&at);
            let (before, with) = (self.clashes(&keys), [&keys[..], &[at]].concat());
            let explains = before > 0 && before - self.clashes(&with) > tolerated;
            keys.extend((explains || is_open && self.recurs(at, rows)).then_some(at));
        }
        // Series that are each read at their own moment never clash.
        if keys.is_empty() && !text.is_empty() && !self.is_evenly_timed() {
            let is_full = |at| self.count(at, Kind::Missing) == 0 && !self.has_amounts(at);
            keys.extend(text.iter().find(|&&at| self.recurs(at, 2) && is_full(at)));
        }
        keys.sort_unstable();
        let doubtful = text.into_iter().filter(|at| keys.contains(at)).collect();
        (keys, doubtful)
    }

    /// The rows that have the time and the keys of an earlier row, but other cells.
    fn clashes(&self, keys: &[usize]) -> usize {
        let rows = self.rows.iter().map(|seen| &seen.row).filter(|_| !self.times.is_empty());
        let columns = [self.times, keys].concat();
        let rows: HashSet<_> = rows.map(|r| (r.joined(&columns), r.record.as_slice())).collect();
        rows.len() - rows.iter().map(|(place, _)| place).collect::<HashSet<_>>().len()
    }

    /// Whether most rows are as far from the next as the one before was.
    fn is_evenly_timed(&self) -> bool {
        let &[time] = self.times else { return true };
        let moment = |cell: &str| cell.parse().ok().or(parse_date(cell).map(|t| t.millis.into()));
        let times: Vec<f64> = self.cells(time).filter_map(moment).collect();
        times.array_windows().filter(|[a, b, c]| b - a != c - b).count() * 2 <= times.len()
    }
}
