//! Reads the rows of a table, strictly by its layout.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use loadpred_core::Result;

use super::{joining, layout::Layout, row::Row};
use crate::{
    Batch, Frame, ReadOptions, Runs, limits, millis::nearest, number::Numbers, quoted,
    time::TimeReader,
};

/// Columns take this many rows at a time, since a write to each in turn would miss the cache.
const PENDING_ROWS: usize = 32;

pub(super) struct Collector<'a> {
    layout: Layout,
    options: &'a ReadOptions,
    times: TimeReader<'a>,
    numbers: Numbers<'a>,
    /// The unit that each column of loads has shown.
    units: Vec<String>,
    groups: IndexMap<String, Group, RandomState>,
    /// The group of the last row, and how far that was from the one before.
    last_group: (usize, usize),
    /// Where a key of several cells is put together, with a zero after each.
    key: String,
}

/// The rows so far that share a key.
#[derive(Default)]
struct Group {
    rows: usize,
    stamps: Runs,
    pending: Vec<f64>,
    frame: Frame,
}

impl Group {
    fn flush(&mut self, width: usize) {
        self.frame.columns.resize(width, Vec::new());
        for (at, column) in self.frame.columns.iter_mut().enumerate() {
            column.extend(self.pending.chunks_exact(width).map(|row| row[at]));
        }
        self.pending.clear();
    }
}

impl<'a> Collector<'a> {
    pub(super) fn new(layout: Layout, numbers: Numbers<'a>, options: &'a ReadOptions) -> Self {
        let (times, units) = (TimeReader::new(options), vec![String::new(); layout.values.len()]);
        let (groups, last_group, key) = Default::default();
        Self { layout, options, times, numbers, units, groups, last_group, key }
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<(), String> {
        let layout = &self.layout;
        let stamp = match layout.times[..] {
            [] => None,
            [time] => Some(self.times.read(row.cell(time), row.line)),
            [.., clock] => {
                let minutes = if row.cell(clock).contains(':') { "" } else { ":00" };
                Some(self.times.read(&(row.joined(&layout.times) + minutes), row.line))
            }
        };
        if !matches!(stamp, Some(Ok(_))) && layout.is_aside(row) {
            return Ok(());
        }
        let stamp = stamp.transpose()?;
        layout.check_shape(row)?;
        let key = if let [at] = layout.keys[..] {
            row.cell(at)
        } else {
            self.key.clear();
            layout.keys.iter().for_each(|&at| self.key.extend([row.cell(at), "\0"]));
            &self.key
        };
        // Sorted rows stay with a key or go to the next, so a guess usually saves the hashing.
        let (last, stride) = self.last_group;
        let guess = last.wrapping_add(stride);
        let at = match self.groups.get_index(guess) {
            Some((known, _)) if known == key => guess,
            _ => self.groups.get_index_of(key).unwrap_or(self.groups.len()),
        };
        if at == self.groups.len() {
            limits::check_series((at + 1).saturating_mul(layout.values.len()))?;
            self.groups.insert(key.to_owned(), Group::default());
        }
        self.last_group = (at, at.wrapping_sub(last));
        let group = &mut self.groups[at];
        let counted = || {
            let since = self.options.step?.as_millis() as f64 * group.rows as f64;
            nearest(self.options.start?.as_millisecond() as f64 + since)
        };
        let stamp = stamp.or_else(counted).ok_or("its time is out of range; check `step`")?;
        for (&at, unit) in layout.values.iter().zip(&mut self.units) {
            let in_column = |problem| format!("in {}, {problem}", quoted(&layout.names[at]));
            group.pending.push(match self.numbers.read_plain(&row.record[at]) {
                Some(load) => load,
                None => self.numbers.read(row.cell(at), unit).map_err(in_column)?,
            });
        }
        group.stamps.push(stamp);
        group.frame.lines.push(row.line);
        group.rows += 1;
        if group.rows.is_multiple_of(PENDING_ROWS) {
            group.flush(layout.values.len());
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Batch> {
        let Self { mut layout, mut times, numbers, groups, .. } = self;
        (layout.date_order, layout.decimal) = (times.settle(&layout.origin)?, numbers.mark);
        let (mut last, mut frames) = ((Runs::default(), Arc::default()), Vec::new());
        for (key, mut group) in groups {
            group.flush(layout.values.len());
            if group.stamps != last.0 {
                let refuse = |(row, problem)| layout.origin.error(group.frame.line(row), problem);
                let instants = times.instants(&group.stamps).map_err(refuse)?;
                last = (group.stamps, Arc::new(instants));
            }
            let cells = key.split('\0').take(layout.keys.len()).map(str::to_owned).collect();
            frames.push((cells, Frame { times: Arc::clone(&last.1), ..group.frame }));
        }
        let frames = joining::name(frames, &mut layout)?;
        let columns = layout.values.iter().map(|&at| layout.names[at].clone()).collect();
        Ok(Batch { frames, columns, layout: Some(layout), ..Batch::default() })
    }
}
