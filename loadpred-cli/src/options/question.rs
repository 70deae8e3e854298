use loadpred::{Policy, Risk, Settings, Span, Trace};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Question")]
pub(crate) struct Question {
    /// How far ahead the allocation must last: steps, or a duration such as 10m
    #[arg(long, default_value = "1", value_name = "SPAN")]
    lead: Span,
    /// The chance that the peak within the lead exceeds the bound: 0.01 or 1%
    #[arg(long, default_value = "1%", allow_negative_numbers = true)]
    risk: Risk,
}

impl Question {
    pub(crate) fn settings(&self, trace: &Trace) -> Settings {
        Settings::on(trace.grid()).lead(self.lead).risk(self.risk.get())
    }
}

#[derive(Debug, clap::Args)]
#[command(
    next_help_heading = "Policy (without one, the allocation is the bound)",
    allow_negative_numbers = true
)]
pub(crate) struct PolicyOptions {
    /// The load that one replica can serve; allocations are whole units of it
    #[arg(long, value_name = "LOAD")]
    unit: Option<f64>,
    /// The least to allocate, as an amount of load
    #[arg(long, value_name = "LOAD")]
    min: Option<f64>,
    /// The most to allocate, as an amount of load
    #[arg(long, value_name = "LOAD")]
    max: Option<f64>,
    /// How long the bound must stay lower before scaling down: steps, or a duration
    #[arg(long, value_name = "SPAN")]
    hold: Option<Span>,
}

impl PolicyOptions {
    pub(crate) fn policy(&self) -> Policy {
        Policy { unit: self.unit, min: self.min, max: self.max, hold: self.hold }
    }
}
