//! KEDA's external scaler. Its metric is a count of replicas, and its target is one.

mod messages;
mod tolerance;

use std::{
    future::ready,
    sync::{Arc, atomic::Ordering},
    time::{Duration, SystemTime},
};

use axum::{
    Router,
    extract::{Request, State},
    response::{IntoResponse, Response},
    routing::post,
};
use futures_util::{Stream, stream};
use messages::{GetMetricsRequest, IsActiveResponse, Metrics, ScaledObjectRef};
use prost::Message;
use tokio::{sync::Semaphore, time::sleep};
use tonic::{Status, server::Grpc};
use tonic_prost::ProstCodec;
use tower::service_fn;

use crate::{board::Refusal, service::Service};

const METRIC: &str = "loadpred";
const MAX_MESSAGE_BYTES: usize = 64 << 10;
pub(crate) const MAX_STREAMS: usize = 2048;
/// How often a stream looks for a change.
const STREAM_PAUSE: Duration = Duration::from_secs(1);

static STREAMS: Semaphore = Semaphore::const_new(MAX_STREAMS);

pub(crate) fn routes() -> Router<Arc<Service>> {
    let methods = Router::new()
        .route("/IsActive", post(is_active))
        .route("/StreamIsActive", post(stream_is_active))
        .route("/GetMetricSpec", post(get_metric_spec))
        .route("/GetMetrics", post(get_metrics));
    Router::new().nest("/externalscaler.ExternalScaler", methods)
}

async fn is_active(State(service): State<Arc<Service>>, request: Request) -> Response {
    let answer = |object| Ok(IsActiveResponse { result: counted_wish(&service, &object)? > 0 });
    unary(request, answer).await
}

/// It never fails, since KEDA can't fall back without an answer.
async fn get_metric_spec(request: Request) -> Response {
    unary(request, |_: ScaledObjectRef| Ok(Metrics::of(METRIC.into(), 1))).await
}

async fn get_metrics(State(service): State<Arc<Service>>, request: Request) -> Response {
    let answer = |GetMetricsRequest { scaled_object_ref, metric_name }| {
        let wish = counted_wish(&service, &scaled_object_ref.unwrap_or_default())?;
        Ok(Metrics::of(metric_name, wish))
    };
    unary(request, answer).await
}

async fn stream_is_active(State(service): State<Arc<Service>>, request: Request) -> Response {
    let method = service_fn(|call: tonic::Request<ScaledObjectRef>| {
        ready(changes(service.clone(), call.into_inner()).map(tonic::Response::new))
    });
    grpc().server_streaming(method, request).await.into_response()
}

/// Whether it is active now, and then each change. An error ends it, and KEDA connects again.
fn changes(
    service: Arc<Service>,
    object: ScaledObjectRef,
) -> Result<impl Stream<Item = Result<IsActiveResponse, Status>>, Status> {
    let too_many = |_| Status::resource_exhausted(format!("{MAX_STREAMS} streams are open"));
    let watch = (service, object, STREAMS.try_acquire().map_err(too_many)?);
    Ok(stream::try_unfold((watch, None), |(watch, told)| async move {
        loop {
            let result = wish(&watch.0, &watch.1)? > 0;
            if told != Some(result) {
                return Ok(Some((IsActiveResponse { result }, (watch, Some(result)))));
            }
            sleep(STREAM_PAUSE).await;
        }
    }))
}

fn counted_wish(service: &Service, object: &ScaledObjectRef) -> Result<u32, Status> {
    let wish = wish(service, object);
    service.scaler_calls.fetch_add(1, Ordering::Relaxed);
    service.scaler_errors.fetch_add(wish.is_err().into(), Ordering::Relaxed);
    wish
}

/// The replicas to ask the HPA for.
fn wish(service: &Service, object: &ScaledObjectRef) -> Result<u32, Status> {
    let setting = |key: &str| object.scaler_metadata.get(key).map(String::as_str);
    let tolerance = setting("tolerance")
        .map_or(Some(tolerance::DEFAULT), |text| text.trim().parse().ok())
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| Status::invalid_argument("give `tolerance` as a share, such as 0.1"))?;
    let follower = service.follower(setting("load"))?;
    let row = follower.decision(setting("series").unwrap_or_default(), SystemTime::now())?;
    if row.terms.unit.is_none() {
        let problem = format!("give {:?} a `unit`, the load that a replica serves", row.series);
        return Err(Status::failed_precondition(problem));
    }
    Ok(tolerance::wish(row.decision.units, tolerance))
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(problem) => Self::invalid_argument(problem),
            Refusal::Unknown(problem) => Self::not_found(problem),
            Refusal::Stale(problem) => Self::unavailable(problem),
        }
    }
}

fn grpc<A: Message + 'static, Q: Message + Default + 'static>() -> Grpc<ProstCodec<A, Q>> {
    Grpc::new(ProstCodec::default()).max_decoding_message_size(MAX_MESSAGE_BYTES)
}

async fn unary<Q: Message + Default + 'static, A: Message + 'static>(
    request: Request,
    answer: impl Fn(Q) -> Result<A, Status>,
) -> Response {
    let method = service_fn(|call: tonic::Request<Q>| {
        ready(answer(call.into_inner()).map(tonic::Response::new))
    });
    grpc().unary(method, request).await.into_response()
}
