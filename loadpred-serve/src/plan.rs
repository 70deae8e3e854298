//! The file of settings and the options, checked and put together for each load.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use loadpred::{
    AnyStrategy, Builtin, Calendar, Config, Error, Grid, Model, Persist, Result, Span,
    StrategyName, TimeZone, Timestamp,
    io::{Prometheus, ReadOptions},
    run::{Following, Load, Services, SettingsFile, Setup, Terms},
    strategies::with_toml,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tracing::warn;

use crate::{
    Options,
    source::{Query, Replay, Source},
};

/// Each load has a thread, and a request of its own at every step.
const MAX_LOADS: usize = 100;
const SHORTEST_STEP: Duration = Duration::from_millis(100);
const LONGEST_DEFAULT_DELAY: Duration = Duration::from_secs(10);

/// How one load is followed.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) name: String,
    /// Stands for all that its forecasters learn from. They can't carry on under another.
    pub(crate) lineage: u32,
    pub(crate) source: Arc<dyn Source>,
    /// Stands for the server and the query.
    pub(crate) asks: u32,
    pub(crate) grid: Grid,
    pub(crate) since: Duration,
    pub(crate) delay: Duration,
    pub(crate) strategy: AnyStrategy,
    pub(crate) services: Services,
}

/// What the loads of one file have in common.
struct Shared<'a> {
    options: &'a Options,
    file: &'a SettingsFile,
    zone: TimeZone,
    calendar: Calendar,
    strategy: AnyStrategy,
    setup: Setup,
}

impl Plan {
    /// A plan for each of the file's loads.
    pub(crate) fn all(file: &SettingsFile, options: &Options) -> Result<Vec<Self>> {
        let place = options.config.display().to_string();
        if !(1..=MAX_LOADS).contains(&file.loads.len()) {
            return Err(Error::input(place, format!("give from 1 to {MAX_LOADS} of [[load]]")));
        }
        let zone = file.zone()?.unwrap_or(TimeZone::UTC);
        let reader = ReadOptions { zone: zone.clone(), ..ReadOptions::default() };
        let events = file.events.as_ref().map(|path| reader.read_events(path)).transpose()?;
        let (strategy, setup) = strategy(file, options, &zone)?;
        let shared =
            Shared { options, file, zone, calendar: events.unwrap_or_default(), strategy, setup };
        let plan = |load: &Load| {
            let blame = |error| Error::input(format!("{place}, load {:?}", load.name), error);
            Self::new(load, &shared).map_err(blame)
        };
        file.loads.iter().map(plan).collect()
    }

    fn new(load: &Load, shared: &Shared<'_>) -> Result<Self> {
        let Shared { options, file, zone, calendar, strategy, setup } = shared;
        let (source, step, since): (Arc<dyn Source>, _, _) = match &options.replay {
            Some(path) => {
                let reader =
                    ReadOptions { zone: zone.clone(), step: load.step, ..Default::default() };
                let trace = reader.read(&[path])?;
                let (step, steps) = (trace.grid().step(), trace.indices().count() as u32);
                (Arc::new(Replay(trace)), step, load.since.unwrap_or(step * steps))
            }
            None => {
                let query = query(file, load)?;
                let Prometheus { step, since, .. } = query.request;
                (Arc::new(query), step, since)
            }
        };
        if step < SHORTEST_STEP {
            let problem = format!("give at least {}", Span::Time(SHORTEST_STEP));
            return Err(Error::setting("step", problem));
        }
        Span::Time(since.max(step)).window("since", step)?;
        let mut services = file.services(Some(&load.name), Terms::default())?;
        services.calendar = calendar.clone();
        if services.any(|terms| terms.capped == Some(true)) {
            warn!("load {:?} is `capped`, which only a reactive trigger can notice", load.name);
        }
        let query = load.query.as_deref().unwrap_or_default();
        let url = file.prometheus.as_ref().map_or("", |server| &server.url);
        let plan = Self {
            name: load.name.clone(),
            lineage: crc32fast::hash(format!("{query}\n{}\n{setup}", step.as_millis()).as_bytes()),
            source,
            asks: crc32fast::hash(format!("{url}\n{query}").as_bytes()),
            grid: Grid::new(Timestamp::UNIX_EPOCH, step, zone.clone())?,
            since,
            delay: options.delay.unwrap_or((step / 4).min(LONGEST_DEFAULT_DELAY)),
            strategy: strategy.clone(),
            services,
        };
        plan.following().map(|_| plan)
    }

    pub(crate) fn following(&self) -> Result<Following> {
        Following::new(self.strategy.clone(), self.services.clone(), self.grid.clone())
    }

    /// The newest step whose samples have had time to arrive.
    pub(crate) fn newest_step(&self, now: Timestamp) -> i64 {
        let settled = now.as_millisecond().saturating_sub_unsigned(self.delay.as_millis() as u64);
        settled.div_euclid(self.grid.step().as_millis() as i64)
    }

    /// The time from which a step may be read.
    pub(crate) fn due(&self, step: i64) -> Timestamp {
        self.grid.time(step).checked_add(self.delay).unwrap_or(Timestamp::MAX)
    }

    /// Each lineage has its own file, so taking back a change of the query loses nothing.
    pub(crate) fn state_file(&self, options: &Options) -> Option<PathBuf> {
        let name =
            utf8_percent_encode(&self.name, const { &NON_ALPHANUMERIC.remove(b'-').remove(b'_') });
        Some(options.state.as_ref()?.join(format!("{:08x}-{name}.loadpred", self.lineage)))
    }
}

fn query(file: &SettingsFile, load: &Load) -> Result<Query> {
    let missing = |name, advice| move || Error::setting(name, advice);
    let server =
        file.prometheus.as_ref().ok_or_else(missing("url", "give it under [prometheus]"))?;
    let text = load.query.as_ref().ok_or_else(missing("query", "give one for each load"))?;
    let mut request = Prometheus::new(&server.url, text);
    request.step = load.step.unwrap_or(request.step);
    request.since = load.since.unwrap_or(request.since);
    // The follower has its own pauses between attempts.
    request.retries = 0;
    let query = Query { request, token_file: server.token_file.clone() };
    query.authorised()?.check().map(|()| query)
}

fn strategy(
    file: &SettingsFile,
    options: &Options,
    zone: &TimeZone,
) -> Result<(AnyStrategy, Setup)> {
    if let Some(path) = &options.model {
        let bytes = fs::read(path).map_err(|cause| Error::io(path.display(), cause))?;
        let model = Model::load(path)?.into();
        let setup = Setup::new(&model, zone).of_model(&bytes);
        return Ok((model, setup));
    }
    let place = options.config.display().to_string();
    let config = with_toml(&Config::default(), &file.strategies, &place)?;
    let strategy = Builtin::new(options.strategy, config).into();
    let mut setup = Setup::new(&strategy, zone);
    // `auto` has no settings there, so it need not start again when they change.
    if options.strategy != StrategyName::default() {
        setup.config.clone_from(&file.strategies);
    }
    Ok((strategy, setup))
}
