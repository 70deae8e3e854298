//! Decisions for any scheduler.

use std::{sync::Arc, time::SystemTime};

use axum::{
    Json,
    extract::{Query, State},
    http::{StatusCode, header::CACHE_CONTROL},
    response::{IntoResponse, Response},
};
use loadpred::{Error, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rendering::render;
use crate::{
    board::{Refusal, Row},
    service::Service,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wanted {
    load: Option<String>,
    #[serde(default)]
    series: String,
}

#[derive(Serialize)]
struct Answer<'a> {
    load: &'a str,
    series: &'a str,
    /// There are none without a unit.
    replicas: Option<u64>,
    allocation: f64,
    set_by: String,
    reading: f64,
    point: Option<f64>,
    bound: Option<f64>,
    risk: f64,
    time: Timestamp,
}

impl<'a> Answer<'a> {
    fn new(load: &'a str, Row { series, decision, terms, .. }: &'a Row) -> Self {
        Self {
            load,
            series,
            replicas: terms.unit.map(|_| decision.units),
            allocation: decision.allocation,
            set_by: decision.set_by(),
            reading: decision.load,
            point: decision.prediction.map(|it| it.point),
            bound: decision.prediction.map(|it| it.upper()),
            risk: decision.risk.get(),
            time: decision.time.try_into().unwrap_or_default(),
        }
    }
}

pub(super) async fn one(
    State(service): State<Arc<Service>>,
    Query(wanted): Query<Wanted>,
) -> Result<Response, Refusal> {
    let follower = service.follower(wanted.load.as_deref())?;
    let row = follower.decision(&wanted.series, SystemTime::now())?;
    Ok(([(CACHE_CONTROL, "no-store")], Json(Answer::new(&follower.name, &row))).into_response())
}

/// Every fresh decision.
pub(super) async fn all(State(service): State<Arc<Service>>) -> Response {
    let write = move || {
        let (followers, now) = (service.followers.get(), SystemTime::now());
        let boards: Vec<_> = followers.iter().map(|it| (&it.name, it.board.get())).collect();
        let answers = boards.iter().flat_map(|(load, board)| {
            board.rows().iter().filter(|row| row.is_fresh(now)).map(|row| Answer::new(load, row))
        });
        serde_json::to_string(&answers.collect::<Vec<_>>()).map_err(|it| Error::Custom(it.into()))
    };
    render("application/json", write).await
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unknown(_) => StatusCode::NOT_FOUND,
            Self::Stale(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(json!({ "error": self.to_string() }))).into_response()
    }
}
