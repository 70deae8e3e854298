use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use loadpred::StrategyName;

use crate::Tls;

/// How the service runs. What it follows is in its file of settings, which may change as it runs.
#[derive(Clone, Debug)]
pub struct Options {
    /// The [file of settings](loadpred::run::SettingsFile).
    pub config: PathBuf,
    /// The one address of the scaler, the JSON, the metrics and the page.
    pub listen: SocketAddr,
    /// With these, it speaks only TLS.
    pub tls: Option<Tls>,
    /// A folder for what it has learned. Without one, each start reads the whole history.
    pub state: Option<PathBuf>,
    /// The time between saves.
    pub save_every: Duration,
    /// How long a step's samples may take to arrive. By default it is a quarter of the step, and
    /// at most ten seconds.
    pub delay: Option<Duration>,
    /// The most series of each load.
    pub max_series: usize,
    /// How long a series may be absent before it is forgotten.
    pub forget_after: Duration,
    /// A strategy that needs no training.
    pub strategy: StrategyName,
    /// A saved model of `auto`, which goes before the strategy.
    pub model: Option<PathBuf>,
    /// A trace to play in a loop, in place of Prometheus.
    pub replay: Option<PathBuf>,
}

impl Options {
    /// The default address, which only this machine can reach.
    pub const LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 9280);
    /// The default limit on series, which take about 1 GiB.
    pub const MAX_SERIES: usize = 15_000;

    /// The defaults, for this file of settings.
    pub fn new(config: impl Into<PathBuf>) -> Self {
        Self {
            config: config.into(),
            listen: Self::LISTEN,
            tls: None,
            state: None,
            save_every: Duration::from_mins(10),
            delay: None,
            max_series: Self::MAX_SERIES,
            // A job that runs once a week is remembered.
            forget_after: Duration::from_hours(8 * 24),
            strategy: StrategyName::default(),
            model: None,
            replay: None,
        }
    }
}
