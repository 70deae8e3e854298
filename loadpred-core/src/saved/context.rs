use std::{any::Any, cell::RefCell, collections::HashMap, fmt::Display, mem, sync::Arc};

/// What the values of one file have in common while it is written or read.
#[derive(Debug, Default)]
pub struct Context {
    is_format_1: bool,
    pub(super) ids_by_address: HashMap<usize, usize>,
    pub(super) unwritten: Vec<SharedBytes>,
    pub(super) undecoded: HashMap<usize, Vec<u8>>,
    pub(super) values_by_id: HashMap<usize, Arc<dyn Any + Send + Sync>>,
    refusal: Option<String>,
}

/// A [`Shared`](super::Shared) value, which a file stores apart from the values that hold it.
#[derive(Debug)]
pub struct SharedBytes {
    /// The number by which its holders refer to it.
    pub id: usize,
    /// The value, in postcard.
    pub bytes: Vec<u8>,
}

// Serde passes no context to nested values, so it has to travel beside the call.
thread_local!(static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) });

impl Context {
    /// The context for reading a file of format 1.
    pub fn of_format_1() -> Self {
        Self { is_format_1: true, ..Self::default() }
    }

    /// Runs one serialisation or deserialisation in this context. The error is the cause that a
    /// nested value gave to [`refusal`], if one did.
    pub fn run<T, E>(&mut self, run: impl FnOnce() -> Result<T, E>) -> Result<T, Option<String>> {
        struct Lent<'a> {
            owner: &'a mut Context,
            outer: Option<Context>,
        }

        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                *self.owner = CURRENT.replace(self.outer.take()).unwrap_or_default();
            }
        }

        let lent = Lent { outer: CURRENT.replace(Some(mem::take(self))), owner: self };
        let result = run();
        drop(lent);
        let refusal = self.refusal.take();
        result.map_err(|_| refusal)
    }

    /// The shared values that were first met since the last call. Write them before their holders.
    pub fn take_unwritten(&mut self) -> Vec<SharedBytes> {
        mem::take(&mut self.unwritten)
    }

    /// Takes a shared value that was read, for the holders that follow it.
    pub fn supply(&mut self, shared: SharedBytes) {
        self.undecoded.insert(shared.id, shared.bytes);
    }
}

pub(super) fn with_current<T>(use_it: impl FnOnce(&mut Context) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|current| current.as_mut().map(use_it))
}

/// Whether the value that is being read was saved in format 1, where nothing is tagged.
pub fn is_format_1() -> bool {
    with_current(|context| context.is_format_1).unwrap_or(false)
}

/// Passes on the cause of a serde error and remembers it, since postcard drops such messages.
pub fn refusal(cause: impl Display) -> String {
    with_current(|context| context.refusal.get_or_insert_with(|| cause.to_string()).clone())
        .unwrap_or_else(|| cause.to_string())
}
