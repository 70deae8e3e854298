//! The top of a closed-loop backtest's page, for the person who pays.

use loadpred::{
    Series, Trace,
    backtest::Bill,
    parts::Rounded,
    run::{Account, Comparison},
};
use maud::{Markup, html};
use rayon::prelude::*;

use super::{
    load,
    pages::{largest, which},
    table,
};
use crate::{
    commands::{bills, standings::Standings},
    output::Format,
};

/// It is empty if the loop is open.
pub(super) fn saving(
    standings: &Standings<'_>,
    comparison: &Comparison<'_>,
    trace: &Trace,
) -> anyhow::Result<Markup> {
    let results = &standings.results;
    let contender = |account: &Account| results.names.iter().position(|name| *name == account.name);
    let best = results.accounts.iter().find_map(|account| Some((contender(account)?, account)));
    let present = results.accounts.iter().find(|account| account.name == Account::PRESENT);
    let (Some((best, ours)), Some(present)) = (best, present) else { return Ok(html! {}) };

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
        p.lead { (verdict(ours, present.bill)) }
        h2 { "Against the present settings" }
        (table(&bills::savings(standings, &ours.name)))
        h2 { "Both allocations over the load" }
        p.note { span.ours { (ours.name) } " and " span.other { "the present settings" } "." (which(results.series.len())) }
        @for chart in charts { (chart) }
        h2 { "Every bill" }
        (table(&bills::ranking(standings, Format::Table)))
    })
}

fn verdict(Account { name, bill: ours, .. }: &Account, present: Bill) -> String {
    let change = 100.0 * (ours.money / present.money - 1.0);
    let change = match change.is_finite() {
        true => format!(
            ", which is {:.0}% {}",
            change.abs(),
            if change <= 0.0 { "less" } else { "more" }
        ),
        false => String::new(),
    };
    format!(
        "{name} would have cost {} where the present settings cost {}{change}. It takes {} \
         replica-hours against {}, and {} starts against {}. It leaves {:.2}% of the load unserved, \
         against {:.2}%. With a penalty on that, the bills are {} and {}.",
        Rounded(ours.money),
        Rounded(present.money),
        Rounded(ours.replica_hours),
        Rounded(present.replica_hours),
        Rounded(ours.starts),
        Rounded(present.starts),
        100.0 * ours.unserved(),
        100.0 * present.unserved(),
        Rounded(ours.total),
        Rounded(present.total),
    )
}
