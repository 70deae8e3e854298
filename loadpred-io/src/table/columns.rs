//! Gives each column of a table its part: time, key, load or none.

use std::collections::HashSet;

use loadpred_core::{Error, Result};

use super::keys::{Body, NO_KEY};
use super::preview::{Kind, Preview, Seen};
use super::{header, layout::Layout, row::Row, time_column};
use crate::{Column, ReadOptions};

impl Layout {
    /// Fills itself in from a preview, and returns the rows of data there.
    pub(super) fn fit<'a>(&mut self, of: &'a Preview, options: &ReadOptions) -> Result<&'a [Seen]> {
        let across = of.rows.iter().find(|seen| seen.columns_of(Kind::Date).count() > 4);
        let across = across.filter(|seen| !seen.has_number_besides(None));
        if let (Some(Seen { row, .. }), None) = (across, &options.time_column) {
            let problem = "the dates run across the table; transpose it, so that they run down";
            return Err(self.origin.error(row.line, problem));
        }
        let time = time_column::find(&of.rows, options)?;
        let (header, first) = header::find(&of.rows, time, options.header);
        let data = &of.rows[first..];
        let Some(first) = data.iter().find(|seen| seen.row.width() > 0) else { return Ok(&[]) };
        (self.header, self.first_line) = (header.map(|at| of.rows[at].row.clone()), first.row.line);
        let is_data = |row: &&Seen| time.map_or(row.has_number_besides(None), |t| row.has_time(t));
        let mut rows: Vec<_> = data.iter().filter(is_data).collect();
        // Reading it will say what is wrong with it.
        rows.extend(rows.is_empty().then_some(first));

        let used = rows.iter().map(|seen| seen.row.width()).max().unwrap_or(0);
        let mut names: Vec<_> = self.header.iter().flat_map(Row::cells).map(Into::into).collect();
        match &self.header {
            Some(header) => names.truncate(header.width().max(used)),
            // A last column may be empty for long, but one that only ends each row is no series.
            None if of.complete => names.resize(used, String::new()),
            None => names.resize(rows[0].row.record.len().max(used), String::new()),
        }
        let times = time.map_or(Vec::new(), |time| time_column::parts(time, &rows, &names, used));
        // Where spaces separate, one name stands above all the parts of a time.
        if names.len() + times.len() == used + 1 {
            times.iter().skip(1).for_each(|&at| names.insert(at.min(names.len()), String::new()));
        }
        names.resize(times.iter().fold(names.len(), |width, at| width.max(at + 1)), String::new());

        let body = Body { rows, names: &names, times: &times, complete: of.complete };
        self.assign(&body, options)?;
        self.check(&body, options).map_err(|fault| self.origin.error(first.row.line, fault))?;
        (self.names, self.times) = (unique(names), times);
        Ok(data)
    }

    /// Keys and loads are those that the user chose, or else those that seem so.
    fn assign(&mut self, body: &Body<'_>, options: &ReadOptions) -> Result<()> {
        let chosen = |option, columns: &[Column]| -> Result<Vec<_>> {
            columns.iter().map(|column| column.find(option, body.names)).collect()
        };
        self.keys = chosen("key_columns", &options.key_columns)?;
        self.values = chosen("value_columns", &options.value_columns)?;
        let taken = [body.times, &self.keys].concat();
        if self.values.iter().any(|at| taken.contains(at)) {
            return Err(Error::setting("value_columns", "that column is the time or a key"));
        }
        let (taken, mut free) = ([&taken[..], &self.values].concat(), Vec::new());
        for at in (0..body.names.len()).filter(|at| !taken.contains(at)) {
            match body.padding(at).filter(|_| self.header.is_some()) {
                Some(reason) => self.left_out.push((at, reason)),
                None => free.push(at),
            }
        }
        if self.keys.is_empty() {
            (self.keys, self.doubtful) = body.keys(&free, !self.values.is_empty());
        }
        for at in free.into_iter().filter(|at| !self.keys.contains(at)) {
            let has_times = || body.count(at, Kind::Date) + body.count(at, Kind::Yearless) > 0;
            match body.is_numeric(at) || body.has_amounts(at) {
                true if options.value_columns.is_empty() => self.values.push(at),
                true => self.left_out.push((at, "it was not chosen")),
                false if has_times() => self.left_out.push((at, "it has other times")),
                false => self.left_out.push((at, NO_KEY)),
            }
        }
        Ok(())
    }

    fn check(&self, body: &Body<'_>, options: &ReadOptions) -> Result<(), &'static str> {
        let is_bare = self.header.is_none() && body.times.is_empty() && body.names.len() == 2;
        let is_open = is_bare && options.separator.is_none() && options.decimal.is_none();
        let is_whole = |seen: &&Seen| seen.row.cells().all(|cell| cell.parse::<i64>().is_ok());
        if body.times.is_empty() && options.start.and(options.step).is_none() {
            Err("no column has times; pass `start` and `step`, or `time_column` and `time_unit`")
        } else if self.values.is_empty() {
            Err("no column has numbers, so there are no readings; check `separator` and `header`")
        } else if is_open && self.separator == Some(b',') && body.rows.iter().all(is_whole) {
            Err("this may be one number or two; pass `decimal` comma, or `separator` comma")
        } else {
            Ok(())
        }
    }
}

/// Calls a column by its position where its name is empty or taken.
fn unique(mut names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    for (name, position) in names.iter_mut().zip(1..) {
        if name.is_empty() {
            *name = format!("column {position}");
        }
        while !seen.insert(name.clone()) {
            *name = format!("{name} (column {position})");
        }
    }
    names
}
