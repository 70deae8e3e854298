//! Takes connections, within limits. Each may speak HTTP/1.1 or HTTP/2, and so gRPC.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::Router;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto,
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tower::ServiceExt;
use tracing::warn;

use crate::{http, keda, service::Service};

/// It is well under the usual limit of 1,024 open files.
const MAX_CONNECTIONS: usize = 512;
/// KEDA sends all its calls down one connection, and its open streams must leave room for them.
const MAX_CALLS_PER_CONNECTION: u32 = 2 * keda::MAX_STREAMS as u32;
const MAX_HEAD_BYTES: usize = 16 << 10;
/// The time for a handshake, for a first request, and for the answer to a ping.
const PATIENCE: Duration = Duration::from_secs(10);
/// After this long, a silent connection is closed, or in HTTP/2 is pinged.
const IDLE: Duration = Duration::from_secs(90);

#[derive(Clone)]
struct Routes {
    all: Router,
    /// For a client that has no certificate.
    strangers: Router,
}

pub(crate) async fn listen(socket: TcpListener, service: Arc<Service>, checks_clients: bool) {
    let all = http::routes().merge(keda::routes()).with_state(service.clone());
    let strangers = match checks_clients {
        true => http::routes_for_strangers().with_state(service.clone()),
        false => all.clone(),
    };
    let (routes, places) = (Routes { all, strangers }, Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    loop {
        match (socket.accept().await, places.clone().try_acquire_owned()) {
            (Ok((stream, _)), Ok(place)) => {
                let (tls, routes) = (service.tls.get().map(TlsAcceptor::from), routes.clone());
                tokio::spawn(async move {
                    greet(stream, tls, routes).await;
                    drop(place);
                });
            }
            (Ok(_), Err(_)) => drop(service.refused_connections.fetch_add(1, Ordering::Relaxed)),
            (Err(cause), _) => {
                warn!("it can't take a connection: {cause}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn greet(stream: TcpStream, tls: Option<TlsAcceptor>, routes: Routes) {
    // Without this, a small reply may wait for the acknowledgement of the one before.
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return converse(stream, routes.strangers).await };
    if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
        let is_known = stream.get_ref().1.peer_certificates().is_some();
        converse(stream, if is_known { routes.all } else { routes.strangers }).await;
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router) {
    let mut server = auto::Builder::new(TokioExecutor::new());
    server.http1().timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(MAX_HEAD_BYTES);
    server
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(IDLE)
        .keep_alive_timeout(PATIENCE)
        .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
        .max_header_list_size(MAX_HEAD_BYTES as u32);
    let has_asked = Arc::new(AtomicBool::new(false));
    let noting = has_asked.clone();
    let routes = routes.map_request(move |request| {
        noting.store(true, Ordering::Relaxed);
        request
    });
    let mut connection =
        pin!(server.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)));
    // A connection that fails is its client's concern.
    if timeout(PATIENCE, &mut connection).await.is_err() && has_asked.load(Ordering::Relaxed) {
        let _ = connection.await;
    }
}
