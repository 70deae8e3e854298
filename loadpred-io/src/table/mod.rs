//! Reads a table in two steps: its first rows show a layout, and all rows are then read by it.

mod collector;
mod columns;
mod header;
mod joining;
mod keys;
mod layout;
mod preview;
mod row;
mod separator;
mod text;
mod time_column;

use std::io::Read;

use loadpred_core::Result;

use crate::{ReadOptions, batch::Batch, number::Numbers, origin::Origin};
use collector::Collector;
pub use layout::Layout;
use preview::Preview;
pub(crate) use row::Row;

/// Reads `text`, which starts with `head`.
pub(crate) fn read_text(
    origin: &Origin,
    head: &[u8],
    text: impl Read,
    options: &ReadOptions,
) -> Result<Batch> {
    let separator = separator::find(head, options);
    read(origin, text::rows(origin, text, separator), Some(separator), options)
}

/// `next` fills in the next row, or returns false at the end.
pub(crate) fn read(
    origin: &Origin,
    mut next: impl FnMut(&mut Row) -> Result<bool>,
    separator: Option<u8>,
    options: &ReadOptions,
) -> Result<Batch> {
    let preview = Preview::of(&mut next, &options.missing)?;
    let Some((layout, data)) = columns::find(origin, &preview, separator, options)? else {
        return Ok(Batch::default());
    };
    let cells = data.iter().flat_map(|seen| layout.values.iter().map(|&at| seen.row.cell(at)));
    let numbers = Numbers::new(options, separator, cells);
    let mut collector = Collector::new(layout, numbers, options);
    let mut add = |row: &Row| collector.add(row).map_err(|problem| origin.error(row.line, problem));
    data.iter().try_for_each(|seen| add(&seen.row))?;
    let mut row = Row::default();
    while next(&mut row)? {
        add(&row)?;
    }
    collector.finish()
}
