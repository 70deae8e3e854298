//! Tells the columns that name a row's series from those with loads, and from remarks.

use foldhash::HashSet;

use super::preview::{Kind, Seen, distinct};
use crate::{names, time::parse_date};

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

    /// Whether a column holds loads, if it is no key. Stray text in it is then refused by line.
    pub(super) fn is_numeric(&self, at: usize) -> bool {
        let (name, numbers) = (&self.names[at], self.count(at, Kind::Number));
        let others = self.rows.len() - numbers - self.count(at, Kind::Missing);
        match numbers {
            _ if names::is_version(name) => false,
            0 => others == 0 && !names::is_remark(name),
            _ => {
                others == 0
                    || numbers * 3 >= others && !names::is_remark(name) && !names::is_key(name)
            }
        }
    }

    /// Whether a column has amounts such as `<100` or `1m5s`, to be refused and not passed over.
    pub(super) fn has_amounts(&self, at: usize) -> bool {
        let is_amount = |cell: &&str| {
            let unpriced =
                cell.split_once(' ').filter(|(code, _)| code.len() <= 3).map_or(*cell, |x| x.1);
            let starts = |text: &str| {
                text.trim_start_matches(|c: char| !c.is_alphanumeric())
                    .starts_with(char::is_numeric)
            };
            (starts(cell) || starts(unpriced)) && cell.matches('.').count() < 2
        };
        let labels = [names::is_remark, names::is_key, names::is_version, names::is_time];
        let filled = self.rows.len() - self.count(at, Kind::Missing);
        self.count(at, Kind::Text) * 2 > filled
            && self.cells(at).filter(is_amount).count() * 10 >= filled * 9
            && !labels.iter().any(|is_label| is_label(&self.names[at]))
    }

    /// Why a column below a header is no part of the table, if it is not.
    pub(super) fn padding(&self, at: usize) -> Option<&'static str> {
        let (name, rows) = (&self.names[at], self.rows.len());
        let rises = || {
            self.cells(at)
                .map(|cell| cell.parse::<u64>().ok())
                .is_sorted_by(|a, b| a.is_some() && a < b)
        };
        if name.is_empty() && self.count(at, Kind::Missing) == rows {
            return Some("it is empty");
        }
        let counts = at == 0 && rows > 1 && names::is_row_number(name) && rises();
        (counts && (name.is_empty() || self.clashes(&[]) == 0)).then_some("it numbers the rows")
    }

    /// The keys among the `free` columns, and those of them that only the whole table can prove.
    pub(super) fn keys(&self, free: &[usize], loads_are_known: bool) -> (Vec<usize>, Vec<usize>) {
        let (mut numeric, mut text): (Vec<usize>, Vec<_>) =
            free.iter().partition(|&&at| self.is_numeric(at));
        text.retain(|&at| !names::is_remark(&self.names[at]) && self.count(at, Kind::Date) == 0);
        text.sort_by_cached_key(|&at| self.has_amounts(at));
        let is_named = |at: &usize| names::is_key(&self.names[*at]);
        // Numbers are keys only if a column of loads is left.
        if !loads_are_known && !numeric.is_empty() {
            numeric
                .remove(numeric.iter().rposition(|at| !is_named(at)).unwrap_or(numeric.len() - 1));
        }
        numeric.truncate(MAX_TRIED);
        let is_code =
            |cell: &str| !cell.is_empty() && cell.bytes().all(|b| b.is_ascii_alphanumeric());
        numeric.retain(|&at| self.cells(at).all(|cell| is_code(cell.trim_end_matches(".0"))));

        let (mut keys, text): (Vec<_>, Vec<_>) = text.into_iter().partition(is_named);
        let distinct = |at: usize| distinct(self.rows.iter().copied(), at);
        let recurs = |at: &usize| distinct(*at) * 2 <= self.rows.len();
        // A table that is sorted by series may show only its first one here.
        let may_change =
            |at: &usize| !self.complete && !self.times.is_empty() && distinct(*at) == 1;
        // In a wide table, "node" is as likely a series as a key.
        let is_long = || !keys.is_empty() || self.clashes(&[]) * 3 > self.rows.len();
        let is_no_series =
            |at: &usize| self.times.first() > Some(at) || names::is_id(&self.names[*at]);
        let is_key = |at: &&usize| is_named(at) && (is_no_series(at) && recurs(at) || is_long());
        keys.extend(numeric.iter().filter(is_key).collect::<Vec<_>>());

        // Numbers must explain many clashes: a few are mistakes, or a repeated hour.
        let numbered = numeric.iter().copied().filter(recurs).map(|at| (at, self.rows.len() / 3));
        for (at, tolerated) in text.iter().take(MAX_TRIED).map(|&at| (at, 0)).chain(numbered) {
            let before = self.clashes(&keys);
            keys.push(at);
            if !(tolerated == 0 && may_change(&at))
                && (before == 0 || before - self.clashes(&keys) <= tolerated)
            {
                keys.pop();
            }
        }
        // Series that are each read at their own moment never clash.
        if keys.is_empty() && !text.is_empty() && !self.is_evenly_timed() {
            let is_key = |&&at: &&usize| recurs(&at) && self.count(at, Kind::Missing) == 0;
            keys.extend(text.iter().filter(|&&at| !self.has_amounts(at)).find(is_key));
        }
        keys.sort_unstable();
        let doubtful = text.into_iter().filter(|at| keys.contains(at)).collect();
        (keys, doubtful)
    }

    /// The rows that have the time and the keys of an earlier row, but other cells.
    fn clashes(&self, keys: &[usize]) -> usize {
        let rows = self.rows.iter().map(|seen| &seen.row).filter(|_| !self.times.is_empty());
        let columns = [self.times, keys].concat();
        let places: HashSet<_> = rows.clone().map(|row| row.joined(&columns)).collect();
        let whole: HashSet<_> =
            rows.map(|row| (row.joined(&columns), row.record.as_slice())).collect();
        whole.len() - places.len()
    }

    /// Whether most rows are as far from the next as the one before was.
    fn is_evenly_timed(&self) -> bool {
        let &[time] = self.times else { return true };
        let moment =
            |cell: &str| cell.parse().ok().or_else(|| Some(parse_date(cell)?.millis.into()));
        let times: Vec<f64> = self.cells(time).filter_map(moment).collect();
        times.array_windows().filter(|[a, b, c]| b - a != c - b).count() * 2 <= times.len()
    }
}
