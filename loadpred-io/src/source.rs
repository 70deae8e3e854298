//! Opens files and streams, and tells their formats apart by their first bytes.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use loadpred_core::{Error, Result, Trace};

use crate::{Findings, ReadOptions, TraceBuilder, batch::Batch, gzip, json, origin::Origin, table};

/// Enough text to see the separator of a table, below any title.
const HEAD_BYTES: u64 = 256 << 10;

impl ReadOptions {
    /// Reads files into one trace. The path `-` is standard input.
    ///
    /// A series that has the same name in several files is one series.
    pub fn read(&self, paths: &[impl AsRef<Path>]) -> Result<Trace> {
        self.gather(self.open(paths)?)?.build()
    }

    /// Like [`read`](Self::read), with each table's layout and any warnings.
    pub fn examine(&self, paths: &[impl AsRef<Path>]) -> Result<Findings> {
        self.gather(self.open(paths)?)?.examine()
    }

    /// Reads a stream, which errors call `name`.
    pub fn read_from(&self, name: &str, mut reader: impl Read) -> Result<Trace> {
        let origin = Origin::new(name);
        self.gather(vec![self.unpack(origin, &mut reader)?])?.build()
    }

    pub(crate) fn gather(&self, sources: Vec<(Origin, Batch)>) -> Result<TraceBuilder> {
        json::check_pages(&sources)?;
        let mut builder = TraceBuilder::new(self);
        sources.into_iter().try_for_each(|(origin, batch)| builder.add(origin, batch))?;
        Ok(builder)
    }

    pub(crate) fn open(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<(Origin, Batch)>> {
        let open = |path: &Path| {
            let name = path.display().to_string();
            let (origin, mut batch) = if path == "-" {
                self.unpack(Origin::new("standard input"), &mut io::stdin().lock())?
            } else {
                let mut file = File::open(path).map_err(|cause| Error::io(&name, cause))?;
                self.unpack(Origin::new(&name), &mut file)?
            };
            // Rows without times can't continue those of another file.
            let untimed = batch.layout.as_ref().is_some_and(|layout| layout.times.is_empty());
            if self.per_file || untimed && paths.len() > 1 {
                batch.key_by_file(&origin);
            }
            Ok((origin, batch))
        };
        paths.iter().map(|path| open(path.as_ref())).collect()
    }

    fn unpack(&self, origin: Origin, reader: &mut dyn Read) -> Result<(Origin, Batch)> {
        match peek(&origin, reader, 2)? {
            (head, bytes) if head == gzip::MAGIC => {
                self.parse(origin, &mut gzip::Unpacked::new(bytes))
            }
            (_, mut bytes) => self.parse(origin, &mut bytes),
        }
    }

    fn parse(&self, origin: Origin, reader: &mut dyn Read) -> Result<(Origin, Batch)> {
        let (head, bytes) = peek(&origin, reader, 4)?;
        match &head[..] {
            #[cfg(feature = "parquet")]
            b"PAR1" => {
                let origin = Origin { unit: "row", ..origin };
                return crate::parquet::read(&origin, bytes, self).map(|batch| (origin, batch));
            }
            #[cfg(not(feature = "parquet"))]
            b"PAR1" => return Err(origin.error(0, "Parquet needs the `parquet` feature")),
            b"PK\x03\x04" => return Err(origin.error(0, "save this workbook or archive as CSV")),
            _ => {}
        }
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(self.encoding.map(|encoding| encoding.0))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(bytes);
        let (head, text) = peek(&origin, decoder, HEAD_BYTES)?;
        let batch = if json::is_json(&head) {
            json::read(&origin, BufReader::new(text), self)?
        } else {
            table::read_text(&origin, &head, text, self)?
        };
        Ok((origin, batch))
    }
}

/// The start of a stream, and all of it.
fn peek<R: Read>(
    origin: &Origin,
    mut reader: R,
    bytes: u64,
) -> Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::new();
    let outcome = (&mut reader).take(bytes).read_to_end(&mut head);
    outcome.map_err(|cause| Error::io(&origin.name, cause))?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}
