use loadpred_cloudmodel::MAX_METRICS;
use loadpred_core::{Error, Result, Trace};

use crate::{
    AnyStrategy,
    strategies::{Method, StrategyName},
};

/// Which other series of a trace each one may draw on, as its readings' `others`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Joining {
    /// None.
    #[default]
    Apart,
    /// All of them: they are metrics of one machine, which `cloud-markov` models together.
    Joint,
    /// The one of this name, such as the requests behind a CPU load.
    With(String),
}

impl Joining {
    /// Joins the series of a trace that these strategies are about to run on.
    pub fn apply(&self, trace: Trace, strategies: &[AnyStrategy]) -> Result<Trace> {
        let all = trace.series();
        let may_be_joint = |strategy: &AnyStrategy| {
            let is_markov = |name: StrategyName| name.method() == Some(Method::CloudMarkov);
            strategy.builtin_name().is_none_or(is_markov)
        };
        match self {
            Self::Apart => Ok(trace),
            Self::Joint if !strategies.iter().any(may_be_joint) => {
                Err(Error::setting("joint", "it needs the strategy cloud-markov"))
            }
            Self::Joint if all.len() > MAX_METRICS => Err(Error::setting(
                "joint",
                format!(
                    "there are {} series, and the limit is {MAX_METRICS}; pick some",
                    all.len()
                ),
            )),
            Self::Joint => trace.joint(),
            Self::With(name) => {
                let second = all.iter().find(|series| series.name() == name);
                let second = second.ok_or_else(|| {
                    Error::setting("with", format!("no series is named {name:?}"))
                })?;
                trace.map(|series| series.joined(&[second]))
            }
        }
    }
}
