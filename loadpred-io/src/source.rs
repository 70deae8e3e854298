//! Opens files and streams, and tells their formats apart by their first bytes.

use std::io::{self, BufReader, Cursor, Read, Take};
use std::{fs::File, path::Path};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use loadpred_core::{Error, Result, Trace};

use crate::{Batch, Findings, Origin, ReadOptions, TraceBuilder, json, limits, table};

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
        self.gather(vec![self.unpack(Origin::new(name), &mut reader)?])?.build()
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
        let (head, mut bytes) = peek(&origin, reader, 2)?;
        if head != [0x1f, 0x8b] {
            return self.parse(origin, &mut bytes);
        }
        let decoder = MultiGzDecoder::new(bytes.take(u64::MAX));
        self.parse(origin, &mut Unpacked { decoder, bytes: 0 })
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
        let (head, text) = peek(&origin, self.as_utf8(bytes), HEAD_BYTES)?;
        let batch = if json::is_json(&head) {
            json::read(&origin, BufReader::new(text), self)?
        } else {
            let separator = table::separator(&head, self);
            table::read(&origin, table::of_text(&origin, text, separator), Some(separator), self)?
        };
        Ok((origin, batch))
    }

    pub(crate) fn as_utf8<R: Read>(&self, bytes: R) -> impl Read + use<R> {
        DecodeReaderBytesBuilder::new()
            .encoding(self.encoding.map(|encoding| encoding.0))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(bytes)
    }
}

/// The start of a stream, and all of it.
fn peek<R: Read>(of: &Origin, mut reader: R, bytes: u64) -> Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::new();
    let outcome = (&mut reader).take(bytes).read_to_end(&mut head);
    outcome.map_err(|cause| Error::io(&of.name, cause))?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

/// Unpacks gzip, within the limit on its expansion.
struct Unpacked<R> {
    /// The `Take` never runs out: it is there to count the packed bytes.
    decoder: MultiGzDecoder<Take<R>>,
    bytes: u64,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|cause| {
            io::Error::new(cause.kind(), format!("the gzip data is cut short or damaged: {cause}"))
        })?;
        self.bytes += count as u64;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        limits::check_unpacked(packed, self.bytes).map_err(io::Error::other)?;
        Ok(count)
    }
}
