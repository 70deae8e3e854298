//! Finds where the data starts, and which of the rows above it names the columns.

use super::preview::{Kind, Seen, tally};
use super::row::Row;
use crate::{names, number::is_unit};

/// The column of times, if there is one.
type Column = Option<usize>;

/// The rows of the header and of the first data. `told` is whether the user says there is a header.
pub(super) fn find(rows: &[Seen], time: Column, told: Option<bool>) -> (Option<usize>, usize) {
    let first = time.map_or_else(|| first_untimed(rows), |at| first_timed(rows, at));
    let width = rows.get(first).map_or(0, |seen| seen.row.record.len());
    let header = (0..first).filter_map(|at| Some((merit(&rows[at], time, width)?, at))).max();
    match (header, told) {
        (None, Some(true)) if first < rows.len() => (Some(first), first + 1),
        (None, _) | (_, Some(false)) => (None, first),
        // Units may stand below the header, but a row with numbers is data, however broken.
        (Some((_, header)), _) => {
            let early = (header + 1..first).find(|&at| rows[at].has_number_besides(time));
            (Some(header), early.unwrap_or(first))
        }
    }
}

fn first_timed(rows: &[Seen], time: usize) -> usize {
    // A mistyped date counts, so that it is refused and not taken for a title.
    let is_mistyped = |row: &Row| row.cell(time).starts_with(char::is_numeric) && row.width() > 1;
    let is_timed = |seen: &Seen| seen.has_time(time) || is_mistyped(&seen.row);
    let sure = rows.iter().position(|row| is_timed(row) && row.has_number_besides(Some(time)));
    let Some(sure) = sure.or_else(|| rows.iter().position(is_timed)) else {
        return rows.iter().position(|row| row.has_number_besides(None)).unwrap_or(rows.len());
    };
    // The first rows may have no readings.
    sure - rows[..sure].iter().rev().take_while(|row| is_timed(row) || row.row.width() == 0).count()
}

fn first_untimed(rows: &[Seen]) -> usize {
    let (numbers, texts) = (tally(rows, Kind::Number), tally(rows, Kind::Text));
    let is_data = |row: &Seen| {
        row.has_number_besides(None) && row.columns_of(Kind::Text).all(|at| texts[at] > numbers[at])
    };
    let sure = rows.iter().position(is_data).unwrap_or(rows.len());
    // Each row is a step, so those with no readings count too.
    let is_gap = |seen: &&Seen| seen.columns_of(Kind::Missing).count() == seen.row.record.len();
    sure - rows[..sure].iter().rev().take_while(is_gap).count()
}

/// How much a row looks like the header, unless it is a title. The lowest row wins a tie.
fn merit(seen: &Seen, time: Column, width: usize) -> Option<impl Ord> {
    let row = &seen.row;
    let names = || (0..row.record.len()).filter(|&at| Some(at) != time).map(|at| row.cell(at));
    let named = names().filter(|name| !name.is_empty()).count();
    let is_title = seen.columns_of(Kind::Date).next().is_some() || row.cell(0).starts_with("```");
    let names_time = time.is_some_and(|at| names::TIME.name(row.cell(at)));
    let only_units = names().all(|cell| is_unit(cell) || cell.chars().all(|c| "-=:+".contains(c)));
    (named > 0 && !is_title).then_some((row.width() <= width, !only_units, named, names_time))
}
