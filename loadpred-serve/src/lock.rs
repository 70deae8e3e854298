use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A lock that stays open after a panic, so that one load's failure can't spread to the others.
/// That load's decisions go stale, which is safe.
#[derive(Debug, Default)]
pub(crate) struct Lock<T>(RwLock<T>);

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub(crate) fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// A copy, with which the lock is released at once.
    pub(crate) fn get(&self) -> T
    where
        T: Clone,
    {
        self.read().clone()
    }

    /// Releases the lock before it drops the old value, which may be large.
    pub(crate) fn set(&self, value: T) {
        let _old = std::mem::replace(&mut *self.write(), value);
    }

    /// Whether a thread panicked while it was changing the value.
    pub(crate) fn is_poisoned(&self) -> bool {
        self.0.is_poisoned()
    }
}
