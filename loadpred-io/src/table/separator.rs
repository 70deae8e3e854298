//! Finds the separator: the one that leaves the most numbers and dates whole.

use super::preview::Kind;
use super::row::{Row, of_text};
use crate::{DecimalMark, Line, Origin, ReadOptions};

const LINES: Line = 200;

/// The separator of a table that starts with `head`.
pub(crate) fn separator(head: &[u8], options: &ReadOptions) -> u8 {
    if let Some(separator) = options.separator {
        return separator.0;
    }
    // Excel's own hint.
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark, b'\r' | b'\n', ..] = *head
        && (mark == b'\t' || mark.is_ascii_punctuation() && mark != b'"')
    {
        return mark;
    }
    let bare_decimal_commas = options.decimal == Some(DecimalMark::Comma) && !head.contains(&b'"');
    // The last wins a tie: a comma may be a decimal mark, and a tab may be padding.
    let marks = b",|\t;"[usize::from(bare_decimal_commas)..].iter().filter(|m| head.contains(m));
    let splits = marks.map(|&mark| (Split::of(head, mark), mark)).filter(|(s, _)| s.cells > 0);
    // Cells count where there is no data to see, as when the header fills the head.
    let merit = |split: &Split| (split.data, if split.data == 0 { split.cells } else { 0 });
    match splits.max_by_key(|(split, _)| merit(split)) {
        Some((split, mark)) if split.rows_with_data * 2 >= split.rows_with_digits => mark,
        // Dates and units have spaces too, so those separate only if nothing else does.
        _ if matches!(Split::of(head, b' '), split if split.data > split.rows_with_data) => b' ',
        Some((_, mark)) => mark,
        None if bare_decimal_commas => b';',
        None => b',',
    }
}

/// What a separator makes of the first rows. Those that it doesn't split add no cells.
#[derive(Default)]
struct Split {
    cells: usize,
    /// The cells that are numbers or times.
    data: usize,
    rows_with_data: usize,
    rows_with_digits: usize,
}

impl Split {
    fn of(head: &[u8], separator: u8) -> Self {
        let (mut split, mut row, origin) = (Self::default(), Row::default(), Origin::new(""));
        let mut next = of_text(&origin, head, separator);
        // A fault is reported when the table is read, and the head may end inside a row.
        while row.line < LINES && next(&mut row).unwrap_or(false) {
            split.rows_with_digits += usize::from(row.record.as_slice().contains(char::is_numeric));
            if row.record.len() > 1 {
                let kinds = row.cells().map(|cell| Kind::of(cell, &[]));
                let data = kinds.filter(|kind| !matches!(kind, Kind::Text | Kind::Missing)).count();
                split.cells += row.record.len();
                split.data += data;
                split.rows_with_data += usize::from(data > 0);
            }
        }
        split
    }
}
