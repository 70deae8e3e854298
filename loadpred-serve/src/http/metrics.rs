//! What Prometheus scrapes.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, SystemTime},
};

use axum::{extract::State, response::Response};

use super::{
    exposition::{Exposition, label, series_labels},
    rendering::render,
};
use crate::{board::Row, follower::Health, service::Service};

/// A stale series keeps its age and its counters for this long, which is enough for an alert.
const LISTED_WHILE_STALE: Duration = Duration::from_hours(1);

/// A name, its help, and its value for one series or one load.
type Family<T> = (&'static str, &'static str, fn(&T) -> Option<f64>);

const OF_FRESH_SERIES: [Family<Row>; 7] = [
    ("load", "The latest reading.", |it| Some(it.decision.load)),
    ("point", "The median of the peak within the lead.", |it| Some(it.decision.prediction?.point)),
    ("bound", "What that peak exceeds at the risk.", |it| Some(it.decision.prediction?.upper())),
    ("risk", "The chance that it does.", |it| Some(it.decision.risk.get())),
    ("allocation", "The load to provide for.", |it| Some(it.decision.allocation)),
    ("replicas", "The allocation in whole units.", |it| Some(it.decision.units as f64)),
    ("price", "The price of a replica-hour.", |it| it.terms.price),
];

const OF_LISTED_SERIES: [Family<Row>; 4] = [
    ("bounds_total", "Bounds whose outcomes are known.", |it| Some(it.totals.bounds as f64)),
    ("violations_total", "Bounds that were exceeded.", |it| Some(it.totals.violations as f64)),
    ("replica_seconds_total", "What the decisions take.", |it| Some(it.totals.replica_seconds)),
    ("present_replica_seconds_total", "What the present rule would take.", |it| {
        Some(it.totals.present_replica_seconds)
    }),
];

const OF_LOADS: [Family<Health>; 6] = [
    ("up", "Whether its query works and is up to date.", |it| Some(it.is_up.into())),
    ("queries_total", "Requests to Prometheus.", |it| Some(it.queries as f64)),
    ("query_failures_total", "Those that failed.", |it| Some(it.query_failures as f64)),
    ("refused_series", "Series past the limit, or with bad readings or terms.", |it| {
        Some(it.refused_series as f64)
    }),
    ("save_failures_total", "Saves that failed.", |it| Some(it.save_failures as f64)),
    ("last_save_timestamp_seconds", "When it last saved.", |it| {
        Some(it.saved_at?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64())
    }),
];

pub(super) async fn metrics(State(service): State<Arc<Service>>) -> Response {
    let write = move || {
        let mut out = Exposition::default();
        write_series(&mut out, &service, SystemTime::now());
        write_health(&mut out, &service);
        Ok(out.0)
    };
    render("text/plain; version=0.0.4; charset=utf-8", write).await
}

fn write_all<'a, T: 'a>(
    out: &mut Exposition,
    families: &[Family<T>],
    items: &(impl Iterator<Item = &'a (String, &'a T)> + Clone),
) {
    for (name, help, value) in families {
        out.family(name, help, items.clone().filter_map(|(labels, it)| Some((labels, value(it)?))));
    }
}

fn write_series(out: &mut Exposition, service: &Service, now: SystemTime) {
    let followers = service.followers.get();
    let boards: Vec<_> = followers.iter().map(|it| (&it.name, it.board.get())).collect();
    let listed = boards.iter().flat_map(|(load, board)| {
        let rows = board.rows().iter().filter(|row| row.overdue(now) <= LISTED_WHILE_STALE);
        rows.map(|row| (series_labels(load, &row.series), row))
    });
    let listed: Vec<_> = listed.collect();
    let fresh = listed.iter().filter(|(_, row)| row.is_fresh(now));

    write_all(out, &OF_FRESH_SERIES, &fresh);
    let causes = fresh
        .map(|(labels, row)| (format!("{labels},{}", label("cause", &row.decision.set_by())), 1.0));
    out.family("set_by", "What set the allocation.", causes);
    let ages = listed.iter().map(|(labels, row)| (labels, row.age(now).as_secs_f64()));
    out.family("data_age_seconds", "The age of the latest reading.", ages);
    write_all(out, &OF_LISTED_SERIES, &listed.iter());
    let counts =
        boards.iter().map(|(load, board)| (label("load", load), board.rows().len() as f64));
    out.family("series", "The series that it remembers.", counts);
}

fn write_health(out: &mut Exposition, service: &Service) {
    let followers = service.followers.get();
    let healths: Vec<_> = followers.iter().map(|it| it.health.get()).collect();
    let labels = followers.iter().map(|it| label("load", &it.name));
    write_all(out, &OF_LOADS, &labels.zip(&healths).collect::<Vec<_>>().iter());

    let count = |counter: &AtomicU64| counter.load(Ordering::Relaxed) as f64;
    let is_valid = !service.has_bad_settings.load(Ordering::Relaxed);
    for (name, help, value) in [
        ("settings_valid", "Whether the files as they are now are in use.", is_valid.into()),
        ("scaler_calls_total", "Calls of IsActive and GetMetrics.", count(&service.scaler_calls)),
        ("scaler_errors_total", "Those that got an error.", count(&service.scaler_errors)),
        ("refused_connections_total", "Those past the limit.", count(&service.refused_connections)),
    ] {
        out.family(name, help, [("", value)]);
    }
}
