use std::{
    fmt,
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use loadpred_core::{Error, Result};
use loadpred_nn::Device;
use rayon::prelude::*;

/// The steps whose results may wait to be taken, for each thread.
const STEPS_IN_FLIGHT: usize = 500_000;

/// How far a part of a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as `replaying`.
    pub task: &'static str,
    /// How many of its parts are done.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// Is told of a long run's progress, from any of its threads. Pass `()` if you need no reports.
pub trait Observer: Sync {
    /// Hears that a task has begun, or that a part of it is done.
    fn progress(&self, progress: Progress) {
        let _ = progress;
    }

    /// Whether to end the run with [`Error::Stopped`]. It is asked very often.
    fn should_stop(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// Where a run's work is done. By default that is the caller's thread. Results don't depend on
/// the threads.
#[derive(Clone, Copy)]
#[must_use]
pub struct Workers<'a> {
    is_parallel: bool,
    observer: &'a dyn Observer,
    pub(super) device: Device,
}

impl Default for Workers<'_> {
    fn default() -> Self {
        Self { is_parallel: false, observer: &(), device: Device::Cpu }
    }
}

impl<'a> Workers<'a> {
    /// The threads of the Rayon pool that the run is called in, or else of the global one.
    pub fn parallel() -> Self {
        Self { is_parallel: true, ..Self::default() }
    }

    /// The same workers, which report to `observer`.
    pub fn observed_by(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// The same workers, which train networks on `device`.
    pub fn training_on(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Does `work` on each item, and hands the results to `take` in the items' order.
    ///
    /// An item has about `steps` steps, which decides how many results may wait at a time.
    pub fn each<I: Send, T: Send, E: From<Error>>(
        &self,
        task: &'static str,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        steps: usize,
        work: impl Fn(I) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut items, done) = (items.into_iter(), AtomicUsize::new(0));
        let total = items.len();
        let work = |item| {
            self.check()?;
            let result = work(item);
            self.report(task, done.fetch_add(1, Ordering::Relaxed) + 1, total);
            self.check().map(|()| result)
        };
        self.report(task, 0, total);
        if !self.is_parallel {
            return items.try_for_each(|item| take(work(item)?));
        }
        let per_thread = (STEPS_IN_FLIGHT / steps.max(1)).clamp(4, 1024);
        while items.len() > 0 {
            let batch: Vec<I> =
                items.by_ref().take(per_thread * rayon::current_num_threads()).collect();
            let results: Result<Vec<T>> = batch.into_par_iter().with_max_len(1).map(work).collect();
            results?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// [`Error::Stopped`] if the observer wants the run to end.
    pub fn check(&self) -> Result<()> {
        if self.observer.should_stop() { Err(Error::Stopped) } else { Ok(()) }
    }

    /// An observer for a network's training.
    pub(super) fn following(
        self,
        task: &'static str,
    ) -> impl FnMut(loadpred_nn::Progress) -> ControlFlow<()> {
        move |progress| {
            self.report(task, progress.epoch, progress.epochs);
            if self.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    }

    fn report(&self, task: &'static str, done: usize, total: usize) {
        self.observer.progress(Progress { task, done, total });
    }
}

impl fmt::Debug for Workers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers")
            .field("is_parallel", &self.is_parallel)
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}

/// The steps of a trace's series, on average.
pub(super) fn mean_length(trace: &loadpred_core::Trace) -> usize {
    trace.series().iter().map(|series| series.loads().len()).sum::<usize>() / trace.series().len()
}
