use loadpred::{Risk, Span, io::parse_amount, run::Terms, strategies::Resource};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Question")]
pub(crate) struct Question {
    /// How far ahead the allocation must last: steps, or a duration such as 10m
    /// [default: one step more than any start-up]
    #[arg(long, value_name = "SPAN")]
    lead: Option<Span>,
    /// The chance that the peak within the lead exceeds the bound: 0.01 or 1% [default: 1%]
    #[arg(long, allow_negative_numbers = true)]
    risk: Option<Risk>,
}

impl Question {
    pub(crate) fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        (terms.lead, terms.risk) = (self.lead, self.risk);
        terms
    }
}

#[derive(Debug, clap::Args)]
#[command(
    next_help_heading = "Policy (without one, the allocation is the bound)",
    allow_negative_numbers = true
)]
pub(crate) struct PolicyOptions {
    /// The load that one replica can serve, such as 500, 250m or 64Mi; allocations are whole units
    #[arg(long, value_name = "LOAD", value_parser = parse_amount)]
    unit: Option<f64>,
    /// The least to allocate, as an amount of load
    #[arg(long, value_name = "LOAD", value_parser = parse_amount)]
    min: Option<f64>,
    /// The most to allocate, as an amount of load
    #[arg(long, value_name = "LOAD", value_parser = parse_amount)]
    max: Option<f64>,
    /// How long the bound must stay lower before scaling down: steps, or a duration
    #[arg(long, value_name = "SPAN")]
    hold: Option<Span>,
    /// How long a new replica takes to serve; replicas that may soon be needed again are then kept
    #[arg(long, value_name = "SPAN")]
    start_up: Option<Span>,
    /// cpu or memory, which decides the rule of vpa and percentile [default: as the names say]
    #[arg(long)]
    resource: Option<Resource>,
}

impl PolicyOptions {
    pub(crate) fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        (terms.unit, terms.min, terms.max) = (self.unit, self.min, self.max);
        (terms.hold, terms.start_up, terms.resource) = (self.hold, self.start_up, self.resource);
        terms
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bill (with a start-up)", allow_negative_numbers = true)]
pub(crate) struct BillOptions {
    /// The price of a replica-hour [default: 1]
    #[arg(long)]
    price: Option<f64>,
    /// What a start costs on top of its time [default: the price of that time again]
    #[arg(long, value_name = "PRICE")]
    start_price: Option<f64>,
    /// What unserved load costs, as a multiple of serving it [default: the lead in steps over the risk]
    #[arg(long, value_name = "MULTIPLE")]
    penalty: Option<f64>,
    /// Strategies see only the load that was served, as they do with CPU
    #[arg(long)]
    capped: bool,
}

impl BillOptions {
    pub(crate) fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        (terms.price, terms.start_price) = (self.price, self.start_price);
        (terms.penalty, terms.capped) = (self.penalty, self.capped.then_some(true));
        terms
    }
}
