//! From the start to the last save.

use std::{
    fs, io, net,
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    thread,
};

use loadpred::{Error, Result};
use tokio::{net::TcpListener, runtime};
use tracing::{info, warn};

use crate::{Options, listener, reload::Reloader, service::Service};

/// Runs the service until SIGTERM or SIGINT, and then saves. SIGHUP reloads its files at once.
///
/// It logs through `tracing`, and forecasts on Rayon's global pool. Settings that can't work are an
/// error, and a Prometheus that is down is not.
pub fn serve(options: Options) -> Result<()> {
    Error::unless_in("max_series", options.max_series, 1..=loadpred::io::limits::MAX_SERIES)?;
    if let Some(folder) = &options.state {
        fs::create_dir_all(folder).map_err(|cause| Error::io(folder.display(), cause))?;
    }
    let (address, tls) = (options.listen, options.tls.clone());
    let failed = |cause| Error::io(address, cause);
    let socket = net::TcpListener::bind(address).map_err(failed)?;
    socket.set_nonblocking(true).map_err(failed)?;

    let service = Arc::new(Service::default());
    let reloader = Reloader::start(options, service.clone())?;
    let (reload, requests) = mpsc::channel();
    thread::spawn(move || reloader.watch(&requests));

    // A scaler's call takes microseconds, and all slower work has other threads.
    let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let outcome = runtime.block_on(async {
        let ending = ending(reload.clone()).map_err(failed)?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        info!("listening on {scheme}://{}", socket.local_addr().map_err(failed)?);
        let checks_clients = tls.is_some_and(|tls| tls.client_ca.is_some());
        if !address.ip().is_loopback() && !checks_clients {
            warn!("it checks no client, so all who reach this address can read the decisions");
        }
        let socket = TcpListener::from_std(socket).map_err(failed)?;
        tokio::spawn(listener::listen(socket, service.clone(), checks_clients));
        ending.await;
        info!("stopping");
        // It answers while it saves, since Kubernetes takes a moment to stop sending requests.
        let save =
            move || service.followers.get().iter().map(|it| it.save()).fold(Ok(()), Result::and);
        tokio::task::spawn_blocking(save).await.map_err(|cause| failed(cause.into()))?
    });
    runtime.shutdown_background();
    outcome
}

/// Waits for a signal to end.
#[cfg(unix)]
fn ending(reload: Sender<()>) -> io::Result<impl Future> {
    use std::pin::pin;

    use futures_util::future::select;
    use tokio::signal::unix::{SignalKind, signal};

    let mut hangup = signal(SignalKind::hangup())?;
    tokio::spawn(async move { while hangup.recv().await.is_some() && reload.send(()).is_ok() {} });
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        select(pin!(terminate.recv()), pin!(interrupt.recv())).await;
    })
}

#[cfg(not(unix))]
fn ending(_: Sender<()>) -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}
