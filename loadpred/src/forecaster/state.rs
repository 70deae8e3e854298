use loadpred_core::{
    Advice, Planner, Target,
    saved::{is_format_1, tagged},
};
use loadpred_events::Scheduled;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Clock, Decision, Forecaster, OpenStep, SameStep, Tally};
use crate::saved::Forecaster1;

/// All of a forecaster but its predictor. It is saved by these names, so a new field needs a
/// default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    #[serde(with = "tagged::rows")]
    pub(crate) target: Target,
    pub(crate) same_step: SameStep,
    pub(crate) clock: Clock,
    /// The last index that the predictor has been shown.
    pub(crate) observed: Option<i64>,
    pub(crate) open: Option<OpenStep>,
    pub(crate) tally: Tally,
    pub(crate) planner: Planner,
    pub(crate) decision: Option<Decision>,
    /// What the predictor said of the open step, while nothing has changed since. Looking ahead
    /// takes as long as a reading, so it is not asked again when the step closes.
    #[serde(skip)]
    pub(crate) advice: Option<Advice>,
}

impl State {
    /// The open step, if the predictor has yet to be shown it.
    pub(super) fn unobserved(&self) -> Option<&OpenStep> {
        self.open.as_ref().filter(|step| self.observed != Some(step.index))
    }
}

impl<'de, P: Deserialize<'de>> Deserialize<'de> for Forecaster<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved<P> {
            predictor: Scheduled<P>,
            #[serde(with = "tagged")]
            state: State,
        }

        if is_format_1() {
            return Forecaster1::deserialize(deserializer).map(Self::from);
        }
        Saved::deserialize(deserializer).map(|Saved { predictor, state }| Self { predictor, state })
    }
}
