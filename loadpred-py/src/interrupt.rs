use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use loadpred::{
    Error, Result,
    run::{Observer, Workers},
};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::{raise, refuse, strategy::checked};

/// Ends a run when the user presses Ctrl-C, or a Python strategy raises an exception.
#[derive(Default)]
struct Stop {
    is_wanted: AtomicBool,
    raised: Mutex<Option<Error>>,
}

impl Observer for Stop {
    fn should_stop(&self) -> bool {
        if let Err(raised) = checked(Ok(())) {
            if let Ok(mut first) = self.raised.lock() {
                first.get_or_insert(raised);
            }
            self.is_wanted.store(true, Ordering::Relaxed);
        }
        self.is_wanted.load(Ordering::Relaxed)
    }
}

impl Stop {
    fn run<T>(&self, work: impl FnOnce(Workers<'_>) -> Result<T>) -> Result<T> {
        let result = checked(work(Workers::parallel().observed_by(self)));
        self.raised.lock().ok().and_then(|mut raised| raised.take()).map_or(result, Err)
    }
}

/// Runs `work` on a pool of its own, without the GIL. Only Python's main thread hears of signals,
/// so this thread stays free to ask for them.
pub(crate) fn interruptible<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(Workers<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .stack_size(8 << 20)
        .build()
        .map_err(refuse)?;
    let stop = &Stop::default();
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || sender.send(pool.install(|| stop.run(work))).is_ok());
            loop {
                match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(result) => return result.map_err(raise),
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Err(raise(Error::Stopped)),
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals())
                            .inspect_err(|_| stop.is_wanted.store(true, Ordering::Relaxed))?;
                    }
                }
            }
        })
    })
}
