//! Work on every thread, with a progress bar on a terminal.

use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use loadpred::{
    Series,
    run::{Observer, Progress, Workers},
};

pub(crate) fn progress(task: &str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.with_message(task.to_owned()).with_finish(ProgressFinish::AndClear)
}

struct Bar(ProgressBar);

static BAR: LazyLock<Bar> = LazyLock::new(|| Bar(progress("", 0)));

impl Observer for Bar {
    fn progress(&self, Progress { task, done, total, .. }: Progress) {
        if self.0.is_finished() {
            self.0.reset();
        }
        self.0.set_message(task);
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
        if done == total {
            self.0.finish_and_clear();
        }
    }
}

pub(crate) fn workers() -> Workers<'static> {
    Workers::parallel().observed_by(&*BAR)
}

/// Clears a bar that an error has cut short.
pub(crate) fn clear_progress() {
    BAR.0.finish_and_clear();
}

/// Runs `work` on each series in parallel, and hands the results to `take` in the series' order.
pub(crate) fn each_series<'a, T: Send>(
    task: &'static str,
    all: &'a [Series],
    work: impl Fn(&'a Series) -> T + Sync,
    mut take: impl FnMut(&'a Series, T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let steps = all.iter().map(|series| series.loads().len()).max().unwrap_or(0);
    let work = |series| (series, work(series));
    workers().each(task, all, steps, work, |(series, result)| take(series, result))
}
