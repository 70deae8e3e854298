use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
};

use loadpred_core::{Error, Result};
use same_file::Handle;

/// Writes a file so that it is always either the old one or the whole new one.
///
/// `write` fills a draft beside it, which then takes its place and its permissions. If `write`
/// fails, the old file stays. Writers of one file take turns, so `write` may read the old file
/// without losing another's change. A link is followed, and a device or a pipe is written directly.
pub fn replace_file<T, E: From<Error>>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    Replacement::begin(path.as_ref())?.finish(write)
}

/// The sole right to replace a file.
///
/// The draft has a fixed name and is itself the lock. The system releases the lock of a process
/// that is killed, and the next writer clears its draft away, so no lock file or draft builds up.
#[derive(Debug)]
pub(crate) struct Replacement {
    given: PathBuf,
    file: File,
    /// `None` for a device or a pipe, and once the draft has taken the file's place.
    paths: Option<Paths>,
}

#[derive(Debug)]
struct Paths {
    draft: PathBuf,
    target: PathBuf,
}

impl Replacement {
    /// Waits for any other writer of this file.
    pub(crate) fn begin(given: &Path) -> Result<Self> {
        let failed = |cause| Error::io(given.display(), cause);
        if fs::metadata(given).is_ok_and(|old| !old.is_file()) {
            let file = File::create(given).map_err(failed)?;
            return Ok(Self { given: given.into(), file, paths: None });
        }
        let target = fs::canonicalize(given).unwrap_or_else(|_| given.into());
        let name = [".".as_ref(), target.file_name().unwrap_or_default(), ".draft".as_ref()];
        let draft = target.with_file_name(OsString::from_iter(name));
        let file = claim(&draft).map_err(failed)?;
        let old = fs::metadata(&target);
        let replacement = Self { given: given.into(), file, paths: Some(Paths { draft, target }) };
        if let Ok(old) = old {
            replacement.file.set_permissions(old.permissions()).map_err(failed)?;
        }
        Ok(replacement)
    }

    pub(crate) fn finish<T, E: From<Error>>(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
    ) -> Result<T, E> {
        let failed = |cause| Error::io(self.given.display(), cause);
        let mut writer = BufWriter::with_capacity(1 << 16, &self.file);
        let result = write(&mut writer)?;
        writer.flush().map_err(failed)?;
        drop(writer);
        if let Some(Paths { draft, target }) = &self.paths {
            self.file.sync_all().and_then(|()| fs::rename(draft, target)).map_err(failed)?;
            self.paths = None;
        }
        Ok(result)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        self.paths.iter().for_each(|paths| drop(fs::remove_file(&paths.draft)));
    }
}

/// Makes and locks a new file. One that is there is never written to, since it may be a link.
fn claim(draft: &Path) -> io::Result<File> {
    loop {
        let (file, is_ours) = match File::create_new(draft) {
            Ok(file) => (file, true),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) if fs::symlink_metadata(draft).is_ok_and(|other| !other.is_file()) => {
                return Err(io::Error::other(format!("{} is in the way", draft.display())));
            }
            // Some network file systems lock only a file that is open for writing.
            Err(_) => {
                match File::options().write(true).open(draft).or_else(|_| File::open(draft)) {
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    other => (other?, false),
                }
            }
        };
        file.lock()?;
        // While this waited, the file may have been finished or cleared away.
        let locked = Handle::from_file(file.try_clone()?)?;
        match Handle::from_path(draft) {
            Ok(named) if named == locked && is_ours => return Ok(file),
            Ok(named) if named == locked => fs::remove_file(draft)?,
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}
