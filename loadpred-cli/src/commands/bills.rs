//! A closed-loop backtest's bills as tables.

use loadpred::{
    Span,
    backtest::{Bill, ClosedLoop},
    run::Account,
};

use super::standings::Standings;
use crate::output::{Cell, Format, Table};

fn cells(bill: Bill) -> [(&'static str, Cell); 5] {
    [
        ("bill", bill.total.into()),
        ("money", bill.money.into()),
        ("replica_hours", bill.replica_hours.into()),
        ("starts", bill.starts.into()),
        ("unserved", Cell::Share(bill.unserved())),
    ]
}

/// Every account, cheapest first.
pub(crate) fn ranking(standings: &Standings<'_>, format: Format) -> Table {
    let (results, mut table) = (&standings.results, Table::default());
    for Account { name, bill, .. } in &results.accounts {
        let all = &results.ranking.standings;
        let place = all.iter().position(|standing| results.names[standing.strategy] == *name);
        let figures = place.map(|place| all[place].figures);
        let violations = figures.map_or(Cell::Empty, |it| Cell::Share(it.violations.value));
        let mut row = vec![("strategy", Cell::text(name))];
        row.extend(cells(*bill).into_iter().chain([("violations", violations)]));
        if format != Format::Table {
            row.push(("cost", figures.map(|it| it.cost.value).into()));
        }
        row.extend(
            standings.equal_slack(place.unwrap_or(usize::MAX)).map(|it| ("equal_slack", it)),
        );
        table.push(row);
    }
    let (target, terms) = (standings.target, standings.services.common);
    let lead = Span::Time(target.step() * target.lead() as u32);
    let penalty = terms.penalty.unwrap_or(ClosedLoop::penalty_for(target));
    table.notes = vec![
        format!(
            "Sums over the series, after the history. Replicas are paid for from their order, and \
             serve once they have started. The bound is on the peak within {lead}, at a risk of {}.",
            target.risk()
        ),
        format!(
            "money: the replica-hours and the starts. bill: that, plus unserved load at {} times \
             the price of serving it, which --penalty changes.",
            Cell::from(penalty)
        ),
        "foresight knows the future. present is each series' present setting, or else a default hpa.".into(),
    ];
    if !standings.services.any(|terms| terms.price.is_some()) {
        table.notes.push("No --price was given, so a replica-hour costs 1.".into());
    }
    table.notes.extend(standings.caveats());
    table
}

/// One account beside the present one, in all and for each series, with the largest saving first.
pub(crate) fn savings(standings: &Standings<'_>, name: &str) -> Table {
    let pairs = standings.results.series.iter();
    let pairs = pairs.filter_map(|one| {
        Some((one.series.as_str(), one.bill(name)?, one.bill(Account::PRESENT)?))
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by(|a, b| (a.1.money - a.2.money).total_cmp(&(b.1.money - b.2.money)));
    let total = ("All", pairs.iter().map(|it| it.1).sum(), pairs.iter().map(|it| it.2).sum());
    let mut table = Table::default();
    for (series, ours, present) in [total].into_iter().chain(pairs) {
        let both = cells(present).into_iter().zip(cells(ours)).skip(1);
        let both = both.flat_map(|((figure, present), (_, ours))| {
            [(format!("{figure} now"), present), (format!("with {name}"), ours)]
        });
        let saved = (present.money - ours.money).into();
        table.push(
            [("service".to_owned(), Cell::text(series)), ("saved".to_owned(), saved)]
                .into_iter()
                .chain(both),
        );
    }
    table
}
