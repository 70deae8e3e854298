//! Charts of one series over time.

use loadpred::{
    Calendar, Event, Prediction, Series, Target, backtest::Replay, parts::Rounded, run::Outlook,
};
use maud::{Markup, html};

use super::chart::Chart;

const HEIGHT: f64 = 190.0;
/// A chart has no room for more.
const MOST_SHADES: usize = 500;

/// A chart of these steps that is tall enough for these loads, and includes zero.
fn chart(steps: [i64; 2], loads: impl Iterator<Item = f64>) -> Chart {
    let y = loads.fold([0.0_f64; 2], |[low, high], load| [low.min(load), high.max(load)]);
    Chart { x: steps.map(|step| step as f64), y, height: HEIGHT }
}

/// A shade over each of the series' events that the chart shows.
fn shades(chart: &Chart, series: &Series, calendar: &Calendar) -> Markup {
    let shade = |event: &Event| {
        let [start, end] = [event.start, event.end].map(|time| series.grid().index(time) as f64);
        let is_shown =
            end >= chart.x[0] && start <= chart.x[1] && event.series.matches(series.name());
        let ([left, top], [right, bottom]) =
            (chart.place(start, chart.y[1]), chart.place(end, chart.y[0]));
        is_shown.then(|| html! {
            rect.event x=(left) y=(top) width=((right - left).round().max(1.0)) height=((bottom - top).round()) { title { (event.name) } }
        })
    };
    html! { @for shade in calendar.events().iter().filter_map(shade).take(MOST_SHADES) { (shade) } }
}

fn draw(chart: &Chart, series: &Series, calendar: &Calendar, content: &Markup) -> Markup {
    let (grid, [first, last]) = (series.grid(), chart.x);
    let tick = |n| {
        let step = (first + (last - first) * (f64::from(n) + 0.4) / 4.8).round();
        (step, grid.zone().to_datetime(grid.time(step as i64)).strftime("%F %H:%M").to_string())
    };
    let short = |load: f64| {
        if load.abs() < 1e7 { Rounded(load).to_string() } else { format!("{:e}", load as f32) }
    };
    chart.draw(
        series.name(),
        &[0, 1, 2, 3, 4].map(tick),
        short,
        &html! { (shades(chart, series, calendar)) (content) },
    )
}

fn loads(series: &Series, from: i64) -> impl Iterator<Item = (f64, f64)> {
    (from..series.indices().end).map(|index| (index as f64, series.get(index).unwrap_or(f64::NAN)))
}

/// The load with its bound. A violation is marked at the height of the peak that broke the bound.
pub(super) fn replayed(
    series: &Series,
    replay: &Replay,
    target: Target,
    calendar: &Calendar,
) -> Markup {
    let from = replay.rows.first().map_or(series.indices().end, |row| row.index);
    let forecasts = || {
        replay.rows.iter().filter_map(|row| {
            row.forecast.map(|it| (row.index, it.prediction.upper(), it.allocation))
        })
    };
    let highest = loads(series, from).fold(0.0, |highest, (_, load)| load.max(highest));
    // One wild bound must not flatten the load.
    let heights =
        forecasts().map(|(_, upper, allocation)| upper.max(allocation).min(1.5 * highest));
    let chart = chart(
        [from, series.indices().end],
        loads(series, from).map(|(_, load)| load).chain(heights),
    );

    let outcomes = series.outcomes(target.horizon());
    let broken = forecasts().filter_map(|(index, upper, _)| {
        let peak = outcomes[(index - series.indices().start) as usize];
        Prediction::point(upper).is_exceeded_by(peak).then_some(((index + 1) as f64, peak))
    });
    let content = html! {
        @if forecasts().any(|(_, upper, allocation)| upper != allocation) {
            path.allocation d=(chart.line(forecasts().map(|(index, _, allocation)| ((index + 1) as f64, allocation)))) {}
        }
        path.bound d=(chart.line(forecasts().map(|(index, upper, _)| ((index + 1) as f64, upper)))) {}
        path.load d=(chart.line(loads(series, from))) {}
        path.violations d=(chart.dots(broken)) {}
    };
    draw(&chart, series, calendar, &content)
}

/// The load under our allocation and the present one.
pub(super) fn allocations(series: &Series, replays: &[Replay; 2], calendar: &Calendar) -> Markup {
    let from = replays[0].rows.first().map_or(series.indices().end, |row| row.index);
    let orders =
        |which: usize| replays[which].rows.iter().map(|row| ((row.index + 1) as f64, row.ordered));
    let heights = loads(series, from).chain(orders(0)).chain(orders(1));
    let chart = chart([from, series.indices().end], heights.map(|(_, height)| height));
    let content = html! {
        path.allocation d=(chart.line(orders(1))) {}
        path.bound d=(chart.line(orders(0))) {}
        path.load d=(chart.line(loads(series, from))) {}
    };
    draw(&chart, series, calendar, &content)
}

/// The recent load, then the path with its band, or else the coming peak's range.
pub(super) fn ahead(
    Outlook { series, target, decision, path, .. }: &Outlook<'_>,
    calendar: &Calendar,
) -> Markup {
    let now = series.indices().end;
    let future: Vec<(f64, Prediction)> = match decision.prediction {
        Some(peak) if path.is_empty() => {
            vec![(now as f64 - 0.5, peak), ((now + target.lead() as i64) as f64, peak)]
        }
        _ => (now..).zip(path).filter_map(|(index, next)| Some((index as f64, (*next)?))).collect(),
    };
    let reach = target.lead().max(path.len()) as i64;
    let from = (now - (3 * reach).max(200)).max(series.indices().start);
    let ends = future.iter().flat_map(|(_, next)| [next.lower(), next.upper()]);
    let chart = chart([from, now + reach], loads(series, from).map(|(_, load)| load).chain(ends));

    let along =
        |value: fn(&Prediction) -> f64| future.iter().map(move |(step, next)| (*step, value(next)));
    let content = html! {
        @if !future.is_empty() {
            path.band d={ (chart.line(along(Prediction::upper).chain(along(Prediction::lower).rev()))) "Z" } {}
            path.bound d=(chart.line(along(|next| next.point))) {}
        }
        path.load d=(chart.line(loads(series, from))) {}
    };
    draw(&chart, series, calendar, &content)
}
