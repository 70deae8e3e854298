//! What `forecast --state` keeps between runs.

use std::{path::Path, time::Duration};

use anyhow::ensure;
use loadpred::{Builtin, Fleet, Persist, Settings, Span, Trace, io::is_sparse};
use serde::{Deserialize, Serialize};

use crate::options::Source;

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    /// The strategy, its settings, its model and the time zone, as the user gave them.
    strategy: String,
    pub(crate) fleet: Fleet<String>,
}

impl Persist for State {
    fn kind() -> String {
        "forecast --state".into()
    }
}

impl State {
    /// Pods come and go under new names, and the file must not grow for ever.
    pub(crate) const FORGETS_AFTER: Duration = Duration::from_hours(60 * 24);

    pub(crate) fn new(strategy: String, settings: &Settings) -> loadpred::Result<Self> {
        // Each series is fitted to its own history, so the template serves only for its step.
        Ok(Self { strategy, fleet: Fleet::new(settings.build_with(&"last".parse::<Builtin>()?)?)? })
    }

    /// Reads the source at this state's step, which a file of the newest readings may be too short
    /// to show.
    pub(crate) fn read(&self, source: &mut Source) -> anyhow::Result<Trace> {
        let step = self.fleet.template().settings().target()?.step();
        source.step.get_or_insert(step);
        let trace = source.read()?;
        let fits = trace.grid().step() == step && !trace.series().iter().all(is_sparse);
        let apart = Span::Time(step);
        ensure!(
            fits,
            "--state is for readings {apart} apart, and these are not; name another file"
        );
        Ok(trace)
    }

    /// `None` on the first run. A state of another strategy is refused.
    pub(crate) fn open(path: &Path, strategy: &str) -> anyhow::Result<Option<Self>> {
        let Some(state) = path.exists().then(|| Self::load(path)).transpose()? else {
            return Ok(None);
        };
        let (name, holds) = (path.display(), state.strategy.lines().next().unwrap_or_default());
        ensure!(
            state.strategy == strategy,
            "{name} holds {holds} with the settings, model and time zone of its first run; name \
             another --state to change them"
        );
        Ok(Some(state))
    }
}
