use loadpred::run::Joining;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Related series")]
pub(crate) struct JoiningOptions {
    /// The series are metrics of one machine, which cloud-markov models together
    #[arg(long, conflicts_with = "with")]
    joint: bool,
    /// A series that each of the others may draw on, such as the requests behind a CPU load
    #[arg(long, value_name = "SERIES")]
    with: Option<String>,
}

impl JoiningOptions {
    pub(crate) fn joining(&self) -> Joining {
        let with = self.with.clone().map(Joining::With).unwrap_or_default();
        if self.joint { Joining::Joint } else { with }
    }
}
