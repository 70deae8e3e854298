//! Keeps the service in step with its files. A change is taken up whole or not at all.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::Ordering,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant, SystemTime},
};

use loadpred::{Error, Result, Timestamp, run::SettingsFile};
use tracing::{error, info, info_span};

use crate::{Options, Tls, follower::Follower, plan::Plan, service::Service};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A change may have been refused only because Prometheus was down.
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// When a file was changed, and its length.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

#[derive(Debug)]
pub(crate) struct Reloader {
    options: Options,
    service: Arc<Service>,
    running: Vec<Running>,
    /// The files that it last read, as they were just before that.
    read: Vec<(PathBuf, Stamp)>,
}

/// A follower whose thread ends when this is dropped.
#[derive(Clone, Debug)]
struct Running {
    follower: Arc<Follower>,
    _stop: Sender<()>,
}

impl Reloader {
    /// Reads the files, and starts to follow their loads.
    pub(crate) fn start(options: Options, service: Arc<Service>) -> Result<Self> {
        let mut reloader = Self { options, service, running: Vec::new(), read: Vec::new() };
        reloader.reload().map(|()| reloader)
    }

    /// Reloads when a file has changed, and at each of the `requests`, until those end.
    pub(crate) fn watch(mut self, requests: &Receiver<()>) {
        let (mut seen, mut refusal) = (Vec::new(), None::<(Instant, String)>);
        loop {
            let is_asked = match requests.recv_timeout(LOOK_EVERY) {
                Err(RecvTimeoutError::Disconnected) => return,
                request => request.is_ok(),
            };
            let present = self.read.iter().map(|(path, _)| (path.clone(), stamp(path))).collect();
            // Half of a file may be valid, so it must first have stood still.
            let is_still = std::mem::replace(&mut seen, present) == seen;
            let is_due = refusal.as_ref().is_some_and(|(at, _)| at.elapsed() >= RETRY_AFTER);
            if is_asked || is_still && (seen != self.read || is_due) {
                let problem = self.reload().err().map(|error| error.to_string());
                match &problem {
                    None => info!("the settings are reloaded"),
                    Some(problem) if is_due && refusal.is_some_and(|it| it.1 == *problem) => {}
                    Some(problem) => error!("the settings stay as they were: {problem}"),
                }
                self.service.has_bad_settings.store(problem.is_some(), Ordering::Relaxed);
                refusal = problem.map(|problem| (Instant::now(), problem));
            }
        }
    }

    fn reload(&mut self) -> Result<()> {
        let stamped = |path: &PathBuf| (path.clone(), stamp(path));
        let Options { config, model, tls, .. } = &self.options;
        let files = [config].into_iter().chain(model).chain(tls.iter().flat_map(Tls::files));
        self.read = files.map(stamped).collect();
        // Certificates expire, so bad settings must not hold new ones back.
        self.service.tls.set(tls.as_ref().map(Tls::read).transpose()?);
        let file = SettingsFile::open(config)?;
        self.read.extend(file.events.iter().map(stamped));

        let plans = Plan::all(&file, &self.options)?;
        for plan in &plans {
            let blame = |error| Error::input(format!("load {:?}", plan.name), error);
            self.check(plan).map_err(blame)?;
        }
        let running = plans.iter().map(|plan| match self.carrying_on(plan) {
            Some(running) => Ok(running.clone()),
            None => self.spawn(plan.clone()),
        });
        let running: Vec<_> = running.collect::<Result<_>>()?;
        for plan in plans {
            if let Some(Running { follower, .. }) = self.carrying_on(&plan) {
                info_span!("load", name = ?plan.name).in_scope(|| follower.change(plan));
            }
        }
        self.service.followers.set(running.iter().map(|it| it.follower.clone()).collect());
        self.running = running;
        Ok(())
    }

    fn named(&self, plan: &Plan) -> Option<&Running> {
        self.running.iter().find(|running| running.follower.name == plan.name)
    }

    fn carrying_on(&self, plan: &Plan) -> Option<&Running> {
        self.named(plan).filter(|running| running.follower.plan.get().lineage == plan.lineage)
    }

    /// Refuses what would break a load that works.
    fn check(&self, plan: &Plan) -> Result<()> {
        let Some(Running { follower, .. }) = self.named(plan) else { return Ok(()) };
        if follower.plan.get().asks != plan.asks && follower.health.read().has_caught_up {
            let newest = plan.newest_step(Timestamp::now());
            plan.source.read(&plan.grid, newest..=newest)?;
        }
        self.carrying_on(plan).map_or(Ok(()), |_| follower.following.read().check(&plan.services))
    }

    fn spawn(&self, plan: Plan) -> Result<Running> {
        let follower = Arc::new(Follower::new(plan, &self.options, Timestamp::now())?);
        let (stop, stopped) = mpsc::channel();
        let (own, save_every) = (follower.clone(), self.options.save_every);
        let run = move || {
            let _span = info_span!("load", name = ?own.name).entered();
            own.run(save_every, &stopped);
            // A failure is logged, and there is no later chance.
            let _ = own.save();
        };
        let thread = thread::Builder::new().name("follower".into()).stack_size(8 << 20).spawn(run);
        thread.map_err(|cause| Error::io("a new thread", cause))?;
        Ok(Running { follower, _stop: stop })
    }
}
