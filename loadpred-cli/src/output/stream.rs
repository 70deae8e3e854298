use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use loadpred::saved::replace_file;

use super::{Format, Table};

/// A result that is written a table at a time, so that a large one is never held whole.
pub(crate) struct Stream<'a> {
    out: &'a mut dyn Write,
    format: Format,
    has_begun: bool,
}

impl Stream<'_> {
    /// Runs `job` with a stream to the file, or else to standard output. A file is JSON if that is
    /// the format or its name says so, and otherwise CSV. The old file stays if `job` fails.
    pub(crate) fn to<T>(
        path: Option<&Path>,
        format: Format,
        job: impl FnOnce(&mut Stream<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let run = |out: &mut dyn Write, format| {
            let mut stream = Stream { out, format, has_begun: false };
            let result = job(&mut stream)?;
            if format == Format::Json {
                writeln!(stream.out, "{}]", if stream.has_begun { "\n" } else { "[" })?;
            }
            stream.out.flush()?;
            Ok(result)
        };
        let Some(path) = path else { return run(&mut BufWriter::new(io::stdout()), format) };
        let is_json = format == Format::Json || path.extension().is_some_and(|name| name == "json");
        replace_file(path, |file| run(file, if is_json { Format::Json } else { Format::Csv }))
    }

    /// Adds rows that have the columns of the first. People see each table with its own heading.
    pub(crate) fn write(&mut self, table: &Table) -> anyhow::Result<()> {
        match self.format {
            Format::Table => write!(self.out, "{}{table}", if self.has_begun { "\n" } else { "" })?,
            _ if table.rows.is_empty() => return Ok(()),
            Format::Csv => self.out.write_all(&table.csv(!self.has_begun)?)?,
            Format::Json => {
                let list = table.json()?;
                let objects = list.trim_start_matches('[').trim_end_matches("\n]");
                write!(self.out, "{}{objects}", if self.has_begun { ',' } else { '[' })?;
            }
        }
        self.has_begun = true;
        Ok(())
    }
}
