//! Saved state and models. [`Persist`] is the way in, and the manual has the format.

mod fleet;
mod format1;
mod frames;
mod kinds;
mod records;
mod replace;

use std::{
    fmt::Display,
    fs::File,
    io::{BufReader, Read, Write},
    path::Path,
};

pub use fleet::Salvaged;
#[cfg(feature = "run")]
pub(crate) use fleet::{read_labelled, write_labelled};
pub(crate) use format1::{Forecaster as Forecaster1, Model as Model1};
pub use loadpred_core::saved::tagged;
use loadpred_core::{Error, Result};
use records::{MAGIC, Opened, Reader, Writer};
#[cfg(feature = "run")]
pub(crate) use replace::Replacement;
pub use replace::replace_file;
use serde::{Serialize, de::DeserializeOwned};

/// The version of the format that this release writes. It reads every earlier one too.
pub const FORMAT_VERSION: u16 = 2;

/// What errors call bytes that are not in a file.
const UNNAMED: &str = "the saved state";

/// Saving and restoring, as a file, a stream or bytes, with a format version and checksums.
///
/// To save your own predictor, derive serde's traits for it and give it a name. A forecaster or a
/// fleet of it can then be saved too.
///
/// ```
/// use loadpred::{Forecaster, Persist};
/// use std::time::{Duration, SystemTime};
///
/// let mut forecaster = Forecaster::builder(Duration::from_secs(60)).build()?;
/// forecaster.observe(SystemTime::now(), 4120.0)?;
///
/// let restored: Forecaster = Forecaster::from_bytes(&forecaster.to_bytes()?)?;
/// assert_eq!(restored.last_decision(), forecaster.last_decision());
/// # Ok::<(), loadpred::Error>(())
/// ```
pub trait Persist: Serialize + DeserializeOwned {
    /// What a file of this type says that it holds. A file of another kind is refused, so change
    /// the name when the type's fields change.
    fn kind() -> String;

    /// Saves it to a file, which is replaced atomically. Writers of one file take turns.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace_file(&path, |file| write(self, file, &path.as_ref().display()))
    }

    /// Restores it from a file. A truncated or altered one is refused.
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        read(&mut open(path.as_ref())?, &path.as_ref().display())
    }

    /// Saves it to a stream, a series at a time. It makes small writes, so buffer the stream.
    fn write_to(&self, mut stream: impl Write) -> Result<()> {
        write(self, &mut stream, &UNNAMED)
    }

    /// Restores it from the whole of a stream.
    fn read_from(mut stream: impl Read) -> Result<Self> {
        read(&mut stream, &UNNAMED)
    }

    /// Saves it as bytes.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map(|()| bytes)
    }

    /// Restores it from bytes.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read_from(bytes)
    }

    #[doc(hidden)]
    fn write_records(&self, file: &mut Writer<'_>) -> Result<()> {
        file.head(self)
    }

    #[doc(hidden)]
    fn read_records(file: &mut Reader<'_>) -> Result<Self> {
        file.value()
    }
}

/// The format version of saved bytes. `None` if loadpred did not save them.
pub fn format_of(bytes: &[u8]) -> Option<u16> {
    bytes.strip_prefix(MAGIC)?.first_chunk().copied().map(u16::from_le_bytes)
}

fn open(path: &Path) -> Result<impl Read> {
    let file = File::open(path).map_err(|cause| Error::io(path.display(), cause))?;
    Ok(BufReader::with_capacity(1 << 16, file))
}

fn write<T: Persist>(value: &T, out: &mut dyn Write, place: &dyn Display) -> Result<()> {
    Writer::write_file(out, T::kind(), place, |file| value.write_records(file))
}

fn read<T: Persist>(from: &mut dyn Read, place: &dyn Display) -> Result<T> {
    match Reader::open(from, T::kind(), place)? {
        Opened::Whole(value) => Ok(value),
        Opened::Records(mut file) => T::read_records(&mut file),
    }
}
