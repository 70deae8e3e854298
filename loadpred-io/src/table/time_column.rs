//! Finds the columns of times.

use std::cmp::Reverse;

use loadpred_core::{Error, Result};

use super::preview::{Kind, Seen, distinct, tally};
use crate::time::{epoch_unit, parse_date};
use crate::{ReadOptions, names};

/// The column that the user names, or else one that has dates, a time's name, or Unix times.
pub(super) fn find(rows: &[Seen], options: &ReadOptions) -> Result<Option<usize>> {
    let named = |test: &dyn Fn(&str) -> bool| {
        rows.iter().find_map(|seen| seen.columns_of(Kind::Text).find(|&at| test(seen.row.cell(at))))
    };
    if let Some(column) = &options.time_column {
        let exists = |&at: &usize| rows.iter().any(|seen| at < seen.row.record.len());
        let at = column.position().filter(exists).or_else(|| named(&|cell| column.is_named(cell)));
        let unknown = || Error::setting("time_column", "no column has that name or position");
        return at.map(Some).ok_or_else(unknown);
    }
    // A title may have a date too, so a column needs them in a good share of the rows of data.
    let half = rows.iter().filter(|row| row.has_number_besides(None)).count() / 2;
    let with = |kind| (0..).zip(tally(rows, kind)).filter(|&(_, n)| n > half).map(|(at, _)| at);
    // Of several, such as a reading's time and its host's date of purchase, the first that varies.
    let varies = |at| distinct(rows.iter().filter(|row| row.kind(at) == Kind::Date), at);
    let version = || named(&|cell| names::VERSION.name(cell));
    let dates = with(Kind::Date).filter(|&at| at == 0 || Some(at) != version());
    if let Some(dated) = dates.min_by_key(|&at| (Reverse(varies(at).min(half + 1)), at)) {
        return Ok(Some(dated));
    }
    let named = named(&|cell| names::TIME.name(cell));
    let readable = named.filter(|&at| rows.iter().filter(|seen| seen.has_time(at)).count() > half);
    let counted = || match (options.time_unit, options.start) {
        (Some(_), _) => named.or_else(|| with(Kind::Number).next()),
        // A start says that the rows may be counted.
        (None, Some(_)) => None,
        (None, None) => named.or_else(|| with(Kind::Number).find(|&at| is_unix(rows, at))),
    };
    Ok(readable.or_else(|| with(Kind::Yearless).next()).or_else(counted))
}

/// Whether a column has the size of Unix times, runs as they do, and has no other name.
fn is_unix(rows: &[Seen], at: usize) -> bool {
    let data = rows.iter().filter(|row| row.has_number_besides(Some(at)));
    let times: Vec<f64> = data.filter_map(|seen| seen.row.cell(at).parse().ok()).collect();
    let rises = times.array_windows().filter(|[a, b]| a < b).count();
    let falls = times.array_windows().filter(|[a, b]| a > b).count();
    let above = rows.iter().take_while(|seen| seen.kind(at) != Kind::Number);
    let above = above.filter(|seen| seen.row.width() > 1 && seen.kind(at) == Kind::Text);
    times.iter().filter_map(|&time| epoch_unit(time)).count() * 2 > times.len()
        && rises.min(falls) * 2 <= rises.max(falls)
        && above.map(|seen| names::hints_at_time(seen.row.cell(at))).max() != Some(false)
}

/// The columns that make up a time with `time`: a date and a time of day, or `Mar`, `13`, `23:40`.
pub(super) fn parts(time: usize, rows: &[&Seen], names: &[String], width: usize) -> Vec<usize> {
    let has_clock = |seen: &Seen, at| seen.row.cell(at).contains(':');
    if rows.iter().all(|seen| has_clock(seen, time)) {
        let leading: Vec<_> = (0..=time.min(4)).collect();
        let is_spread = |seen: &&Seen| {
            seen.columns_of(Kind::Text).any(|at| at < time)
                && parse_date(&seen.row.joined(&leading)).is_some()
        };
        return if time <= 4 && rows.iter().all(is_spread) { leading } else { vec![time] };
    }
    let is_clock = |at: usize, seen: &Seen| match seen.row.cell(at).parse::<u8>() {
        Ok(hour) => hour <= 24 && names.get(at).is_some_and(|name| names::HOUR.name(name)),
        Err(_) => seen.kind(at) == Kind::Yearless && has_clock(seen, at),
    };
    let clock = (0..width).find(|&at| at != time && rows.iter().all(|seen| is_clock(at, seen)));
    [time].into_iter().chain(clock).collect()
}
