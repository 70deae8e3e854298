//! Follows loads in Prometheus, and tells KEDA and other schedulers how many replicas to run.
//!
//! This is `loadpred serve`, and the manual's page on Kubernetes describes what it offers.
//!
//! ```no_run
//! use loadpred_serve::{Options, serve};
//!
//! serve(Options { state: Some("/var/lib/loadpred".into()), ..Options::new("shop.toml") })?;
//! # Ok::<(), loadpred::Error>(())
//! ```
//!
//! Each load has a thread that gives its readings to a [`Following`](loadpred::run::Following), and
//! then publishes the decisions as a board that never changes. The scaler, the JSON and the metrics
//! read only boards, so they never wait for a query or a save.

mod board;
mod follower;
mod http;
mod keda;
mod listener;
mod lock;
mod options;
mod plan;
mod reload;
mod run;
mod service;
mod source;
mod tls;

pub use options::Options;
pub use run::serve;
pub use tls::Tls;
