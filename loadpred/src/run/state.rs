use std::{
    fmt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use loadpred_core::{Error, Result, Span, TimeZone, Trace};
use loadpred_io::is_sparse;

use super::{Failure, Forecasting, Outlook, Warning, forecasting::present};
use crate::{
    AnyStrategy, Fleet, Model,
    saved::{Replacement, Salvaged, read_labelled, write_labelled},
};

const KIND: &str = "forecast --state";
/// Pods come and go under new names, and the file must not grow for ever.
const FORGETS_AFTER: Duration = Duration::from_hours(60 * 24);

/// What a state's forecasters were built with, and so may not change between runs.
///
/// It holds the settings as the user gave them, which stay the same from release to release.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    strategy: String,
    zone: String,
    /// The checksum of the model's file.
    model: u32,
    /// Whether the settings start from the published ones.
    pub is_published: bool,
    /// The seed.
    pub seed: u64,
    /// The text of any other settings.
    pub config: String,
}

impl Setup {
    /// A strategy with its default settings, on the clock of this zone.
    pub fn new(strategy: &AnyStrategy, zone: &TimeZone) -> Self {
        Self {
            strategy: strategy.as_model().map_or(strategy.name(), Model::name).into(),
            zone: zone.iana_name().unwrap_or("UTC").into(),
            model: 0,
            is_published: false,
            seed: 0,
            config: String::new(),
        }
    }

    /// Says which model the strategy is, by the bytes that it was saved as.
    pub fn of_model(self, saved: &[u8]) -> Self {
        // A saved file of any format ends with its checksum.
        Self { model: saved.last_chunk().copied().map_or(0, u32::from_le_bytes), ..self }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { strategy, zone, model, is_published, seed, config } = self;
        write!(f, "{strategy}\nmodel: {model}\nzone: {zone}\n")?;
        write!(f, "published: {is_published}\nseed: {seed}\n{config}")
    }
}

/// What to do about a saved series whose record is damaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnDamage {
    /// Refuse the file, and name the series.
    #[default]
    Refuse,
    /// Start that series afresh, with a [`Warning::Lost`].
    Skip,
}

/// A fleet that is kept in a file between runs, such as those of a cron job.
///
/// It holds the file's lock until it is dropped, so runs that overlap take turns.
#[derive(Debug)]
pub struct StateFile {
    path: PathBuf,
    setup: String,
    saved: Option<Salvaged<String>>,
    replacement: Replacement,
}

impl StateFile {
    /// Waits for any other run, and loads the file if it exists. One of another setup is refused.
    pub fn open(path: impl AsRef<Path>, setup: &Setup, on_damage: OnDamage) -> Result<Self> {
        let (path, setup) = (path.as_ref(), setup.to_string());
        let replacement = Replacement::begin(path)?;
        let exists = path.try_exists().map_err(|cause| Error::io(path.display(), cause))?;
        let read: Option<(String, Salvaged<String>)> =
            exists.then(|| read_labelled(path, KIND.into())).transpose()?;
        let problem = match &read {
            Some((first, _)) if *first != setup => format!(
                "it holds {} with the settings, model and time zone of its first run; name another \
                 `state` to change them",
                first.lines().next().unwrap_or_default()
            ),
            Some((_, Salvaged { lost, .. }))
                if on_damage == OnDamage::Refuse && !lost.is_empty() =>
            {
                format!(
                    "it is damaged, and {} of its series can't be read, such as {:?}; restore it \
                     from a backup, or use `skip_damaged` to start those afresh",
                    lost.len(),
                    &lost[..lost.len().min(3)]
                )
            }
            _ => {
                let saved = read.map(|(_, saved)| saved);
                return Ok(Self { path: path.into(), setup, saved, replacement });
            }
        };
        Err(Error::input(path.display(), problem))
    }

    /// The step of its series, which a file of the newest readings may be too short to show. It is
    /// `None` on the first run.
    pub fn step(&self) -> Option<Duration> {
        self.saved.as_ref().map(|saved| saved.fleet.template().step())
    }

    /// [Catches up](Forecasting::catch_up) with a trace and saves the result. A series that has
    /// been absent for 60 days is dropped. On an error the file stays as it was.
    pub fn carry_on<'t, E: From<Error>>(
        self,
        run: &Forecasting<'_>,
        trace: &'t Trace,
        take: impl FnMut(Outlook<'t>) -> Result<(), E>,
    ) -> Result<Vec<Warning>, E> {
        if let Some(step) = self.step()
            && (trace.grid().step() != step || trace.series().iter().all(is_sparse))
        {
            let apart = Span::Time(step);
            let problem =
                format!("it is for readings {apart} apart, and these are not; name another file");
            return Err(Error::input(self.path.display(), problem).into());
        }
        let (mut fleet, lost) = match self.saved {
            Some(Salvaged { fleet, lost }) => (fleet, lost),
            None => (Fleet::for_inserting(&run.settings)?, Vec::new()),
        };
        let failures = run.catch_up(&mut fleet, trace, take)?;
        let warnings = Failure::into_warnings(failures, trace.series().len())?;
        fleet.drop_idle(present(trace).min(SystemTime::now()), FORGETS_AFTER);
        let write = |out: &mut dyn std::io::Write| {
            write_labelled(out, &self.path, KIND.into(), &self.setup, &fleet)
        };
        self.replacement.finish(write)?;
        Ok(lost.into_iter().map(Warning::Lost).chain(warnings).collect())
    }
}
