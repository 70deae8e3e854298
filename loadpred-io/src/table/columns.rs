//! Gives each column of a table its part: time, key, load or none.

use std::collections::HashSet;

use loadpred_core::{Error, Result};

use super::{
    header,
    keys::{Body, NO_KEY},
    layout::Layout,
    preview::{Kind, Preview, Seen},
    row::Row,
    time_column,
};
use crate::{Column, ReadOptions, origin::Origin};

/// The layout and the preview's rows of data, unless it has none.
pub(super) fn find<'a>(
    origin: &Origin,
    preview: &'a Preview,
    separator: Option<u8>,
    options: &ReadOptions,
) -> Result<Option<(Layout, &'a [Seen])>> {
    if let Some(row) = preview.rows.iter().find(|row| row.columns_of(Kind::Date).count() > 4)
        && options.time_column.is_none()
        && !row.has_number_besides(None)
    {
        let problem = "the dates run across the table; transpose it, so that they run down";
        return Err(origin.error(row.row.line, problem));
    }
    let time = time_column::find(preview, options)?;
    let (header, first) = header::find(preview, time, options.header);
    let (header, data) = (header.map(|at| preview.rows[at].row.clone()), &preview.rows[first..]);
    let Some(first) = data.iter().find(|seen| seen.row.width() > 0) else { return Ok(None) };
    let is_data = |seen: &&Seen| time.map_or(seen.has_number_besides(None), |at| seen.has_time(at));
    let mut rows: Vec<_> = data.iter().filter(is_data).collect();
    // Reading it will say what is wrong with it.
    rows.extend(rows.is_empty().then_some(first));

    let used = rows.iter().map(|seen| seen.row.width()).max().unwrap_or(0);
    let mut names: Vec<_> = header.iter().flat_map(Row::cells).map(str::to_owned).collect();
    match &header {
        Some(header) => names.truncate(header.width().max(used)),
        // A last column may be empty for long, but one that only ends each row is no series.
        None if preview.complete => names.resize(used, String::new()),
        None => names.resize(rows[0].row.record.len().max(used), String::new()),
    }
    let times = time.map_or(Vec::new(), |time| time_column::parts(time, &rows, &names, used));
    // Where spaces separate, one name stands above all the parts of a time.
    if names.len() + times.len() == used + 1 {
        times.iter().skip(1).for_each(|&at| names.insert(at.min(names.len()), String::new()));
    }
    names.resize(times.iter().fold(names.len(), |width, at| width.max(at + 1)), String::new());

    let body = Body { rows, names: &names, times: &times, complete: preview.complete };
    let chosen = |option, columns: &[Column]| -> Result<Vec<_>> {
        columns.iter().map(|column| column.find(option, &names)).collect()
    };
    let mut keys = chosen("key_columns", &options.key_columns)?;
    let mut values = chosen("value_columns", &options.value_columns)?;
    if values.iter().any(|at| keys.contains(at) || times.contains(at)) {
        return Err(Error::setting("value_columns", "that column is the time or a key"));
    }
    let (mut free, mut doubtful, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for at in (0..names.len()).filter(|at| [&times, &keys, &values].iter().all(|p| !p.contains(at)))
    {
        match body.padding(at).filter(|_| header.is_some()) {
            Some(reason) => left_out.push((at, reason)),
            None => free.push(at),
        }
    }
    if keys.is_empty() {
        (keys, doubtful) = body.keys(&free, !values.is_empty());
    }
    for at in free.into_iter().filter(|at| !keys.contains(at)) {
        if !options.value_columns.is_empty() {
            left_out.push((at, "it was not chosen"));
        } else if body.is_numeric(at) || body.has_amounts(at) {
            values.push(at);
        } else {
            let has_times = body.count(at, Kind::Date) + body.count(at, Kind::Yearless) > 0;
            left_out.push((at, if has_times { "it has other times" } else { NO_KEY }));
        }
    }

    let is_whole = |cell: &str| cell.parse::<i64>().is_ok();
    let is_guess =
        separator == Some(b',') && options.separator.is_none() && options.decimal.is_none();
    let is_bare_pair = is_guess && header.is_none() && time.is_none() && names.len() == 2;
    let problem = if time.is_none() && options.start.and(options.step).is_none() {
        "no column has times; pass `start` and `step`, or `time_column` and `time_unit`"
    } else if values.is_empty() {
        "there are no readings, as no column has numbers; check `separator` and `value_columns`"
    } else if is_bare_pair && body.rows.iter().all(|seen| seen.row.cells().all(is_whole)) {
        "this may be one number or two; pass `decimal` comma, or `separator` comma"
    } else {
        let (origin, first_line, names) = (origin.clone(), first.row.line, unique(names));
        let (decimal, date_order) = (None, None);
        #[rustfmt::skip]
        let layout = Layout {
            origin, separator, decimal, date_order, header, first_line,
            names, times, keys, doubtful, values, left_out,
        };
        return Ok(Some((layout, data)));
    };
    Err(origin.error(first.row.line, problem))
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
