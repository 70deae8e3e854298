//! Keeps one load's forecasters up with its source.

mod health;
mod pager;
mod store;
#[cfg(test)]
mod tests;

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant, SystemTime},
};

pub(crate) use health::Health;
use loadpred::{
    Result, Span, Timestamp,
    io::Readings,
    run::{Failure, Following, Warning, Workers},
    saved::Salvaged,
};
use pager::Pager;
use store::Store;
use tracing::{error, info, warn};

use crate::{Options, board::Board, lock::Lock, plan::Plan};

/// The pause after a failure doubles from the first to the longest, or to a step if that is less.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct Follower {
    pub(crate) name: String,
    pub(crate) plan: Lock<Arc<Plan>>,
    pub(crate) following: Lock<Following>,
    pub(crate) board: Lock<Arc<Board>>,
    pub(crate) health: Lock<Health>,
    store: Option<Store>,
    forget_after: Duration,
    workers: fn() -> Workers<'static>,
}

impl Follower {
    pub(crate) fn new(plan: Plan, options: &Options, now: Timestamp) -> Result<Self> {
        let mut following = plan.following()?;
        following.max_series = options.max_series;
        following.counts_from = plan.grid.time(plan.newest_step(now));
        Ok(Self {
            name: plan.name.clone(),
            store: plan.state_file(options).map(Store::new),
            plan: Lock::new(Arc::new(plan)),
            following: Lock::new(following),
            board: Lock::default(),
            health: Lock::default(),
            forget_after: options.forget_after,
            workers: Workers::parallel,
        })
    }

    /// Follows its load until the other end of `stop` is dropped.
    pub(crate) fn run(&self, save_every: Duration, stop: &Receiver<()>) {
        let (mut pager, mut saved) = (self.restore(), Instant::now());
        loop {
            let had_caught_up = self.health.read().has_caught_up;
            let next = self.poll(&mut pager, Timestamp::now());
            let has_just_caught_up = !had_caught_up && self.health.read().has_caught_up;
            if has_just_caught_up {
                info!("it has caught up, with {} series", self.board.get().rows().len());
                self.following.read().warnings().iter().for_each(|it| warn!("{it}"));
            }
            if has_just_caught_up || saved.elapsed() >= save_every {
                // The next save tries again.
                let _ = self.save();
                saved = Instant::now();
            }
            let pause = next.duration_since(Timestamp::now()).try_into().unwrap_or_default();
            // The clock may be set while this waits.
            if stop.recv_timeout(LONGEST_PAUSE.min(pause)) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    /// Takes up any saved forecasters, and says where to read on.
    fn restore(&self) -> Pager {
        let Some(Salvaged { fleet, lost, .. }) = self.store.as_ref().and_then(Store::load) else {
            return Pager::starting_at(i64::MIN);
        };
        let mut following = self.following.write();
        let dropped = following.resume(fleet).len() + lost.len();
        info!("it has restored {} series", following.fleet().iter().len());
        if dropped > 0 {
            // The other series skip the readings that they have seen.
            warn!("{dropped} saved series are damaged or unfit, so the history is read for them");
            return Pager::starting_at(i64::MIN);
        }
        let grid = &self.plan.get().grid;
        self.publish(&following);
        Pager::starting_at(following.newest().map_or(i64::MIN, |time| grid.index(time) + 1))
    }

    /// Makes one request if a step is due, and says when to call again.
    fn poll(&self, pager: &mut Pager, now: Timestamp) -> Timestamp {
        let plan = self.plan.get();
        let (newest, step) = (plan.newest_step(now), plan.grid.step());
        let oldest = (newest - Span::Time(plan.since).steps(step) as i64).max(0);
        // A restart within a step reads it again, and so learns whether the source is up.
        let latest = newest + i64::from(self.health.read().queries > 0);
        pager.next = pager.next.min(latest).max(oldest);
        if pager.next > newest {
            return plan.due(pager.next);
        }
        // The clock may have been ahead at the start, and the present is never history.
        let present = plan.grid.time(newest);
        if self.following.read().counts_from > present {
            self.following.write().counts_from = present;
        }
        let page = pager.turn(&plan, newest);
        match page.and_then(|page| self.take(&page, plan.grid.time(pager.next - 1))) {
            Ok(()) => {
                self.succeeded(pager.next > newest);
                plan.due(pager.next)
            }
            Err(error) => now + self.failed(error.to_string()).min(step),
        }
    }

    /// Takes a page of readings, after which all until `read_until` have been read.
    fn take(&self, page: &Readings, read_until: Timestamp) -> Result<()> {
        // Silence from every series is more likely a fault or a wrong clock than their end.
        if page.is_empty() {
            return Ok(());
        }
        let mut following = self.following.write();
        let failures = following.take(page, (self.workers)())?;
        following.drop_idle(read_until, self.forget_after);
        self.publish(&following);
        drop(following);
        self.store.iter().for_each(Store::fall_behind);
        let before = std::mem::replace(&mut self.health.write().refused_series, failures.len());
        if failures.len() != before {
            report(failures);
        }
        Ok(())
    }

    fn succeeded(&self, is_up: bool) {
        let had_problem = self.health.read().problem.is_some();
        self.health.write().succeeded(is_up);
        if had_problem && is_up {
            info!("its query works again");
        }
    }

    /// Notes a failure, and says how long to pause.
    fn failed(&self, problem: String) -> Duration {
        let Health { problem: before, failures_in_a_row, .. } = self.health.get();
        if before.as_ref() != Some(&problem) {
            warn!("{problem}");
        }
        self.health.write().failed(problem);
        FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures_in_a_row)).min(LONGEST_PAUSE)
    }

    /// Takes up a plan of the same lineage.
    pub(crate) fn change(&self, plan: Plan) {
        let mut following = self.following.write();
        report(following.change(plan.services.clone()));
        following.warnings().iter().for_each(|it| warn!("{it}"));
        self.plan.set(Arc::new(plan));
        self.publish(&following);
    }

    fn publish(&self, following: &Following) {
        self.board.set(Arc::new(Board::new(following, self.plan.get().delay)));
    }

    pub(crate) fn save(&self) -> Result<()> {
        let saved = self.store.as_ref().map_or(Ok(false), |store| store.save(&self.following));
        match &saved {
            Ok(false) => {}
            Ok(true) => self.health.write().saved_at = Some(SystemTime::now()),
            Err(error) => {
                error!("it can't save: {error}");
                self.health.write().save_failures += 1;
            }
        }
        saved.map(drop)
    }
}

fn report(mut failures: Vec<Failure>) {
    let count = failures.len();
    if let Some(failure) = failures.pop() {
        warn!("{count} series are refused, such as {}", Warning::NotFitted(failure));
    }
}
