//! What a kubelet asks.

use std::sync::{Arc, atomic::Ordering};

use axum::{Router, extract::State, http::StatusCode, routing::get};

use crate::service::Service;

pub(super) fn routes() -> Router<Arc<Service>> {
    Router::new().route("/healthz", get(alive)).route("/readyz", get(ready))
}

/// A restart mends a load whose forecasters have panicked, and does nothing for a failing query.
async fn alive(State(service): State<Arc<Service>>) -> (StatusCode, &'static str) {
    match service.followers.read().iter().any(|it| it.following.is_poisoned()) {
        false => (StatusCode::OK, "alive\n"),
        true => (StatusCode::INTERNAL_SERVER_ERROR, "a load has stopped\n"),
    }
}

async fn ready(State(service): State<Arc<Service>>) -> (StatusCode, &'static str) {
    let is_ready = service.followers.read().iter().all(|it| it.health.read().is_ready);
    match service.has_been_ready.fetch_or(is_ready, Ordering::Relaxed) || is_ready {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "it is reading the history\n"),
    }
}
