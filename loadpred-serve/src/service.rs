//! The state that the listeners share.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64},
    },
    time::SystemTime,
};

use tokio_rustls::rustls::ServerConfig;

use crate::{
    board::{Refusal, Row},
    follower::Follower,
    lock::Lock,
};

#[derive(Debug, Default)]
pub(crate) struct Service {
    /// In the file's order.
    pub(crate) followers: Lock<Vec<Arc<Follower>>>,
    pub(crate) tls: Lock<Option<Arc<ServerConfig>>>,
    /// Whether the files have been changed in a way that was refused.
    pub(crate) has_bad_settings: AtomicBool,
    /// Once it is ready it stays so, though a new load has a history to read.
    pub(crate) has_been_ready: AtomicBool,
    pub(crate) scaler_calls: AtomicU64,
    pub(crate) scaler_errors: AtomicU64,
    pub(crate) refused_connections: AtomicU64,
}

impl Service {
    /// The load of this name. With no name it is the only one.
    pub(crate) fn follower(&self, load: Option<&str>) -> Result<Arc<Follower>, Refusal> {
        let followers = self.followers.read();
        let names = || followers.iter().map(|it| &it.name).collect::<Vec<_>>();
        match (load, followers.as_slice()) {
            (None, [only]) => Ok(only.clone()),
            (None, _) => Err(Refusal::Invalid(format!("give `load`, as one of {:?}", names()))),
            (Some(load), all) => all.iter().find(|it| it.name == load).cloned().ok_or_else(|| {
                Refusal::Unknown(format!("the load {load:?} is not one of {:?}", names()))
            }),
        }
    }
}

impl Follower {
    /// A series' fresh decision. If the source is in trouble, a refusal says so.
    pub(crate) fn decision(&self, series: &str, now: SystemTime) -> Result<Row, Refusal> {
        self.board.get().find(series, now).cloned().map_err(|refusal| {
            match (&refusal, self.health.read().trouble()) {
                (Refusal::Invalid(_), _) | (_, None) => refusal,
                (_, Some(trouble)) => Refusal::Stale(format!("{refusal}: {trouble}")),
            }
        })
    }
}
