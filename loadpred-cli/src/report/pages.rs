use loadpred::{
    AnyStrategy, Calendar, Series, StrategyName, Trace,
    backtest::Standing,
    cluster::{Plan, Site},
    parts::Rounded,
    run::{Comparison, Outlook},
};
use loadpred_charts::Chart;
use maud::{Markup, html};
use rayon::prelude::*;

use super::{Page, bill, load, table};
use crate::{
    commands::{outlook::OutlookTable, standings::Standings},
    output::{Cell, Format, Table},
};

/// The series that get a chart, and the sites in each tier that get a bar: the largest ones.
const SHOWN: usize = 12;

pub(super) fn largest<T>(items: impl Iterator<Item = T>, size: impl Fn(&T) -> f64) -> Vec<T> {
    let mut sized: Vec<_> = items.map(|item| (size(&item), item)).collect();
    sized.sort_by(|a, b| b.0.total_cmp(&a.0));
    sized.into_iter().take(SHOWN).map(|(_, item)| item).collect()
}

pub(super) fn which(count: usize) -> Markup {
    html! { @if count > SHOWN { " These are the " (SHOWN) " largest of " (count) "." } }
}

pub(crate) fn backtest(
    source: &str,
    standings: &Standings<'_>,
    comparison: &Comparison<'_>,
    trace: &Trace,
) -> anyhow::Result<Page> {
    let best = standings.results.ranking.standings[0].strategy;
    let scored =
        standings.results.ranking.ranked.iter().filter_map(|&at| {
            Some((&trace.series()[at], standings.results.series[at].scores[best]?))
        });
    let chart = |(series, scores): (&Series, loadpred::backtest::Scores)| {
        let replay = comparison.replay(best, series)?;
        Ok(html! {
            h3 { (series.name()) " " small { "bound exceeded on " (Cell::Share(scores.violations).to_string()) " of steps" } }
            (load::replayed(series, &replay, comparison.backtest_of(series)?.target(), &standings.services.calendar))
        })
    };
    let charts: Vec<_> = largest(scored, |(_, scores)| scores.load)
        .into_par_iter()
        .map(chart)
        .collect::<loadpred::Result<_>>()?;
    let body = html! {
        (bill::saving(standings, comparison, trace)?)
        @if standings.results.accounts.is_empty() { p.lead { (verdict(standings, comparison)) } }
        h2 { "Ranking" }
        (table(&standings.table(Format::Table)))
        h2 { "Slack against shortages" }
        p.note { "Up is more waste, and right is more often short. The dashed line is the stated risk, and any thin line follows a strategy's knob. " span.ours { "Blue" } " is a forecast, and " span.other { "orange" } " a rule." }
        (tradeoffs(standings, comparison))
        h2 { "The load and the bound of " (standings.results.names[best]) }
        p.note { span.ours { "The bound" } " and, where it differs, " span.other { "the allocation" } ". " span.alarm { "Dots" } " mark violations." (which(standings.results.ranking.ranked.len())) }
        @for chart in charts { (chart) }
        @if !standings.results.tuned.is_empty() { h2 { "The tuned rules' settings" } (table(&tuned(standings))) }
    };
    Ok(Page { title: format!("Backtest of {source}"), body })
}

fn tuned(standings: &Standings<'_>) -> Table {
    let notes = vec!["Each was chosen on the series' history alone. Windows are in steps.".into()];
    let mut table = Table { notes, ..Table::default() };
    for it in &standings.results.tuned {
        let cells =
            [("series", &it.series), ("strategy", &it.strategy), ("settings", &it.settings)];
        table.push(cells.map(|(column, text)| (column, Cell::text(text))));
    }
    table
}

fn is_rule(comparison: &Comparison<'_>, standing: &Standing) -> bool {
    let name = comparison.strategy(standing.strategy).and_then(AnyStrategy::builtin_name);
    name.is_some_and(StrategyName::is_rule)
}

/// The best strategy beside the best rule, in a sentence each.
fn verdict(standings: &Standings<'_>, comparison: &Comparison<'_>) -> String {
    let all = &standings.results.ranking.standings;
    let equal_slack =
        |at: usize| standings.results.sweeps.get(at).and_then(|sweep| sweep.as_ref()?.slack);
    let rules = (1..all.len()).filter(|&at| is_rule(comparison, &all[at]));
    // Without a sweep they tie, and the first has the least cost.
    let rule = rules
        .min_by(|&a, &b| equal_slack(a).unwrap_or(1.0).total_cmp(&equal_slack(b).unwrap_or(1.0)));
    let sentence = |at: usize| {
        let (name, figures) = (&standings.results.names[all[at].strategy], all[at].figures);
        let (slack, short) = match equal_slack(at) {
            Some(slack) => {
                (slack, format!("when set to fall short on at most {}", standings.target.risk()))
            }
            None => (
                figures.slack.value,
                format!("and fallen short on {:.2}%", 100.0 * figures.shortages.value),
            ),
        };
        format!(
            "{name} would have left {:.0}% of its allocation unused, {short} of steps. ",
            100.0 * slack
        )
    };
    [0].into_iter().chain(rule).map(sentence).collect()
}

fn tradeoffs(standings: &Standings<'_>, comparison: &Comparison<'_>) -> Markup {
    let all = &standings.results.ranking.standings;
    let highest =
        all.iter().fold(0.05, |highest, standing| standing.figures.slack.value.max(highest));
    let chart = Chart { x: [-4.3, 0.0], y: [0.0, (1.3 * highest).min(1.0)], height: 300.0 };
    let ticks = ["0.01%", "0.1%", "1%", "10%", "100%"]
        .into_iter()
        .zip(-4..)
        .map(|(text, power)| (f64::from(power), text.into()));
    let risk = standings.target.risk().get().log10();
    let mut labels: Vec<[f64; 2]> = Vec::new();
    // A label that would cover an earlier one moves down.
    let mut free_line = |[x, mut y]: [f64; 2]| {
        while labels.iter().any(|other| (other[0] - x).abs() < 120.0 && (other[1] - y).abs() < 12.0)
        {
            y += 4.0;
        }
        labels.push([x, y]);
        y
    };
    let content = html! {
        path.risk d=(chart.line([(risk, 0.0), (risk, 1.0)].into_iter())) {}
        @for (at, standing) in all.iter().enumerate() {
            @let [x, y] = chart.place(standing.figures.shortages.value.log10(), standing.figures.slack.value);
            g class=(if is_rule(comparison, standing) { "other" } else { "ours" }) {
                @if let Some(Some(sweep)) = standings.results.sweeps.get(at) {
                    @let shown = sweep.curve.iter().filter(|tried| tried.slack <= chart.y[1]);
                    path d=(chart.line(shown.map(|tried| (tried.shortages.log10(), tried.slack)))) {}
                }
                circle cx=(x) cy=(y) r="4" {}
                @let (side, anchor) = if x > 800.0 { (-8.0, "end") } else { (8.0, "start") };
                text x=(x + side) y=(free_line([x, y - 3.0])) text-anchor=(anchor) { (standings.results.names[standing.strategy]) }
            }
        }
    };
    chart.draw(
        "Slack against shortages",
        &ticks.collect::<Vec<_>>(),
        |slack| format!("{:.0}%", 100.0 * slack),
        &content,
    )
}

/// Every series' outlook, with the paths of only those that a page would draw.
#[derive(Default)]
pub(crate) struct Outlooks<'a> {
    pub(crate) all: Vec<Outlook<'a>>,
    drawn: Vec<usize>,
}

impl<'a> Outlooks<'a> {
    pub(crate) fn push(&mut self, outlook: Outlook<'a>) {
        self.drawn.push(self.all.len());
        self.all.push(outlook);
        let drawn = largest(self.drawn.iter().copied(), |&at| self.all[at].decision.allocation);
        for at in std::mem::replace(&mut self.drawn, drawn) {
            if !self.drawn.contains(&at) {
                self.all[at].path = Vec::new();
            }
        }
    }
}

pub(crate) fn forecast(
    source: &str,
    layout: &OutlookTable,
    forecasts: &[Outlook<'_>],
    calendar: &Calendar,
) -> Page {
    let body = html! {
        (table(&layout.peaks(forecasts)))
        h2 { "The load and what comes next" }
        p.note { span.ours { "The forecast" } ", in its band." (which(forecasts.len())) }
        @for forecast in largest(forecasts.iter(), |forecast| forecast.decision.allocation) {
            h3 { (forecast.series.name()) }
            (load::ahead(forecast, calendar))
        }
    };
    Page { title: format!("Forecast of {source}"), body }
}

pub(crate) fn sites(
    source: &str,
    errors: Option<&Table>,
    all: &Table,
    tomorrow: &[Plan],
    sites: &[Site],
) -> Page {
    let mut plans: Vec<_> = tomorrow.iter().collect();
    plans.sort_by_key(|plan| std::cmp::Reverse(plan.tier));
    let highest = plans.iter().fold(f64::MIN_POSITIVE, |highest, plan| plan.forecast.max(highest));
    let body = html! {
        @if let Some(errors) = errors { h2 { "Backtest" } (table(errors)) }
        @for tier in plans.chunk_by(|a, b| a.tier == b.tier) {
            h2 { "Tier: " (tier[0].tier.to_string()) }
            p.note { "The next day's load is " (Rounded(tier.iter().map(|plan| plan.forecast).sum()).to_string()) " in all." (which(tier.len())) }
            div.bars { @for plan in largest(tier.iter(), |plan| plan.forecast) {
                span { (sites[plan.site].series().name()) }
                i style={ "width:" (format!("{:.1}%", (100.0 * plan.forecast / highest).max(0.2))) } {}
                span { (Rounded(plan.forecast).to_string()) }
            } }
        }
        h2 { "Every site" }
        (table(all))
    };
    Page { title: format!("Sites of {source}"), body }
}
