//! Gets rows from the `csv` crate, each with its line.

use std::io::{self, Read};

use loadpred_core::Result;
use memchr::memchr;

use super::row::Row;
use crate::{
    limits::{self, MAX_LINE_BYTES},
    origin::{Line, Origin},
};

pub(super) fn rows(
    origin: &Origin,
    text: impl Read,
    separator: u8,
) -> impl FnMut(&mut Row) -> Result<bool> {
    // With a line end after the last row, only an open quote reads on to the end of the text.
    let lines =
        Lines { text: text.chain(&b"\n"[..]), after_return: false, unread: 0, ended: false };
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(64 << 10);
    let mut reader = builder.from_reader(lines);
    move |Row { line, record }| loop {
        reader.get_mut().unread = 0;
        let (start, outcome) = (reader.position().line() as Line, reader.read_record(record));
        *line = reader.position().line() as Line - 1;
        let more = outcome.map_err(|fault| match fault.into_kind() {
            csv::ErrorKind::Io(cause) => loadpred_core::Error::io(origin.place(start), cause),
            _ => {
                origin.error(*line, "the text is not UTF-8; pass `encoding`, such as windows-1252")
            }
        })?;
        if more && reader.get_ref().ended {
            let line = *line + 1 - record.as_slice().matches('\n').count() as Line;
            return Err(origin.error(line, "a quote is opened and never closed"));
        }
        limits::check_series(record.len()).map_err(|problem| origin.error(*line, problem))?;
        let is_blank =
            record.as_slice().starts_with(' ') && record.len() == 1 && record[0].trim().is_empty();
        if separator == b' ' {
            *record =
                record.iter().flat_map(|cell| cell.split('\t')).filter(|c| !c.is_empty()).collect();
        }
        if !more || !is_blank && !record.is_empty() {
            return Ok(more);
        }
    }
}

/// Text in which each line ends in `\n` first, since `csv` counts only those, and rows are bounded.
struct Lines<R> {
    text: R,
    after_return: bool,
    /// The bytes since the last row.
    unread: usize,
    ended: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let text = &mut buffer[..count];
        if self.unread > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            let problem =
                format!("the row is past the limit of {limit} MiB; is a quote left open?");
            return Err(io::Error::other(problem));
        } else if memchr(0, text).is_some() {
            let problem = "this is not text; unpack an archive, or pass `encoding` utf-16le";
            return Err(io::Error::other(problem));
        }
        self.unread += if text.iter().all(|byte| b"\r\n".contains(byte)) { 0 } else { count };
        self.ended = count == 0;
        let mut at = 0;
        while at < count {
            if std::mem::take(&mut self.after_return) && text[at] == b'\n' {
                text[at] = b'\r';
                at += 1;
            }
            let Some(ahead) = memchr(b'\r', &text[at..]) else { break };
            (text[at + ahead], self.after_return) = (b'\n', true);
            at += ahead + 1;
        }
        Ok(count)
    }
}
