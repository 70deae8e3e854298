use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Error, Reading, Result, Risk, Span, grid::checked_step};

/// Which future load a prediction is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Horizon {
    /// The load this many steps ahead.
    At(usize),
    /// The highest load within this many steps.
    Within(usize),
}

impl Horizon {
    /// The steps until the outcome is known.
    pub fn lead(self) -> usize {
        let (Self::At(lead) | Self::Within(lead)) = self;
        lead
    }

    /// The number of steps that the outcome is the highest of. They end at the lead.
    pub fn width(self) -> usize {
        match self {
            Self::At(_) => 1,
            Self::Within(lead) => lead,
        }
    }
}

/// The question that a predictor answers: a step, a [`Horizon`] with its lead, and a risk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    step: Duration,
    horizon: Horizon,
    risk: Risk,
}

impl Target {
    /// Refuses a lead of zero or past [`Span::MAX_STEPS`], and a step that a [`Grid`](crate::Grid)
    /// can't have.
    pub fn new(step: Duration, horizon: Horizon, risk: Risk) -> Result<Self> {
        Span::Steps(horizon.lead()).window("lead", step)?;
        Ok(Self { step: checked_step(step)?, horizon, risk })
    }

    /// The usual question: the peak within `lead`, given in steps or as a duration.
    pub fn peak(step: Duration, lead: impl Into<Span>, risk: f64) -> Result<Self> {
        Self::new(step, Horizon::Within(lead.into().steps(step)), Risk::new(risk)?)
    }

    /// The same question at another risk.
    pub fn with_risk(self, risk: Risk) -> Self {
        Self { risk, ..self }
    }

    /// For a predictor that was fitted to this question: refuses one that differs in more than its
    /// risk.
    pub fn ensure_same_lead(self, other: Self) -> Result<()> {
        if self.with_risk(other.risk) == other {
            return Ok(());
        }
        let (lead, step) = (self.lead(), Span::Time(self.step));
        Err(Error::setting(
            "lead",
            format!(
                "the predictor was fitted for {lead} steps of {step}; give a lead of {lead}, or fit \
                 it again"
            ),
        ))
    }

    /// The time between readings.
    pub fn step(self) -> Duration {
        self.step
    }

    /// The future load in question.
    pub fn horizon(self) -> Horizon {
        self.horizon
    }

    /// The steps until the outcome is known.
    pub fn lead(self) -> usize {
        self.horizon.lead()
    }

    /// The chance that the outcome exceeds the bound.
    pub fn risk(self) -> Risk {
        self.risk
    }

    /// The reading's place on the local clock, in steps. Unlike its index, this jumps when the
    /// clocks change, so a daily job stays a whole number of days apart.
    pub fn local_index(self, reading: Reading<'_>) -> i64 {
        if self.step.subsec_nanos() != 0 {
            return reading.index;
        }
        // The quarter step keeps daily readings on their day when midnight moves by an hour.
        let step = self.step.as_secs() as i64;
        reading.local_seconds.saturating_add(step / 4).div_euclid(step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_of_zero_is_refused_by_name() {
        let refusal = Target::peak(Duration::from_secs(60), 0, 0.01).unwrap_err();
        assert_eq!(refusal.to_string(), "lead: it is zero; give at least one step");
    }
}
