use csv::StringRecord;

use crate::origin::Line;

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub(crate) line: Line,
    pub(crate) record: StringRecord,
}

impl Row {
    /// A cell without its padding. Cells past the end are empty.
    #[inline]
    pub(super) fn cell(&self, at: usize) -> &str {
        let cell = self.record.get(at).unwrap_or("");
        let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) {
            cell
        } else {
            unpadded(cell)
        }
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.record.len()).map(|at| self.cell(at))
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that isn't empty.
    pub(super) fn width(&self) -> usize {
        (0..self.record.len()).rfind(|&at| !self.cell(at).is_empty()).map_or(0, |last| last + 1)
    }

    /// The cells of some columns, with a space between each and the next.
    pub(super) fn joined(&self, columns: &[usize]) -> String {
        columns.iter().map(|&at| self.cell(at)).collect::<Vec<_>>().join(" ")
    }
}

/// Joined files leave byte-order marks inside, and a space after a separator leaves the quotes on.
fn unpadded(cell: &str) -> &str {
    let cell =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
    quoted.and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}
