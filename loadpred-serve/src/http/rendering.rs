//! Replies that grow with the series. They are made off the scaler's thread, a few at a time.

use std::time::Duration;

use axum::{
    body::Bytes,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    task::spawn_blocking,
    time::timeout,
};

const LONGEST_WAIT: Duration = Duration::from_secs(5);

static PLACES: Semaphore = Semaphore::const_new(8);

/// It keeps its place until it has been sent, so that slow readers can't fill the memory.
struct Rendered {
    text: String,
    _place: SemaphorePermit<'static>,
}

impl AsRef<[u8]> for Rendered {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

pub(super) async fn render(
    content_type: &'static str,
    write: impl FnOnce() -> loadpred::Result<String> + Send + 'static,
) -> Response {
    let Ok(Ok(place)) = timeout(LONGEST_WAIT, PLACES.acquire()).await else {
        return (StatusCode::SERVICE_UNAVAILABLE, "it is busy with other replies\n")
            .into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    match spawn_blocking(move || write().map(|text| Rendered { text, _place: place })).await {
        Ok(Ok(rendered)) => (headers, Bytes::from_owner(rendered)).into_response(),
        Ok(Err(error)) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
