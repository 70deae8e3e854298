use anyhow::Context;
use loadpred::{Builtin, Method, Trace, cloudmodel::MAX_METRICS};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Related series")]
pub(crate) struct Joining {
    /// The series are metrics of one machine, which cloud-markov models together
    #[arg(long, conflicts_with = "with")]
    joint: bool,
    /// A series that each of the others may draw on, such as the requests behind a CPU load
    #[arg(long, value_name = "SERIES")]
    with: Option<String>,
}

impl Joining {
    /// Lets series see each other, if an option says so.
    pub(crate) fn join(&self, trace: Trace, strategies: &[Builtin]) -> anyhow::Result<Trace> {
        let all = trace.series();
        if self.joint {
            let is_joint = |strategy: &Builtin| strategy.name.method() == Some(Method::CloudMarkov);
            anyhow::ensure!(
                strategies.iter().any(is_joint),
                "--joint needs --strategy cloud-markov"
            );
            anyhow::ensure!(
                all.len() <= MAX_METRICS,
                "--joint: there are {} series, and the limit is {MAX_METRICS}; pick some with \
                 --value-column",
                all.len()
            );
            return Ok(trace.joint()?);
        }
        let Some(name) = &self.with else { return Ok(trace) };
        let second = all.iter().find(|series| series.name() == name);
        let second = second.with_context(|| {
            format!("--with: no series is named {name:?}; `loadpred inspect` lists them")
        })?;
        Ok(trace.map(|series| series.joined(&[second]))?)
    }
}
