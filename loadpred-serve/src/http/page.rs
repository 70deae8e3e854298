//! Each series, its past bounds and its coming day.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, SystemTime},
};

use axum::{
    extract::{Query, State},
    response::Response,
};
use loadpred::{Result, Series, Span, parts::Rounded};
use loadpred_charts::{Timeline, document};
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::rendering::render;
use crate::{board::Row, follower::Follower, service::Service};

/// The series of each load that get a row, and those that get charts.
const MOST_ROWS: usize = 500;
const MOST_CHARTS: usize = 6;
/// A day at steps of 15 seconds.
const MOST_STEPS_AHEAD: usize = 5760;

#[derive(Deserialize)]
pub(super) struct Filter {
    load: Option<String>,
    /// A part of a series' name.
    #[serde(default)]
    series: String,
}

pub(super) async fn page(
    State(service): State<Arc<Service>>,
    Query(filter): Query<Filter>,
) -> Response {
    let write = move || {
        let mut followers = service.followers.get();
        followers.retain(|it| filter.load.as_ref().is_none_or(|load| *load == it.name));
        let body = html! {
            @if service.has_bad_settings.load(Ordering::Relaxed) {
                p.alarm { "A change of the settings was refused, so the earlier ones are in use. The log says why." }
            }
            form {
                input type="search" name="series" value=(filter.series) aria-label="A part of a series' name";
                " " button { "Find" } " " a href="?" { "Show all" }
            }
            @for follower in followers { (section(&follower, &filter.series, SystemTime::now())?) }
        };
        Ok(document("loadpred", &body).0)
    };
    render("text/html; charset=utf-8", write).await
}

fn section(follower: &Follower, wanted: &str, now: SystemTime) -> Result<Markup> {
    let board = follower.board.get();
    let mut rows: Vec<_> = board.rows().iter().filter(|row| row.series.contains(wanted)).collect();
    rows.sort_by_key(|row| {
        std::cmp::Reverse((row.series == wanted, row.is_fresh(now), row.decision.units))
    });
    let columns = ["replicas", "load", "expected peak", "bound", "exceeded", "age", "set by"];
    Ok(html! {
        h2 { (follower.name) }
        @if let Some(trouble) = follower.health.get().trouble() { p.alarm { "This load is not up to date: " (trouble) } }
        div.scrolls { table {
            thead { tr { th.text { "series" } @for column in columns { th { (column) } } } }
            tbody { @for row in rows.iter().take(MOST_ROWS) { (line(&follower.name, row, now)) } }
        } }
        p.note {
            @if rows.len() > MOST_ROWS { "These are the " (MOST_ROWS) " largest of " (rows.len()) " series. " }
            @if rows.len() > MOST_CHARTS { "The first " (MOST_CHARTS) " have charts here, and a name leads to its own." }
        }
        @for row in rows.iter().take(MOST_CHARTS) { h3 { (row.series) } (charts(follower, row, now)?) }
    })
}

fn line(load: &str, row: &Row, now: SystemTime) -> Markup {
    let Row { series, decision, terms, .. } = row;
    let [load, name] = [load, series].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
    let amounts = [
        terms.unit.map(|_| decision.units as f64),
        Some(decision.load),
        decision.prediction.map(|it| it.point),
        decision.prediction.map(|it| it.upper()),
    ];
    html! { tr {
        td.text { a href=(format!("?load={load}&series={name}")) { (series) } }
        @for amount in amounts {
            td { @if let Some(amount) = amount.filter(|_| row.is_fresh(now)) { (Rounded(amount).to_string()) } }
        }
        td { (decision.violations.count) " of " (decision.violations.of) }
        td { (Span::Time(Duration::from_secs(row.age(now).as_secs())).to_string()) }
        @if row.is_fresh(now) { td { (decision.set_by()) } } @else { td.alarm { "stale" } }
    } }
}

fn charts(follower: &Follower, row: &Row, now: SystemTime) -> Result<Markup> {
    let (plan, following) = (follower.plan.get(), follower.following.read());
    let (forecaster, logbook) =
        (following.fleet().get(&row.series), following.logbook(&row.series));
    let Some((forecaster, logbook)) = forecaster.cloned().zip(logbook) else { return Ok(html! {}) };
    let [loads, bounds, allocations] = logbook.trail(&row.series, &plan.grid)?;
    // The path takes a while, and must not hold up the next reading.
    drop(following);

    let (step, calendar) = (plan.grid.step(), &plan.services.calendar);
    let next =
        plan.grid.index(forecaster.newest_step().unwrap_or(now).try_into().unwrap_or_default()) + 1;
    let first = if loads.count() > 0 { loads.indices().start } else { next };
    // One wild bound must not flatten the load.
    let ceiling = 3.0 * loads.loads().iter().copied().fold(0.0, f64::max);
    let heights = bounds.readings().chain(allocations.readings()).map(|it| it.load.min(ceiling));
    let past = Timeline::new(&loads, [first, next], heights);
    let lines = html! { (past.allocation(for_next_steps(&allocations))) (past.bound(for_next_steps(&bounds))) (past.load()) };

    let reach = Span::Time(Duration::from_hours(24)).steps(step).min(MOST_STEPS_AHEAD);
    // Some strategies answer only their own lead.
    let path = row.is_fresh(now).then(|| forecaster.path(reach, row.decision.risk.get()).ok());
    let path = (next..).zip(path.flatten().unwrap_or_default());
    let future: Vec<_> = path.filter_map(|(step, load)| Some((step as f64, load?))).collect();
    let steps = [first.max(next - reach as i64 / 2), next + reach as i64];
    Ok(html! {
        p.note { "The load under " span.ours { "its bound" } " and " span.other { "its allocation" } "." }
        (past.draw(calendar, &lines))
        @if !future.is_empty() {
            p.note { span.ours { "The forecast" } " for the coming " (Span::Time(step * reach as u32).to_string()) ", in its band." }
            (Timeline::ahead(&loads, steps, &future, calendar))
        }
    })
}

/// What is decided at one step is for the next.
fn for_next_steps(decided: &Series) -> impl Iterator<Item = (f64, f64)> {
    decided.indices().map(|step| (step + 1) as f64).zip(decided.loads().iter().copied())
}
