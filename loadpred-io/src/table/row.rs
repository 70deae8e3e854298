//! Rows of cells, which the `csv` crate gets from text.

use std::io::{self, Read};

use csv::StringRecord;
use loadpred_core::{Error, Result};
use memchr::memchr;

use crate::{Line, Origin, limits};

/// Fills in the next row, or returns false at the end.
pub(crate) trait Rows: FnMut(&mut Row) -> Result<bool> {}
impl<F: FnMut(&mut Row) -> Result<bool>> Rows for F {}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub(crate) line: Line,
    pub(crate) record: StringRecord,
}

impl Row {
    /// A cell without its padding. Cells past the end are empty.
    #[inline(always)]
    pub(crate) fn cell(&self, at: usize) -> &str {
        let cell = self.record.get(at).unwrap_or("");
        let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) {
            return cell;
        }
        // Joined files leave byte-order marks inside, and a space before a quote leaves it on.
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}".contains(c));
        let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
        quoted.and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.record.len()).map(|at| self.cell(at))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that isn't empty.
    pub(super) fn width(&self) -> usize {
        (0..self.record.len()).rfind(|&at| !self.cell(at).is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn joined(&self, columns: &[usize]) -> String {
        columns.iter().map(|&at| self.cell(at)).collect::<Vec<_>>().join(" ")
    }
}

pub(crate) fn of_text(origin: &Origin, text: impl Read, separator: u8) -> impl Rows {
    // With a line end after the last row, only an open quote reads on to the end of the text.
    let text = text.chain(&b"\n"[..]);
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(64 << 10);
    let lines = Lines { text, returned: false, unread: 0, zero: false, ended: false };
    let mut reader = builder.from_reader(lines);
    move |Row { line, record }| loop {
        reader.get_mut().unread = 0;
        let (start, outcome) = (reader.position().line() as Line, reader.read_record(record));
        *line = reader.position().line() as Line - 1;
        let more = outcome.map_err(|fault| match fault.into_kind() {
            csv::ErrorKind::Io(cause) => Error::io(origin.place(start), cause),
            _ => origin.error(*line, "this is not UTF-8; pass `encoding`, such as windows-1252"),
        })?;
        if reader.get_ref().zero && record.as_slice().contains('\0') {
            let problem = "this is not text; unpack an archive, or pass `encoding` utf-16le";
            return Err(origin.error(*line, problem));
        } else if more && reader.get_ref().ended {
            let line = *line + 1 - record.as_slice().matches('\n').count() as Line;
            return Err(origin.error(line, "a quote is opened and never closed"));
        }
        limits::check_series(record.len()).map_err(|problem| origin.error(*line, problem))?;
        let is_blank = record.len() == 1 && !record[0].is_empty() && record[0].trim().is_empty();
        if separator == b' ' {
            let cells = record.iter().flat_map(|cell| cell.split('\t'));
            *record = cells.filter(|cell| !cell.is_empty()).collect();
        }
        if !more || !is_blank && !record.is_empty() {
            return Ok(more);
        }
    }
}

/// Text in which each line ends in `\n` first, since `csv` counts only those, and rows are bounded.
struct Lines<R> {
    text: R,
    /// Whether the last byte was `\r`.
    returned: bool,
    /// The bytes since the last row.
    unread: usize,
    /// Whether there has been a zero byte, which text doesn't have.
    zero: bool,
    ended: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let text = &mut buffer[..count];
        if self.unread > limits::MAX_LINE_BYTES {
            let limit = format!("the limit of {} MiB", limits::MAX_LINE_BYTES >> 20);
            let problem = format!("the row is past {limit}; is a quote left open?");
            return Err(io::Error::other(problem));
        }
        self.zero |= memchr(0, text).is_some();
        self.unread += if text.iter().all(|byte| b"\r\n".contains(byte)) { 0 } else { count };
        self.ended = count == 0;
        let mut at = 0;
        while at < count {
            if std::mem::take(&mut self.returned) && text[at] == b'\n' {
                text[at] = b'\r';
                at += 1;
            }
            let Some(ahead) = memchr(b'\r', &text[at..]) else { break };
            (text[at + ahead], self.returned) = (b'\n', true);
            at += ahead + 1;
        }
        Ok(count)
    }
}
