//! The top of a closed-loop backtest's page, for the person who pays.

use loadpred::{Series, Trace, backtest::Bill, run::Comparison};
use maud::{Markup, html};
use rayon::prelude::*;

use super::{
    load,
    pages::{largest, which},
    table,
};
use crate::{
    commands::{
        bills::{self, Saving},
        standings::Standings,
    },
    output::Format,
};

/// It is empty if the loop is open.
pub(super) fn saving(
    standings: &Standings<'_>,
    comparison: &Comparison<'_>,
    trace: &Trace,
) -> anyhow::Result<Markup> {
    let results = &standings.results;
    let Some(saving) = Saving::of(results) else { return Ok(html! {}) };
    let Saving { best, ours, .. } = saving;

    let billed = trace.series().iter().zip(&results.series);
    let billed = billed.filter_map(|(series, one)| Some((series, one.bill(&ours.name)?)));
    let chart = |(series, _): (&Series, Bill)| {
        let replays = [comparison.replay(best, series)?, comparison.present(series)?];
        Ok(
            html! { h3 { (series.name()) } (load::allocations(series, &replays, &standings.services.calendar)) },
        )
    };
    let charts = largest(billed, |(_, bill)| bill.money).into_par_iter().map(chart);
    let charts: Vec<_> = charts.collect::<loadpred::Result<_>>()?;
    Ok(html! {
        p.lead { (saving.verdict(comparison, trace)) }
        h2 { "Against the present settings" }
        (table(&bills::savings(standings, &ours.name)))
        h2 { "Both allocations over the load" }
        p.note { span.ours { (ours.name) } " and " span.other { "the present settings" } "." (which(results.series.len())) }
        @for chart in charts { (chart) }
        h2 { "Every bill" }
        (table(&bills::ranking(standings, Format::Table)))
    })
}
