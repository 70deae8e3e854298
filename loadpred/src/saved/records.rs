//! Values as a file's records, one at a time.

use std::{
    fmt::{self, Display},
    io::{Read, Write},
};

use loadpred_core::{
    Error, Result,
    saved::{Context, SharedBytes},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    FORMAT_VERSION, format1,
    frames::{Frame, FrameReader, FrameWriter, role},
};

pub(super) const MAGIC: &[u8; 8] = b"loadpred";
pub(super) const DAMAGED: &str = "it is truncated or has been altered";

/// Writes one file. It can't be named outside this crate.
pub struct Writer<'a> {
    frames: FrameWriter<'a>,
    context: Context,
    kind: String,
    place: &'a dyn Display,
}

impl Writer<'_> {
    pub(super) fn write_file(
        out: &mut dyn Write,
        kind: String,
        place: &dyn Display,
        write: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        let failed = |cause| Error::io(place, cause);
        out.write_all(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat()).map_err(failed)?;
        let (frames, context) = (FrameWriter::new(out), Context::default());
        let mut writer = Writer { frames, context, kind, place };
        write(&mut writer)?;
        writer.frames.finish().map_err(failed)
    }

    pub(super) fn head(&mut self, value: &impl Serialize) -> Result<()> {
        self.record(role::HEAD, 0, &(self.kind.clone(), value))
    }

    pub(super) fn record(&mut self, role: u8, number: usize, value: &impl Serialize) -> Result<()> {
        let bytes = self.context.run(|| postcard::to_stdvec(value)).map_err(|cause| {
            let cause = cause.unwrap_or("serde refused it".into());
            Error::input(&self.kind, format!("it can't be saved: {cause}"))
        })?;
        let failed = |cause| Error::io(self.place, cause);
        for SharedBytes { id, bytes } in self.context.take_unwritten() {
            self.frames.write(role::SHARED, id, &bytes).map_err(failed)?;
        }
        self.frames.write(role, number, &bytes).map_err(failed)
    }
}

/// Reads one file. It can't be named outside this crate.
pub struct Reader<'a> {
    frames: FrameReader<'a>,
    context: Context,
    kind: String,
    place: &'a dyn Display,
}

/// A file whose version has been read.
#[expect(clippy::large_enum_variant, reason = "one record is held at a time")]
pub(super) enum Opened<'a, T> {
    /// Format 1 has no records, and is read at once.
    Whole(T),
    Records(Reader<'a>),
}

impl<'a> Reader<'a> {
    pub(super) fn open<T: DeserializeOwned>(
        from: &'a mut dyn Read,
        kind: String,
        place: &'a dyn Display,
    ) -> Result<Opened<'a, T>> {
        let (failed, mut bytes) = (|cause| Error::io(place, cause), Vec::new());
        from.take(MAGIC.len() as u64 + 2).read_to_end(&mut bytes).map_err(failed)?;
        match super::format_of(&bytes) {
            Some(FORMAT_VERSION) => {
                let (frames, context) = (FrameReader::new(from), Context::default());
                Ok(Opened::Records(Self { frames, context, kind, place }))
            }
            Some(1) => {
                from.read_to_end(&mut bytes).map_err(failed)?;
                format1::read(&bytes, &kind)
                    .map(Opened::Whole)
                    .map_err(|it| Error::input(place, it))
            }
            Some(version) => Err(Error::input(
                place,
                format!(
                    "it has format {version}, and this release reads formats up to \
                     {FORMAT_VERSION}; upgrade loadpred"
                ),
            )),
            None => Err(Error::input(place, "it was not saved by loadpred")),
        }
    }

    /// A value that is all in the head.
    pub(super) fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut head = None;
        while let Some(frame) = self.next()? {
            if frame.role == role::HEAD && head.is_none() {
                head = Some(self.head(&frame));
            }
        }
        head.filter(|_| !self.is_damaged()).unwrap_or_else(|| Err(self.refusal(DAMAGED)))
    }

    /// The next whole record that is not weights.
    pub(super) fn next(&mut self) -> Result<Option<Frame>> {
        loop {
            match self.frames.next().map_err(|cause| Error::io(self.place, cause))? {
                Some(Frame { role: role::SHARED, number, bytes }) => {
                    self.context.supply(SharedBytes { id: number, bytes });
                }
                other => return Ok(other),
            }
        }
    }

    pub(super) fn head<T: DeserializeOwned>(&mut self, frame: &Frame) -> Result<T> {
        let (kind, value) =
            postcard::take_from_bytes(&frame.bytes).map_err(|_| self.refusal(DAMAGED))?;
        ensure_kind(kind, &self.kind).map_err(|problem| self.refusal(problem))?;
        self.decode(value)
    }

    pub(super) fn decode<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> Result<T> {
        decode(&mut self.context, bytes, &self.kind).map_err(|problem| self.refusal(problem))
    }

    pub(super) fn is_damaged(&self) -> bool {
        self.frames.is_damaged
    }

    pub(super) fn refusal(&self, problem: impl Display) -> Error {
        Error::input(self.place, problem)
    }
}

pub(super) fn ensure_kind(found: &str, wanted: &str) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("it holds a {found:?}, not a {wanted:?}")) }
}

pub(super) fn decode<T: DeserializeOwned>(
    context: &mut Context,
    bytes: &[u8],
    kind: &str,
) -> Result<T, String> {
    match context.run(|| postcard::take_from_bytes(bytes)) {
        Ok((value, [])) => Ok(value),
        Err(Some(cause)) => Err(cause),
        _ => Err(format!(
            "its {kind:?} has other fields or keys than this program's, or an unknown time zone"
        )),
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Writer({})", self.place)
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader({})", self.place)
    }
}
