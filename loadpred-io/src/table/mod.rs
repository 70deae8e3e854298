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
mod time_column;

use loadpred_core::Result;

use crate::{Batch, Origin, ReadOptions, number::Numbers};
use collector::Collector;
pub use layout::Layout;
use preview::Preview;
pub(crate) use row::{Row, Rows, of_text};
pub(crate) use separator::separator;

pub(crate) fn read(
    origin: &Origin,
    mut next: impl Rows,
    separator: Option<u8>,
    options: &ReadOptions,
) -> Result<Batch> {
    let preview = Preview::of(&mut next, &options.missing)?;
    let mut layout = Layout { origin: origin.clone(), separator, ..Layout::default() };
    let data = layout.fit(&preview, options)?;
    if data.is_empty() {
        return Ok(Batch::default());
    }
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
