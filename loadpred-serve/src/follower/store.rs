//! One load's forecasters on disk.

use std::{
    fs,
    path::PathBuf,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use loadpred::{Fleet, Persist, Result, run::Following, saved::Salvaged};
use tracing::warn;

use crate::lock::Lock;

#[derive(Debug)]
pub(super) struct Store {
    path: PathBuf,
    is_behind: AtomicBool,
    /// The last save must wait for one that is under way, or the process would end before it.
    saving: Mutex<()>,
}

impl Store {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, is_behind: AtomicBool::new(false), saving: Mutex::default() }
    }

    /// What is left of the file. One that can't be read is moved out of the next save's way.
    pub(super) fn load(&self) -> Option<Salvaged<String>> {
        let saved = self.path.exists().then(|| Fleet::salvage(&self.path))?;
        let set_aside = |error: &_| match fs::rename(&self.path, self.path.with_extension("unread"))
        {
            Ok(()) => warn!("{error}; it now ends in .unread, and the history is read instead"),
            Err(cause) => warn!("{error}; it can't be moved ({cause}), and the history is read"),
        };
        saved.inspect_err(set_aside).ok()
    }

    pub(super) fn fall_behind(&self) {
        self.is_behind.store(true, Ordering::Release);
    }

    /// Saves the forecasters if they have changed, and says whether they had.
    pub(super) fn save(&self, following: &Lock<Following>) -> Result<bool> {
        let _turn = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.is_behind.swap(false, Ordering::AcqRel) || following.is_poisoned() {
            return Ok(false);
        }
        following.read().fleet().save(&self.path).inspect_err(|_| self.fall_behind())?;
        Ok(true)
    }
}
