//! All that is not gRPC. Every route only reads.

mod exposition;
mod json;
mod metrics;
mod page;
mod probes;
mod rendering;

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::get,
};

use crate::service::Service;

pub(crate) fn routes() -> Router<Arc<Service>> {
    probes::routes()
        .route("/", get(page::page))
        .route("/metrics", get(metrics::metrics))
        .route("/v1/decision", get(json::one))
        .route("/v1/decisions", get(json::all))
}

/// For a client that needs a certificate and has none.
pub(crate) fn routes_for_strangers() -> Router<Arc<Service>> {
    probes::routes().fallback(refuse)
}

async fn refuse(headers: HeaderMap) -> Response {
    const PROBLEM: &str = "this needs a client certificate";
    if headers.get(CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"application/grpc")) {
        return tonic::Status::unauthenticated(PROBLEM).into_http();
    }
    (StatusCode::FORBIDDEN, PROBLEM).into_response()
}
