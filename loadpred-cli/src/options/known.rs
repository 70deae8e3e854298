use std::path::PathBuf;

use loadpred::{
    run::{Services, SettingsFile, Terms},
    strategies::Resource,
};

use super::Source;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Settings")]
pub(crate) struct Known {
    /// Which of the --config's loads to use, if it has several
    #[arg(long, value_name = "NAME")]
    load: Option<String>,
    /// Launches, holidays and incidents, as CSV or iCalendar
    #[arg(long, value_name = "FILE")]
    pub(crate) events: Option<PathBuf>,
}

impl Known {
    /// The series' terms and events. What the options leave open, here and in the source, comes from
    /// the file.
    pub(crate) fn services(
        &self,
        given: Terms,
        file: &SettingsFile,
        source: &mut Source,
    ) -> anyhow::Result<Services> {
        source.complete(file, &file.load(self.load.as_deref())?)?;
        let mut services = file.services(self.load.as_deref(), given)?;
        services.common.resource =
            services.common.resource.or_else(|| Resource::named_in(&source.title()));
        if let Some(path) = self.events.as_ref().or(file.events.as_ref()) {
            services.calendar = source.read_events(path, source.timezone.clone())?;
        }
        Ok(services)
    }
}
