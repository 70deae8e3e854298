use std::fmt;

use loadpred_core::{Error, Result, Risk, Selector, Series, Timestamp};
use loadpred_nn::Device;
use serde::{Deserialize, Serialize};

/// A series that one strategy could not be fitted to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The series' name.
    pub series: String,
    /// The strategy's name.
    pub strategy: String,
    /// Why.
    pub cause: String,
}

impl Failure {
    /// Passes on an error that would fail every series, such as a bad setting, to end the run.
    pub(super) fn of(series: &Series, strategy: &str, error: Error) -> Result<Self> {
        if !error.is_of_one_series() {
            return Err(error);
        }
        Ok(Self {
            series: series.name().into(),
            strategy: strategy.into(),
            cause: error.to_string(),
        })
    }

    /// Failures are warnings, unless every one of the `attempts` failed.
    pub fn into_warnings(failures: Vec<Self>, attempts: usize) -> Result<Vec<Warning>> {
        match failures.first() {
            Some(Self { series, strategy, cause }) if failures.len() >= attempts => {
                Err(Error::input(format!("series {series:?}, {strategy}"), cause))
            }
            _ => Ok(failures.into_iter().map(Warning::NotFitted).collect()),
        }
    }
}

/// Why a run's results may mislead or be incomplete. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// A series has no result from one strategy.
    NotFitted(Failure),
    /// This series' saved record was damaged, so it starts afresh.
    Lost(String),
    /// No network is trained, so this device does nothing.
    IdleDevice(Device),
    /// This risk is above one half, and was probably meant the other way round.
    RiskAboveHalf(Risk),
    /// A model learned from readings up to this time, which is after the first that is scored.
    ModelSawTheTest(Timestamp),
    /// Gaps leave under half of the steps with a whole lead of readings.
    FewWholeLeads {
        /// The steps that were scored.
        scored: usize,
        /// The steps after the history.
        replayed: usize,
    },
    /// So few violations are expected that their rate is mostly chance.
    TooFewSteps {
        /// The steps that were scored.
        scored: usize,
        /// The stated risk.
        risk: Risk,
    },
    /// These terms pick no series.
    UnusedTerms(Selector),
    /// The event of this name is for series that there are none of.
    UnusedEvent(String, Selector),
    /// This series' lead ends before a new replica serves.
    LeadWithinStartUp(String),
    /// This series' start-up is under half a step, and counts as a whole one.
    StartUpWithinStep(String),
    /// This series' `min` is under one unit, and was probably meant as a count of replicas.
    MinBelowUnit(String),
    /// There is no ranking.
    NothingToScore,
}

impl Warning {
    pub(super) fn about_risk(risk: Risk) -> Option<Self> {
        (risk.get() > 0.5).then_some(Self::RiskAboveHalf(risk))
    }

    /// Whether it bears on a ranking's figures, and so belongs beside them.
    pub fn is_about_the_figures(&self) -> bool {
        matches!(
            self,
            Self::ModelSawTheTest(_) | Self::FewWholeLeads { .. } | Self::TooFewSteps { .. }
        )
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFitted(Failure { series, strategy, cause }) => {
                write!(f, "series {series:?}, {strategy}: {cause}")
            }
            Self::Lost(series) => {
                write!(f, "series {series:?}: its saved record was damaged, so it starts afresh")
            }
            Self::IdleDevice(device) => {
                write!(f, "the device {device} is not used, since no network is trained")
            }
            Self::RiskAboveHalf(risk) => write!(
                f,
                "at a risk of {risk}, the load mostly exceeds the bound; did you mean {}?",
                Risk::new(1.0 - risk.get()).unwrap_or_default()
            ),
            Self::ModelSawTheTest(until) => write!(
                f,
                "the model learned from readings up to {until}, so it may have seen the steps that \
                 are scored; train it with the same history"
            ),
            Self::FewWholeLeads { scored, replayed } => write!(
                f,
                "only {scored} of {replayed} steps have a whole lead of readings to score; if there \
                 are gaps, close them with a longer step that takes the highest of its readings"
            ),
            Self::TooFewSteps { scored, risk } => {
                write!(f, "{scored} steps are too few to show whether a risk of {risk} holds")
            }
            Self::UnusedTerms(selector) => write!(f, "the settings for {selector} match no series"),
            Self::UnusedEvent(name, selector) => {
                write!(f, "the event {name:?} is for {selector}, which matches no series")
            }
            Self::LeadWithinStartUp(series) => write!(
                f,
                "series {series:?}: its lead is no longer than its start-up, so new replicas come too \
                 late; leave the lead out"
            ),
            Self::StartUpWithinStep(series) => write!(
                f,
                "series {series:?}: its start-up is under half a step and counts as a whole step, \
                 which makes any autoscaler look slower than it is; use a shorter step"
            ),
            Self::MinBelowUnit(series) => write!(
                f,
                "series {series:?}: its min is less than one unit, so it keeps one replica; min is \
                 an amount of load, so multiply a count of replicas by the unit"
            ),
            Self::NothingToScore => f.write_str(
                "no step can be scored, since none after the history has a forecast and a whole \
                 lead of readings; use a longer trace, a shorter lead or a smaller history, or \
                 close gaps with a longer step",
            ),
        }
    }
}
