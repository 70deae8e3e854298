//! Collects a file's times, and waits for its end to decide the order of its dates.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use jiff::civil::Date;
use loadpred_core::Result;

use super::written::{Day, Written, days};
use super::{count, local, spelling};
use crate::DateOrder::{self, Dmy, Mdy, Ymd};
use crate::{DAY, Line, Millis, Origin, ReadOptions, Runs, millis::timestamp, quoted};

/// A stamp below this is an instant. One above is the milliseconds since the first open date's
/// midnight, as if the open dates were two days apart.
const OPEN: i64 = 1 << 60;

/// Whole Unix seconds from here on are common, and take a shorter way than other counts.
const YEAR_1985: u32 = 500_000_000;

pub(crate) struct TimeReader<'a> {
    options: &'a ReadOptions,
    /// The zone's offset, if it has only one.
    fixed: Option<i32>,
    /// The first date that has no year is this or a later one.
    start: Option<Date>,
    /// The dates whose instants are open, each with the line and the cell that first had it.
    dates: IndexMap<(Day, Option<i32>), (Line, String), RandomState>,
    order: DateOrder,
    /// The last cell and its stamp, since a long table repeats each time for every series.
    last: (String, i64),
}

impl<'a> TimeReader<'a> {
    pub(crate) fn new(options: &'a ReadOptions) -> Self {
        let fixed = options.zone.to_fixed_offset().ok().map(|offset| offset.seconds());
        let start = options.start.map(|start| options.zone.to_datetime(start).date());
        let (dates, last) = Default::default();
        Self { options, fixed, start, dates, order: Ymd, last }
    }

    /// The stamp of a cell.
    pub(crate) fn read(&mut self, cell: &str, line: Line) -> Result<i64, String> {
        if cell.is_empty() {
            return Err("the time is missing; fill it in, or pass another `time_column`".into());
        } else if cell == self.last.0 {
            return Ok(self.last.1);
        } else if let (None, Ok(unix @ YEAR_1985..)) = (self.options.time_unit, cell.parse()) {
            return Ok(1000 * i64::from(unix));
        }
        let Written { day, millis, offset } =
            self.parse(cell).map_err(|problem| format!("{} {problem}", quoted(cell)))?;
        let midnight = match (day, offset.or(self.fixed)) {
            (Day::Known(days), Some(offset)) => days * DAY - 1000 * i64::from(offset),
            date => {
                let entry = self.dates.entry(date);
                let at = entry.index() as i64;
                entry.or_insert_with(|| (line, quoted(cell)));
                OPEN + at * 2 * DAY
            }
        };
        cell.clone_into(&mut self.last.0);
        self.last.1 = midnight + i64::from(millis);
        Ok(self.last.1)
    }

    fn parse(&self, cell: &str) -> Result<Written, &'static str> {
        if let Some(written) = spelling::parse_iso(cell) {
            return Ok(written);
        }
        let with_comma = |_| cell.contains(',').then(|| cell.replace(',', ".").parse().ok())?;
        if let Some(count) = fast_float2::parse(cell).map_or_else(with_comma, Some) {
            return count::parse(cell, count, self.options);
        }
        match spelling::parse(cell) {
            Some(written) if written.day.has_year() || self.start.is_some() => Ok(written),
            Some(_) => Err("has no year; pass `start` with the date of the oldest row"),
            None => Err("is not a date and time; correct it, or pass another `time_column`"),
        }
    }

    /// Decides the order of the dates, if they have needed one, and refuses an order left open.
    pub(crate) fn settle(&mut self, origin: &Origin) -> Result<Option<DateOrder>> {
        let start = self.start.unwrap_or_default();
        let mut orders = self.options.date_order.map_or(vec![Dmy, Mdy, Ymd], |order| vec![order]);
        let mut before = None;
        for (&(day, _), (line, cell)) in &self.dates {
            orders.retain(|&order| day.resolve(order, start).is_some());
            let is_start = |&order: &DateOrder| day.resolve(order, start) == Some(days(start));
            match (before.replace(day), day) {
                // From one date to the next, a year is not the only number to change.
                (Some(Day::Numbers(a)), Day::Numbers(b)) if a[0] != b[0] && a[1..] == b[1..] => {
                    let has_others = orders.len() > 1;
                    orders.pop_if(|order| *order == Ymd && has_others);
                }
                (None, Day::NoYear(..)) if orders.iter().any(is_start) => orders.retain(is_start),
                _ => {}
            }
            let problem = format!("{cell} is no date in the others' order; check `date_order`");
            self.order = *orders.first().ok_or_else(|| origin.error(*line, problem))?;
        }
        for (&(day, _), (line, cell)) in &self.dates {
            let date = |order| timestamp(day.resolve(order, start).unwrap_or(0) * DAY);
            if let Some(&other) = orders.iter().find(|&&other| date(other) != date(self.order)) {
                let [one, two] = [self.order, other].map(|o| date(o).strftime("%-d %B %Y"));
                let orders = format!("{:?} or {other:?}", self.order).to_lowercase();
                let problem = format!("{cell} may be {one} or {two}; pass `date_order` {orders}");
                return Err(origin.error(*line, problem));
            }
        }
        Ok((orders.len() < 3).then_some(self.order))
    }

    /// The instants of one series' stamps once the order is settled, or else the row of a fault.
    pub(crate) fn instants(&self, stamps: &Runs) -> Result<Vec<Millis>, (usize, String)> {
        let (start, mut before, mut passed) = (self.start.unwrap_or_default(), 0, 0);
        let times = stamps.iter().map(|stamp| {
            let at = (stamp - OPEN).div_euclid(2 * DAY);
            let date = usize::try_from(at).ok().and_then(|at| self.dates.get_index(at));
            let Some((&(day, offset), _)) = date else { return (stamp, Some(0)) };
            let millis = (stamp - OPEN) % (2 * DAY);
            // Where rows have no date, a clock that falls by half a day has passed midnight.
            passed += i64::from(day == Day::Absent && millis + DAY / 2 < before);
            before = millis;
            ((day.resolve(self.order, start).unwrap_or(0) + passed) * DAY + millis, offset)
        });
        local::instants(&self.options.zone, times)
    }
}
