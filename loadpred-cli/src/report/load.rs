//! Charts of one series over time.

use loadpred::{Calendar, Prediction, Series, Target, backtest::Replay, run::Outlook};
use loadpred_charts::Timeline;
use maud::{Markup, html};

fn steps(series: &Series, replay: &Replay) -> [i64; 2] {
    let end = series.indices().end;
    [replay.rows.first().map_or(end, |row| row.index), end]
}

/// The load with its bound. A violation is marked at the height of the peak that broke the bound.
pub(super) fn replayed(
    series: &Series,
    replay: &Replay,
    target: Target,
    calendar: &Calendar,
) -> Markup {
    let [from, end] = steps(series, replay);
    let forecasts = || {
        replay.rows.iter().filter_map(|row| {
            row.forecast.map(|it| (row.index, it.prediction.upper(), it.allocation))
        })
    };
    let highest = (from..end).filter_map(|index| series.get(index)).fold(0.0, f64::max);
    // One wild bound must not flatten the load.
    let heights =
        forecasts().map(|(_, upper, allocation)| upper.max(allocation).min(1.5 * highest));
    let chart = Timeline::new(series, [from, end], heights);

    let outcomes = series.outcomes(target.horizon());
    let broken = forecasts().filter_map(|(index, upper, _)| {
        let peak = outcomes[(index - series.indices().start) as usize];
        Prediction::point(upper).is_exceeded_by(peak).then_some(((index + 1) as f64, peak))
    });
    let content = html! {
        @if forecasts().any(|(_, upper, allocation)| upper != allocation) {
            (chart.allocation(forecasts().map(|(index, _, allocation)| ((index + 1) as f64, allocation))))
        }
        (chart.bound(forecasts().map(|(index, upper, _)| ((index + 1) as f64, upper))))
        (chart.load())
        (chart.violations(broken))
    };
    chart.draw(calendar, &content)
}

/// The load under our allocation and the present one.
pub(super) fn allocations(series: &Series, replays: &[Replay; 2], calendar: &Calendar) -> Markup {
    let orders =
        |which: usize| replays[which].rows.iter().map(|row| ((row.index + 1) as f64, row.ordered));
    let heights = orders(0).chain(orders(1)).map(|(_, height)| height);
    let chart = Timeline::new(series, steps(series, &replays[0]), heights);
    chart.draw(
        calendar,
        &html! { (chart.allocation(orders(1))) (chart.bound(orders(0))) (chart.load()) },
    )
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
    Timeline::ahead(series, [from, now + reach], &future, calendar)
}
