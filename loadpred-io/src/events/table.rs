//! Events as the rows of a table.

use loadpred_core::{Result, Timestamp};
use loadpred_events::Event;

use crate::{
    Origin, ReadOptions, Runs,
    millis::timestamp,
    names,
    number::Numbers,
    quoted,
    table::{Row, of_text, separator},
    time::TimeReader,
};

/// The names of each column, in the order of [`Columns`]. The first is the one that we speak of.
const NAMES: [&str; 7] = [
    "name event title summary subject",
    "start from begin starts",
    "end to until ends",
    "series service match",
    "factor",
    "floor",
    "ignore",
];
/// Other columns that mean nothing to us.
const REMARKS: &str =
    "note notes remark remarks comment comments description owner link url ticket";

/// The place of each column, or one past any row's end.
#[derive(Clone, Copy)]
struct Columns([usize; NAMES.len()]);

impl Columns {
    /// `None` if the row is no header.
    fn of(row: &Row) -> Option<Self> {
        let place =
            |names| row.cells().position(|cell| names::has(names, cell)).unwrap_or(usize::MAX);
        let places = NAMES.map(place);
        places[..3].iter().all(|&place| place != usize::MAX).then_some(Self(places))
    }

    /// A column that is misspelt must not be taken for a remark, or its factors would be lost.
    fn unknown(self, header: &Row) -> Option<&str> {
        let others = header.cells().enumerate().filter(|(at, _)| !self.0.contains(at));
        others.map(|(_, cell)| cell).find(|cell| !cell.is_empty() && !names::has(REMARKS, cell))
    }
}

pub(super) fn read(origin: &Origin, text: &[u8], options: &ReadOptions) -> Result<Vec<Event>> {
    // The options that describe a trace's table say nothing of this one.
    let ReadOptions { zone, date_order, .. } = options.clone();
    let options = &ReadOptions { zone, date_order, ..ReadOptions::default() };
    let separator = separator(text, options);
    let (mut next, mut row, mut rows) =
        (of_text(origin, text, separator), Row::default(), Vec::new());
    while next(&mut row)? {
        rows.extend(row.filled().next().map(|_| row.clone()));
    }
    let header = rows.iter().enumerate().find_map(|(at, row)| Some((at, Columns::of(row)?)));
    let (at, columns) =
        header.ok_or_else(|| origin.error(0, "no row names the columns name, start and end"))?;
    if let Some(unknown) = columns.unknown(&rows[at]) {
        let known = "name, start, end, series, factor, floor, ignore and note";
        return Err(origin
            .error(rows[at].line, format!("the column {} is none of {known}", quoted(unknown))));
    }

    let (rows, Columns([_, start, end, _, factor, floor, _])) = (&rows[at + 1..], columns);
    let times = times(origin, rows, [start, end], options)?;
    let cells = rows.iter().flat_map(|row| [row.cell(factor), row.cell(floor)]);
    let mut numbers = Numbers::new(options, Some(separator), cells);
    let event = |(row, times): (&Row, _)| {
        event(row, columns, times, &mut numbers).map_err(|problem| origin.error(row.line, problem))
    };
    rows.iter().zip(times).map(event).collect()
}

/// Both columns are read together, since one date may settle the order of all.
fn times(
    origin: &Origin,
    rows: &[Row],
    columns: [usize; 2],
    options: &ReadOptions,
) -> Result<Vec<[Timestamp; 2]>> {
    let mut reader = TimeReader::new(options);
    let mut stamps = Vec::new();
    for row in rows {
        for cell in columns.map(|column| row.cell(column)) {
            let problem =
                || format!("{} is not a date or a time such as 2027-03-13 09:00", quoted(cell));
            stamps.push((
                row.line,
                reader.read(cell, row.line).map_err(|_| origin.error(row.line, problem()))?,
            ));
        }
    }
    reader.settle(origin)?;
    let instant = |(line, stamp)| {
        let mut alone = Runs::default();
        alone.push(stamp);
        reader
            .instants(&alone)
            .map(|all| timestamp(all[0]))
            .map_err(|(_, problem)| origin.error(line, problem))
    };
    let instants: Vec<_> = stamps.into_iter().map(instant).collect::<Result<_>>()?;
    Ok(instants.as_chunks().0.to_vec())
}

fn event(
    row: &Row,
    columns: Columns,
    [start, end]: [Timestamp; 2],
    numbers: &mut Numbers<'_>,
) -> Result<Event, String> {
    let [name, _, _, series, factor, floor, ignore] = columns.0.map(|column| row.cell(column));
    let mut number = |cell: &str, what: &str| {
        let mut unit = String::new();
        match numbers.read(cell.trim_end_matches(['x', 'X', '×']), &mut unit) {
            _ if cell.is_empty() => Ok(None),
            Ok(number) if unit == "%" && what == "factor" && !cell.starts_with('+') => {
                Ok(Some(number / 100.0))
            }
            Ok(number) if !number.is_nan() && !cell.starts_with('+') => Ok(Some(number)),
            _ => Err(format!(
                "the {what} {} is not one certain number; write it like 2500 or 2.5",
                quoted(cell)
            )),
        }
    };
    let mut event =
        Event::new(name, start..end).series(series.parse().map_err(|it| format!("{it}"))?);
    (event.factor, event.floor) = (number(factor, "factor")?, number(floor, "floor")?);
    event.ignore = match ignore {
        _ if names::has("true yes y 1 x wahr vrai", ignore) => true,
        _ if ignore.is_empty() || names::has("false no n 0 falsch faux", ignore) => false,
        _ => return Err(format!("ignore is {}; give true or false", quoted(ignore))),
    };
    if name.is_empty() {
        return Err("the event has no name".into());
    }
    event.check().map(|()| event).map_err(|refusal| refusal.to_string())
}
