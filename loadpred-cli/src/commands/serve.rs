use std::{io, net::ToSocketAddrs, path::PathBuf, time::Duration};

use anyhow::Context;
use loadpred::{StrategyName, parts::parse_duration};
use loadpred_serve::{Options, Tls};

const EXAMPLES: &str = "\
Examples:
  loadpred serve --config shop.toml --state /var/lib/loadpred
  loadpred serve --config samples/shop.toml --replay samples/shop.csv";

/// Follows loads in Prometheus, and tells KEDA and other schedulers how many replicas to run
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// A TOML file of the server, the loads and their settings. It is read again when it changes
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// The address of the scaler, the JSON, the metrics and the page
    #[arg(long, value_name = "HOST:PORT", default_value_t = Options::LISTEN.to_string())]
    listen: String,
    /// Keeps what it has learned here, so that a restart reads only the newest readings
    #[arg(long, value_name = "FOLDER")]
    state: Option<PathBuf>,
    /// The time between saves [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "state")]
    save_every: Option<Duration>,
    /// How long to let a step's samples arrive [default: a quarter of the step, at most 10s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    delay: Option<Duration>,
    /// The most series of each load
    #[arg(long, value_name = "N", default_value_t = Options::MAX_SERIES)]
    max_series: usize,
    /// How long a series may be absent before it is forgotten [default: 8d]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    forget_after: Option<Duration>,
    /// A strategy that needs no training
    #[arg(long, default_value_t)]
    strategy: StrategyName,
    /// A model of auto that `loadpred train` saved, in place of a strategy
    #[arg(long, value_name = "FILE", conflicts_with = "strategy")]
    model: Option<PathBuf>,
    /// Plays a trace in a loop in place of Prometheus, to try the service out
    #[arg(long, value_name = "FILE", conflicts_with = "state")]
    replay: Option<PathBuf>,
    /// The server's chain of certificates, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key", help_heading = "TLS")]
    tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "tls_cert", help_heading = "TLS")]
    tls_key: Option<PathBuf>,
    /// Answers only the clients whose certificates this authority signed
    #[arg(long, value_name = "FILE", requires = "tls_cert", help_heading = "TLS")]
    tls_client_ca: Option<PathBuf>,
}

impl Arguments {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let address = self.listen.to_socket_addrs().ok().and_then(|mut all| all.next());
        let defaults = Options::new(self.config);
        let tls = |(certificate, key)| Tls { certificate, key, client_ca: self.tls_client_ca };
        let options = Options {
            listen: address.context("--listen: give a host and a port, such as 0.0.0.0:9280")?,
            tls: self.tls_cert.zip(self.tls_key).map(tls),
            state: self.state,
            save_every: self.save_every.unwrap_or(defaults.save_every),
            delay: self.delay,
            max_series: self.max_series,
            forget_after: self.forget_after.unwrap_or(defaults.forget_after),
            strategy: self.strategy,
            model: self.model,
            replay: self.replay,
            ..defaults
        };
        tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).init();
        Ok(loadpred_serve::serve(options)?)
    }
}
